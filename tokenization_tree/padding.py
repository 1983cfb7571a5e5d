"""Pads windows into tensors."""

from collections.abc import Sequence

import torch

from .windows import Features

IGNORED = -100

# Each `forward` argument that holds a sequence, and what pads it. That of input_ids is the tokenizer's.
PADDING: dict[str, float | tuple[int, int]] = {
    "input_ids": 0,
    "attention_mask": 0,
    "token_type_ids": 0,
    "mask_weights": 0.0,
    "word_spans": (0, 0),
    "sentence_ids": -1,
    "node_spans": (0, 0),
    "node_children": (-1, -1),
    "node_targets": IGNORED,
}


def pad_texts(texts: Sequence[Sequence[Features]], pad_token_id: int) -> dict[str, torch.Tensor]:
    """Pad each text's windows on the right, to the longest in the batch.

    The tensors are batch × length, or batch × windows × length if some text has several windows.
    """
    depth = max(map(len, texts))
    rows = [windows[index] if index < len(windows) else {} for windows in texts for index in range(depth)]
    batch = {}
    for name, filler in (PADDING | {"input_ids": pad_token_id}).items():
        values = [row.get(name, []) for row in rows]
        if length := max(map(len, values)):
            tensor = torch.tensor([[*value, *[filler] * (length - len(value))] for value in values])
            batch[name] = tensor if depth == 1 else tensor.unflatten(0, (len(texts), depth))
    return batch
