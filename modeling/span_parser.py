"""The parser inside SentiBERT, which replaces the paper's call to CoreNLP."""

from collections.abc import Sequence

import torch
from torch import nn
from torch.nn import functional
from transformers import initialization

from .cky import decode_trees
from .spans import span_mean, span_widths
from .window_batch import WindowBatch


class SpanScorer(nn.Module):
    """A biaffine score for each span being a phrase, from the words on both sides of its two edges.

    It reads the encoder's middle layer beside the last, which fine-tuning turns toward sentiment.

    Attributes:
        is_trained: 1 once a training step has seen a tree. It is saved with the weights.
    """

    is_trained: torch.Tensor

    def __init__(self, encoder_size: int, size: int, dropout: float) -> None:
        super().__init__()
        edge_size = size // 2
        self.word = nn.Sequential(nn.Linear(2 * encoder_size, size), nn.GELU(), nn.LayerNorm(size), nn.Dropout(dropout))
        self.opening = nn.Sequential(nn.Linear(2 * size, edge_size), nn.GELU())
        self.closing = nn.Sequential(nn.Linear(2 * size, edge_size), nn.GELU())
        self.biaffine = nn.Parameter(torch.zeros(edge_size + 1, edge_size + 1))
        self.register_buffer("is_trained", torch.zeros(1))

    def initialize_own_tensors(self) -> None:
        """With all scores equal, an untrained parser always branches to the right, which composition can learn on."""
        initialization.zeros_(self.biaffine)
        initialization.zeros_(self.is_trained)

    def forward(self, hidden_states: Sequence[torch.Tensor], batch: WindowBatch) -> torch.Tensor:
        """Logits, rows × words × words; [i, j] is for the span from word i to word j inclusive."""
        states = torch.cat([hidden_states[len(hidden_states) // 2], hidden_states[-1]], -1)
        words = self.word(span_mean(states, batch.word_tokens))
        # A sentence's edges look the same with or without neighbours, as they do in a treebank.
        opens, closes = batch.sentence_edges
        before = words.roll(1, 1).masked_fill(opens[..., None], 0)
        after = words.roll(-1, 1).masked_fill(closes[..., None], 0)
        openings = functional.pad(self.opening(torch.cat([before, words], -1)), (0, 1), value=1)
        closings = functional.pad(self.closing(torch.cat([words, after], -1)), (0, 1), value=1)
        return openings @ self.biaffine @ closings.mT


def best_trees(span_logits: torch.Tensor, batch: WindowBatch) -> tuple[torch.Tensor, torch.Tensor]:
    """The trees with the most expected right phrases, among those in which every sentence is a node."""
    opens, closes = batch.sentence_edges
    sentences = opens.cumsum(-1)
    is_allowed = (sentences[:, :, None] == sentences[:, None, :]) | (opens[:, :, None] & closes[:, None, :])
    scores = span_logits.detach().float().sigmoid().masked_fill(~is_allowed, -torch.inf)
    return decode_trees(scores, batch.word_mask.sum(-1))


def parser_loss(span_logits: torch.Tensor, node_spans: torch.Tensor, batch: WindowBatch) -> torch.Tensor:
    """Binary cross-entropy of each sentence's spans of two or more words, summed, per word of the rows with trees."""
    is_phrase = span_widths(node_spans) > 1
    targets = torch.zeros_like(span_logits, dtype=torch.float32)
    starts, ends = node_spans[is_phrase].unbind(-1)
    targets[is_phrase.nonzero()[:, 0], starts, ends - 1] = 1
    words = batch.word_mask & is_phrase.any(-1, keepdim=True)
    in_one_sentence = batch.sentence_ids[:, :, None] == batch.sentence_ids[:, None, :]
    is_span = (words[:, :, None] & words[:, None, :] & in_one_sentence).triu(1)
    losses = functional.binary_cross_entropy_with_logits(span_logits.float(), targets, reduction="none")
    return (losses * is_span).sum() / words.sum().clamp(min=1)
