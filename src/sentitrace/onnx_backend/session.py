"""An ONNX Runtime session, and the module that puts one in an encoder's place."""

from pathlib import Path
from typing import Any

import onnxruntime
import torch
from torch import nn
from transformers.modeling_outputs import BaseModelOutput

_FATAL_ONLY = 4


def open_session(graph: Path | bytes) -> onnxruntime.InferenceSession:
    """A session on the CPU, with as many threads as torch has."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.log_severity_level = _FATAL_ONLY
    # Its threads must rest between runs, while torch's run the layers above the encoder.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class OnnxEncoder(nn.Module):
    """Answers as a transformers encoder does, but with only its embeddings, middle layer and last layer.

    Attributes:
        digest: Identifies the weights that the graph was made from.
    """

    def __init__(self, session: onnxruntime.InferenceSession, digest: str) -> None:
        super().__init__()
        self.session, self.digest = session, digest
        self.input_names = [argument.name for argument in session.get_inputs()]

    def forward(self, input_ids: torch.Tensor, **others: Any) -> BaseModelOutput:
        """Encode a batch."""
        inputs = {"input_ids": input_ids, "token_type_ids": torch.zeros_like(input_ids)} | others
        states = self.session.run(None, {name: inputs[name].numpy() for name in self.input_names})
        layers = tuple(map(torch.from_numpy, states))
        return BaseModelOutput(last_hidden_state=layers[-1], hidden_states=layers)
