"""Changes what the training trees teach: fewer phrase labels, or trees for texts that have none."""

import random
from collections.abc import Sequence
from dataclasses import replace

import torch

from ..common.errors import InputError
from ..corpora.examples import Example
from ..inference.notices import UNTRAINED_TREES
from ..inference.predictor import Predictor
from ..loading.models import load_model
from ..modeling.torch_backend import TorchBackend
from ..tokenization_tree.features import Features
from ..tokenization_tree.trees import Tree


def thin_labels(examples: Sequence[Example], share: float, seed: int) -> list[Example]:
    """Keep each label below a root with probability `share`. Under one seed, a larger share keeps a superset."""
    draws = random.Random(seed)
    thinned = []
    for example in examples:
        if example.tree:
            example = replace(example, tree=_thin_tree(example.tree, share, draws))
        thinned.append(example)
    return thinned


def _thin_tree(tree: Tree, share: float, draws: random.Random) -> Tree:
    root = tree.root
    labels = []
    for node, label in enumerate(tree.labels):
        is_kept = draws.random() < share or node == root
        labels.append(label if is_kept else None)
    return replace(tree, labels=tuple(labels))


def parse_texts(name: str, examples: Sequence[Example], device: torch.device, batch_size: int) -> dict[str, Features]:
    """The `node_spans` and `node_children` that the model `name` gives each text that has no tree and fits a window."""
    model, tokenizer = load_model(name)
    parser = Predictor(TorchBackend(model.to(device)), tokenizer, batch_size)
    if not parser.info.has_trees or UNTRAINED_TREES in parser.info.notices:
        raise InputError(f"--parser needs a SentiBERT model that has learned from trees, which '{name}' is not.")
    distinct = {example.text for example in examples if example.tree is None}
    texts = sorted(distinct, key=lambda text: (len(text), text))
    parses = {}
    for start in range(0, len(texts), batch_size):
        parses.update(_parse_batch(parser, texts[start : start + batch_size]))
    return parses


def _parse_batch(parser: Predictor, texts: Sequence[str]) -> dict[str, Features]:
    whole_texts = [windows[0] for windows in map(parser.reader.windows, texts) if len(windows) == 1]
    parses = {}
    for window, output in zip(whole_texts, parser.run(whole_texts), strict=True):
        tree = output.tree
        if tree is not None:
            parses[window.text] = {"node_spans": tree.spans.tolist(), "node_children": tree.children.tolist()}
    return parses
