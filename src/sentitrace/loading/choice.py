"""Loads a model ready to run: on its device, and on its backend. Only the backend that is chosen is imported."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..common.errors import InputError
from ..extras import require, require_torch
from ..inference.backend import Backend
from ..inference.explainer import Explainer
from ..inference.predictor import DEFAULT_BATCH_SIZE
from ..languages import is_foreign
from ..tokenization_tree.text_reader import Tokenizer

if TYPE_CHECKING:
    import torch
    from transformers import PreTrainedTokenizerBase

    from ..modeling.modeling_base import SentiTracePreTrainedModel

BACKENDS = ("torch", "onnx")


def find_device(device: "str | int | torch.device | None") -> "torch.device":
    """The device that was asked for, if it works; by default, a GPU if there is one."""
    require_torch()
    import torch

    if device is None:
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        return torch.empty(0, device=device).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"The device '{device}' cannot be used: {str(error).splitlines()[0]}") from error


@dataclass(frozen=True)
class ModelChoice:
    """The arguments of `sentitrace.load`."""

    name: str | os.PathLike[str]
    device: "str | int | torch.device | None" = None
    backend: str = "torch"
    revision: str | None = None

    def load(self, batch_size: int = DEFAULT_BATCH_SIZE) -> Explainer:
        """An explainer for a model of ours."""
        return Explainer(*self.load_backend(), batch_size, is_foreign)

    def load_any_classifier(self, batch_size: int = DEFAULT_BATCH_SIZE) -> Explainer:
        """An explainer for a model of ours, or for any transformers classifier, which gives only labels."""
        require_torch()
        from .models import MODEL_CLASSES, stored_model_type
        from .stock_classifier import load_stock_classifier

        if stored_model_type(self.name, self.revision) in MODEL_CLASSES:
            return self.load(batch_size)
        if self.backend != "torch":
            raise InputError(f"The {self.backend} backend needs a model of ours, which '{self.name}' is not.")
        backend, tokenizer = load_stock_classifier(str(self.name), self.revision, find_device(self.device))
        return Explainer(backend, tokenizer, batch_size)

    def load_backend(self) -> tuple[Backend, Tokenizer]:
        """The backend that runs a model of ours, and the model's tokenizer."""
        if self.backend not in BACKENDS:
            raise InputError(f"backend must be one of {', '.join(BACKENDS)}, but is {self.backend!r}.")
        if self.backend == "onnx":
            return self._load_onnx()
        model, tokenizer = self.load_torch_model()
        from ..modeling.torch_backend import TorchBackend

        return TorchBackend(model), tokenizer

    def load_torch_model(self) -> "tuple[SentiTracePreTrainedModel, PreTrainedTokenizerBase]":
        """The torch model on its device, whatever the backend, and its tokenizer."""
        device = find_device(self.device)
        import torch

        from .models import load_model

        model, tokenizer = load_model(self.name, self.revision)
        model._cuda_autocast = torch.float16
        return model.to(device), tokenizer

    def _load_onnx(self) -> tuple[Backend, Tokenizer]:
        is_cpu = self.device is None or str(self.device).partition(":")[0] == "cpu"
        if not is_cpu:
            raise InputError(f"The onnx backend runs on the CPU, not on '{self.device}'. On a GPU, use torch.")
        require("onnx")
        from .onnx.graphs import open_backend

        return open_backend(self.name, self.revision)
