"""The grouping by language, which comes from the texts and not from a column of the user's."""

from collections import Counter

from ..inference.explanation import Explanation
from ..languages import find_language, language_name
from ..tables.columns import free_name
from ..tables.grids import Table
from ..tables.other_languages import LANGUAGE_COLUMN, is_set_apart

_UNKNOWN = "Unknown"
# A file mixes languages if so many of its texts, and this share of them, are not in the commonest.
_FEWEST_OTHERS = 3
_MIXED_SHARE = 0.02


def language_column(table: Table) -> str:
    """The name of our column of languages."""
    return free_name(LANGUAGE_COLUMN, table.names)


class Languages:
    """The languages of a file's texts.

    Attributes:
        names: Each text's, in English.
    """

    def __init__(self) -> None:
        self.names: list[str] = []
        self._counted = Counter[str]()

    def add(self, result: Explanation) -> str:
        """Take in the next text, and give the name of its language."""
        code = find_language(result.text)
        if code is not None and not is_set_apart(result):
            self._counted[code] += 1
        self.names.append(_UNKNOWN if code is None else language_name(code))
        return self.names[-1]

    @property
    def are_mixed(self) -> bool:
        """Whether the texts that count are in enough languages to compare them."""
        others = self._counted.total() - max(self._counted.values(), default=0)
        return others >= max(_FEWEST_OTHERS, _MIXED_SHARE * self._counted.total())
