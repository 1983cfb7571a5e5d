"""Static word vectors in the place of an encoder, for TraceNet-G and for SentiBERT without BERT."""

from typing import Any

import torch
from torch import nn
from transformers import PreTrainedModel
from transformers.modeling_outputs import BaseModelOutput

from ..configuration.checkpoint_code import TravellingCode
from ..configuration.configuration_word_vectors import WordVectorsConfig


class WordVectorsModel(TravellingCode, PreTrainedModel):
    """Looks each token up."""

    config_class = WordVectorsConfig
    # It has no attention, so any implementation will do.
    _supports_sdpa = True

    def __init__(self, config: WordVectorsConfig) -> None:
        super().__init__(config)
        self.embeddings = nn.Embedding(config.vocab_size, config.hidden_size, config.pad_token_id)
        self.post_init()

    def get_input_embeddings(self) -> nn.Embedding:
        """The table."""
        return self.embeddings

    def set_input_embeddings(self, value: nn.Embedding) -> None:
        """Replace the table."""
        self.embeddings = value

    def forward(self, input_ids: torch.Tensor, **unused: Any) -> BaseModelOutput:
        """The tokens' vectors, as the one hidden state."""
        vectors = self.embeddings(input_ids)
        return BaseModelOutput(last_hidden_state=vectors, hidden_states=(vectors,))
