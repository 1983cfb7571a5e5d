"""An ONNX Runtime session, and the backend that runs an encoder in one."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import onnxruntime
import torch

from ...inference.backend import ModelInfo
from ...modeling.modeling_base import SentiTracePreTrainedModel
from ...modeling.torch_backend import TorchBackend
from ...modeling.window_batch import WindowBatch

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


class OnnxBackend(TorchBackend):
    """Encodes with an int8 graph, and hands its states to the model's layers above the encoder.

    Args:
        model: The model that the graph was made from. It stays an ordinary one.
        session: Runs the graph.
        digest: Identifies the graph.
    """

    def __init__(self, model: SentiTracePreTrainedModel, session: onnxruntime.InferenceSession, digest: str) -> None:
        super().__init__(model)
        self.session = session
        self.digest = digest
        self.input_names = [argument.name for argument in session.get_inputs()]

    @property
    def info(self) -> ModelInfo:
        """The model's. Its identity differs, since int8 changes the answers a little."""
        info = super().info
        return replace(info, has_gradients=False, identity=f"{info.identity}-{self.digest}")

    def encode(self, batch: WindowBatch) -> Sequence[torch.Tensor]:
        """The embeddings, the middle layer and the last layer, which are all that the layers above them read."""
        types = torch.zeros_like(batch.input_ids) if batch.token_type_ids is None else batch.token_type_ids
        inputs = {"input_ids": batch.input_ids, "attention_mask": batch.attention_mask, "token_type_ids": types}
        states = self.session.run(None, {name: inputs[name].numpy() for name in self.input_names})
        return tuple(map(torch.from_numpy, states))
