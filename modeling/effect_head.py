"""The effect head: each word's signed push on the prediction, from the encoder pass that made the prediction.

It is amortised attribution (Yang et al., 2023), fitted on a frozen model so that the effects of any set of words add
up to the change that deleting them makes.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn
from torch.nn import functional
from transformers import initialization

from .spans import span_mean

_FINGERPRINT_SIZE = 1024
# These layers take no part in a prediction.
_BYSTANDERS = ("effect_head.", "masked_lm_head.")


def word_states(hidden_states: Sequence[torch.Tensor], word_tokens: torch.Tensor) -> torch.Tensor:
    """Each word's normalised vectors in the embeddings, the middle layer and the last: rows × words × 3 widths."""
    layers = (hidden_states[0], hidden_states[len(hidden_states) // 2], hidden_states[-1])
    return torch.cat([functional.layer_norm(span_mean(layer, word_tokens), layer.shape[-1:]) for layer in layers], -1)


@torch.no_grad()
def fingerprint(model: Any) -> torch.Tensor:
    """Two values of each of the model's tensors, and its `label_values`.

    Any training changes them, whichever loop does it. They are copies rather than sums, so a change of precision
    rounds the stored ones just as it rounds the weights. Sorting makes them independent of the tensors' order.
    """
    tensors = [tensor.flatten() for name, tensor in model.named_parameters() if not name.startswith(_BYSTANDERS)]
    values = torch.cat([tensor[:: (len(tensor) + 1) // 2].float().cpu() for tensor in tensors]).sort().values
    # Multiples of 1/64 are exact in half precision.
    places = (torch.tensor(model.config.label_values or []) * 64).round() / 64
    values = torch.cat([places, values])
    return values[torch.linspace(0, len(values) - 1, _FINGERPRINT_SIZE).round().long()]


class EffectHead(nn.Module):
    """Gives each word its effect on polarity or, if the classes have no order, on each class's probability.

    Attributes:
        fitted_to: The `fingerprint` of the model that it was fitted on.
    """

    fitted_to: torch.Tensor

    def __init__(self, config: Any) -> None:
        super().__init__()
        size = config.effect_head_size
        self.word = nn.Linear(3 * config.text_config.hidden_size, size)
        self.prediction = nn.Linear(config.num_labels + 1, size)
        self.mixer = nn.Linear(2 * size, size)
        self.output = nn.Linear(size, config.num_labels if config.label_values is None else 1)
        self.dropout = nn.Dropout(0.1)
        self.register_buffer("fitted_to", torch.zeros(_FINGERPRINT_SIZE))

    def initialize_own_tensors(self) -> None:
        """Mark the head as fitted on nothing."""
        initialization.zeros_(self.fitted_to)

    def seal(self, model: Any) -> None:
        """Record that the head describes `model` as it is now."""
        self.fitted_to.copy_(fingerprint(model))

    def describes(self, model: Any) -> bool:
        """Whether `model` is unchanged since `seal`."""
        return self.fitted_to.equal(fingerprint(model).to(self.fitted_to))

    def forward(self, states: torch.Tensor, probabilities: torch.Tensor, word_mask: torch.Tensor) -> torch.Tensor:
        """The effects, rows × words × (1 or classes); 0 for padding.

        Args:
            states: rows × words × 3 widths, from `word_states`.
            probabilities: rows × classes.
            word_mask: rows × words.
        """
        dtype, lengths = self.word.weight.dtype, word_mask.sum(-1, keepdim=True)
        prediction = self.prediction(torch.cat([probabilities, lengths.log()], -1).to(dtype))
        words = self.dropout(functional.gelu(self.word(states.to(dtype)) + prediction[:, None]))
        text = span_mean(words, word_mask[:, None]).expand_as(words)
        return self.output(functional.gelu(self.mixer(torch.cat([words, text], -1)))) * word_mask[..., None]
