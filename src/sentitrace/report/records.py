"""The page's table: a compact record of every row, from which its script works out every count.

The records are tuples, since names would double the page's size. assets/data.js reads them in the same order.
"""

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Hashable
from typing import Generic, NamedTuple, TypeVar

from ..common.label_values import SIDES, side_of
from ..inference.explanation import Explanation
from ..inference.parts import Aspect, Opinion, TextSpan
from ..inference.phrase_tree import CLEAR
from ..inference.terms import fold
from ..tables.added_columns import aspect_value
from .shown_text import ShownText
from .themes import Themes

# How much is shown of a text that the model did not read, such as one over the limit.
_UNREAD_CHARACTERS = 300
# By code, the warnings whose text differs from row to row, and under what they are counted together.
_SHARED_WORDING = {"text_too_long": "The text is over the limit."}
_Words = TextSpan | Aspect
_Key = TypeVar("_Key", bound=Hashable)


class Remark(NamedTuple):
    """An opinion, or a mention of one of the user's aspects. Offsets are those of the shown text.

    Attributes:
        subject: Indexes the themes, or the aspects.
        side: Indexes `SIDES`.
        strength: The confidence, in hundredths.
        target_start: With `target_end`, an empty span if there is no target.
        quote_start: With `quote_end`, the whole sentences that hold it.
        quote_polarity: That of the first of those, in hundredths, if the model gives one.
    """

    subject: int
    side: int
    strength: int
    start: int
    end: int
    target_start: int
    target_end: int
    quote_start: int
    quote_end: int
    quote_polarity: int | None


class Record(NamedTuple):
    """A text.

    Attributes:
        row: The input's data row, from 1.
        verdict: The sentiment or, if the classes have no order, the label.
        polarity: In hundredths.
        original: The index of the first record with the same text, which is its own if it repeats none.
        warnings: Indexes the warnings.
        unread_language: The text's language, if the model does not know it. The text then has no verdict.
    """

    row: int
    text: str
    verdict: str | None
    polarity: int | None
    original: int
    opinions: list[Remark]
    aspects: list[Remark]
    warnings: list[int]
    unread_language: str | None = None


class _About(NamedTuple):
    subject: int
    side: str
    strength: float


class Numbering(dict[_Key, int], Generic[_Key]):
    """Numbers its keys from 0, in the order in which they are first looked up."""

    def __missing__(self, key: _Key) -> int:
        self[key] = len(self)
        return self[key]


def hundredths(value: float | None) -> int | None:
    """A number as the page holds it."""
    return None if value is None else round(100 * value)


def _remark(result: Explanation, shown: ShownText, about: _About, words: _Words, target: _Words | None) -> Remark:
    spans = [words] if target is None else [words, target]
    first = bisect_right(result.sentences, min(span.start for span in spans), key=lambda sentence: sentence.end)
    last = bisect_left(result.sentences, max(span.end for span in spans), key=lambda sentence: sentence.start) - 1
    return Remark(
        about.subject,
        SIDES.index(about.side),
        round(100 * about.strength),
        *shown.span(words.start, words.end),
        *((0, 0) if target is None else shown.span(target.start, target.end)),
        *shown.span(result.sentences[first].start, result.sentences[last].end),
        hundredths(result.sentences[first].polarity),
    )


class Recorder:
    """Makes the records of one file, in order.

    Attributes:
        theme_numbers: Each theme, and whether it is praise or blame of the whole.
        warning_numbers: Each warning.
    """

    def __init__(self, themes: Themes, terms: list[str]) -> None:
        self._themes = themes
        self._terms = terms
        self._count = 0
        self._originals: dict[bytes, int] = {}
        self.theme_numbers = Numbering[tuple[str, bool]]()
        self.warning_numbers = Numbering[str]()

    def record(self, row: int, result: Explanation) -> Record:
        """The next record. The result needs no words or phrases."""
        index = self._count
        self._count += 1
        text = result.text
        if result.label is None and len(text) > _UNREAD_CHARACTERS:
            text = f"{text[:_UNREAD_CHARACTERS]} … and {len(text) - _UNREAD_CHARACTERS:,} more characters"
        shown = ShownText(text)
        warnings = []
        for code, warning in zip(result.warning_codes, result.warnings, strict=True):
            warnings.append(self.warning_numbers[_SHARED_WORDING.get(code, warning)])
        return Record(
            row=row,
            text=shown.text,
            verdict=result.sentiment or result.label,
            polarity=hundredths(result.polarity),
            original=index if result.label is None else self._original(shown.text, index),
            opinions=self._opinions(result, shown),
            aspects=self._aspects(result, shown),
            warnings=warnings,
        )

    def record_apart(self, row: int, result: Explanation, language: str) -> Record:
        """The next record, for a text in a language that the model does not know. Nothing of its result is kept."""
        index = self._count
        self._count += 1
        return Record(
            row=row,
            text=ShownText(result.text).text,
            verdict=None,
            polarity=None,
            original=index,
            opinions=[],
            aspects=[],
            warnings=[],
            unread_language=language,
        )

    def _original(self, text: str, index: int) -> int:
        """Texts are the same if they differ only in case, accents and spacing."""
        digest = hashlib.sha256(" ".join(fold(text).split()).encode()).digest()
        return self._originals.setdefault(digest, index)

    def _theme(self, opinion: Opinion) -> int | None:
        name = self._themes.of(opinion)
        return None if name is None else self.theme_numbers[name, self._themes.is_general(opinion)]

    def _opinions(self, result: Explanation, shown: ShownText) -> list[Remark]:
        remarks = []
        for opinion in result.opinions:
            if (theme := self._theme(opinion)) is not None:
                about = _About(theme, opinion.sentiment, opinion.score)
                remarks.append(_remark(result, shown, about, opinion.expression, opinion.target))
        return remarks

    def _aspects(self, result: Explanation, shown: ShownText) -> list[Remark]:
        """All of a text's mentions of a term are on the side of its `aspect_` column, or neutral if that is unclear."""
        remarks = []
        for number, term in enumerate(self._terms):
            value = aspect_value(result, term)
            mean = value if isinstance(value, float) and abs(value) >= CLEAR else 0.0
            for mention in result.aspects:
                if mention.term == term:
                    about = _About(number, side_of(mean), strength=max(0.0, mean * (mention.polarity or 0)))
                    remarks.append(_remark(result, shown, about, mention, None))
        return remarks
