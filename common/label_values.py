"""Where each class lies between negative (-1) and positive (1)."""

import math
import re
from collections.abc import Sequence

SENTIMENT_LABELS = ("very negative", "negative", "neutral", "positive", "very positive")
SIDES = ("negative", "neutral", "positive")

_RANKS = {
    **dict.fromkeys(("very negative", "extremely negative", "strongly negative", "very bad"), -2),
    **dict.fromkeys(("negative", "neg", "bad"), -1),
    **dict.fromkeys(("neutral", "neu"), 0),
    **dict.fromkeys(("positive", "pos", "good"), 1),
    **dict.fromkeys(("very positive", "extremely positive", "strongly positive", "very good"), 2),
}


def label_number(label: str) -> float | None:
    """The number that a label such as "4" or "4 stars" stands for, or None."""
    try:
        number = float(re.sub(r"\s*stars?$", "", label.strip().lower()))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def side_of(value: float) -> str:
    """Which of `SIDES` a place from -1 to 1 is on."""
    if abs(value) < 1e-9:
        return "neutral"
    return "negative" if value < 0 else "positive"


def polarity_of(probabilities: Sequence[float], label_values: Sequence[float]) -> float:
    """The expected value of the classes' places."""
    return sum(value * probability for value, probability in zip(label_values, probabilities, strict=True))


def side_probabilities(probabilities: Sequence[float], label_values: Sequence[float]) -> dict[str, float]:
    """The probability of each of `SIDES`: that of its classes together."""
    sides = dict.fromkeys(SIDES, 0.0)
    for value, probability in zip(label_values, probabilities, strict=True):
        sides[side_of(value)] += probability
    return sides


def sentiment_of(probabilities: Sequence[float], label_values: Sequence[float]) -> str:
    """The most probable side."""
    sides = side_probabilities(probabilities, label_values)
    return max(sides, key=sides.__getitem__)


def evenly_spaced(count: int) -> list[float]:
    """`count` values from -1 to 1."""
    return [2 * index / (count - 1) - 1 for index in range(count)]


def infer_label_values(labels: Sequence[str]) -> list[float] | None:
    """Each label's value, if all are distinct numbers or well-known sentiment names; otherwise None."""
    if len(labels) < 2:
        return None
    numbers = [number for number in map(label_number, labels) if number is not None]
    if len(set(numbers)) == len(labels):
        low, high = min(numbers), max(numbers)
        return [2 * (number - low) / (high - low) - 1 for number in numbers]
    names = [re.sub(r"[\s_-]+", " ", label.strip().lower()) for label in labels]
    ranks = [_RANKS[name] for name in names if name in _RANKS]
    if len(set(ranks)) == len(labels):
        strongest = max(map(abs, ranks))
        return [rank / strongest for rank in ranks]
    return None
