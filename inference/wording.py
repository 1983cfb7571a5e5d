"""What the drawings for a page and for a terminal share: their words and numbers, and what they choose to show."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..common.label_values import infer_label_values
from ..common.problems import chosen_labels
from ..tokenization_tree.markup import resolve_markup
from .parts import Result, Sentence, Word

# Past this many words, trees and rows of weights would hide the text.
SHORT_TEXT_WORDS = 40
# The polarity below which a phrase or a sentence is drawn without colour.
COLOURED_POLARITY = 0.15
KEY_WORDS_SHOWN = 8
TREE_MEANING = "Each phrase has its own sentiment, as if it stood alone."
NO_TREES = f"Trees are drawn for texts of up to {SHORT_TEXT_WORDS} words. Explain a sentence alone to see its tree."
LAYER_MEANING = (
    "TraceNet reads a text once in each layer, and each time shares a weight of 1 among the words that it looks at. "
    "A weight does not say which way a word pushes."
)
# What XML cannot hold, and marks that reorder a line.
_UNSAFE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Verdict:
    """What stands beside a sentence.

    Attributes:
        name: Its label; "effect" for the sum of its words' effects; or empty if it has neither.
        value: Its polarity, or that sum.
        lean: Above 0 to be coloured as positive, and below 0 as negative.
    """

    name: str
    value: float | None = None
    lean: float = 0


def visible(text: str) -> str:
    """`text` with control characters written out as escapes."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def without_markup(text: str) -> str:
    """A stretch of a text as the model read it, without HTML tags and entities."""
    return resolve_markup(text).text if "&" in text or "<" in text else text


def signed(value: float, decimals: int = 2) -> str:
    """A number with its sign. One that rounds to zero has none."""
    if round(value, decimals) == 0:
        return f"{0:.{decimals}f}"
    return f"{value:+.{decimals}f}"


def count_opinions(result: Result) -> str:
    """As in "3 opinions (2 negative, 1 positive)"."""
    sides = Counter(opinion.sentiment for opinion in result.opinions)
    noun = "opinion" if len(result.opinions) == 1 else "opinions"
    if len(sides) == 1:
        return f"{len(result.opinions):,} {result.opinions[0].sentiment} {noun}"
    counts = ", ".join(f"{count:,} {side}" for side, count in sides.most_common())
    return f"{len(result.opinions):,} {noun} ({counts})"


def other_labels(result: Result) -> list[str]:
    """A multi-label result's classes, but for its likeliest."""
    return [label for label in chosen_labels(result.probabilities) if label != result.label]


def effect_meaning(result: Result) -> str:
    """What the words' effects act on."""
    measure = "the label's probability" if result.polarity is None else "the polarity"
    return f"A word's effect is how far it moves {measure}."


def is_short(result: Result) -> bool:
    """Whether a text is drawn with its trees or its rows of weights."""
    return len(result.words) <= SHORT_TEXT_WORDS


def has_effects(result: Result) -> bool:
    """Whether the words have effects."""
    return any(word.effect is not None for word in result.words)


def sentence_words(result: Result, sentence: Sentence) -> range:
    """The indices of a sentence's words."""
    first = bisect_left(result.words, sentence.start, key=lambda word: word.start)
    return range(first, bisect_left(result.words, sentence.end, key=lambda word: word.start))


def sentence_verdict(result: Result, sentence: Sentence) -> Verdict:
    """A sentence's label and polarity or, where the model gives it none, the sum of its words' effects."""
    if sentence.label is None:
        if not has_effects(result):
            return Verdict("")
        total = sum(result.words[index].effect or 0.0 for index in sentence_words(result, sentence))
        return Verdict("effect", total, lean=round(total, 2))
    if sentence.polarity is None:
        return Verdict(sentence.label)
    # The colour follows the label where the names tell its side, so that "neutral" is never drawn as positive.
    labels = list(result.probabilities)
    if sentence.label in labels and (values := infer_label_values(labels)):
        return Verdict(sentence.label, sentence.polarity, lean=values[labels.index(sentence.label)])
    is_clear = abs(sentence.polarity) > COLOURED_POLARITY
    return Verdict(sentence.label, sentence.polarity, lean=sentence.polarity if is_clear else 0)


def weighted_words(result: Result, weights: Sequence[float]) -> list[tuple[Word, float]]:
    """The words that a layer looks at, heaviest first."""
    chosen = [(word, weight) for word, weight in zip(result.words, weights, strict=True) if weight > 0]
    return sorted(chosen, key=lambda pair: -pair[1])


def fill_lines(widths: Sequence[float], room: float, gap: float = 0) -> Iterator[range]:
    """Which items go on each line, given their widths. One that is too wide has a line to itself."""
    first = 0
    used = 0.0
    for index, width in enumerate(widths):
        if index > first and used + width > room:
            yield range(first, index)
            first = index
            used = 0.0
        used += width + gap
    if widths:
        yield range(first, len(widths))
