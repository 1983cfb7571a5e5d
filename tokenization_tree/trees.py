"""A binary tree over words, held flat so that no operation on it recurses."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

from ..common.errors import InputError

Span = tuple[int, int]
NO_CHILDREN = (-1, -1)


@dataclass(frozen=True)
class Tree:
    """A binary tree whose 2n - 1 nodes are numbered from left to right.

    Word i is node 2i, and the phrase whose children meet just before word k is node 2k - 1. So in
    `(1 (2 not) (4 (2 very) (3 good)))`, `spans` is ((0, 1), (0, 3), (1, 2), (1, 3), (2, 3)) and the root is node 1.

    Attributes:
        words: The leaves.
        spans: Each node's words, end exclusive.
        labels: Each node's label, or None.

    Example:
        >>> from sentitrace import Tree
        >>> tree = Tree.from_spans(["not", "good"], {(0, 1): "2", (1, 2): "3", (0, 2): "1"})
        >>> tree.root, tree.label, tree.children[tree.root]
        (1, '1', (0, 2))
    """

    words: tuple[str, ...]
    spans: tuple[Span, ...]
    labels: tuple[str | None, ...]

    def __post_init__(self) -> None:
        count = len(self.words)
        known = set(self.spans)
        if not (len(known) == len(self.spans) == len(self.labels) == 2 * count - 1 and (0, count) in known):
            raise InputError(f"A tree over {count} words needs {2 * count - 1} nodes, one of which covers them all.")
        for node, (start, end) in enumerate(self.spans):
            split = (node + 1) // 2
            fits = {(start, split), (split, end)} <= known if node % 2 else (start, end) == (split, split + 1)
            if not fits:
                raise InputError(f"Node {node}, over words {start} to {end}, is out of place in a binary tree.")

    @classmethod
    def from_spans(cls, words: Sequence[str], labels: Mapping[Span, str | None]) -> Self:
        """Build a tree from the label of every node's span, single words included."""
        # Ordered by start and then by falling end, a phrase is followed at once by its left child.
        ordered = sorted(labels, key=lambda span: (span[0], -span[1]))
        places = {}
        for (start, end), (_, left_child_end) in pairwise([*ordered, (0, 0)]):
            is_word = end - start == 1
            places[start, end] = 2 * start if is_word else 2 * left_child_end - 1
        spans = sorted(places, key=places.__getitem__)
        return cls(tuple(words), tuple(spans), tuple(labels[span] for span in spans))

    @property
    def root(self) -> int:
        """The node that covers every word."""
        return self.spans.index((0, len(self.words)))

    @property
    def label(self) -> str | None:
        """The root's label."""
        return self.labels[self.root]

    @property
    def children(self) -> list[tuple[int, int]]:
        """Each node's left and right child; (-1, -1) for a word."""
        nodes = {span: node for node, span in enumerate(self.spans)}
        return [
            (nodes[start, (node + 1) // 2], nodes[(node + 1) // 2, end]) if node % 2 else NO_CHILDREN
            for node, (start, end) in enumerate(self.spans)
        ]

    def relabel(self, names: Mapping[str, str]) -> Self:
        """A copy with the labels renamed. One that `names` lacks becomes None."""
        return replace(self, labels=tuple(None if label is None else names.get(label) for label in self.labels))


def top_down(spans: Iterable[Sequence[int]]) -> list[int]:
    """The nodes' indices, each parent before its children and left before right."""
    order = [(start, -end) for start, end in spans]
    return sorted(range(len(order)), key=order.__getitem__)
