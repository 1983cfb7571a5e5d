"""A backend and a tokenizer with no network behind them: each word is a token, and two words decide."""

import re

import numpy

from sentitrace.inference.backend import ModelInfo, TreeOutput, WindowOutput
from sentitrace.tokenization_tree.trees import Tree

PUSHES = {"good": 1, "bad": -1}


class Encoding(dict):
    def sequence_ids(self):
        return [0] * len(self["input_ids"])


class WordTokenizer:
    model_max_length = 512

    def __call__(self, text, text_pair=None, **options):
        matches = list(re.finditer(r"\w+|\S", text))
        ids = [PUSHES.get(match[0], 0) for match in matches]
        return Encoding(input_ids=ids, offset_mapping=[match.span() for match in matches])


def probabilities(pushes):
    positive = (1 + sum(pushes) / 4) / 2
    return numpy.array([1 - positive, positive])


class CountingBackend:
    """Polarity is a quarter of the good words less the bad ones. Every tree branches to the right."""

    info = ModelInfo(labels=("no", "yes"), label_values=(-1, 1), window_size=8, has_trees=True)

    def run(self, windows, **wanted):
        return [
            WindowOutput(probabilities=probabilities(window.input_ids), tree=self.tree(window)) for window in windows
        ]

    def tree(self, window):
        count = len(window.words)
        spans = [(start, count) for start in range(count)] + [(start, start + 1) for start in range(count)]
        tree = Tree.from_spans(["word"] * count, dict.fromkeys(spans))
        nodes = [probabilities(window.input_ids[start:end]) for start, end in tree.spans]
        return TreeOutput(
            spans=numpy.array(tree.spans), children=numpy.array(tree.children), probabilities=numpy.array(nodes)
        )
