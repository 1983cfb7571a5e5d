"""The three kinds of problem, under the names that a transformers config gives them in `problem_type`.

Above a backend, a regression is a single class of value 1. Its "probability" is the prediction's place in the model's
`target_range`, from -1 to 1, so polarity and effects are worked out as they are for classes.
"""

from collections.abc import Sequence
from typing import TypeVar

SINGLE_LABEL = "single_label_classification"
MULTI_LABEL = "multi_label_classification"
REGRESSION = "regression"
PROBLEM_TYPES = (SINGLE_LABEL, MULTI_LABEL, REGRESSION)

# A multi-label model gives every class that is at least this probable.
LABEL_THRESHOLD = 0.5
# A regression is neutral where a rating out of five would round to three.
_NEUTRAL_PLACES = 0.25

# A number, or an array or tensor of them.
_Numbers = TypeVar("_Numbers")


def value_at(place: _Numbers, target_range: Sequence[float]) -> _Numbers:
    """The value at a place in a range, whose ends are at -1 and 1."""
    low, high = target_range
    return place * ((high - low) / 2) + (low + high) / 2  # type: ignore[operator, return-value]


def place_of(value: _Numbers, target_range: Sequence[float]) -> _Numbers:
    """Undo `value_at`."""
    low, high = target_range
    return (value - (low + high) / 2) / ((high - low) / 2)  # type: ignore[operator, return-value]


def value_label(place: float, target_range: Sequence[float]) -> str:
    """A regression's label: its value, to about a thousandth of the range."""
    low, high = target_range
    decimals = next((count for count in range(12) if (high - low) * 10**count >= 200), 12)
    # Adding 0 turns -0.0 into 0.0.
    return f"{round(value_at(place, target_range), decimals) + 0:.{decimals}f}"


def side_of_place(place: float) -> str:
    """A regression's sentiment."""
    if abs(place) < _NEUTRAL_PLACES:
        return "neutral"
    return "negative" if place < 0 else "positive"


def blank_probability(class_count: int) -> float:
    """What a text without words is taken to give each class. For a regression, that is the middle of its range."""
    return 1 / class_count if class_count > 1 else 0.0


def chosen_labels(probabilities: dict[str, float]) -> list[str]:
    """A multi-label model's classes for a text, the most probable first."""
    chosen = [label for label, probability in probabilities.items() if probability >= LABEL_THRESHOLD]
    return sorted(chosen, key=probabilities.__getitem__, reverse=True)
