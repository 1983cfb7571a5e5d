"""A text's phrases as columns, which cost far less to make than an object for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..common.problems import REGRESSION, value_label
from ..tokenization_tree.windows import Window
from .backend import ModelInfo, TreeOutput
from .parts import Phrase


@dataclass(frozen=True, kw_only=True)
class Nodes:
    """The fields of `Phrase`, but for the probabilities, each in the order of `Explanation.phrases`."""

    starts: Sequence[int] = ()
    ends: Sequence[int] = ()
    labels: Sequence[str] = ()
    polarities: Sequence[float | None] = ()
    children: Sequence[list[int]] = ()

    @classmethod
    def of_phrases(cls, phrases: Sequence[Phrase]) -> Self:
        """The columns of an explanation's phrases."""
        return cls(
            starts=[phrase.start for phrase in phrases],
            ends=[phrase.end for phrase in phrases],
            labels=[phrase.label for phrase in phrases],
            polarities=[phrase.polarity for phrase in phrases],
            children=[phrase.children for phrase in phrases],
        )

    @classmethod
    def of_tree(cls, info: ModelInfo, words: np.ndarray, tree: TreeOutput) -> Self:
        """The columns of what `join_trees` gives. `words` holds the words' offsets: words × 2."""
        polarities = [None] * len(tree.spans)
        if info.label_values is not None:
            polarities = (tree.probabilities * np.array(info.label_values)).sum(-1).tolist()
        labels = [info.labels[best] for best in tree.probabilities.argmax(-1).tolist()]
        if info.problem == REGRESSION:
            places = tree.probabilities[:, 0]
            labels = [value_label(place, info.target_range) for place in places.tolist()]
            polarities = places.clip(-1, 1).tolist()
        return cls(
            starts=words[tree.spans[:, 0], 0].tolist(),
            ends=words[tree.spans[:, 1] - 1, 1].tolist(),
            labels=labels,
            polarities=polarities,
            children=[pair if pair[0] >= 0 else [] for pair in tree.children.tolist()],
        )

    def phrases(self, info: ModelInfo, probabilities: np.ndarray) -> list[Phrase]:
        """An object for each node. `probabilities` is nodes × classes."""
        class_names = () if info.problem == REGRESSION else info.labels
        columns = self.starts, self.ends, self.labels, self.polarities, probabilities.tolist(), self.children
        return [
            Phrase(
                start=start,
                end=end,
                label=label,
                polarity=polarity,
                probabilities=dict(zip(class_names, shares, strict=False)),
                children=children,
            )
            for start, end, label, polarity, shares, children in zip(*columns, strict=True)
        ]


def join_trees(windows: Sequence[Window], trees: Sequence[TreeOutput]) -> TreeOutput:
    """The windows' trees in one, with words counted through the text, and each parent before its children."""
    spans, children, probabilities, attention = [], [], [], []
    first_word = first_node = 0
    for window, tree in zip(windows, trees, strict=True):
        order = np.lexsort((-tree.spans[:, 1], tree.spans[:, 0]))
        # A word's children are -1, which reads the last entry.
        places = np.append(first_node + order.argsort(), -1)
        spans.append(first_word + tree.spans[order])
        children.append(places[tree.children[order]])
        probabilities.append(tree.probabilities[order])
        if tree.attention is not None:
            attention.append(tree.attention[order])
        first_word += len(window.words)
        first_node += len(order)
    return TreeOutput(
        spans=np.concatenate(spans),
        children=np.concatenate(children),
        probabilities=np.concatenate(probabilities),
        attention=np.concatenate(attention) if attention else None,
    )
