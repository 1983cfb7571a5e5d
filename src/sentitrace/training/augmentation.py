"""Varies training examples in ways that keep their labels: how they are typed, and what stands beside them."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import torch

from ..corpora.examples import Example
from ..tokenization_tree.collation import TreeCollator
from ..tokenization_tree.trees import Span, Tree
from .rows import SIDE_LABELS, Row, RowMaker

JOINED_BATCHES = 0.15
# Capitals take about twice the tokens, so whole batches get them, and the others stay short.
CAPITAL_BATCHES = 0.03
# Texts that outgrow a window are rare and costly, so a verdict head learns to weigh windows on shorter ones, cut up.
CUT_BATCHES = 0.2
_SHORTEST_CUT = 64
# Longer texts have verdicts of their own, which joining would blur.
_LONGEST_JOINED = 128
STOP_CHANGED = 0.2
LOWER_CASE = 0.1
APOSTROPHES_DROPPED = 0.1


def _with_tree(example: Example, tree: Tree) -> Example:
    return replace(Example.from_tree(tree, example.origin), weight=example.weight)


def retype(example: Example, change: Callable[[str], str]) -> Example:
    """The example with its text, or each word of its tree, changed."""
    if example.tree:
        return _with_tree(example, replace(example.tree, words=tuple(map(change, example.tree.words))))
    return replace(example, text=change(example.text))


def toggle_stop(example: Example) -> Example:
    """Drop a final full stop, or give one to a text that ends in a word."""
    tree = example.tree
    if tree is None:
        text = example.text.rstrip()
        if text[-1].isalnum():
            return replace(example, text=text + ".")
        return replace(example, text=re.sub(r"(?<=\w) ?\.$", "", text))
    last = len(tree.words) - 1
    if last == 0 or tree.words[last] != ".":
        return example
    # The stop's parent and its sibling become one node, with the parent's label.
    by_end = sorted(zip(tree.spans, tree.labels, strict=True), key=lambda node: node[0][1])
    labels = {(start, min(end, last)): label for (start, end), label in by_end if start < last}
    return _with_tree(example, Tree.from_spans(tree.words[:last], labels))


def join(first: Example, second: Example, label: str | None) -> Example:
    """Two examples as one text. If both have trees, these keep their labels under a new root."""
    weight = (first.weight + second.weight) / 2
    if first.tree and second.tree:
        tree = _join_trees(first.tree, second.tree, label)
        return replace(Example.from_tree(tree, first.origin), weight=weight)
    opening = first.text.rstrip()
    if opening[-1].isalnum():
        opening += "."
    return Example(f"{opening} {second.text}", label, first.origin, weight=weight)


def _join_trees(first: Tree, second: Tree, label: str | None) -> Tree:
    words = first.words + second.words
    shift = len(first.words)
    shifted_spans = [(start + shift, end + shift) for start, end in second.spans]
    labels: dict[Span, str | None] = {(0, len(words)): label}
    labels |= zip(first.spans, first.labels, strict=True)
    labels |= zip(shifted_spans, second.labels, strict=True)
    return Tree.from_spans(words, labels)


class VaryingCollator(TreeCollator):
    """A collator for `RowMaker`'s rows that varies each batch.

    Its draws are seeded by the batch's contents, so a resumed run sees what an unbroken one does.
    """

    def __init__(self, make_row: RowMaker, opinion_words: str | None, seed: int) -> None:
        super().__init__(make_row.processor, opinion_words)
        self.make_row = make_row
        self.seed = seed

    def __call__(self, rows: Sequence[Row]) -> dict[str, torch.Tensor]:
        """Join the rows in pairs, or vary how each is typed. Those with opinions stay as they were marked."""
        marked = [row for row in rows if row["example"] is None]
        labelled = [row for row in rows if row["example"] is not None]
        return self._batch([*self._varied(labelled), *marked], self._window_size(rows))

    def _window_size(self, rows: Sequence[Row]) -> int:
        draws = random.Random(ascii(["cut", self.seed, *(row["input_ids"] for row in rows)]))
        longest = max(len(row["input_ids"]) for row in rows)
        if self.make_row.config.verdict_head_size and longest >= _SHORTEST_CUT and draws.random() < CUT_BATCHES:
            return min(2 * longest // 3, self.processor.window_size)
        return self.processor.window_size

    def _varied(self, rows: Sequence[Row]) -> Sequence[Row]:
        if not rows:
            return rows
        draws = random.Random(ascii([self.seed, *(row["input_ids"] for row in rows)]))
        examples = [row["example"] for row in rows]
        if not self.make_row.uses_trees:
            examples = [replace(example, tree=None) for example in examples]
        is_short = 2 * max(len(row["input_ids"]) for row in rows) <= min(self.processor.window_size, _LONGEST_JOINED)
        if is_short and draws.random() < JOINED_BATCHES:
            varied = self._joined(examples)
        elif is_short and draws.random() < CAPITAL_BATCHES:
            varied = [self.make_row(retype(example, str.upper)) for example in examples]
        else:
            varied = [self.make_row(self._retyped(example, draws)) for example in examples]
        # A given tree is never cut, so one that has outgrown the encoder is read as it was written.
        limit = self.make_row.config.max_tokens or float("inf")
        fits = all(len(row["input_ids"]) <= limit for row in varied if "node_spans" in row)
        return varied if fits else rows

    def _retyped(self, example: Example, draws: random.Random) -> Example:
        if draws.random() < STOP_CHANGED:
            example = toggle_stop(example)
        if draws.random() < LOWER_CASE:
            example = retype(example, str.lower)
        if draws.random() < APOSTROPHES_DROPPED and not example.tree:
            example = retype(example, lambda text: re.sub(r"(?<=\w)['’](?=\w)", "", text))
        return example

    def _joined(self, examples: Sequence[Example]) -> list[Row]:
        """Pair any two trees, and texts of the same side."""
        groups = defaultdict(list)
        for example in examples:
            side_or_label = self.make_row.sides.get(example.label, example.label)
            groups[None if example.tree else side_or_label].append(example)
        rows = []
        for group in groups.values():
            for first, second in zip(group[::2], group[1::2], strict=False):
                rows.append(self._pair_row(first, second))
            if len(group) % 2 == 1:
                rows.append(self.make_row(group[-1]))
        return rows

    def _pair_row(self, first: Example, second: Example) -> Row:
        row = self.make_row(join(first, second, self._shared_label(first, second)))
        if first.tree and second.tree:
            sentence_ids = [0] * len(first.tree.words) + [1] * len(second.tree.words)
            return {**row, "sentence_ids": sentence_ids}
        return row

    def _shared_label(self, first: Example, second: Example) -> str | None:
        """The side that both are on or, if the classes have no order, the class that both have."""
        sides = self.make_row.sides
        if not sides:
            return first.label if first.label == second.label else None
        side = sides.get(first.label)
        if side is None or side != sides.get(second.label):
            return None
        return SIDE_LABELS[side]
