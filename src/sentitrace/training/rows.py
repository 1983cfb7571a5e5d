"""Turns examples into the rows that the collator takes."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..common.errors import InputError
from ..common.label_values import side_of
from ..common.problems import REGRESSION
from ..configuration.configuration_base import SentiTraceConfig
from ..corpora.examples import Example, label_key
from ..corpora.targets import target_of
from ..evaluation.scoring import check_pairs_fit, check_trees_fit
from ..modeling.losses import SIDE_TARGETS
from ..tokenization_tree.features import IGNORED, Features
from ..tokenization_tree.processing_tree import TreeProcessor
from ..tokenization_tree.text_reader import TextReader
from .heads.opinions import MarkedWindow

# The labels that stand for a whole side. No label in a user's file can be one, since those are stripped.
SIDE_LABELS = {side: f" any {side}" for side in SIDE_TARGETS}

# What `Trainer` hands to a collator: a text's features, its "label" and "example_weights", and its "example".
Row = Mapping[str, Any]


def with_opinions(rows: Sequence[Row], marked_windows: Sequence[MarkedWindow]) -> list[Row]:
    """The rows, and one for each marked window. A text that is both labelled and marked gets one row for both.

    A row with opinions has no "example", since varying its text would move the marked words.
    """
    joined = list(rows)
    places = {row["example"].text: index for index, row in enumerate(rows) if "node_spans" not in row}
    for marked in marked_windows:
        features = marked.window.features()
        opinions = {"opinion_targets": marked.opinion_targets, "example": None}
        place = places.pop(marked.window.text, None)
        if place is not None and rows[place]["input_ids"] == features["input_ids"]:
            joined[place] = {**rows[place], **opinions}
        else:
            joined.append({**features, **opinions, "label": None})
    return joined


def _letters(text: str) -> str:
    """What a sentence keeps however it is retyped."""
    return "".join(filter(str.isalnum, text.casefold()))


class RowMaker:
    """Makes one model's rows.

    Attributes:
        uses_trees: Whether the model learns from phrases. If not, a tree gives just its text and root label.
        parses: Trees without labels, by text, for the examples that have none of their own.
        sides: Each label's side; empty if the classes have no order.
    """

    def __init__(self, processor: TreeProcessor, config: SentiTraceConfig) -> None:
        self.processor = processor
        self.reader = TextReader(processor.tokenizer, processor.window_size)
        self.config = config
        self.uses_trees = config.has_trees or getattr(config, "phrase_loss_weight", 0) > 0
        self.targets = config.label2id | {SIDE_LABELS[side]: target for side, target in SIDE_TARGETS.items()}
        self.parses: dict[str, Features] = {}
        self.sides: dict[str | None, str] = {}
        if config.label_values is not None:
            self.sides |= zip(config.labels, map(side_of, config.label_values), strict=True)
            self.sides |= {label: side for side, label in SIDE_LABELS.items()}

    def check(self, examples: Sequence[Example]) -> None:
        """Refuse examples that the model cannot learn from."""
        check_pairs_fit(examples, self.reader, self.config.max_tokens)
        if self.uses_trees:
            check_trees_fit(examples, self.reader, self.config.max_tokens)
            return
        for example in examples:
            if example.label is None:
                raise InputError(f"{example.origin}: the tree's root has no label, which this model needs.")

    def __call__(self, example: Example) -> Row:
        """The row, which keeps its example for `VaryingCollator`."""
        source = example.tree if self.uses_trees and example.tree else example.text
        features = self.processor(source, example.pair, label2id=self.targets)
        if example.tree is None:
            features.update(self._parse_of(example.text, features))
            features.update(self._sentence_targets(example))
        return {
            **features,
            "label": self._label(example),
            "soft_targets": self._soft_targets(example),
            "example_weights": example.weight,
            "example": example,
        }

    def _label(self, example: Example) -> int | float | list[float] | None:
        if example.label is None:
            return None
        if example.classes is not None:
            return [float(label in example.classes) for label in self.config.labels]
        return target_of(example) if self.config.problem == REGRESSION else self.targets[example.label]

    def _soft_targets(self, example: Example) -> list[float]:
        """A teacher's probabilities in the order of the model's classes; empty without a teacher."""
        by_key = {label_key(label): probability for label, probability in example.probabilities}
        return [by_key.get(label_key(label), 0.0) for label in self.config.labels] if by_key else []

    def _sentence_targets(self, example: Example) -> Features:
        """The sides of the example's sentences, for each that the reader also takes for one."""
        if not (example.sentence_sides and self.config.has_trees and self.sides):
            return {}
        known_sides = set(self.sides.values())
        sides = {_letters(text): SIDE_TARGETS[side] for text, side in example.sentence_sides if side in known_sides}
        targets = []
        for window in self.reader.windows(*example.passage):
            for first, last in window.sentences:
                start, end = window.offsets(first, last)
                targets += [sides.get(_letters(example.text[start:end]), IGNORED)] * (last - first)
        return {"sentence_targets": targets}

    def _parse_of(self, text: str, features: Features) -> Features:
        """The text's parse, if it has one that fits these features."""
        parse = self.parses.get(text)
        if parse is None or len(features["input_ids"]) > self.processor.window_size:
            return {}
        # Two tokenizers split a word of a hundred tokens differently, and then the tree does not fit.
        node_count = 2 * len(features["word_spans"]) - 1
        return parse if len(parse["node_spans"]) == node_count else {}
