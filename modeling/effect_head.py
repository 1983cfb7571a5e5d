"""The effect head: each word's signed push on the prediction, from the encoder pass that made the prediction.

It is amortised attribution (Yang et al., 2023), fitted on a frozen model so that the effects of any set of words add
up to the change that deleting them makes. Deleting every word leaves all classes equally likely, so a text's effects
add up to its prediction less that baseline.
"""

import torch
from torch import nn
from torch.nn import functional

from ..common.problems import blank_probability
from ..configuration.configuration_base import SentiTraceConfig
from .fitted_head import FittedHead
from .spans import span_mean

# So that effects which are all 0 still share what they lack.
LEAST_SHARE = 1e-4


class EffectHead(FittedHead):
    """Gives each word its effect on polarity or, if the classes have no order, on each class's probability."""

    def __init__(self, config: SentiTraceConfig) -> None:
        super().__init__()
        size = config.effect_head_size
        self.word = nn.Linear(3 * config.text_config.hidden_size, size)
        self.prediction = nn.Linear(config.num_labels + 1, size)
        self.mixer = nn.Linear(2 * size, size)
        self.output = nn.Linear(size, config.num_labels if config.label_values is None else 1)
        self.dropout = nn.Dropout(0.1)
        self.adds_up = config.effects_add_up
        self.label_values = config.label_values

    def forward(self, states: torch.Tensor, probabilities: torch.Tensor, word_mask: torch.Tensor) -> torch.Tensor:
        """The effects, rows × words × (1 or classes); 0 for padding.

        Args:
            states: rows × words × 3 widths, from `word_states`.
            probabilities: rows × classes.
            word_mask: rows × words.
        """
        dtype = self.word.weight.dtype
        lengths = word_mask.sum(-1, keepdim=True)
        prediction = self.prediction(torch.cat([probabilities, lengths.log()], -1).to(dtype))
        words = self.dropout(functional.gelu(self.word(states.to(dtype)) + prediction[:, None]))
        text = span_mean(words, word_mask[:, None]).expand_as(words)
        effects = self.output(functional.gelu(self.mixer(torch.cat([words, text], -1)))) * word_mask[..., None]
        return self._added_up(effects.float(), probabilities.float(), word_mask) if self.adds_up else effects

    def _added_up(self, effects: torch.Tensor, probabilities: torch.Tensor, word_mask: torch.Tensor) -> torch.Tensor:
        """Share what the effects lack of their total in proportion to their sizes, so that idle words stay idle."""
        totals = probabilities - blank_probability(probabilities.shape[-1])
        if self.label_values is not None:
            totals = (totals * totals.new_tensor(self.label_values)).sum(-1, keepdim=True)
        sizes = (effects.abs() + LEAST_SHARE) * word_mask[..., None]
        return effects + (totals - effects.sum(1))[:, None] * sizes / sizes.sum(1, keepdim=True)
