"""SentiBERT's semantic composition: attention to tokens, then attention to children."""

import torch
from torch import nn
from torch.nn import functional
from transformers import initialization

from .spans import select, span_mask, span_mean, span_widths, token_spans


class _Linear(nn.Linear):
    """Starts as SELU networks need, keeping its input's variance. The stock 0.02 fades it over this many layers."""

    def initialize_own_tensors(self) -> None:
        initialization.normal_(self.weight, std=self.in_features**-0.5)


class Correlation(nn.Module):
    """Equation 3, read as tanh(SELU(W₁a)ᵀ W₃ SELU(W₂b) / α).

    The score lies within ±1, so its exponential needs none of softmax's care about overflow.
    """

    def __init__(self, size: int, temperature: float) -> None:
        super().__init__()
        self.temperature = temperature
        self.query = _Linear(size, size, bias=False)
        self.key = _Linear(size, size, bias=False)
        self.bilinear = _Linear(size, size, bias=False)

    def forward(self, queries: torch.Tensor, keys: torch.Tensor) -> torch.Tensor:
        """The exponential of every pair's score: batch × queries × keys."""
        left = self.bilinear(functional.selu(self.query(queries)))
        return torch.tanh(left @ functional.selu(self.key(keys)).mT / self.temperature).exp()


def _feed_forward(size: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        _Linear(2 * size, 2 * size), nn.SELU(), nn.Dropout(dropout), _Linear(2 * size, size), nn.SELU()
    )


class AttentionToTokens(nn.Module):
    """Equation 1: a node's first vector v, from the tokens that it covers."""

    def __init__(self, size: int, dropout: float, temperature: float) -> None:
        super().__init__()
        self.correlation = Correlation(size, temperature)
        self.feed_forward = _feed_forward(size, dropout)

    def forward(self, tokens: torch.Tensor, covered: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The vectors (batch × nodes × d) and the attention, from `covered` (both batch × nodes × tokens)."""
        queries = span_mean(tokens, covered)
        attention = self.correlation(queries, tokens) * covered
        # Every real term is at least 1/e, so the floor touches only padding.
        attention = attention / attention.sum(-1, keepdim=True).clamp(min=0.1)
        return self.feed_forward(torch.cat([queries, attention @ tokens], -1)), attention


class AttentionToChildren(nn.Module):
    """Equation 2: a node's final vector p, from its own v, its phrase children's v and its word children's subwords."""

    def __init__(self, size: int, dropout: float, temperature: float) -> None:
        super().__init__()
        self.correlation = Correlation(size, temperature)
        self.feed_forward = _feed_forward(size, dropout)
        self.outputs = nn.ModuleList(_Linear(size, size) for _ in range(2))
        self.norm = nn.LayerNorm(size)

    def forward(
        self,
        nodes: torch.Tensor,
        tokens: torch.Tensor,
        covered: torch.Tensor,
        children: torch.Tensor,
        is_word: torch.Tensor,
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The vectors (batch × nodes × d), and the attention to left child, self and right child (batch × nodes × 3).

        Args:
            nodes: batch × nodes × d.
            tokens: batch × tokens × d.
            covered: batch × nodes × tokens.
            children: batch × nodes × 2.
            is_word: batch × nodes.
        """
        count = nodes.shape[1]
        values = torch.cat([nodes, tokens], 1)
        itself = torch.eye(count, values.shape[1], dtype=torch.bool, device=nodes.device).expand(len(nodes), -1, -1)
        # The values that stand for each node when it is a child.
        as_child = torch.where(is_word[..., None], functional.pad(covered, (count, 0)), itself)
        left, right = (select(as_child, children) & (children >= 0)[..., None]).unbind(2)

        attention = self.correlation(nodes, values)[:, :, None] * torch.stack([left, itself, right], 2)
        attention = attention / attention.sum((2, 3), keepdim=True)
        phrases = self.feed_forward(torch.cat([nodes, attention.sum(2) @ values], -1))
        for output in self.outputs:
            phrases = self.norm(functional.gelu(output(phrases)))
        return phrases, attention.sum(3)


class Composer(nn.Module):
    """From the encoder's output and a tree to a vector for every node, all nodes at once."""

    def __init__(
        self, encoder_size: int, size: int, dropout: float, temperature: float, has_second_stage: bool
    ) -> None:
        super().__init__()
        self.projection = _Linear(encoder_size, size)
        self.to_tokens = AttentionToTokens(size, dropout, temperature)
        self.to_children = AttentionToChildren(size, dropout, temperature) if has_second_stage else None

    def forward(
        self, states: torch.Tensor, word_spans: torch.Tensor, node_spans: torch.Tensor, node_children: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor | None]:
        """The nodes' vectors, their attention to tokens and their attention to children."""
        tokens = self.projection(states)
        covered = span_mask(token_spans(node_spans, word_spans), tokens.shape[1])
        nodes, to_tokens = self.to_tokens(tokens, covered)
        if self.to_children is None:
            return nodes, to_tokens, None
        phrases, to_children = self.to_children(nodes, tokens, covered, node_children, span_widths(node_spans) == 1)
        return phrases, to_tokens, to_children
