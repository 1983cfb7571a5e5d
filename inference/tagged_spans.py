"""From each word's tags to the likeliest spans, by Viterbi's algorithm."""

import math

import numpy as np

from ..tokenization_tree.trees import Span
from ..tokenization_tree.windows import Window


def best_spans(window: Window, tags: np.ndarray) -> list[Span]:
    """The spans of words whose tags have the highest product. None crosses a sentence, or holds half of "don't".

    Args:
        window: The words.
        tags: words × 3; the weight of each word's being outside a span, beginning one, and going on with one.
    """
    # The best score so far, and its spans, if the last word is outside a span, and if it is in one.
    outside: tuple[float, tuple[Span, ...]] = (0.0, ())
    inside: tuple[float, tuple[Span, ...]] = (-math.inf, ())
    for word, (stays_out, begins, goes_on) in enumerate(np.log(tags + 1e-12).tolist()):
        longer = inside
        if inside[1]:
            *earlier, (start, _) = inside[1]
            longer = (inside[0] + goes_on, (*earlier, (start, word + 1)))
        if _is_second_half(window, word):
            outside, inside = (outside[0] + stays_out, outside[1]), longer
            continue
        score, spans = max(outside, inside)
        outside = (score + stays_out, spans)
        inside = (score + begins, (*spans, (word, word + 1)))
        if window.sentence_ids[word] == window.sentence_ids[word - 1]:
            inside = max(inside, longer)
    return list(max(outside, inside)[1])


def _is_second_half(window: Window, word: int) -> bool:
    """Whether a word was typed as one with the word before it, as "n't" is."""
    start = window.words[word][0]
    if word == 0 or window.words[word - 1][1] != start:
        return False
    joint = window.text[start - 1 : start + 1]
    return joint.isascii() and joint.isalpha()
