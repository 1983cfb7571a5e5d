"""The model that a run works on."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import torch

from ..inference.backend import ModelInfo
from ..inference.explainer import Explainer
from ..modeling.modeling_base import SentiTracePreTrainedModel
from ..modeling.torch_backend import TorchBackend
from ..tokenization_tree.processing_tree import TreeProcessor

LoraFactors = Mapping[str, torch.Tensor]


@dataclass(frozen=True)
class RunModel:
    """A model, with all that is saved beside it.

    Attributes:
        lora: The factors that make the model from its base encoder; empty if it cannot be saved as an adapter.
        old_effects: The weights of the effect head that it came with, which training outdates; empty without one.
    """

    model: SentiTracePreTrainedModel
    processor: TreeProcessor
    lora: LoraFactors = field(default_factory=dict)
    old_effects: Mapping[str, torch.Tensor] = field(default_factory=dict)

    @property
    def info(self) -> ModelInfo:
        """What the model can give at this point of the run."""
        return TorchBackend(self.model).info

    def explainer(self, batch_size: int) -> Explainer:
        """An explainer for the model as it is at this point of the run."""
        return Explainer(TorchBackend(self.model), self.processor.tokenizer, batch_size)
