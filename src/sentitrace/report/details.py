"""What the page needs to show why a text got its label: word effects, and each sentence's tree or layers.

This is many times the size of the text, so a large file has it for a sample of its rows. No count depends on it.
"""

import random
from bisect import bisect_left
from collections.abc import Sequence
from typing import TypedDict

from ..inference.explanation import Explanation
from ..inference.parts import Sentence
from ..inference.wording import visible
from .records import hundredths
from .shown_text import ShownText

MAX_DETAILED_CHARACTERS = 1_500_000
# A text that would take more than this share of the sample has no detail, unless every text fits.
_LARGEST_SHARE = 0.05

# A word's start and end in the shown text, and its effect in thousandths.
WordDetail = tuple[int, int, int | None]
# A phrase's first word and the one after its last, in its sentence; and its polarity in hundredths, or else its label.
Node = tuple[int, int, int | str]


class SentenceDetail(TypedDict):
    """A sentence.

    Attributes:
        tree: Its own phrases, each before those within it.
        layers: For each of TraceNet's layers, each word's weight in hundredths of that layer's largest.
    """

    words: list[WordDetail]
    tree: list[Node]
    layers: list[list[int]]


def choose_detailed(lengths: Sequence[int]) -> set[int]:
    """Which texts get detail, given each one's length: all if they fit, and otherwise a random sample."""
    indices = [index for index, length in enumerate(lengths) if length]
    if sum(lengths) <= MAX_DETAILED_CHARACTERS:
        return set(indices)
    random.Random(0).shuffle(indices)
    chosen = set()
    room = MAX_DETAILED_CHARACTERS
    for index in indices:
        if lengths[index] > _LARGEST_SHARE * MAX_DETAILED_CHARACTERS:
            continue
        room -= lengths[index]
        if room < 0:
            break
        chosen.add(index)
    return chosen


def _tree(result: Explanation, sentence: Sentence, starts: Sequence[int]) -> list[Node]:
    """`starts` are the offsets of the sentence's words."""
    nodes: list[Node] = []
    waiting = [] if sentence.root is None else [sentence.root]
    while waiting:
        phrase = result.phrases[waiting.pop()]
        polarity = hundredths(phrase.polarity)
        value = visible(phrase.label or "") if polarity is None else polarity
        nodes.append((bisect_left(starts, phrase.start), bisect_left(starts, phrase.end), value))
        waiting += reversed(phrase.children)
    return nodes


def _relative(weights: Sequence[float]) -> list[int]:
    largest = max(weights, default=0) or 1
    return [round(100 * weight / largest) for weight in weights]


def detail_of(result: Explanation) -> list[SentenceDetail]:
    """A text's detail, sentence by sentence."""
    shown = ShownText(result.text)
    starts = [word.start for word in result.words]
    words: list[WordDetail] = []
    for word in result.words:
        effect = None if word.effect is None else round(1000 * word.effect)
        words.append((*shown.span(word.start, word.end), effect))
    layers = [_relative(layer) for layer in result.layers]

    sentences = []
    for sentence in result.sentences:
        own = slice(bisect_left(starts, sentence.start), bisect_left(starts, sentence.end))
        tree = _tree(result, sentence, starts[own])
        sentences.append(SentenceDetail(words=words[own], tree=tree, layers=[layer[own] for layer in layers]))
    return sentences
