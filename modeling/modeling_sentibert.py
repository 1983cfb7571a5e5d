"""SentiBERT (Yin, Meng and Chang, 2020), with a parser of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Self

import torch
from torch import nn
from torch.nn import functional
from transformers import (
    MODEL_FOR_MASKED_LM_MAPPING,
    AutoModelForMaskedLM,
    AutoTokenizer,
    PreTrainedModel,
    initialization,
)
from transformers.utils import ModelOutput, can_return_tuple

from ..configuration.configuration_sentibert import SentiBertConfig
from ..inference.notices import UNTRAINED_PHRASE_LABELS, UNTRAINED_TREES, Notice
from ..tokenization_tree.features import IGNORED
from .composition import Composer
from .losses import class_losses, text_losses, weighted_mean
from .masked_lm import MaskedLMHead, draw_masks
from .modeling_base import SentiTracePreTrainedModel
from .node_targets import all_node_targets
from .pretrained_encoder import load_encoder
from .span_parser import SpanScorer, best_trees, parser_loss
from .spans import select, span_widths, spans_within
from .window_batch import WindowBatch


@dataclass
class SentiBertOutput(ModelOutput):
    """What SentiBERT returns.

    Attributes:
        loss: The phrase, parser and masked language modelling losses, if `labels` or `node_targets` were given.
        logits: batch × classes; the root's.
        node_logits: batch × nodes × classes.
        node_spans: batch × nodes × 2; the given or parsed tree's spans, in words.
        node_children: batch × nodes × 2.
        attention_to_tokens: batch × nodes × tokens, with `output_attentions=True`, if the composition has it.
        attention_to_children: batch × nodes × 3 (left child, itself, right child), likewise.
        hidden_states: The encoder's, with `output_hidden_states=True`.
        window_log_weights: batch; the log of how much each window counts, if the model has a verdict head.
    """

    loss: torch.Tensor | None = None
    logits: torch.Tensor | None = None
    node_logits: torch.Tensor | None = None
    node_spans: torch.Tensor | None = None
    node_children: torch.Tensor | None = None
    attention_to_tokens: torch.Tensor | None = None
    attention_to_children: torch.Tensor | None = None
    hidden_states: tuple[torch.Tensor, ...] | None = None
    window_log_weights: torch.Tensor | None = None


class PhraseClassifier(nn.Linear):
    """The linear classifier of every node.

    Attributes:
        knows_phrases: 1 once a training step has seen a label inside a sentence. It has an entry for each class, so
            that `ignore_mismatched_sizes` resets it along with the weights.
    """

    knows_phrases: torch.Tensor

    def __init__(self, size: int, classes: int) -> None:
        super().__init__(size, classes)
        self.register_buffer("knows_phrases", torch.zeros(classes))

    def initialize_own_tensors(self) -> None:
        """Mark the classifier as new."""
        initialization.zeros_(self.knows_phrases)


def _pad_nodes(nodes: torch.Tensor, count: int, value: int) -> torch.Tensor:
    return functional.pad(nodes, (0, 0, 0, count - nodes.shape[1]), value=value)


def _new_composer(config: SentiBertConfig) -> nn.Module:
    sizes = config.text_config.hidden_size, config.head_size, config.head_dropout
    if config.is_baseline:
        # transformers demands the file of every import statement, and an ordinary checkpoint lacks this one.
        return import_module(".composition_baselines", __package__).BaselineComposer(config.composition, *sizes)
    return Composer(*sizes, config.attention_temperature, has_second_stage=config.composition == "attention")


class SentiBertForPhraseClassification(SentiTracePreTrainedModel):
    """Classifies every node of a text's tree, which it parses unless one is given.

    Example:
        >>> from sentitrace import SentiBertForPhraseClassification, TreeProcessor
        >>> encoder = "sentence-transformers/all-MiniLM-L6-v2"
        >>> model = SentiBertForPhraseClassification.from_encoder(encoder, num_labels=5)
        >>> inputs = TreeProcessor.from_pretrained(encoder)("Not very good", return_tensors="pt")
        >>> model(**inputs).node_logits.shape  # Three words and two phrases.
        torch.Size([1, 5, 5])
    """

    config: SentiBertConfig
    config_class = SentiBertConfig
    classifier: PhraseClassifier

    def __init__(self, config: SentiBertConfig, encoder: PreTrainedModel | None = None) -> None:
        super().__init__(config, encoder)
        width = config.text_config.hidden_size
        self.span_scorer = SpanScorer(width, config.head_size, config.head_dropout)
        self.composer = _new_composer(config)
        if config.masked_lm:
            vocab_size, embedding_size = self.encoder.get_input_embeddings().weight.shape
            self.masked_lm_head = MaskedLMHead(width, embedding_size, vocab_size)
        self.post_init()

    @classmethod
    def _around_encoder(cls, encoder: PreTrainedModel, settings: dict[str, Any], hub: dict[str, Any]) -> Self:
        name = settings["encoder_name"]
        masks_words = settings.get("masked_lm")
        if masks_words and settings.get("mask_token_id") is None:
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False, **hub)
            settings["mask_token_id"] = tokenizer.mask_token_id
        model = super()._around_encoder(encoder, settings, hub)
        if masks_words and type(encoder.config) in MODEL_FOR_MASKED_LM_MAPPING:
            model.masked_lm_head.copy_pretrained(load_encoder(AutoModelForMaskedLM, name, **hub))
        return model

    def _new_classifier(self) -> PhraseClassifier:
        return PhraseClassifier(self.config.head_size, self.config.num_labels)

    def _notices(self) -> list[Notice]:
        notices = []
        if not self.span_scorer.is_trained.all():
            notices.append(UNTRAINED_TREES)
        if not self.classifier.knows_phrases.all():
            notices.append(UNTRAINED_PHRASE_LABELS)
        return notices

    def set_input_embeddings(self, value: nn.Module) -> None:
        """Replace the encoder's token embeddings."""
        super().set_input_embeddings(value)
        if self.config.masked_lm:
            self.masked_lm_head.resize(len(value.get_parameter("weight")))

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
        mask_weights: torch.Tensor | None = None,
        labels: torch.Tensor | None = None,
        example_weights: torch.Tensor | None = None,
        output_attentions: bool | None = None,
        output_hidden_states: bool | None = None,
        opinion_targets: torch.Tensor | None = None,
        encoder_outputs: Sequence[torch.Tensor] | None = None,
        sentence_targets: torch.Tensor | None = None,
        soft_targets: torch.Tensor | None = None,
        **unused: Any,
    ) -> SentiBertOutput:
        """Encode, parse, compose and classify, with the arguments of `SentiTracePreTrainedModel`."""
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
            sentence_targets=sentence_targets,
            mask_weights=mask_weights,
            opinion_targets=opinion_targets,
        )
        has_targets = labels is not None or node_targets is not None
        if self.training and self.config.masked_lm and has_targets:
            hidden_states, masked_lm_loss = self._encode_masked(batch)
        else:
            hidden_states, masked_lm_loss = encoder_outputs or self.encode(batch), None

        span_logits = self.span_scorer(hidden_states, batch)
        spans, children = self._trees(span_logits, batch)
        phrases, to_tokens, to_children = self.composer(hidden_states[-1], batch.word_spans, spans, children)
        node_logits = self.classifier(self.dropout(phrases))
        log_weights = None
        if (votes := self._votes(hidden_states, batch)) is not None:
            node_logits = votes.join(node_logits, spans)
            log_weights = votes.window_log_weights
        logits = batch.text_logits(select(node_logits, span_widths(spans).argmax(-1)), log_weights, self.config.problem)

        loss = None
        if has_targets:
            loss = self._phrase_loss(batch, logits, node_logits, spans, labels, soft_targets, example_weights)
            if batch.node_spans is not None and self.config.parser_loss_weight > 0:
                loss = loss + self.config.parser_loss_weight * parser_loss(span_logits, batch.node_spans, batch)
                self._mark(self.span_scorer.is_trained, span_widths(batch.node_spans) > 1)
            if masked_lm_loss is not None:
                loss = loss + masked_lm_loss
        return SentiBertOutput(
            loss=self._with_opinion_loss(loss, hidden_states, batch),
            logits=self._as_output(logits),
            node_logits=self._as_output(node_logits),
            node_spans=spans,
            node_children=children,
            attention_to_tokens=to_tokens if output_attentions else None,
            attention_to_children=to_children if output_attentions else None,
            hidden_states=tuple(hidden_states) if output_hidden_states else None,
            window_log_weights=log_weights,
        )

    def _encode_masked(self, batch: WindowBatch) -> tuple[Sequence[torch.Tensor], torch.Tensor]:
        """One pass over masked input, which serves the phrase loss too, as in the paper."""
        embeddings = self.encoder.get_input_embeddings().weight
        corrupted, is_chosen = draw_masks(batch, self.config.mask_token_id or 0, len(embeddings))
        hidden_states = self.encode(replace(batch, input_ids=corrupted))
        return hidden_states, self.masked_lm_head(hidden_states[-1][is_chosen], embeddings, batch.input_ids[is_chosen])

    def _trees(self, span_logits: torch.Tensor, batch: WindowBatch) -> tuple[torch.Tensor, torch.Tensor]:
        """Each row's given tree, or else its parse."""
        if batch.node_spans is None or batch.node_children is None:
            return best_trees(span_logits, batch)
        is_given = (span_widths(batch.node_spans) > 0).any(-1)[:, None, None]
        # `DataParallel` joins its replicas' outputs, so each must leave room for another's parse.
        if is_given.all() and not getattr(self, "_is_replica", False):
            return batch.node_spans, batch.node_children
        spans, children = best_trees(span_logits, batch)
        count = max(spans.shape[1], batch.node_spans.shape[1])
        return (
            torch.where(is_given, _pad_nodes(batch.node_spans, count, 0), _pad_nodes(spans, count, 0)),
            torch.where(is_given, _pad_nodes(batch.node_children, count, -1), _pad_nodes(children, count, -1)),
        )

    def _phrase_loss(
        self,
        batch: WindowBatch,
        logits: torch.Tensor,
        node_logits: torch.Tensor,
        spans: torch.Tensor,
        labels: torch.Tensor | None,
        soft_targets: torch.Tensor | None,
        example_weights: torch.Tensor | None,
    ) -> torch.Tensor:
        """The weighted mean loss of the labelled nodes. A text's label takes the place of its root's."""
        config = self.config
        if labels is None:
            losses = 0 * logits[:, 0].float()
            is_labelled = torch.zeros_like(losses, dtype=torch.bool)
        else:
            losses, is_labelled = text_losses(config, logits, labels, soft_targets)
        if example_weights is None:
            example_weights = torch.ones_like(losses)
        weights = config.root_loss_weight * example_weights * is_labelled
        targets = all_node_targets(batch, spans)
        if targets is None:
            return weighted_mean(losses, weights)

        widths = span_widths(spans)
        is_root = widths == widths.amax(-1, keepdim=True)
        root_weights = config.root_loss_weight * batch.for_rows(~is_labelled)[:, None]
        node_weights = torch.where(widths > 1, config.phrase_loss_weight, config.word_loss_weight)
        node_weights = torch.where(is_root, root_weights, node_weights) * (targets != IGNORED)
        node_weights = node_weights * batch.for_rows(example_weights)[:, None]
        node_losses = class_losses(node_logits, targets, config.label_values)
        is_in_sentence = ~spans_within(spans, batch.sentence_spans).any(-1)
        self._mark(self.classifier.knows_phrases, (node_weights > 0) & is_in_sentence)
        return weighted_mean(torch.cat([losses, node_losses.flatten()]), torch.cat([weights, node_weights.flatten()]))

    def _mark(self, flag: torch.Tensor, evidence: torch.Tensor) -> None:
        """Record in a saved buffer that training saw something, so that it holds under any training loop."""
        if self.training:
            flag.clamp_(min=evidence.any().to(flag.dtype))
