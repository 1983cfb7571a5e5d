"""An ONNX Runtime session, and how the cores are shared out."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnxruntime

_FATAL_ONLY = 4


def thread_count() -> int:
    """How many threads to use: as many as torch if the program has it, or else OMP_NUM_THREADS, or else every core."""
    if torch := sys.modules.get("torch"):
        return torch.get_num_threads()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked) > 0:
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Session:
    """Runs a graph on the CPU, on the caller's thread and `threads - 1` of its own. Callers may overlap."""

    def __init__(self, graph: Path | bytes, threads: int = 1) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = _FATAL_ONLY
        # Its threads must rest between runs, while another graph's work.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # Few batches have the same shape, so a plan of one's memory would not be used again.
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._inputs = [argument.name for argument in self._session.get_inputs()]
        self._outputs = [argument.name for argument in self._session.get_outputs()]

    @property
    def metadata(self) -> Mapping[str, str]:
        """The graph's notes."""
        return self._session.get_modelmeta().custom_metadata_map

    def __call__(self, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """The graph's outputs, by name, from those of the arrays that it reads."""
        outputs = self._session.run(self._outputs, {name: arrays[name] for name in self._inputs})
        return dict(zip(self._outputs, outputs, strict=True))
