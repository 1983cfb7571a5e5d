"""--class_weights, which weigh each training example by its class."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from ..common.errors import InputError
from ..corpora.examples import Example, label_key


def _own_classes(example: Example) -> Sequence[str]:
    if example.classes is not None:
        return example.classes
    return [] if example.label is None else [example.label]


def _balanced(examples: Sequence[Example], labels: Sequence[str]) -> dict[str, float]:
    """As in scikit-learn: every class weighs the same in all, and the mean example weighs 1."""
    counts: Counter[str] = Counter()
    for example in examples:
        counts.update(label for label in _own_classes(example) if label in labels)
    return {label: counts.total() / (len(counts) * count) for label, count in counts.items()}


def _given(text: str, labels: Sequence[str]) -> dict[str, float]:
    by_key = {label_key(label): label for label in labels}
    weights = {}
    for item in text.split(","):
        name, _, written = item.rpartition("=")
        try:
            weight = float(written)
        except ValueError:
            weight = math.nan
        if label_key(name) not in by_key or not 0 < weight < math.inf:
            raise InputError(
                f"--class_weights takes balanced, or classes with weights above 0, as in '{labels[0]}=3'. It has "
                f"{item!r}, and the classes are {list(labels)}."
            )
        weights[by_key[label_key(name)]] = weight
    return weights


def weigh_classes(examples: Sequence[Example], text: str, labels: Sequence[str]) -> list[Example]:
    """A class that is not named weighs 1. An example with several classes weighs their mean."""
    weights = _balanced(examples, labels) if text.strip().lower() == "balanced" else _given(text, labels)
    weighed = []
    for example in examples:
        own = [weights.get(label, 1.0) for label in _own_classes(example)]
        weighed.append(replace(example, weight=example.weight * fmean(own or [1.0])))
    return weighed
