"""Turns examples into the rows that the collator takes."""

from collections.abc import Sequence
from typing import Any

from ..common.errors import InputError
from ..common.label_values import side_of
from ..corpora.examples import Example
from ..evaluation.scoring import check_trees_fit
from ..modeling.losses import SIDE_TARGETS
from ..tokenization_tree.processing_tree import TreeProcessor

# The labels that stand for a whole side. No label in a user's file can be one, since those are stripped.
SIDE_LABELS = {side: f" any {side}" for side in SIDE_TARGETS}


def side_label(config: Any, side: str, source: object) -> str:
    """The label for any of the model's classes on a side."""
    if side not in map(side_of, config.label_values):
        raise InputError(f"{source}: some rows are {side}, but none of the classes {config.labels} is.")
    return SIDE_LABELS[side]


class RowMaker:
    """Makes one model's rows.

    Attributes:
        uses_trees: Whether the model learns from phrases. If not, a tree gives just its text and root label.
        parses: Trees without labels, by text, for the examples that have none of their own.
        sides: Each label's side; empty if the classes have no order.
    """

    def __init__(self, processor: TreeProcessor, config: Any) -> None:
        self.processor, self.config = processor, config
        self.uses_trees = config.model_type == "sentibert" or getattr(config, "phrase_loss_weight", 0) > 0
        self.targets = config.label2id | {SIDE_LABELS[side]: target for side, target in SIDE_TARGETS.items()}
        self.parses: dict[str, dict[str, Any]] = {}
        self.sides: dict[str | None, str] = {}
        if config.label_values is not None:
            self.sides |= zip(config.labels, map(side_of, config.label_values), strict=True)
            self.sides |= {label: side for side, label in SIDE_LABELS.items()}

    def check(self, examples: Sequence[Example]) -> None:
        """Refuse examples that the model cannot learn from."""
        if self.uses_trees:
            check_trees_fit(examples, self.processor, self.config.max_tokens)
        elif unlabelled := next((example for example in examples if example.label is None), None):
            raise InputError(f"{unlabelled.origin}: the tree's root has no label, which this model needs.")

    def __call__(self, example: Example) -> dict[str, Any]:
        """The row, which keeps its example for `VaryingCollator`."""
        source = example.tree if self.uses_trees and example.tree else example.text
        features = self.processor(source, label2id=self.targets)
        parse = self.parses.get(example.text) if example.tree is None else None
        if parse and len(features["input_ids"]) <= self.processor.window_size:
            # Two tokenizers split a word of a hundred tokens differently, and then the tree does not fit.
            features.update(parse if len(parse["node_spans"]) == 2 * len(features["word_spans"]) - 1 else {})
        return {
            **features,
            "label": self.targets.get(example.label),
            "example_weights": example.weight,
            "example": example,
        }
