"""Loads a model ready to run: on its device, and on its backend."""

import os
from dataclasses import dataclass
from typing import Any

import torch

from ..extras import require
from ..onnx_backend import GRAPH_FILE
from .loading import load_model, stored_file

BACKENDS = ("torch", "onnx")


def find_device(device: str | int | torch.device | None) -> torch.device:
    """The device that was asked for, if it works; by default, a GPU if there is one."""
    if device is None:
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        return torch.empty(0, device=device).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(f"The device '{device}' cannot be used: {str(error).splitlines()[0]}") from error


@dataclass(frozen=True)
class ModelChoice:
    """The arguments of `sentitrace.load`."""

    name: str | os.PathLike[str]
    device: str | int | torch.device | None = None
    backend: str = "torch"
    revision: str | None = None

    def load(self) -> tuple[Any, Any]:
        """The model and its tokenizer."""
        if self.backend not in BACKENDS:
            raise ValueError(f"backend must be one of {', '.join(BACKENDS)}, but is {self.backend!r}.")
        if self.backend == "onnx":
            return self._load_onnx()
        device = find_device(self.device)
        model, tokenizer = load_model(self.name, self.revision)
        model._cuda_autocast = torch.float16
        return model.to(device), tokenizer

    def _load_onnx(self) -> tuple[Any, Any]:
        if str(self.device or "cpu").partition(":")[0] != "cpu" or self.device == 0:
            raise ValueError(f"The onnx backend runs on the CPU, not on '{self.device}'. On a GPU, use torch.")
        require("onnx")
        from ..onnx_backend.graphs import use_onnx

        model, tokenizer = load_model(self.name, self.revision)
        use_onnx(model, tokenizer, stored_file(self.name, GRAPH_FILE, self.revision))
        return model, tokenizer
