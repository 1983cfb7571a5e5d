"""Compares a model's classes with those of a data set, which may be numbered or coarser."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..common.label_values import SIDES, infer_label_values, label_number, polarity_of, sentiment_of, side_of
from ..corpora.examples import Example, find_labels, label_key, rename_labels
from ..inference.backend import ModelInfo

_NUMBERED_SIDES = ([0, 1], [-1, 1], [-1, 0, 1])


@dataclass(frozen=True)
class LabelMatcher:
    """Turns a model's probabilities into a label of a data set.

    Attributes:
        info: The model's. Only its classes and their values are read.
        sides: The data's labels, if they are only sides. Otherwise they are the model's classes.
        measure: The name of the task's own measure.
    """

    info: ModelInfo
    sides: tuple[str, ...] = ()
    measure: str = "accuracy"

    def __call__(self, probabilities: Sequence[float]) -> str:
        """The best class; or `sentiment`; or, if the data has no neutral side, the sign of `polarity`."""
        label_values = self.info.label_values
        if not self.sides or label_values is None:
            best = max(range(len(probabilities)), key=probabilities.__getitem__)
            return self.info.labels[best]
        if "neutral" in self.sides:
            return sentiment_of(probabilities, label_values)
        return "positive" if polarity_of(probabilities, label_values) > 0 else "negative"


def _as_sides(labels: Sequence[str], is_subset: bool) -> list[str] | None:
    """The side that each label stands for, if they are only sides. `is_subset`: they are some of a model's classes."""
    keys = [label_key(label) for label in labels]
    if set(keys) <= set(SIDES):
        return keys
    values = infer_label_values(labels)
    if is_subset or values is None:
        return None
    numbers = [label_number(label) for label in labels]
    are_named_sides = None in numbers and set(values) <= {-1, 0, 1}
    if are_named_sides or numbers in _NUMBERED_SIDES:
        return [side_of(value) for value in values]
    return None


def match_labels(info: ModelInfo, examples: Sequence[Example]) -> tuple[list[Example], LabelMatcher]:
    """Put the examples' labels in the model's terms, and say how to turn its probabilities into one of them.

    In order of preference, the data's classes are: the model's own; SST's numbers for them, in a tree file; as many
    other ordered classes, such as stars; or just the sides. Anything else is an unknown label.
    """
    labels = find_labels(examples)
    data_keys = set(map(label_key, labels))
    model_keys = set(map(label_key, info.labels))
    if info.label_values is None or data_keys == model_keys:
        return rename_labels(examples, info.labels), LabelMatcher(info)

    ranked = [label for _, label in sorted(zip(info.label_values, info.labels, strict=True))]
    is_subset = data_keys < model_keys
    are_class_numbers = set(map(label_number, labels)) <= set(range(len(ranked)))
    if examples[0].tree and are_class_numbers and not is_subset:
        names = {str(number): label for number, label in enumerate(ranked)}
        return rename_labels(examples, names), LabelMatcher(info)
    if len(labels) == len(ranked) and infer_label_values(labels) is not None:
        return rename_labels(examples, dict(zip(labels, ranked, strict=True))), LabelMatcher(info)
    sides = _as_sides(labels, is_subset)
    if sides is not None:
        return rename_labels(examples, dict(zip(labels, sides, strict=True))), LabelMatcher(info, tuple(sides))
    return rename_labels(examples, info.labels), LabelMatcher(info)
