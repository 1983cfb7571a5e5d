"""--config_overrides: reading them, and applying them to a trained model."""

import json
import logging
from dataclasses import fields

import torch
from transformers import MODEL_FOR_MASKED_LM_MAPPING, AutoModelForMaskedLM

from ..common.errors import FileError, InputError
from ..configuration.configuration_base import SentiTraceConfig
from ..modeling.masked_lm import MaskedLMHead
from ..modeling.modeling_base import SentiTracePreTrainedModel
from ..modeling.pretrained_encoder import load_encoder

logger = logging.getLogger(__name__)

# Values of a config's fields, by name.
Settings = dict[str, object]

_NOT_OVERRIDABLE = (
    "effect_head_size",
    "effects_add_up",
    "format_version",
    "id2label",
    "label2id",
    "label_values",
    "opinion_head_size",
    "text_config",
    "topics",
)


def parse_overrides(text: str | None, config_class: type[SentiTraceConfig]) -> Settings:
    """Read text such as "head_size=128,masked_lm=true". Each value must have the type of its field's default."""
    if not text:
        return {}
    defaults = {field.name: field.default for field in fields(config_class) if field.name not in _NOT_OVERRIDABLE}
    overrides = {}
    for item in text.split(","):
        name, _, written = map(str.strip, item.partition("="))
        if not isinstance(defaults.get(name), bool | int | float | str):
            raise InputError(f"--config_overrides: {name!r} is not a setting of {config_class.__name__}.")
        overrides[name] = _parse_value(name, written, defaults[name])
    return overrides


def _parse_value(name: str, written: str, default: object) -> object:
    if isinstance(default, str):
        return written
    try:
        value = json.loads(written.lower())
    except json.JSONDecodeError:
        value = None
    allowed_types = (int, float) if isinstance(default, float) else (type(default),)
    if type(value) not in allowed_types:
        raise InputError(f"--config_overrides: {name} takes a value like {json.dumps(default)}, not {written!r}.")
    return value


def reconfigure(
    model: SentiTracePreTrainedModel, overrides: Settings, mask_token_id: int | None
) -> SentiTracePreTrainedModel:
    """The same weights under a changed config. Only the masked language modelling and verdict heads may come or go."""
    gains_masking = overrides.get("masked_lm") and not model.config.masked_lm
    model.config.update(overrides)
    model.config.window_size = min(model.config.window_size, model.config.max_tokens or model.config.window_size)
    model.config.choose_format()
    if overrides.get("masked_lm"):
        model.config.mask_token_id = mask_token_id
    changed = type(model)(model.config, model.encoder)
    has_verdicts = model.verdict_head is not None and changed.verdict_head is not None
    passing = ("masked_lm_head.",) if has_verdicts else ("masked_lm_head.", "verdict_head.")
    if _shapes(changed, passing) != _shapes(model, passing):
        raise InputError(
            "--config_overrides cannot change the size of a trained model. Start from its encoder instead."
        )
    changed.load_state_dict(model.state_dict(), strict=False)
    if gains_masking:
        _start_language_head(changed.masked_lm_head, changed.config)
    return changed


def _start_language_head(head: MaskedLMHead, config: SentiTraceConfig) -> None:
    """Give a new head the weights of the original encoder's own. A random one's gradients would harm the encoder."""
    if not config.encoder_name or type(config.text_config) not in MODEL_FOR_MASKED_LM_MAPPING:
        logger.warning("The language head starts at random, since this model's encoder has none to copy.")
        return
    try:
        language_model = load_encoder(AutoModelForMaskedLM, config.encoder_name, revision=config.encoder_revision)
    except FileError as error:
        logger.warning("The language head starts at random. %s", error)
        return
    head.copy_pretrained(language_model)


def _shapes(model: SentiTracePreTrainedModel, left_out: tuple[str, ...]) -> dict[str, torch.Size]:
    return {name: tensor.shape for name, tensor in model.state_dict().items() if not name.startswith(left_out)}
