"""Compares a model's classes with those of a data set, by what they mean."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..common.errors import InputError
from ..common.label_values import SIDES, label_number, polarity_of, sentiment_of, side_of
from ..common.problems import REGRESSION
from ..corpora.examples import Example, find_labels, label_key, rename_labels
from ..corpora.targets import suited_to
from ..inference.backend import ModelInfo
from .label_scales import are_stars, label_places

_MOST_NAMED = 10


@dataclass(frozen=True)
class LabelMatcher:
    """Turns a model's probabilities into a label of a data set.

    Attributes:
        info: The model's. Only its classes and their values are read.
        sides: The data's labels, if they are compared only as sides. Otherwise they are the model's classes.
        measure: The name of the task's own measure.
        asked: The name of a further one that the user wants.
        names: The class or side that each of the data's labels was taken for; empty if they are the model's own.
    """

    info: ModelInfo
    sides: tuple[str, ...] = ()
    measure: str = "accuracy"
    names: Mapping[str, str] = field(default_factory=dict)
    asked: str | None = None

    @property
    def classes(self) -> tuple[str, ...]:
        """The labels that are compared."""
        return self.sides or self.info.labels

    def __call__(self, probabilities: Sequence[float]) -> str:
        """The best class; or `sentiment`; or, if the data has no neutral side, the sign of `polarity`."""
        label_values = self.info.label_values
        if not self.sides or label_values is None:
            best = max(range(len(probabilities)), key=probabilities.__getitem__)
            return self.info.labels[best]
        if "neutral" in self.sides:
            return sentiment_of(probabilities, label_values)
        return "positive" if polarity_of(probabilities, label_values) > 0 else "negative"

    def describe(self) -> str:
        """`names`, and what they are compared with, for the user to check."""
        labels_of = defaultdict(list)
        for label, name in self.names.items():
            labels_of[name].append(label)
        mapping = "; ".join(f"{_listed(labels)} as {name!r}" for name, labels in labels_of.items())
        if not self.sides:
            return f"Reading the labels as the model's classes: {mapping}."
        answer = "sentiment" if "neutral" in self.sides else "sign of polarity"
        description = f"Reading the labels as sides, to compare with the model's {answer}: {mapping}."
        for side in self.sides:
            if side not in map(side_of, self.info.label_values or ()):
                description += f" The model has no {side} class, so it gets every {side} text wrong."
        return description


def _listed(labels: Sequence[str]) -> str:
    shown = ", ".join(map(repr, labels[:_MOST_NAMED]))
    return f"{shown}, ..." if len(labels) > _MOST_NAMED else shown


def _matching_classes(places: Sequence[float], classes: Sequence[tuple[float, str]]) -> list[str] | None:
    """The class for each of the labels' places, if each has one. Both run from negative to positive."""
    sides = [side_of(place) for place in places]
    if sides == [side_of(value) for value, _ in classes]:
        return [name for _, name in classes]
    # A side's only label stands for all of that side, and not just for its extreme.
    if len(set(sides)) == len(sides):
        return None
    found = []
    for place in places:
        found += [name for value, name in classes if math.isclose(value, place, abs_tol=1e-6)]
    return found if len(found) == len(places) else None


def _match_places(
    info: ModelInfo, classes: Sequence[tuple[float, str]], labels: Sequence[str], places: Sequence[float]
) -> LabelMatcher:
    if names := _matching_classes(places, classes):
        return LabelMatcher(info, names=dict(zip(labels, names, strict=True)))
    sides = [side_of(place) for place in places]
    return LabelMatcher(info, tuple(dict.fromkeys(sides)), names=dict(zip(labels, sides, strict=True)))


def _unclear(info: ModelInfo, examples: Sequence[Example], labels: Sequence[str]) -> InputError:
    first = next(example for example in examples if any(example.all_labels()))
    return InputError(
        f"{first.origin}: unknown label {next(first.all_labels())!r}. The numbers {_listed(labels)} could mean more "
        f"than one thing to a model with the classes {_listed(info.labels)}. Write them as negative, neutral and "
        "positive, or as stars out of five, such as '4 stars'."
    )


def _choose_matcher(info: ModelInfo, examples: Sequence[Example]) -> LabelMatcher:
    labels = find_labels(examples)
    keys = [label_key(label) for label in labels]
    value_of = dict(zip(map(label_key, info.labels), info.label_values or (), strict=False))
    if info.label_values is None or not labels or set(keys) == set(value_of):
        return LabelMatcher(info)
    if set(keys) <= set(SIDES) and len(keys) != len(info.labels):
        return LabelMatcher(info, tuple(keys), names=dict(zip(labels, keys, strict=True)))

    classes = sorted(zip(info.label_values, info.labels, strict=True))
    numbers = [label_number(label) for label in labels]
    only_looks_alike = are_stars(labels) and not are_stars(info.labels)
    if set(keys) < set(value_of) and not only_looks_alike:
        # To a model of the classes 0, 1 and 2, a file's 1 may be that neutral class, or the positive one of two.
        own_sides = [side_of(value_of[key]) for key in keys]
        if numbers == [0, 1] and own_sides != ["negative", "positive"] and not examples[0].tree:
            raise _unclear(info, examples, labels)
        return LabelMatcher(info)
    if examples[0].tree and set(numbers) <= set(range(len(classes))):
        by_number = {label_key(str(number)): name for number, (_, name) in enumerate(classes)}
        return LabelMatcher(info, names={label: by_number[label_key(label)] for label in labels})
    if places := label_places(labels, len(classes)):
        return _match_places(info, classes, labels, places)
    if None not in numbers:
        raise _unclear(info, examples, labels)
    return LabelMatcher(info)


def match_labels(info: ModelInfo, examples: Sequence[Example]) -> tuple[list[Example], LabelMatcher]:
    """Put the examples' labels in the model's terms, and say how to turn its probabilities into one of them.

    In order of preference, the data's classes are: the model's own; SST's numbers for them, in a tree file; others at
    the same places on the scale, such as stars; or just sides. No label changes its side, and one whose side is
    unclear is refused.
    """
    examples = suited_to(info, examples)
    if info.problem == REGRESSION:
        return examples, LabelMatcher(info)
    matcher = _choose_matcher(info, examples)
    return rename_labels(examples, matcher.names or info.labels), matcher
