"""Masked language modelling, for SentiBERT's pre-training."""

import torch
from torch import nn
from torch.nn import functional
from transformers import PreTrainedModel, initialization

from ..tokenization_tree.features import OTHER_MASK_WEIGHT
from .window_batch import WindowBatch


def draw_masks(batch: WindowBatch, mask_token_id: int, vocab_size: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Choose whole words by `mask_weights`, and corrupt their tokens by BERT's 80/10/10 rule.

    Returns:
        The corrupted `input_ids`, and which tokens were chosen; each rows × tokens.
    """
    input_ids, word_tokens = batch.input_ids, batch.word_tokens
    weights = OTHER_MASK_WEIGHT if batch.mask_weights is None else batch.mask_weights
    # Each token takes the draw of the first word that covers it.
    draws = torch.rand(word_tokens.shape[:2], device=input_ids.device).gather(1, word_tokens.byte().argmax(1))
    is_chosen = (draws < weights) & word_tokens.any(1)
    fate = torch.rand(input_ids.shape, device=input_ids.device)
    corrupted = torch.where(fate < 0.8, mask_token_id, torch.randint_like(input_ids, vocab_size))
    return torch.where(is_chosen & (fate < 0.9), corrupted, input_ids), is_chosen


class MaskedLMHead(nn.Module):
    """The head that BERT, RoBERTa, DistilBERT and ModernBERT all use, run on the chosen tokens alone.

    It is handed the embedding matrix at each call, so there are no tied weights to keep in step.
    """

    def __init__(self, size: int, embedding_size: int, vocab_size: int) -> None:
        super().__init__()
        self.dense = nn.Linear(size, embedding_size)
        self.norm = nn.LayerNorm(embedding_size)
        self.bias = nn.Parameter(torch.zeros(vocab_size))

    def initialize_own_tensors(self) -> None:
        """Zero the bias."""
        initialization.zeros_(self.bias)

    def copy_pretrained(self, language_model: PreTrainedModel) -> None:
        """Take the weights of an encoder's own head, whose parts each architecture names differently."""
        decoder = language_model.get_output_embeddings()
        elsewhere = {decoder, *language_model.base_model.modules()}
        for theirs in language_model.modules():
            for ours in (self.dense, self.norm):
                if theirs not in elsewhere and type(theirs) is type(ours) and theirs.weight.shape == ours.weight.shape:
                    ours.load_state_dict(theirs.state_dict(), strict=False)
        if decoder.bias is not None:
            # A trained model's vocabulary may have been resized.
            bias = functional.pad(decoder.bias, (0, len(self.bias) - len(decoder.bias)))
            self.load_state_dict({"bias": bias}, strict=False)

    def resize(self, vocab_size: int) -> None:
        """Follow a change in the size of the vocabulary."""
        self.bias = nn.Parameter(functional.pad(self.bias.detach(), (0, vocab_size - len(self.bias))))

    def forward(self, states: torch.Tensor, embeddings: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        """The mean cross-entropy of `targets` (chosen) given `states` (chosen × size); 0 if none was chosen."""
        logits = functional.linear(self.norm(functional.gelu(self.dense(states))), embeddings, self.bias)
        return functional.cross_entropy(logits.float(), targets, reduction="sum") / max(len(targets), 1)
