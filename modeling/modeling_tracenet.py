"""TraceNet: Tracing and Locating the Key Elements in Sentiment Analysis."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import nn
from transformers import PreTrainedModel, initialization
from transformers.utils import ModelOutput, can_return_tuple

from ..configuration.configuration_tracenet import TraceNetConfig
from .modeling_base import SentiTracePreTrainedModel
from .sparsemax import sparsemax
from .window_batch import WindowBatch


@dataclass
class TraceNetOutput(ModelOutput):
    """What TraceNet returns.

    Attributes:
        loss: Cross-entropy, if `labels` were given.
        logits: batch × classes.
        item_weights: batch × layers × tokens; each locator's sparse weights l_k, which sum to 1.
        hidden_states: The encoder's, with `output_hidden_states=True`.
    """

    loss: torch.Tensor | None = None
    logits: torch.Tensor | None = None
    item_weights: torch.Tensor | None = None
    hidden_states: tuple[torch.Tensor, ...] | None = None


class AdditiveAttention(nn.Module):
    """Equation 1: vᵀ tanh(W_q q + W_c c + b)."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.query = nn.Linear(size, size, bias=False)
        self.item = nn.Linear(size, size)
        self.score = nn.Linear(size, 1, bias=False)

    def forward(self, query: torch.Tensor, items: torch.Tensor) -> torch.Tensor:
        """Score `items` (batch × tokens × d) against `query` (batch × d)."""
        return self.score(torch.tanh(self.query(query)[:, None] + self.item(items))).squeeze(-1)


def _weighted_sum(weights: torch.Tensor, items: torch.Tensor) -> torch.Tensor:
    return (weights[:, None].to(items.dtype) @ items).squeeze(1)


class Tracer(nn.Module):
    """The stack of encoder-locator layers. Neighbouring layers share a projection C_k."""

    def __init__(self, config: TraceNetConfig) -> None:
        super().__init__()
        layers, size = config.num_trace_layers, config.head_size
        self.masking_probability = config.masking_probability
        self.locator_score = config.locator_score
        self.projections = nn.ModuleList(nn.Linear(config.text_config.hidden_size, size) for _ in range(layers + 1))
        self.attentions = nn.ModuleList(AdditiveAttention(size) for _ in range(layers))
        self.scale_roots = nn.Parameter(torch.ones(layers))

    def initialize_own_tensors(self) -> None:
        """Start every w at 1: at 0 its square has no gradient."""
        initialization.ones_(self.scale_roots)

    def scales(self) -> torch.Tensor:
        """Equation 3's σ(w_L² − Σ_{j=k}^{L−1} w_j²) for each layer k. It never falls with k."""
        squares = self.scale_roots.square()
        later = squares.flip(0).cumsum(0).flip(0) - squares[-1]
        return torch.sigmoid(squares[-1] - later)

    def hide_key_items(self, items: torch.Tensor, item_weights: torch.Tensor) -> torch.Tensor:
        """Proactive masking: in a share P_msk of the examples, zero each item with its weight as the probability."""
        if not self.training or self.masking_probability == 0:
            return items
        is_selected = torch.rand_like(item_weights[:, :1]) < self.masking_probability
        is_hidden = is_selected & (torch.rand_like(item_weights) < item_weights)
        return items.masked_fill(is_hidden[..., None], 0)

    def forward(self, tokens: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The states h_k (batch × layers × d) and weights l_k (batch × layers × tokens) of the real `tokens`."""
        projected = [projection(tokens) for projection in self.projections]
        # The paper leaves l_0 open. Its authors' code spreads it over the padding too.
        weights = mask / mask.sum(-1, keepdim=True)
        states, item_weights = [], []
        for layer, (attention, scale) in enumerate(zip(self.attentions, self.scales(), strict=True)):
            items = self.hide_key_items(projected[layer], weights)
            scores = attention(_weighted_sum(weights, items), items)
            state = _weighted_sum(scores.masked_fill(~mask, -torch.inf).softmax(-1), items)

            items = self.hide_key_items(projected[layer + 1], weights)
            scores = (items @ state[..., None]).squeeze(-1) if self.locator_score == "dot" else attention(state, items)
            weights = sparsemax(scale * scores, mask)
            states.append(state)
            item_weights.append(weights)
        return torch.stack(states, 1), torch.stack(item_weights, 1)


class TraceNetForSequenceClassification(SentiTracePreTrainedModel):
    """Classifies a text while its locators narrow down on the key tokens."""

    config: TraceNetConfig
    config_class = TraceNetConfig

    def __init__(self, config: TraceNetConfig, encoder: PreTrainedModel | None = None) -> None:
        super().__init__(config, encoder)
        self.tracer = Tracer(config)
        self.post_init()

    @can_return_tuple
    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor | None = None,
        token_type_ids: torch.Tensor | None = None,
        word_spans: torch.Tensor | None = None,
        sentence_ids: torch.Tensor | None = None,
        labels: torch.Tensor | None = None,
        output_hidden_states: bool | None = None,
        **unused: Any,
    ) -> TraceNetOutput:
        """Classify, with the arguments of `SentiTracePreTrainedModel`. Trees and `mask_weights` are ignored."""
        batch = WindowBatch.build(
            self.config,
            input_ids,
            attention_mask=attention_mask,
            token_type_ids=token_type_ids,
            word_spans=word_spans,
            sentence_ids=sentence_ids,
        )
        hidden_states = self.encode(batch)
        states, item_weights = self.tracer(hidden_states[-1], batch.token_mask)
        state = states.mean(1) if self.config.aggregation == "mean" else states[:, self.config.aggregation_layer]
        logits = batch.text_logits(self.classifier(self.dropout(state)))
        return TraceNetOutput(
            loss=None if labels is None else nn.functional.cross_entropy(logits.float(), labels),
            logits=logits,
            item_weights=item_weights,
            hidden_states=hidden_states if output_hidden_states else None,
        )
