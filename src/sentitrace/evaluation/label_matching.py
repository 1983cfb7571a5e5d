"""Compares a model's classes with those of a data set, which may be numbered or coarser."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..common.label_values import infer_label_values, label_number
from ..corpora.examples import Example, find_labels, label_key, rename_labels
from ..inference.explanation import polarity_of, sentiment_of

_SIDES = {-1.0: "negative", 0.0: "neutral", 1.0: "positive"}
_NUMBERED_SIDES = ([0, 1], [-1, 1], [-1, 0, 1])


@dataclass(frozen=True)
class Judge:
    """Turns the probabilities of a model with `config` into a label of a data set.

    Attributes:
        sides: The data's labels, if they are only sides. Otherwise they are the model's classes.
        measure: The name of the task's own measure.
    """

    config: Any
    sides: tuple[str, ...] = ()
    measure: str = "accuracy"

    def __call__(self, probabilities: Sequence[float]) -> str:
        """The best class; or `sentiment`; or, if the data has no neutral side, the sign of `polarity`."""
        if not self.sides:
            return self.config.id2label[max(range(len(probabilities)), key=probabilities.__getitem__)]
        if "neutral" in self.sides:
            return sentiment_of(probabilities, self.config.label_values)
        return "positive" if polarity_of(probabilities, self.config.label_values) > 0 else "negative"


def match_labels(config: Any, examples: Sequence[Example]) -> tuple[list[Example], Judge]:
    """Put the examples' labels in the model's terms, and say how to turn its probabilities into one of them.

    In order of preference, the data's classes are: the model's own; SST's numbers for them, in a tree file; as many
    other ordered classes, such as stars; or just the sides. Anything else is an unknown label.
    """
    theirs, ours, our_values = find_labels(examples), config.labels, config.label_values
    keys = set(map(label_key, theirs))
    names = dict(zip(ours, ours, strict=True))
    if our_values is not None and keys != set(map(label_key, ours)):
        ranked = [label for _, label in sorted(zip(our_values, ours, strict=True))]
        values, numbers = infer_label_values(theirs), [label_number(label) for label in theirs]
        is_subset = keys < set(map(label_key, ours))
        are_sides = keys <= set(_SIDES.values()) or (numbers in _NUMBERED_SIDES and not is_subset)
        if examples[0].tree and not is_subset and set(numbers) <= set(range(len(ours))):
            names = {str(number): label for number, label in enumerate(ranked)}
        elif values is not None and len(theirs) == len(ours):
            names = dict(zip(theirs, ranked, strict=True))
        elif are_sides or (values is not None and None in numbers and set(values) <= set(_SIDES) and not is_subset):
            sides = [label_key(label) for label in theirs] if values is None else [_SIDES[value] for value in values]
            return rename_labels(examples, dict(zip(theirs, sides, strict=True))), Judge(config, tuple(sides))
    return rename_labels(examples, names), Judge(config)
