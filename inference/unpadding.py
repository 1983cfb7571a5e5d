"""From a batch's padded arrays, under the names that the models give them, to each window's output."""

from collections.abc import Mapping, Sequence
from dataclasses import fields

import numpy as np

from ..tokenization_tree.windows import Window
from .backend import OpinionOutput, TreeOutput, WindowOutput

_OPINION_ARRAYS = [field.name for field in fields(OpinionOutput)]


def window_outputs(windows: Sequence[Window], arrays: Mapping[str, np.ndarray]) -> list[WindowOutput]:
    """Each row of the arrays, without its padding. Arrays of other names are ignored."""
    return [_window_output(window, arrays, row) for row, window in enumerate(windows)]


def _window_output(window: Window, arrays: Mapping[str, np.ndarray], row: int) -> WindowOutput:
    words = len(window.words)
    nodes = 2 * words - 1
    tree = item_weights = effects = opinions = None
    if "node_probabilities" in arrays:
        attention = arrays.get("attention_to_children")
        tree = TreeOutput(
            spans=arrays["node_spans"][row, :nodes],
            children=arrays["node_children"][row, :nodes],
            probabilities=arrays["node_probabilities"][row, :nodes],
            attention=None if attention is None else attention[row, :nodes],
        )
    if "item_weights" in arrays:
        item_weights = arrays["item_weights"][row, :, : len(window.input_ids)]
    if "effects" in arrays:
        effects = arrays["effects"][row, :words]
    if "links" in arrays:
        by_word = {name: arrays[name][row, :words] for name in _OPINION_ARRAYS}
        opinions = OpinionOutput(**by_word | {"links": by_word["links"][:, : 1 + words]})
    return WindowOutput(
        probabilities=arrays["probabilities"][row],
        log_weight=float(arrays["window_log_weights"][row]) if "window_log_weights" in arrays else None,
        tree=tree,
        item_weights=item_weights,
        effects=effects,
        opinions=opinions,
    )
