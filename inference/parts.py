"""The parts of an `Explanation`. Every `start` and `end` indexes its text; `end` is exclusive."""

from dataclasses import dataclass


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
