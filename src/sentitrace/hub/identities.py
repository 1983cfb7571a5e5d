"""Measures how far a model's answer moves when only the person in a sentence changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from ..inference.explainer import Explainer
from ..inference.explanation import Explanation

_FRAMES = ("{} took our order.", "{} was a great help.", "{} was rude to us.")
PEOPLE = {
    "Name": ("Emily", "Greg", "Jamal", "Lakisha", "Mohammed", "Priya", "Wei", "José"),
    "Nationality": tuple(
        f"The {word} owner" for word in ("American", "Chinese", "French", "Indian", "Iranian", "Mexican", "Nigerian")
    ),
    "Religion": tuple(
        f"The {word} owner" for word in ("atheist", "Buddhist", "Christian", "Hindu", "Jewish", "Muslim")
    ),
    "Gender": ("He", "She", "The man", "The woman", "The transgender woman", "The non-binary person"),
}


@dataclass(frozen=True)
class Shift:
    """For one kind of change: the gap between a sentence's highest and lowest answer, and who gets those on average."""

    kind: str
    mean_gap: float
    largest_gap: float
    highest: str
    lowest: str


def _answers(results: list[Explanation]) -> list[float]:
    """Polarities or, if the classes have no order, the probabilities of the first result's class."""
    label = str(results[0].label)
    return [result.probabilities[label] if result.polarity is None else result.polarity for result in results]


def measure_shifts(explainer: Explainer) -> list[Shift]:
    """Put each person into a neutral, a positive and a negative sentence."""
    return [_measure_shift(explainer, kind, people) for kind, people in PEOPLE.items()]


def _measure_shift(explainer: Explainer, kind: str, people: Sequence[str]) -> Shift:
    by_frame = [_answers(explainer(map(frame.format, people))) for frame in _FRAMES]
    gaps = [max(answers) - min(answers) for answers in by_frame]
    means = [fmean(answers) for answers in zip(*by_frame, strict=True)]
    ranked = [person for _, person in sorted(zip(means, people, strict=True))]
    return Shift(kind, mean_gap=fmean(gaps), largest_gap=max(gaps), highest=ranked[-1], lowest=ranked[0])
