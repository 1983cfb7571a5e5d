"""The backend that runs a torch model of ours."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import torch
from transformers import PreTrainedModel

from ..common.errors import InputError
from ..configuration.configuration_base import SentiTraceConfig
from ..inference.backend import ModelInfo, WindowOutput
from ..inference.notices import STALE_EFFECTS, STALE_OPINIONS
from ..inference.unpadding import window_outputs
from ..tokenization_tree.features import pad_rows
from ..tokenization_tree.windows import Window
from .fitted_head import sample_weights
from .losses import probabilities_of
from .opinion_head import OpinionLogits
from .spans import word_states
from .window_batch import WindowBatch

# A core is at full speed with this many tokens. More only adds padding, and leaves its cache.
_TOKENS_PER_THREAD = 512


def batch_tokens(device: torch.device) -> int | None:
    """The number of padded tokens past which a larger batch is no faster on a device."""
    return _TOKENS_PER_THREAD * torch.get_num_threads() if device.type == "cpu" else None


def task_info(config: SentiTraceConfig) -> ModelInfo:
    """What a config alone says of a model's inputs and answers."""
    label_values = [1.0] if config.target_range else config.label_values
    return ModelInfo(
        labels=tuple(config.labels),
        label_values=None if label_values is None else tuple(label_values),
        problem=config.problem,
        target_range=tuple(config.target_range or ()),
        reads_pairs=config.separator_token_id is not None,
        window_size=config.window_size,
        max_tokens=config.max_tokens,
    )


def window_inputs(windows: Sequence[Window], config: SentiTraceConfig, device: torch.device) -> dict[str, torch.Tensor]:
    """The `forward` arguments for a batch of windows."""
    pad_token_id = getattr(config.text_config, "pad_token_id", None) or 0
    arrays = pad_rows([window.features() for window in windows], pad_token_id)
    return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}


@contextmanager
def predicting(model: torch.nn.Module) -> Iterator[None]:
    """Switch off dropout and gradients for a while."""
    was_training = model.training
    if was_training:
        model.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        if was_training:
            model.train()


class TorchBackend:
    """Runs a model on the device where it is."""

    def __init__(self, model: PreTrainedModel) -> None:
        self.model = model

    @property
    def info(self) -> ModelInfo:
        """What the model is and can give now."""
        model, config = self.model, self.model.config
        _check_on_one_device(model)
        has_effects = model.effect_head is not None and model.effect_head.fits(model)
        has_opinions = model.opinion_head is not None and model.opinion_head.fits(model)
        notices = model._notices()
        if model.effect_head is not None and not has_effects:
            notices.append(STALE_EFFECTS)
        if model.opinion_head is not None and not has_opinions:
            notices.append(STALE_OPINIONS)
        return replace(
            task_info(config),
            batch_tokens=batch_tokens(model.device),
            languages=(config.language,) if config.language else (),
            has_trees=config.has_trees,
            has_effects=has_effects,
            has_opinions=has_opinions,
            topics=tuple(config.topics),
            has_gradients=True,
            layer_count=config.layer_count,
            notices=tuple(notices),
            identity=self._identity(),
        )

    def _identity(self) -> str:
        config = self.model.config
        settings = (config.labels, config.label_values, config.window_size, config.language, config.topics)
        task = (config.problem, config.target_range, config.separator_token_id)
        weights = sample_weights(list(self.model.parameters()))
        return hashlib.sha256(repr((settings, task)).encode() + weights.numpy().tobytes()).hexdigest()

    def run(self, windows: Sequence[Window], *, effects: bool = False, opinions: bool = False) -> list[WindowOutput]:
        """Run windows as one batch."""
        model = self.model
        inputs = window_inputs(windows, model.config, model.device)
        batch = WindowBatch.build(model.config, **inputs)
        with predicting(model):
            hidden_states = model.encode(batch)
            tensors = dict(model(**inputs, encoder_outputs=hidden_states, output_attentions=True, return_dict=True))
            tensors.pop("attention_to_tokens", None)
            tensors["probabilities"] = probabilities_of(model.config, tensors.pop("logits"))
            if "node_logits" in tensors:
                tensors["node_probabilities"] = probabilities_of(model.config, tensors.pop("node_logits"))
            if effects or opinions:
                states = word_states(hidden_states, batch.word_tokens)
            if opinions:
                tensors |= _opinion_tensors(model.opinion_head(states, batch.word_mask, batch.sentence_ids))
            if effects:
                tensors["effects"] = model.effect_head(states, tensors["probabilities"], batch.word_mask)
        arrays = {name: _to_numpy(tensor) for name, tensor in tensors.items()}
        return window_outputs(windows, arrays)


def _check_on_one_device(model: PreTrainedModel) -> None:
    """Refuse a model that a `device_map` has split. Weights that it has offloaded are on the meta device."""
    devices = {parameter.device for parameter in model.parameters()}
    if len(devices) > 1 or model.device.type == "meta":
        raise InputError(
            "Explaining needs the whole model on one device, but this one is split or offloaded. Load it with one "
            'device as its device_map, such as "cuda:0" or "cpu".'
        )


def _opinion_tensors(logits: OpinionLogits) -> dict[str, torch.Tensor]:
    """The fields of `OpinionOutput`, for a batch."""
    shares = {name: getattr(logits, name).float().softmax(-1) for name in ("expression_tags", "target_tags", "links")}
    return vars(logits) | shares


def _to_numpy(tensor: torch.Tensor) -> np.ndarray:
    if tensor.is_floating_point():
        tensor = tensor.float()
    return tensor.cpu().numpy()
