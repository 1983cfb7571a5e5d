"""Makes validation data out of training data that comes without any."""

import logging
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ..corpora.examples import Example, label_key

logger = logging.getLogger(__name__)

# The indices of the examples that have one text.
_Copies = list[int]


def _copies_by_labels(examples: Sequence[Example]) -> list[list[_Copies]]:
    """The distinct texts, whatever their case and spacing, gathered by the labels that their copies have."""
    by_text = defaultdict(list)
    for index, example in enumerate(examples):
        by_text[" ".join(example.text.casefold().split())].append(index)
    by_labels = defaultdict(list)
    for copies in by_text.values():
        labels = frozenset(label_key(examples[index].label or "") for index in copies)
        by_labels[labels].append(copies)
    return list(by_labels.values())


def _candidates(examples: Sequence[Example], seed: int) -> list[_Copies]:
    """All but one text of each label, in an order of which every beginning has the labels in their proportions."""
    generator = random.Random(seed)
    placed = []
    for texts in _copies_by_labels(examples):
        for rank, copies in enumerate(generator.sample(texts, len(texts) - 1)):
            placed.append(((rank + 0.5) / len(texts), copies))
    return [copies for _, copies in sorted(placed)]


def hold_out(examples: Sequence[Example], seed: int, by_label: bool = True) -> tuple[list[Example], list[Example]]:
    """A tenth of each label's examples, and the rest. A text's copies stay together, and every label is trained on.

    Values and sets of classes seldom recur, so without `by_label` it is a tenth of all.
    """
    candidates = _candidates(examples if by_label else [replace(example, label=None) for example in examples], seed)
    if not candidates:
        logger.warning("No label has two distinct texts, so none is held out: validation scores the training texts.")
        return list(examples), list(examples)
    held_out: set[int] = set()
    for copies in candidates:
        if len(held_out) + len(copies) <= len(examples) // 10:
            held_out.update(copies)
    if not held_out:
        fewest_copies = min(candidates, key=len)
        held_out.update(fewest_copies)
    logger.warning("There is no validation data, so %d training examples are held out.", len(held_out))
    validation = [example for index, example in enumerate(examples) if index in held_out]
    train = [example for index, example in enumerate(examples) if index not in held_out]
    return validation, train
