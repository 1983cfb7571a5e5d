"""The verdict head: how much each sentence counts in what several of them say together.

A review is not the mean of its sentences, since one ruinous fault outweighs five compliments. The head gives each
sentence a weight, and the logits of a run of sentences are the mean of theirs under those weights. A window weighs
what its sentences do together, so the same rule reaches across a text of any length.
"""

from dataclasses import dataclass

import torch
from torch import nn
from torch.nn import functional
from transformers import initialization

from ..configuration.configuration_base import SentiTraceConfig
from .spans import span_mask, span_mean, span_widths, spans_within, token_spans
from .window_batch import WindowBatch

# The log of no weight. Unlike -inf, it gives padding no NaN.
_WEIGHTLESS = -1e4


@dataclass(frozen=True)
class SentenceVotes:
    """What the head says of each sentence.

    Attributes:
        spans: rows × sentences × 2, in words.
        log_weights: rows × sentences.
        corrections: rows × sentences × classes; what a sentence means for the verdict, beyond what it says alone.
            Praise of a rival is positive, and counts against the subject. None for a model without trees.
    """

    spans: torch.Tensor
    log_weights: torch.Tensor
    corrections: torch.Tensor | None

    @property
    def window_log_weights(self) -> torch.Tensor:
        """rows; the log of each window's weight."""
        return self.log_weights.logsumexp(-1)

    def join(self, node_logits: torch.Tensor, node_spans: torch.Tensor) -> torch.Tensor:
        """A tree's logits, with those of each node that joins sentences made from theirs."""
        is_sentence = (self.spans[:, :, None] == node_spans[:, None]).all(-1)
        votes = is_sentence.to(node_logits.dtype) @ node_logits
        if self.corrections is not None:
            votes = votes + self.corrections
        holds = spans_within(node_spans, self.spans)
        shares = torch.where(holds, self.log_weights[:, None], _WEIGHTLESS).softmax(-1)
        joined = shares.to(votes.dtype) @ votes
        return torch.where(holds.sum(-1, keepdim=True) > 1, joined.to(node_logits.dtype), node_logits)


class _ZeroLinear(nn.Linear):
    """Starts at nothing, so that an untrained head weighs sentences by their lengths and corrects none."""

    def initialize_own_tensors(self) -> None:
        initialization.zeros_(self.weight)
        initialization.zeros_(self.bias)


class VerdictHead(nn.Module):
    """Reads each sentence's tokens, which the encoder has seen beside the rest of their window."""

    def __init__(self, config: SentiTraceConfig) -> None:
        super().__init__()
        size = config.verdict_head_size
        self.token = nn.Linear(config.text_config.hidden_size, size)
        self.dropout = nn.Dropout(config.head_dropout)
        self.weight_of = _ZeroLinear(size, 1)
        self.correction = _ZeroLinear(size, config.num_labels) if config.has_trees else None

    def replace_classes(self, count: int) -> None:
        """Start on new classes. What makes a sentence count stays."""
        if self.correction is not None:
            self.correction = _ZeroLinear(self.correction.in_features, count).to(self.correction.weight)
            self.correction.initialize_own_tensors()

    def forward(self, states: torch.Tensor, batch: WindowBatch) -> SentenceVotes:
        """Read the encoder's last layer: rows × tokens × width."""
        spans = batch.sentence_spans
        covered = span_mask(token_spans(spans, batch.word_spans), states.shape[1])
        sentences = self.dropout(span_mean(functional.gelu(self.token(states)), covered))
        log_weights = self.weight_of(sentences).squeeze(-1).float() + covered.sum(-1).clamp(min=1).log()
        return SentenceVotes(
            spans=spans,
            log_weights=log_weights.masked_fill(span_widths(spans) == 0, _WEIGHTLESS),
            corrections=None if self.correction is None else self.correction(sentences),
        )
