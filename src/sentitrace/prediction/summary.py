"""The counts with which a run ends."""

import logging
from collections import Counter

from ..inference.explanation import Explanation
from ..inference.notices import MULTILINGUAL_MODEL, is_remark
from ..languages import find_language, language_name
from ..tables.other_languages import is_set_apart

logger = logging.getLogger(__name__)

_LANGUAGES_NAMED = 3


class Summary:
    """Counts the results that it is given, of which each row has `per_row`.

    Attributes:
        warnings: How many texts have each warning, of those that are not set apart.
        mentioned: The aspects that those texts mention.
    """

    def __init__(self, per_row: int = 1) -> None:
        self.per_row = per_row
        self.texts = 0
        self.counts = Counter[str]()
        self.warnings = Counter[str]()
        self.mentioned: set[str] = set()
        self._set_apart = Counter[str | None]()

    def add(self, result: Explanation) -> None:
        """Count a text."""
        self.texts += 1
        if is_set_apart(result):
            self._set_apart[find_language(result.text)] += 1
            return
        self.counts[result.sentiment or result.label or "without a label"] += 1
        self.warnings.update(result.warnings)
        self.mentioned.update(aspect.term for aspect in result.aspects)
        if result.label and not all(map(is_remark, result.warnings)):
            self.counts["with warnings"] += 1

    def counted(self, count: int) -> str:
        """As in "2 rows" or, with several text columns, "2 texts"."""
        return f"{count:,} {'text' if self.per_row > 1 else 'row'}{'' if count == 1 else 's'}"

    def advise(self) -> None:
        """Say which model reads the texts that were set apart, if there are any."""
        if not self._set_apart:
            return
        names = [language_name(code) for code, _ in self._set_apart.most_common() if code is not None]
        listed = ", ".join(names[:_LANGUAGES_NAMED]) + (" and others" if len(names) > _LANGUAGES_NAMED else "")
        logger.warning(
            "This model knows only English, so the counts and themes leave out %s in %s. Use the model %s for those.",
            self.counted(self._set_apart.total()),
            listed or "other languages",
            MULTILINGUAL_MODEL,
        )

    def __str__(self) -> str:
        counts = [f"{count:,} {kind}" for kind, count in self.counts.most_common()]
        if self._set_apart:
            counts.append(f"{self._set_apart.total():,} not in English")
        texts = f", {self.texts:,} texts" if self.per_row > 1 else ""
        return f"{self.texts // self.per_row:,} rows{texts}; {', '.join(counts)}"
