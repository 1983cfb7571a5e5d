"""Tensor operations on spans: pairs of a start and an exclusive end, padded with (0, 0)."""

from collections.abc import Sequence

import torch
from torch.nn import functional


def span_mask(spans: torch.Tensor, length: int) -> torch.Tensor:
    """Which positions each span covers: ... × 2 gives ... × length."""
    positions = torch.arange(length, device=spans.device)
    return (spans[..., :1] <= positions) & (positions < spans[..., 1:])


def span_mean(states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """The mean of `states` (batch × length × size) under each row of `mask` (batch × spans × length)."""
    return (mask / mask.sum(-1, keepdim=True).clamp(min=1)).to(states.dtype) @ states


def span_widths(spans: torch.Tensor) -> torch.Tensor:
    """Each span's width; 0 for padding."""
    return spans[..., 1] - spans[..., 0]


def spans_within(outer: torch.Tensor, inner: torch.Tensor) -> torch.Tensor:
    """Which of the real `inner` spans (batch × m × 2) each `outer` one (batch × n × 2) holds: batch × n × m."""
    starts_within = outer[:, :, None, 0] <= inner[:, None, :, 0]
    ends_within = inner[:, None, :, 1] <= outer[:, :, None, 1]
    return starts_within & ends_within & (span_widths(inner) > 0)[:, None]


def select(values: torch.Tensor, indices: torch.Tensor) -> torch.Tensor:
    """`values[row, indices[row, ...]]` for every row. An index of -1 reads position 0, for the caller to mask."""
    rows = torch.arange(values.shape[0], device=values.device).view(-1, *[1] * (indices.dim() - 1))
    return values[rows, indices.clamp(min=0)]


def token_spans(node_spans: torch.Tensor, word_spans: torch.Tensor) -> torch.Tensor:
    """Spans in words (batch × nodes × 2) as spans in tokens."""
    starts = select(word_spans[..., 0], node_spans[..., 0])
    ends = select(word_spans[..., 1], node_spans[..., 1] - 1)
    return torch.stack([starts, ends], -1) * (span_widths(node_spans) > 0)[..., None]


def word_states(hidden_states: Sequence[torch.Tensor], word_tokens: torch.Tensor) -> torch.Tensor:
    """Each word's normalised vectors in the embeddings, the middle layer and the last: rows × words × 3 widths."""
    layers = (hidden_states[0], hidden_states[len(hidden_states) // 2], hidden_states[-1])
    return torch.cat([functional.layer_norm(span_mean(layer, word_tokens), layer.shape[-1:]) for layer in layers], -1)
