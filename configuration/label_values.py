"""Where each class lies between negative (-1) and positive (1)."""

import math
import re
from collections.abc import Sequence

SENTIMENT_LABELS = ("very negative", "negative", "neutral", "positive", "very positive")
SIDES = ("negative", "neutral", "positive")

_RANKS = {
    name: rank
    for rank, names in {
        -2: ("very negative", "extremely negative", "strongly negative", "very bad"),
        -1: ("negative", "neg", "bad"),
        0: ("neutral", "neu"),
        1: ("positive", "pos", "good"),
        2: ("very positive", "extremely positive", "strongly positive", "very good"),
    }.items()
    for name in names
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
    return "neutral" if abs(value) < 1e-9 else "negative" if value < 0 else "positive"


def evenly_spaced(count: int) -> list[float]:
    """`count` values from -1 to 1."""
    return [2 * index / (count - 1) - 1 for index in range(count)]


def infer_label_values(labels: Sequence[str]) -> list[float] | None:
    """Each label's value, if all are distinct numbers or well-known sentiment names; otherwise None."""
    numbers = [number for label in labels if (number := label_number(label)) is not None]
    if len(set(numbers)) == len(labels) > 1:
        low, high = min(numbers), max(numbers)
        return [2 * (number - low) / (high - low) - 1 for number in numbers]
    names = [re.sub(r"[\s_-]+", " ", label.strip().lower()) for label in labels]
    ranks = [_RANKS[name] for name in names if name in _RANKS]
    if len(set(ranks)) == len(labels) > 1:
        strongest = max(map(abs, ranks))
        return [rank / strongest for rank in ranks]
    return None
