"""A binary tree over words, held flat so that no operation on it recurses."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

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
    """

    words: tuple[str, ...]
    spans: tuple[Span, ...]
    labels: tuple[str | None, ...]

    def __post_init__(self) -> None:
        count = len(self.words)
        known = set(self.spans)
        if not (len(known) == len(self.spans) == len(self.labels) == 2 * count - 1 and (0, count) in known):
            raise ValueError(f"A tree over {count} words needs {2 * count - 1} nodes, one of which covers them all.")
        for node, (start, end) in enumerate(self.spans):
            split = (node + 1) // 2
            fits = {(start, split), (split, end)} <= known if node % 2 else (start, end) == (split, split + 1)
            if not fits:
                raise ValueError(f"Node {node}, over words {start} to {end}, is out of place in a binary tree.")

    @classmethod
    def from_spans(cls, words: Sequence[str], labels: Mapping[Span, str | None]) -> Self:
        """Build a tree from the label of every node's span, single words included."""
        # Ordered by start and then by falling end, a phrase is followed at once by its left child.
        top_down = sorted(labels, key=lambda span: (span[0], -span[1]))
        places = {
            (start, end): 2 * start if end - start == 1 else 2 * following[1] - 1
            for (start, end), following in zip(top_down, [*top_down[1:], (0, 0)], strict=False)
        }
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
    return [node for node, _ in sorted(enumerate(spans), key=lambda item: (item[1][0], -item[1][1]))]
