"""TraceNet: Tracing and Locating the Key Elements in Sentiment Analysis."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import nn
from transformers import PreTrainedModel, initialization
from transformers.utils import ModelOutput, can_return_tuple

from ..configuration.configuration_tracenet import TraceNetConfig
from ..inference.notices import UNTRAINED_WEIGHTS, Notice
from ..tokenization_tree.features import IGNORED
from .losses import class_losses, text_losses, weighted_mean
from .modeling_base import SentiTracePreTrainedModel
from .spans import span_mask, span_widths, token_spans
from .sparsemax import sparsemax
from .window_batch import WindowBatch

PHRASES_PER_TREE = 6


@dataclass
class TraceNetOutput(ModelOutput):
    """What TraceNet returns.

    Attributes:
        loss: That of the config's `problem_type`, if `labels` were given.
        logits: batch × classes.
        item_weights: batch × layers × tokens; each locator's sparse weights l_k, which sum to 1.
        hidden_states: The encoder's, with `output_hidden_states=True`.
        window_log_weights: batch; the log of how much each window counts, if the model has a verdict head.
    """

    loss: torch.Tensor | None = None
    logits: torch.Tensor | None = None
    item_weights: torch.Tensor | None = None
    hidden_states: tuple[torch.Tensor, ...] | None = None
    window_log_weights: torch.Tensor | None = None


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

    def forward(self, tokens: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Trace the real `tokens`.

        Returns:
            The states h_k (batch × layers × d), the weights l_k (batch × layers × tokens), and the scaled scores
            behind the last layer's weights (batch × tokens).
        """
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
        return torch.stack(states, 1), torch.stack(item_weights, 1), scale * scores


class TraceNetForSequenceClassification(SentiTracePreTrainedModel):
    """Classifies a text while its locators narrow down on the key tokens.

    Example:
        >>> from sentitrace import TraceNetForSequenceClassification, TreeProcessor
        >>> encoder = "sentence-transformers/all-MiniLM-L6-v2"
        >>> model = TraceNetForSequenceClassification.from_encoder(encoder, num_labels=2)
        >>> inputs = TreeProcessor.from_pretrained(encoder)("Not very good", return_tensors="pt")
        >>> model(**inputs).item_weights.shape  # Three layers over five tokens.
        torch.Size([1, 3, 5])
    """

    config: TraceNetConfig
    config_class = TraceNetConfig

    def __init__(self, config: TraceNetConfig, encoder: PreTrainedModel | None = None) -> None:
        super().__init__(config, encoder)
        self.tracer = Tracer(config)
        self.post_init()

    def _notices(self) -> list[Notice]:
        # No label depends on the last locator. It is trained only when the effects are fitted.
        return [UNTRAINED_WEIGHTS] if self.effect_head is None else []

    @can_return_tuple
    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor | None = None,
        token_type_ids: torch.Tensor | None = None,
        word_spans: torch.Tensor | None = None,
        sentence_ids: torch.Tensor | None = None,
        node_spans: torch.Tensor | None = None,
        node_children: torch.Tensor | None = None,
        node_targets: torch.Tensor | None = None,
        labels: torch.Tensor | None = None,
        example_weights: torch.Tensor | None = None,
        output_hidden_states: bool | None = None,
        opinion_targets: torch.Tensor | None = None,
        encoder_outputs: Sequence[torch.Tensor] | None = None,
        soft_targets: torch.Tensor | None = None,
        **unused: Any,
    ) -> TraceNetOutput:
        """Classify, with the arguments of `SentiTracePreTrainedModel`. A tree serves only the phrase loss."""
        batch = WindowBatch.build(
            self.config,
            input_ids,
            attention_mask=attention_mask,
            token_type_ids=token_type_ids,
            word_spans=word_spans,
            sentence_ids=sentence_ids,
            node_spans=node_spans,
            node_children=node_children,
            node_targets=node_targets,
            opinion_targets=opinion_targets,
        )
        hidden_states = encoder_outputs or self.encode(batch)
        logits, item_weights = self._classify(hidden_states[-1], batch.token_mask)
        votes = self._votes(hidden_states, batch)
        log_weights = None if votes is None else votes.window_log_weights
        logits = batch.text_logits(logits, log_weights, self.config.problem)
        loss = None
        if labels is not None:
            losses, is_labelled = text_losses(self.config, logits, labels, soft_targets)
            weights = torch.ones_like(losses) if example_weights is None else example_weights
            loss = weighted_mean(losses, weights * is_labelled)
            if self.training and self.config.phrase_loss_weight > 0:
                loss = loss + self.config.phrase_loss_weight * self._phrase_loss(hidden_states[-1], batch, weights)
        return TraceNetOutput(
            loss=self._with_opinion_loss(loss, hidden_states, batch),
            logits=self._as_output(logits),
            item_weights=item_weights,
            hidden_states=tuple(hidden_states) if output_hidden_states else None,
            window_log_weights=log_weights,
        )

    def _classify(self, tokens: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits of the tokens under `mask`, and each layer's weights on them."""
        states, item_weights, _ = self.tracer(tokens, mask)
        state = states.mean(1) if self.config.aggregation == "mean" else states[:, self.config.aggregation_layer]
        return self.classifier(self.dropout(state)), item_weights

    def _phrase_loss(self, tokens: torch.Tensor, batch: WindowBatch, example_weights: torch.Tensor) -> torch.Tensor:
        """The loss of a few labelled phrases of each tree, each traced over its own tokens of the one encoder pass."""
        if batch.node_spans is None or batch.node_targets is None:
            return tokens.new_zeros(())
        is_phrase = (span_widths(batch.node_spans) > 1) & (batch.node_targets != IGNORED)
        ranks = (torch.rand(is_phrase.shape, device=tokens.device) - is_phrase.float()).argsort(-1).argsort(-1)
        rows, nodes = (is_phrase & (ranks < PHRASES_PER_TREE)).nonzero(as_tuple=True)
        covered = span_mask(token_spans(batch.node_spans, batch.word_spans)[rows, nodes], tokens.shape[1])
        logits, _ = self._classify(tokens[rows], covered)
        losses = class_losses(logits, batch.node_targets[rows, nodes], self.config.label_values)
        weights = batch.for_rows(example_weights)
        return (losses * weights[rows]).sum() / (PHRASES_PER_TREE * weights.sum())
