"""What the two models share: the encoder, the classifier, and the ways to load them."""

import inspect
import os
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import fields
from typing import Any, Self

import torch
from torch import nn
from transformers import AutoModel, PreTrainedConfig, PreTrainedModel

from ..common.errors import InputError
from ..common.problems import value_at
from ..configuration.checkpoint_code import TravellingCode
from ..configuration.configuration_base import HUB_ARGUMENTS, LabelValues, SentiTraceConfig, hub_options
from ..configuration.configuration_word_vectors import WordVectorsConfig
from ..inference.explainer import Explainer
from ..inference.explanation import Explanation
from ..inference.notices import Notice
from ..tokenization_tree.text_reader import Tokenizer
from .effect_head import EffectHead
from .modeling_word_vectors import WordVectorsModel
from .opinion_head import OpinionHead
from .opinion_loss import opinion_loss
from .pretrained_encoder import encoder_commit, load_encoder
from .spans import word_states
from .torch_backend import TorchBackend
from .verdict_head import SentenceVotes, VerdictHead
from .window_batch import WindowBatch

# The opinion loss is a sum of five, and starts at about ten times a classifier's.
_OPINION_LOSS_WEIGHT = 0.3
_ENCODER_ARGUMENTS = (*HUB_ARGUMENTS, "attn_implementation", "dtype", "trust_remote_code", "use_safetensors")


class SentiTracePreTrainedModel(TravellingCode, PreTrainedModel):
    """Base of both models.

    Their `forward` takes the same arguments, so one collator serves both. Only `input_ids` is required.

    Args:
        input_ids: batch × tokens.
        attention_mask: batch × tokens.
        token_type_ids: batch × tokens.
        word_spans: batch × words × 2; each word's subwords, end exclusive. Without it, each subword is a word.
        sentence_ids: batch × words; each word's sentence. The parser makes every sentence a node.
        node_spans: batch × nodes × 2; a given tree's spans, in words. A row without one is parsed.
        node_children: batch × nodes × 2; its children as node indices, -1 for none.
        node_targets: batch × nodes; its nodes' classes, -100 for none.
        sentence_targets: batch × words; the side of each word's sentence, as in `labels`. -100 is none.
        mask_weights: batch × tokens; each token's masking probability.
        labels: batch; each text's class. -100 is none; -101, -102 and -103 are any negative, neutral and positive one.
            For a regression, each text's value. For multi-label classification, batch × classes of 0 and 1. In those
            two, NaN is none.
        soft_targets: batch × classes; a teacher's probabilities, to learn in place of a text's label. Zeros are none.
        example_weights: batch; each text's weight in the classification loss.
        opinion_targets: batch × opinions × 6; each marked opinion's expression and target (a start and an end in
            words, (0, 0) for none), its index in negative, neutral and positive, and its index in `config.topics`.
            -100 is unknown, and pads. A text that has no opinions has one row of zeros.
        encoder_outputs: What `encode` gives for these inputs, if it has been computed elsewhere.

    When some text is longer than a window, all arguments but `labels`, `soft_targets` and `example_weights` have a
    window dimension. `logits` still has a row for each text; the other outputs have one for each window that is not
    padding.
    """

    config: SentiTraceConfig
    base_model_prefix = "encoder"
    supports_gradient_checkpointing = True
    # The loss is already a mean, so Trainer must divide it when it accumulates gradients.
    accepts_loss_kwargs = False
    _supports_sdpa = True
    _supports_flash_attn = True
    _supports_flex_attn = True
    # If set, the precision of the encoder's products when it predicts on CUDA. `sentitrace.load` sets it.
    _cuda_autocast: torch.dtype | None = None

    def __init__(self, config: SentiTraceConfig, encoder: PreTrainedModel | None = None) -> None:
        super().__init__(config)
        config.check()
        if encoder is None and config.text_config.model_type == WordVectorsConfig.model_type:
            encoder = WordVectorsModel(config.text_config)
        self.encoder = (
            AutoModel.from_config(config.text_config, trust_remote_code=False) if encoder is None else encoder
        )
        # A pooler would get no gradient, which distributed training does not allow.
        if getattr(self.encoder, "pooler", None) is not None:
            self.encoder.pooler = None
        self.supports_gradient_checkpointing = self.encoder.supports_gradient_checkpointing
        self._encoder_takes_types = "token_type_ids" in inspect.signature(self.encoder.forward).parameters
        self.dropout = nn.Dropout(config.head_dropout)
        self.classifier = self._new_classifier()
        self.verdict_head = VerdictHead(config) if config.verdict_head_size else None
        self.effect_head = EffectHead(config) if config.effect_head_size else None
        self.opinion_head = OpinionHead(config) if config.opinion_head_size else None

    def post_init(self) -> None:
        """Also have `device_map="auto"` keep the model on one GPU if it fits, and never split a head."""
        heads = [layer for layer in self.children() if layer is not self.encoder and list(layer.children())]
        self._no_split_modules = {type(module).__name__ for module in (self, *heads)}
        super().post_init()

    @classmethod
    def from_encoder(cls, name: str | os.PathLike[str], *, preset: str | None = None, **kwargs: Any) -> Self:
        """Put untrained layers on a pretrained encoder. The model is in eval mode, as after `from_pretrained`.

        Args:
            name: The encoder's folder or Hub id.
            preset: "paper" starts from the paper's settings instead of ours.
            **kwargs: Config fields, such as `id2label` or `head_size`, and loading options, such as `revision`,
                `dtype` or `attn_implementation`.
        """
        if preset not in (None, "paper"):
            raise InputError(f'preset must be "paper" or None, but is {preset!r}.')
        loading = {key: kwargs.pop(key) for key in _ENCODER_ARGUMENTS if key in kwargs}
        if unknown := set(kwargs) - {"num_labels", *(field.name for field in fields(cls.config_class))}:
            raise InputError(f"{cls.config_class.__name__} has no field {', '.join(sorted(unknown))}.")
        encoder = load_encoder(AutoModel, name, **loading)
        if isinstance(encoder, SentiTracePreTrainedModel):
            raise InputError(f"'{name}' is a trained {encoder.config.model_type} model. Load it with from_pretrained.")
        hub = hub_options(loading)
        settings = (cls.config_class.paper_preset if preset else {}) | kwargs
        settings |= {"encoder_name": str(name), "encoder_revision": encoder_commit(name, **hub)}
        return cls._around_encoder(encoder, settings, hub).to(encoder.dtype).eval()

    @classmethod
    def _around_encoder(cls, encoder: PreTrainedModel, settings: dict[str, Any], hub: dict[str, Any]) -> Self:
        return cls(cls.config_class(text_config=encoder.config, **settings), encoder)

    @classmethod
    def from_pretrained(
        cls, pretrained_model_name_or_path: str | os.PathLike[str] | None, *args: Any, **kwargs: Any
    ) -> Any:
        """Load a checkpoint of this model. A plain encoder is refused, since none of its weights would load."""
        name = pretrained_model_name_or_path
        if name is not None:
            stored, _ = PreTrainedConfig.get_config_dict(name, **hub_options(kwargs))
            found = stored.get("model_type")
            if found not in (None, cls.config_class.model_type):
                raise InputError(
                    f"'{name}' is a {found} model, not a {cls.config_class.model_type} checkpoint. To start from a "
                    f"pretrained encoder, call {cls.__name__}.from_encoder(name)."
                )
        return super().from_pretrained(name, *args, **kwargs)

    def replace_classifier(
        self,
        labels: Sequence[str],
        label_values: LabelValues = "infer",
        *,
        problem_type: str | None = None,
        target_range: Sequence[float] | None = None,
    ) -> None:
        """Start on new classes, keeping everything but the classifier. The other arguments are as in the config.

        Example:
            >>> import sentitrace
            >>> model = sentitrace.load("sentibert-mini").model
            >>> model.replace_classifier(["bad", "good"])
            >>> model.config.label_values
            [-1.0, 1.0]
        """
        self.config.update({"problem_type": problem_type, "target_range": target_range})
        self.config.set_labels(labels, label_values)
        classifier = self._new_classifier().to(self.classifier.weight)
        with torch.no_grad():
            self._init_weights(classifier)
        self.classifier = classifier.train(self.training)
        if self.verdict_head is not None:
            self.verdict_head.replace_classes(len(labels))
        self._remove_effect_head()

    @torch.no_grad()
    def _divide_logits(self, temperature: float) -> None:
        """Make every prediction less sure, or below 1 more so. The best class of a window stays the best."""
        parameters = list(self.classifier.parameters())
        if self.verdict_head is not None and self.verdict_head.correction is not None:
            parameters += self.verdict_head.correction.parameters()
        for parameter in parameters:
            parameter.div_(temperature)

    def _remove_effect_head(self) -> None:
        self.config.set_effect_head(0)
        self.effect_head = None

    def _new_effect_head(self, size: int) -> EffectHead:
        """Put an unfitted head of that width in place of any other."""
        self.config.set_effect_head(size)
        self.effect_head = head = EffectHead(self.config).to(self.device).train(self.training)
        return head

    def _remove_opinion_head(self) -> None:
        self.config.set_opinion_head(0, [])
        self.opinion_head = None

    def _new_opinion_head(self, size: int, topics: Sequence[str]) -> OpinionHead:
        """Put an untrained head of that width in place of any other."""
        self.config.set_opinion_head(size, topics)
        self.opinion_head = head = OpinionHead(self.config).to(self.device, self.dtype).train(self.training)
        return head

    def _votes(self, hidden_states: Sequence[torch.Tensor], batch: WindowBatch) -> SentenceVotes | None:
        """The verdict head's outputs, if there is one."""
        return None if self.verdict_head is None else self.verdict_head(hidden_states[-1], batch)

    def _as_output(self, logits: torch.Tensor) -> torch.Tensor:
        """A regression's classifier gives places, so that it learns alike on any scale. Its output is the values."""
        target_range = self.config.target_range
        return logits if target_range is None else value_at(logits.float(), target_range)

    def _with_opinion_loss(
        self, loss: torch.Tensor | None, hidden_states: Sequence[torch.Tensor], batch: WindowBatch
    ) -> torch.Tensor | None:
        """`loss`, plus the opinion head's if the batch has `opinion_targets`."""
        if batch.opinion_targets is None:
            return loss
        if self.opinion_head is None:
            raise InputError("opinion_targets need a model with an opinion head, and this one has none.")
        logits = self.opinion_head(word_states(hidden_states, batch.word_tokens), batch.word_mask, batch.sentence_ids)
        added = _OPINION_LOSS_WEIGHT * opinion_loss(logits, batch.opinion_targets, batch.word_mask)
        return added if loss is None else loss + added

    def _new_classifier(self) -> nn.Linear:
        return nn.Linear(self.config.head_size, self.config.num_labels)

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if hasattr(module, "initialize_own_tensors"):
            module.initialize_own_tensors()  # type: ignore[operator]

    def get_input_embeddings(self) -> nn.Module:
        """The encoder's token embeddings."""
        return self.encoder.get_input_embeddings()

    def set_input_embeddings(self, value: nn.Module) -> None:
        """Replace the encoder's token embeddings."""
        self.encoder.set_input_embeddings(value)

    def _explain(
        self,
        texts: Sequence[object],
        tokenizer: Tokenizer,
        aspects: Iterable[str] | None = None,
        *,
        exact: bool = False,
    ) -> list[Explanation]:
        """All that the custom pipeline asks of a model.

        Keep this name, and only ever add arguments: the pipeline's code comes from the checkpoint, however old, even
        when the model's class is the installed one.
        """
        return Explainer(TorchBackend(self), tokenizer)(texts, aspects, exact=exact)

    def _notices(self) -> list[Notice]:
        """Warnings about the parts of this model that training has not reached."""
        return []

    def encode(self, batch: WindowBatch) -> tuple[torch.Tensor, ...]:
        """The one encoder pass: the embeddings and each layer's output, each rows × tokens × encoder width."""
        inputs = {"input_ids": batch.input_ids}
        if self._encoder_takes_types and batch.token_type_ids is not None:
            inputs["token_type_ids"] = batch.token_type_ids
        is_halved = self._cuda_autocast is not None and batch.input_ids.is_cuda and not torch.is_grad_enabled()
        with torch.autocast("cuda", self._cuda_autocast) if is_halved else nullcontext():
            output = self.encoder(
                **inputs, attention_mask=batch.attention_mask, output_hidden_states=True, return_dict=True
            )
        states = (*output.hidden_states[:-1], output.last_hidden_state)
        # Not `self.dtype`, which reads the parameters: a replica of `DataParallel` has none.
        return tuple(layer.to(self.classifier.weight.dtype) for layer in states) if is_halved else states
