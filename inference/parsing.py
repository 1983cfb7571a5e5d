"""CKY in NumPy, for a backend without torch. It finds the trees that `modeling/span_parser.py` does.

Every sentence is a node, so the tree inside each and the tree that joins them can be found apart. That takes a
fraction of the time of one chart over a whole window.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..tokenization_tree.trees import NO_CHILDREN, Span
from ..tokenization_tree.windows import Window


@dataclass(frozen=True)
class Parse:
    """A tree's nodes, numbered as in `Tree`: each one's words, and its children."""

    spans: list[Span]
    children: list[tuple[int, int]]


@dataclass(frozen=True)
class _Run:
    """Neighbours to join in a tree: a sentence's words, or a window's sentences.

    Attributes:
        row: The window.
        edges: The word at which each starts, and then the end of the last.
    """

    row: int
    edges: Sequence[int]


def parse_windows(windows: Sequence[Window], scores: np.ndarray) -> list[Parse]:
    """Each window's tree of the highest total score.

    Args:
        windows: The rows.
        scores: rows × words × words; [i, j] scores the phrase from word i to word j inclusive.
    """
    runs = []
    for row, window in enumerate(windows):
        sentences = window.sentences
        runs += [_Run(row, range(start, end + 1)) for start, end in sentences]
        runs.append(_Run(row, [0, *(end for _, end in sentences)]))
    runs = [run for run in runs if len(run.edges) > 2]

    parses = [_unjoined(len(window.words)) for window in windows]
    # By row, the node of each sentence that has been joined.
    roots: list[dict[Span, int]] = [{} for _ in windows]
    if runs:
        splits = _best_splits(_run_scores(runs, scores))
        for index, run in enumerate(runs):
            _join(run.edges, splits[..., index], parses[run.row], roots[run.row])
    return parses


def _unjoined(words: int) -> Parse:
    """Room for a tree, in which only the words' nodes are right."""
    nodes = range(2 * words - 1)
    return Parse([(node // 2, node // 2 + 1) for node in nodes], [NO_CHILDREN] * len(nodes))


def _run_scores(runs: Sequence[_Run], scores: np.ndarray) -> np.ndarray:
    """The score of the phrase from each neighbour to each other: first × last × runs."""
    firsts, lasts = np.zeros((2, max(len(run.edges) for run in runs) - 1, len(runs)), dtype=np.intp)
    for index, run in enumerate(runs):
        count = len(run.edges) - 1
        firsts[:count, index] = run.edges[:-1]
        lasts[:count, index] = run.edges[1:]
    return scores[[run.row for run in runs], firsts[:, None], lasts[None] - 1]


def _best_splits(scores: np.ndarray) -> np.ndarray:
    """For the phrase of each width and start, the width of its left child less one: widths × starts × runs."""
    size, _, runs = scores.shape
    # The chart is kept twice, by start and by end, so that both children of every split are plain slices.
    by_start = np.zeros((size + 1, size, runs), dtype=scores.dtype)
    by_end = np.zeros((size + 1, size + 1, runs), dtype=scores.dtype)
    splits = np.zeros(by_start.shape, dtype=np.intp)
    for width in range(2, size + 1):
        count = size - width + 1
        children = by_start[1:width, :count] + by_end[width - 1 : 0 : -1, width:]
        splits[width, :count] = children.argmax(0)
        by_start[width, :count] = by_end[width, width:] = children.max(0) + scores.diagonal(width - 1).T
    return splits


def _join(edges: Sequence[int], splits: np.ndarray, parse: Parse, roots: dict[Span, int]) -> None:
    """Write one run's phrases into `parse`, and its top one into `roots`."""
    waiting = []

    def node_over(first: int, end: int) -> int:
        if end - first == 1:
            return roots.get((edges[first], edges[end]), 2 * edges[first])
        split = first + 1 + splits.item(end - first, first)
        waiting.append((first, split, end))
        return 2 * edges[split] - 1

    root = node_over(0, len(edges) - 1)
    while waiting:
        first, split, end = waiting.pop()
        node = 2 * edges[split] - 1
        parse.spans[node] = (edges[first], edges[end])
        parse.children[node] = (node_over(first, split), node_over(split, end))
    roots[edges[0], edges[-1]] = root
