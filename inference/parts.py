"""The parts of an `Explanation`. Every `start` and `end` indexes its text; `end` is exclusive."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Word:
    """A word.

    Attributes:
        effect: Its signed push on polarity, or on the predicted class if the classes have no order. A text's effects
            add up to that, less what it is when all classes are equally likely. None if the model has no effect head,
            or a stale one.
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
    """A mention of `term`, and what is said about it.

    Attributes:
        phrase: The index in `Explanation.phrases` of the phrase that says it; None if the model has no trees.
    """

    term: str
    start: int
    end: int
    label: str
    polarity: float | None
    phrase: int | None


@dataclass(frozen=True, kw_only=True)
class TextSpan:
    """A run of whole words."""

    text: str
    start: int
    end: int


@dataclass(frozen=True, kw_only=True)
class Opinion:
    """One thing that the writer praises or criticises.

    Attributes:
        target: The words that name the thing; None if the text does not name it.
        expression: The words that say the opinion.
        sentiment: "negative", "neutral" or "positive".
        polarity: The probability of positive, less that of negative.
        score: The confidence that this is an opinion, with this target and on this side.
        topic: A short lower-case heading, such as "reliability"; "overall" for general praise or blame.
    """

    target: TextSpan | None
    expression: TextSpan
    sentiment: str
    polarity: float
    score: float
    topic: str


@dataclass(frozen=True, kw_only=True)
class Result:
    """The fields of an `Explanation`, which describes them. They stand apart so that its drawings can name them."""

    text: str
    label: str | None = None
    score: float | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    polarity: float | None = None
    sentiment: str | None = None
    confidence: float | None = None
    words: list[Word] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)
    phrases: list[Phrase] = field(default_factory=list)
    aspects: list[Aspect] = field(default_factory=list)
    opinions: list[Opinion] = field(default_factory=list)
    layers: list[list[float]] = field(default_factory=list, repr=False)
    attention_to_children: list[list[float]] = field(default_factory=list, repr=False)
    warnings: list[str] = field(default_factory=list)
    warning_codes: list[str] = field(default_factory=list)
