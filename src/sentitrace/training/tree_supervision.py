"""Changes what the training trees teach: fewer phrase labels, or trees for texts that have none."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..common.errors import InputError
from ..corpora.examples import Example
from ..inference.predictor import WindowReader
from ..loading.models import load_model


def thin_labels(examples: Sequence[Example], share: float, seed: int) -> list[Example]:
    """Keep each label below a root with probability `share`. Under one seed, a larger share keeps a superset."""
    draws, thinned = random.Random(seed), []
    for example in examples:
        if tree := example.tree:
            root = tree.root
            labels = (
                label if draws.random() < share or node == root else None for node, label in enumerate(tree.labels)
            )
            example = replace(example, tree=replace(tree, labels=tuple(labels)))
        thinned.append(example)
    return thinned


def parse_texts(name: str, examples: Sequence[Example], device: Any, batch_size: int) -> dict[str, dict[str, Any]]:
    """The `node_spans` and `node_children` that the model `name` gives each text that has no tree and fits a window."""
    model, tokenizer = load_model(name)
    if model.config.model_type != "sentibert" or not model.span_scorer.is_trained.all():
        raise InputError(f"--parser needs a SentiBERT model that has learned from trees, which '{name}' is not.")
    reader, parses = WindowReader(model.to(device), tokenizer), {}
    texts = sorted({example.text for example in examples if example.tree is None}, key=lambda text: (len(text), text))
    for start in range(0, len(texts), batch_size):
        read = ((text, reader.windows(text)) for text in texts[start : start + batch_size])
        windows = {text: own[0] for text, own in read if len(own) == 1}
        reader.run(windows.values(), batch_size)
        for text, window in windows.items():
            count = 2 * len(window.words) - 1
            parses[text] = {name: window.output[name][:count].tolist() for name in ("node_spans", "node_children")}
    return parses
