"""The result of explaining a text."""

from collections.abc import Mapping
from dataclasses import dataclass, is_dataclass
from typing import Any, Self

from .direction import is_right_to_left, isolated
from .parts import Result
from .quoting import quote_aspect
from .stored_results import read_fields
from .svg_canvas import escape_text
from .svg_drawing import DEFAULT_WIDTH, draw_svg
from .wording import without_markup


@dataclass(frozen=True, kw_only=True)
class Explanation(Result):
    """The sentiment of a text, and the reasons.

    For a regression, `score` is the predicted value and `label` is that value in writing. `polarity` is its place in
    the range of the training labels, and there are no `probabilities`. For multi-label classification, each class has
    a probability of its own, and the text's classes are those with 0.5 or more.

    Attributes:
        text: The input, unchanged.
        label: The most probable class; None for a text that is blank or over the limit.
        score: That class's probability.
        probabilities: Every class's probability, by name.
        polarity: The expected value of the classes' `label_values`; None if they have no order.
        sentiment: "negative", "neutral" or "positive", whichever side has the most probability; None likewise.
        confidence: That side's probability; None likewise.
        words: Every word.
        sentences: Every sentence. TraceNet gives only their offsets.
        phrases: SentiBERT's nodes: a tree for each window, each parent before its children.
        aspects: Each mention of the terms that were asked for, in the order of the text.
        opinions: What is praised or criticised, in the order of the text. Empty for a model without the head.
        layers: TraceNet's weights, layers × words. Empty for SentiBERT.
        attention_to_children: Each phrase's attention to its left child, itself and its right child.
        warnings: Anything that the caller should know.
        warning_codes: A stable code for each of `warnings`.

    Example:
        >>> import sentitrace
        >>> result = sentitrace.load("sentibert-mini")("I don't like it.")
        >>> result.sentiment, [word.text for word in result.words]
        ('negative', ['I', 'do', "n't", 'like', 'it', '.'])
        >>> sentitrace.Explanation.from_dict(result.to_dict()) == result
        True
    """

    def to_dict(self) -> dict[str, Any]:
        """The fields as plain values, ready for JSON."""
        return {name: _plain(value) for name, value in vars(self).items()}

    @classmethod
    def from_dict(cls, stored: Mapping[str, object]) -> Self:
        """Undo `to_dict`, for a result of this release or an earlier one. Other keys are ignored.

        A row of the JSON Lines or Parquet that `sentitrace predict` wrote will do.
        """
        return cls(**read_fields(stored))

    def to_svg(self, width: int = DEFAULT_WIDTH) -> str:
        """A drawing of the opinions, and of each sentence with its words' effects, wrapped to `width` pixels.

        A short text also has SentiBERT's trees, or TraceNet's layers of weights.

        Example:
            >>> import sentitrace
            >>> sentitrace.load("sentibert-mini")("Not bad.").to_svg()[:4]
            '<svg'
        """
        return draw_svg(self, width)

    def _repr_html_(self, width: int = DEFAULT_WIDTH) -> str:
        items = []
        for aspect in self.aspects:
            parts = (aspect.term, aspect.label, without_markup(quote_aspect(self, aspect)))
            term, label, quote = (isolated(escape_text(part), is_right_to_left(part)) for part in parts)
            items.append(f"{term}: {label}, in “{quote}”")
        listed = "".join(f"<li>{item}</li>" for item in items)
        drawing = f"<div>{self.to_svg(width)}</div>"
        return f"<ul>{listed}</ul>{drawing}" if items else drawing


def _plain(value: object) -> object:
    """As `dataclasses.asdict`, without its slow deep copy of every number."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return dict(value)
    if is_dataclass(value):
        return {name: _plain(item) for name, item in vars(value).items()}
    return value
