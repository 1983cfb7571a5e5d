"""The result of explaining a text. Every `start` and `end` indexes `Explanation.text`; `end` is exclusive."""

from collections.abc import Sequence
from dataclasses import dataclass, field, is_dataclass
from operator import mul
from typing import Any

from ..configuration.label_values import SIDES, side_of
from .svg_drawing import draw_svg, escape_text


def polarity_of(probabilities: Sequence[float], label_values: Sequence[float]) -> float:
    """The expected value of the classes' places."""
    return sum(map(mul, label_values, probabilities))


def sentiment_of(probabilities: Sequence[float], label_values: Sequence[float]) -> str:
    """The side whose classes have the most probability together."""
    sides = dict.fromkeys(SIDES, 0.0)
    for value, share in zip(label_values, probabilities, strict=True):
        sides[side_of(value)] += share
    return max(sides, key=sides.__getitem__)


@dataclass(frozen=True, kw_only=True)
class Word:
    """A word.

    Attributes:
        effect: Its signed push on polarity, or on the predicted class if the classes have no order: about how far
            that falls when the word is deleted. None if the model has no effect head, or a stale one.
        weight: TraceNet's last locator weight, which sums to 1 over the text; None for SentiBERT.
    """

    text: str
    start: int
    end: int
    effect: float | None = None
    weight: float | None = None


@dataclass(frozen=True, kw_only=True)
class Sentence:
    """A sentence, or the part of an endless one that fits a window. `root` indexes `Explanation.phrases`."""

    start: int
    end: int
    label: str | None = None
    polarity: float | None = None
    root: int | None = None


@dataclass(frozen=True, kw_only=True)
class Phrase:
    """A node of the tree. `children` indexes `Explanation.phrases`, and is empty for a word."""

    start: int
    end: int
    label: str
    polarity: float | None
    probabilities: dict[str, float]
    children: list[int]


@dataclass(frozen=True, kw_only=True)
class Aspect:
    """A mention of `term`, with the label of the phrase that says something about it. `phrase` indexes the phrases."""

    term: str
    start: int
    end: int
    label: str
    polarity: float | None
    phrase: int


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """The sentiment of a text, and the reasons.

    Attributes:
        text: The input, unchanged.
        label: The most probable class; None for a text that is blank or over the limit.
        score: That class's probability.
        probabilities: Every class's probability, by name.
        polarity: The expected value of the classes' `label_values`; None if they have no order.
        sentiment: "negative", "neutral" or "positive", whichever side has the most probability; None likewise.
        words: Every word.
        sentences: Every sentence. TraceNet gives only their offsets.
        phrases: SentiBERT's nodes: a tree for each window, each parent before its children.
        aspects: Each mention of the terms that were asked for, in the order of the text.
        warnings: Anything that the caller should know.
    """

    text: str
    label: str | None = None
    score: float | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    polarity: float | None = None
    sentiment: str | None = None
    words: list[Word] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)
    phrases: list[Phrase] = field(default_factory=list)
    aspects: list[Aspect] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # For drawing: each TraceNet layer's weight on each word, and each phrase's attention to left, itself and right.
    _attention_to_children: list[list[float]] = field(default_factory=list, repr=False, compare=False)
    _layer_weights: list[list[float]] = field(default_factory=list, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The fields as plain values, ready for JSON."""
        public = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return _plain(public)

    def to_svg(self) -> str:
        """A drawing of the words' effects, under SentiBERT's tree or TraceNet's layers of weights."""
        return draw_svg(self)

    def _repr_html_(self) -> str:
        aspects = "".join(
            f"<li>{escape_text(f'{aspect.term}: {aspect.label}, in “{self.text[phrase.start : phrase.end]}”')}</li>"
            for aspect in self.aspects
            for phrase in [self.phrases[aspect.phrase]]
        )
        return f'<div style="overflow-x: auto">{self.to_svg()}</div>' + (aspects and f"<ul>{aspects}</ul>")


def _plain(value: Any) -> Any:
    """As `dataclasses.asdict`, without its slow deep copy of every number."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict) or is_dataclass(value):
        return {name: _plain(item) for name, item in (value if isinstance(value, dict) else vars(value)).items()}
    return value
