"""A head that is fitted on a frozen model, and knows when that model has changed."""

import torch
from torch import nn
from transformers import PreTrainedModel, initialization

_FINGERPRINT_SIZE = 1024
# These layers take no part in a prediction.
_BYSTANDERS = {"effect_head", "opinion_head", "masked_lm_head"}


def sample_weights(tensors: list[torch.Tensor]) -> torch.Tensor:
    """Two values of each tensor, sorted so that the tensors' order does not matter. One copy leaves the device."""
    samples = []
    for tensor in tensors:
        flat = tensor.detach().flatten()
        samples.append(flat[:: (len(flat) + 1) // 2].float())
    return torch.cat(samples).cpu().sort().values


def fingerprint(model: PreTrainedModel) -> torch.Tensor:
    """A sample of the weights that make a model's predictions, and its `label_values`.

    Any training changes them, whichever loop does it. They are copies rather than sums, so a change of precision
    rounds the stored ones just as it rounds the weights.
    """
    # A wrapper, such as that of `torch.compile`, puts a name of its own before every other.
    tensors = [tensor for name, tensor in model.named_parameters() if _BYSTANDERS.isdisjoint(name.split("."))]
    # Multiples of 1/64 are exact in half precision.
    places = (torch.tensor(model.config.label_values or []) * 64).round() / 64
    return _at_fixed_size(torch.cat([places, sample_weights(tensors)]))


def encoder_fingerprint(model: PreTrainedModel) -> torch.Tensor:
    """As `fingerprint`, for the encoder alone."""
    return _at_fixed_size(sample_weights(list(model.encoder.parameters())))


def _at_fixed_size(values: torch.Tensor) -> torch.Tensor:
    return values[torch.linspace(0, len(values) - 1, _FINGERPRINT_SIZE).round().long()]


class FittedHead(nn.Module):
    """Base of such heads.

    Attributes:
        fitted_to: The fingerprint of what it was fitted on.
    """

    fitted_to: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("fitted_to", torch.zeros(_FINGERPRINT_SIZE))

    def initialize_own_tensors(self) -> None:
        """Mark the head as fitted on nothing."""
        initialization.zeros_(self.fitted_to)

    def depends_on(self, model: PreTrainedModel) -> torch.Tensor:
        """The fingerprint of the part of a model that the head describes."""
        return fingerprint(model)

    def record_fit(self, model: PreTrainedModel) -> None:
        """Record that the head was fitted on `model` as it is now."""
        self.fitted_to.copy_(self.depends_on(model))

    def fits(self, model: PreTrainedModel) -> bool:
        """Whether `model` is unchanged since `record_fit`."""
        return self.fitted_to.equal(self.depends_on(model).to(self.fitted_to))
