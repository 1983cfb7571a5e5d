"""Sets apart the texts that an English model could not read. They keep their rows, but are in no share or theme."""

from collections.abc import Sequence

from ..inference.explanation import Explanation
from ..inference.notices import NOT_ENGLISH
from ..inference.parts import Opinion

LANGUAGE_COLUMN = "language"


def is_set_apart(result: Explanation) -> bool:
    """Whether a text is in a language that its model does not know."""
    return NOT_ENGLISH.code in result.warning_codes


def counted_opinions(result: Explanation) -> Sequence[Opinion]:
    """The opinions that go into themes."""
    return () if is_set_apart(result) else result.opinions
