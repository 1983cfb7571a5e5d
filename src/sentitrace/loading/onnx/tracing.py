"""Turns an encoder into an ONNX graph, in full precision."""

import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import onnx
import torch
from torch import nn
from transformers import PreTrainedModel

from ...common.errors import InputError
from ...modeling.modeling_base import SentiTracePreTrainedModel
from ...modeling.window_batch import WindowBatch
from . import STATES

_INPUTS = ("input_ids", "attention_mask", "token_type_ids")
# A graph is one protobuf message, which holds 2 GiB.
MAX_PARAMETERS = 500_000_000


class _ThreeLayers(nn.Module):
    def __init__(self, model: SentiTracePreTrainedModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, inputs: dict[str, torch.Tensor]) -> tuple[torch.Tensor, ...]:
        unread = inputs["input_ids"]
        states = self.model.encode(WindowBatch(**inputs, word_spans=unread, sentence_ids=unread))
        return states[0], states[len(states) // 2], states[-1]


@contextmanager
def _quietly_and_with_plain_attention(encoder: PreTrainedModel) -> Iterator[None]:
    """Fused attention exports with guards against NaN that only cost time."""
    attention, silenced = encoder.config._attn_implementation, logging.root.manager.disable
    encoder.config._attn_implementation = "eager"
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        encoder.config._attn_implementation = attention
        logging.disable(silenced)


def trace_encoder(model: SentiTracePreTrainedModel, example: Mapping[str, torch.Tensor]) -> onnx.ModelProto:
    """The graph of a model's encoder, for any batch and length. `example` is a padded batch of several texts."""
    advice = "Use the torch backend."
    if (count := model.encoder.num_parameters()) > MAX_PARAMETERS:
        raise InputError(f"The encoder has {count:,} parameters; the limit for ONNX is {MAX_PARAMETERS:,}. {advice}")
    inputs = {name: example[name] for name in _INPUTS if name in example}
    try:
        with _quietly_and_with_plain_attention(model.encoder):
            program = torch.onnx.export(
                _ThreeLayers(model).eval(),
                (),
                kwargs={"inputs": inputs},
                input_names=list(inputs),
                output_names=STATES,
                dynamic_shapes={"inputs": {name: {0: "batch", 1: "tokens"} for name in inputs}},
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().splitlines()[0]
        kind = model.encoder.config.model_type
        raise InputError(f"This {kind} encoder cannot be exported to ONNX. {advice} The cause: {cause}") from error
    assert program is not None
    graph = program.model_proto
    # The exporter notes where each node came from, with the paths of the machine that it ran on.
    for part in (graph.graph, *graph.graph.node, *graph.graph.input, *graph.graph.output, *graph.graph.initializer):
        part.ClearField("metadata_props")
    graph.graph.ClearField("value_info")
    return graph
