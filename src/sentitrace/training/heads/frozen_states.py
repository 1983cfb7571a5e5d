"""Runs a frozen encoder once over some windows, and keeps the states that a head is fitted on."""

from collections.abc import Callable, Sequence

import torch
from tqdm.auto import tqdm

from ...inference.predictor import plan_batches
from ...modeling.modeling_base import SentiTracePreTrainedModel
from ...modeling.torch_backend import batch_tokens, predicting, window_inputs
from ...modeling.window_batch import WindowBatch
from ...tokenization_tree.windows import Window

# From the encoder's hidden states, and which tokens each word covers, to rows × words × size.
WordStates = Callable[[Sequence[torch.Tensor], torch.Tensor], torch.Tensor]


def encode_windows(
    model: SentiTracePreTrainedModel, windows: Sequence[Window], batch_size: int, word_states: WordStates | None = None
) -> list[torch.Tensor]:
    """Each window's `word_states` or else its tokens' last states, unpadded, in half precision and on the CPU."""
    kept = {}
    batches = list(plan_batches(windows, batch_size, batch_tokens(model.device)))
    # The delay spares a short run its bar.
    for indices in tqdm(batches, "Encoding", unit=" batches", delay=10, leave=False):
        inputs = window_inputs([windows[index] for index in indices], model.config, model.device)
        batch = WindowBatch.build(model.config, **inputs)
        with predicting(model):
            hidden_states = model.encode(batch)
            states = hidden_states[-1] if word_states is None else word_states(hidden_states, batch.word_tokens)
        for row, index in enumerate(indices):
            length = len(windows[index].input_ids if word_states is None else windows[index].words)
            kept[index] = states[row, :length].to("cpu", torch.float16, copy=True)
    return [kept[index] for index in range(len(windows))]
