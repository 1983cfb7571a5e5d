"""Builds the model that a run starts from."""

import json
import logging
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from transformers import AutoTokenizer

from ..common.errors import InputError
from ..common.label_values import evenly_spaced
from ..corpora.examples import Corpus, find_labels, label_key
from ..loading.models import MODEL_CLASSES, load_model, stored_model_type
from .arguments import ModelArguments
from .static_encoder import static_encoder

logger = logging.getLogger(__name__)

MAX_CLASSES = 1000
_FIXED_BY_TRAINING = ("attention_temperature", "head_size")
_PAPER_ON_VECTORS = {
    "tracenet": {"head_size": 50, "head_dropout": 0.2, "masking_probability": 0.05},
    "sentibert": {"masked_lm": False},
}
_NOT_OVERRIDABLE = ("effect_head_size", "format_version", "id2label", "label2id", "label_values", "text_config")


def _parse_overrides(text: str | None, config_class: Any) -> dict[str, Any]:
    defaults = {field.name: field.default for field in fields(config_class) if field.name not in _NOT_OVERRIDABLE}
    overrides = {}
    for item in text.split(",") if text else []:
        name, _, written = (part.strip() for part in item.partition("="))
        if type(defaults.get(name)) not in (bool, int, float, str):
            raise InputError(f"--config_overrides: {name!r} is not a setting of {config_class.__name__}.")
        kind = type(defaults[name])
        try:
            value = written if kind is str else json.loads(written.lower())
        except ValueError:
            value = None
        if type(value) is not kind and (type(value), kind) != (int, float):
            raise InputError(
                f"--config_overrides: {name} takes a value like {json.dumps(defaults[name])}, not {written!r}."
            )
        overrides[name] = value
    return overrides


def choose_classes(corpus: Corpus, label_order: Sequence[str] | None) -> tuple[list[str], Any]:
    """The classes to train, and their `label_values`."""
    if label_order:
        items = (
            label_order
            if len(label_order) > 1 and not any("," in item for item in label_order)
            else " ".join(label_order).split(",")
        )
        labels = [item.strip() for item in items]
        if len(set(map(label_key, labels))) < max(len(labels), 2):
            raise InputError(f"--label_order needs two or more distinct labels, but has {labels}.")
        return labels, evenly_spaced(len(labels))
    labels = list(corpus.labels or find_labels(corpus.splits["train"]))
    if not 2 <= len(labels) <= MAX_CLASSES:
        raise InputError(
            f"Training needs from 2 to {MAX_CLASSES:,} classes, but the data has {len(labels):,}: {labels[:3]}. "
            "Check the label column."
        )
    return labels, "infer"


def _from_vectors(arguments: ModelArguments, settings: dict[str, Any], texts: Sequence[str]) -> tuple[Any, Any]:
    kind, path = arguments.model_type, Path(arguments.model_name_or_path)
    if kind not in _PAPER_ON_VECTORS or arguments.lora_rank:
        raise InputError(f"{path} is taken for word vectors, which suit neither --model_type plain nor --lora_rank.")
    model_class, (encoder, tokenizer) = MODEL_CLASSES[kind], static_encoder(path, texts)
    preset = model_class.config_class.paper_preset | _PAPER_ON_VECTORS[kind] if arguments.preset else {}
    settings = preset | settings | {"encoder_name": path.name}
    if kind == "sentibert":
        settings["mask_token_id"] = tokenizer.mask_token_id
    return model_class._around_encoder(encoder, settings, {}).eval(), tokenizer


def _from_encoder(
    arguments: ModelArguments, labels: list[str], label_values: Any, texts: Sequence[str]
) -> tuple[Any, Any]:
    name, revision = arguments.model_name_or_path, arguments.model_revision
    if arguments.model_type is None:
        raise InputError(f"'{name}' is a plain encoder, so give --model_type tracenet, sentibert or plain.")
    model_class = MODEL_CLASSES[arguments.model_type]
    settings = _parse_overrides(arguments.config_overrides, model_class.config_class)
    settings |= {"id2label": dict(enumerate(labels)), "label_values": label_values}
    if Path(name).is_file():
        return _from_vectors(arguments, settings, texts)
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision, trust_remote_code=False)
    is_own = [sequence is not None for sequence in tokenizer("a").sequence_ids()]
    model = model_class.from_encoder(
        name,
        revision=revision,
        preset=arguments.preset,
        special_tokens=[is_own.index(True), is_own[::-1].index(True)],
        **settings,
    )
    return model, tokenizer


def _reconfigure(model: Any, tokenizer: Any, overrides: dict[str, Any]) -> Any:
    """The same weights under a changed config. Only the masked language modelling head may come or go."""
    model.config.update(overrides)
    if overrides.get("masked_lm"):
        model.config.mask_token_id = tokenizer.mask_token_id
    changed = type(model)(model.config, model.encoder)
    old, new = (
        {name: tensor.shape for name, tensor in one.state_dict().items() if not name.startswith("masked_lm_head.")}
        for one in (model, changed)
    )
    if old != new:
        raise InputError(
            "--config_overrides cannot change the size of a trained model. Start from its encoder instead."
        )
    changed.load_state_dict(model.state_dict(), strict=False)
    return changed


def is_encoder(arguments: ModelArguments) -> bool:
    """Whether the run starts from a plain encoder rather than from a model of ours. A file is one of word vectors."""
    if Path(arguments.model_name_or_path).is_file():
        return True
    found = stored_model_type(arguments.model_name_or_path, arguments.model_revision)
    if found in MODEL_CLASSES and arguments.model_type not in (None, found):
        raise InputError(f"--model_type is {arguments.model_type}, but '{arguments.model_name_or_path}' is a {found}.")
    return found not in MODEL_CLASSES


def starting_model(
    arguments: ModelArguments, classes: tuple[list[str], Any] | None, texts: Sequence[str]
) -> tuple[Any, Any]:
    """The model and its tokenizer, for training on `texts`. `classes` is None when the run does not train."""
    if is_encoder(arguments):
        if classes is None:
            raise InputError(f"'{arguments.model_name_or_path}' is a plain encoder, which needs --do_train.")
        return _from_encoder(arguments, *classes, texts)
    model, tokenizer = load_model(arguments.model_name_or_path, arguments.model_revision)
    if classes is not None and model.effect_head is not None:
        model._reset_effect_head(0)
        logger.warning("Training outdates the model's word effects, so they are removed. --fit_effects fits new ones.")
    preset = model.config.paper_preset if arguments.preset else {}
    overrides = {name: value for name, value in preset.items() if name not in _FIXED_BY_TRAINING}
    if overrides := overrides | _parse_overrides(arguments.config_overrides, model.config_class):
        model = _reconfigure(model, tokenizer, overrides)
    if classes is not None:
        labels, label_values = classes
        keys = [label_key(label) for label in labels]
        if sorted(keys) != sorted(map(label_key, model.config.labels)):
            model.replace_classifier(labels, label_values)
        else:
            places = [keys.index(label_key(label)) for label in model.config.labels]
            values = model.config.label_values if label_values == "infer" else [label_values[i] for i in places]
            model.config.set_labels([labels[place] for place in places], values)
    return model, tokenizer
