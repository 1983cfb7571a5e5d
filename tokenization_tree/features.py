"""A text's `forward` arguments as plain lists, and their padding into arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

# By argument name: a list with a number, or a few numbers, for each token, word, node or opinion.
Features = dict[str, list[Any]]

IGNORED = -100
# The chance that masked language modelling chooses a word.
OPINION_MASK_WEIGHT = 0.2
OTHER_MASK_WEIGHT = 0.15

# Each `forward` argument that holds a sequence, and what pads it. That of input_ids is the tokenizer's.
PADDING: dict[str, float | tuple[int, ...]] = {
    "input_ids": 0,
    "attention_mask": 0,
    "token_type_ids": 0,
    "mask_weights": 0.0,
    "word_spans": (0, 0),
    "sentence_ids": -1,
    "sentence_targets": IGNORED,
    "node_spans": (0, 0),
    "node_children": (-1, -1),
    "node_targets": IGNORED,
    "opinion_targets": (IGNORED,) * 6,
}


def pad_rows(rows: Sequence[Features], pad_token_id: int) -> dict[str, np.ndarray]:
    """Pad rows on the right, to the longest. Each array is rows × length, and has one more dimension for spans."""
    fillers = PADDING | {"input_ids": pad_token_id}
    batch = {}
    for name, filler in fillers.items():
        values = [row.get(name, []) for row in rows]
        length = max(map(len, values))
        if length == 0:
            continue
        padded = [[*value, *[filler] * (length - len(value))] for value in values]
        batch[name] = np.array(padded, dtype=np.float32 if isinstance(filler, float) else np.int64)
    return batch


def pad_texts(texts: Sequence[Sequence[Features]], pad_token_id: int) -> dict[str, np.ndarray]:
    """Pad each text's windows. The arrays are batch × length, or batch × windows × length if a text has several."""
    depth = max(map(len, texts))
    rows: list[Features] = []
    for windows in texts:
        rows += [*windows, *[{}] * (depth - len(windows))]
    batch = pad_rows(rows, pad_token_id)
    if depth == 1:
        return batch
    return {name: array.reshape(len(texts), depth, *array.shape[1:]) for name, array in batch.items()}
