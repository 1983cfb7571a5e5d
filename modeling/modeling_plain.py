"""The papers' baseline: a linear classifier on the encoder's summary token, without its pooler."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn
from transformers import PreTrainedModel
from transformers.modeling_outputs import SequenceClassifierOutput
from transformers.utils import can_return_tuple

from ..configuration.configuration_plain import PlainConfig
from .losses import text_losses, weighted_mean
from .modeling_base import SentiTracePreTrainedModel
from .spans import select
from .window_batch import WindowBatch


class PlainForSequenceClassification(SentiTracePreTrainedModel):
    """Reads texts by the same path as the two models, so that a comparison differs only in the layers on top."""

    config: PlainConfig
    config_class = PlainConfig

    def __init__(self, config: PlainConfig, encoder: PreTrainedModel | None = None) -> None:
        super().__init__(config, encoder)
        self.post_init()

    def _new_classifier(self) -> nn.Linear:
        return nn.Linear(self.config.text_config.hidden_size, self.config.num_labels)

    @can_return_tuple
    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor | None = None,
        token_type_ids: torch.Tensor | None = None,
        word_spans: torch.Tensor | None = None,
        labels: torch.Tensor | None = None,
        example_weights: torch.Tensor | None = None,
        output_hidden_states: bool | None = None,
        sentence_ids: torch.Tensor | None = None,
        opinion_targets: torch.Tensor | None = None,
        encoder_outputs: Sequence[torch.Tensor] | None = None,
        soft_targets: torch.Tensor | None = None,
        **unused: Any,
    ) -> SequenceClassifierOutput:
        """Classify, with the arguments of `SentiTracePreTrainedModel`."""
        batch = WindowBatch.build(
            self.config,
            input_ids,
            attention_mask=attention_mask,
            token_type_ids=token_type_ids,
            word_spans=word_spans,
            sentence_ids=sentence_ids,
            opinion_targets=opinion_targets,
        )
        hidden_states = encoder_outputs or self.encode(batch)
        is_real = batch.attention_mask.long()
        # The summary token opens the text or, as in XLNet, closes it.
        summary = is_real.argmax(-1) if self.config.special_tokens[0] else is_real.cumsum(-1).argmax(-1)
        logits = self.classifier(self.dropout(select(hidden_states[-1], summary)))
        logits = batch.text_logits(logits, None, self.config.problem)
        loss = None
        if labels is not None:
            losses, is_labelled = text_losses(self.config, logits, labels, soft_targets)
            weights = torch.ones_like(losses) if example_weights is None else example_weights
            loss = weighted_mean(losses, weights * is_labelled)
        return SequenceClassifierOutput(
            loss=self._with_opinion_loss(loss, hidden_states, batch),
            logits=self._as_output(logits),
            hidden_states=tuple(hidden_states) if output_hidden_states else None,
        )
