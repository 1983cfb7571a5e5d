"""Aligns words with any fast tokenizer's subwords, by character offsets."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from .trees import Span


def align_words(words: Sequence[Span], subwords: Sequence[Span]) -> list[Span]:
    """Each word's subwords, as a range of indices that is never empty.

    A subword that straddles two words belongs to both. One that lies in no word, such as a lone space marker, goes
    to the next. A word that the tokenizer dropped, such as a zero-width space, borrows a neighbour's subword.

    Args:
        words: Character offsets, in order.
        subwords: Character offsets, in order; at least one.
    """
    starts = [start for start, _ in subwords]
    ends = [end for _, end in subwords]
    aligned: list[Span] = []
    covered = 0
    for start, end in words:
        first = min(bisect_right(ends, start), covered, len(subwords) - 1)
        covered = max(bisect_left(starts, end), first + 1)
        aligned.append((first, covered))
    if aligned:
        aligned[-1] = (aligned[-1][0], len(subwords))
    return aligned


def align_within(words: Sequence[Span], subwords: Sequence[Span], limit: int) -> tuple[list[Span], list[Span]]:
    """Align words, first halving any that has more than `limit` subwords and so would fit no window.

    Returns:
        The words' character offsets, and their subwords as in `align_words`.
    """
    while True:
        aligned = align_words(words, subwords)
        pieces: list[Span] = []
        for (start, end), (first, last) in zip(words, aligned, strict=True):
            middle = (start + end) // 2
            if last - first > limit and middle > start:
                pieces += [(start, middle), (middle, end)]
            else:
                pieces.append((start, end))
        if len(pieces) == len(words):
            return pieces, aligned
        words = pieces
