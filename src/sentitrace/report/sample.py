"""The rows that the report's table shows: all of them, or a random sample if they pass either limit."""

import base64
import heapq
import random
import zlib
from dataclasses import dataclass, field
from typing import TypedDict

from ..inference.explanation import Explanation
from ..inference.svg_drawing import MAX_DRAWN_WORDS, visible

MAX_TABLE_ROWS = 5000
MAX_TABLE_WORDS = 200_000
# How much is shown of a text without words, such as one over the limit.
_UNREAD_CHARACTERS = 300
# A word is marked if its effect reaches both this share of the strongest, and this size.
_MARKED_SHARE = 0.2
_FAINTEST_MARK = 0.01

# Plain text, or a marked word and its effect in hundredths.
Piece = str | tuple[str, int]


class Entry(TypedDict):
    """A row, as the page's script reads it."""

    row: int
    verdict: str
    polarity: float | None
    group: str
    themes: list[str]
    pieces: list[Piece]
    drawing: str


@dataclass(frozen=True, order=True)
class _Kept:
    lot: float
    words: int = field(compare=False)
    entry: Entry = field(compare=False)


def _shown_length(result: Explanation) -> int:
    if not result.words:
        return _UNREAD_CHARACTERS
    if len(result.words) > MAX_DRAWN_WORDS:
        return result.words[MAX_DRAWN_WORDS - 1].end
    return len(result.text)


def _pieces(result: Explanation) -> list[Piece]:
    words = result.words[:MAX_DRAWN_WORDS]
    strongest = max((abs(word.effect or 0) for word in words), default=0)
    faintest = max(_MARKED_SHARE * strongest, _FAINTEST_MARK)
    pieces: list[Piece] = []
    end = 0
    for word in words:
        if word.effect is not None and abs(word.effect) >= faintest:
            pieces.append(visible(result.text[end : word.start]))
            pieces.append((visible(word.text), round(100 * word.effect)))
            end = word.end
    shown = _shown_length(result)
    ending = visible(result.text[end:shown])
    if len(result.text) > shown:
        ending += f" … and {len(result.text) - shown:,} more characters"
    return [*pieces, ending]


def _entry(number: int, result: Explanation, group: str, themes: list[str]) -> Entry:
    return Entry(
        row=number,
        verdict=visible(result.sentiment or result.label or "no label"),
        polarity=None if result.polarity is None else round(result.polarity, 2),
        group=visible(group),
        themes=list(map(visible, themes)),
        pieces=_pieces(result),
        # Packed, since a drawing is many times its text's size and few are ever opened.
        drawing=base64.b64encode(zlib.compress(result.to_svg().encode())).decode(),
    )


class RowSample:
    """Each row draws a lot, and the rows with the lowest lots leave whenever the sample is over a limit."""

    def __init__(self) -> None:
        self._lots = random.Random(0)
        self._heap: list[_Kept] = []
        self._words = 0
        self._highest_dropped = 0.0

    def offer(self, number: int, result: Explanation, group: str, themes: list[str]) -> None:
        """Perhaps keep the row of this number."""
        lot = self._lots.random()
        if lot <= self._highest_dropped:
            return
        words = min(len(result.words), MAX_DRAWN_WORDS)
        heapq.heappush(self._heap, _Kept(lot, words, _entry(number, result, group, themes)))
        self._words += words
        while len(self._heap) > MAX_TABLE_ROWS or self._words > MAX_TABLE_WORDS:
            dropped = heapq.heappop(self._heap)
            self._highest_dropped = dropped.lot
            self._words -= dropped.words

    def entries(self) -> list[Entry]:
        """The rows that are left, in the order of the file."""
        return sorted((kept.entry for kept in self._heap), key=lambda entry: entry["row"])
