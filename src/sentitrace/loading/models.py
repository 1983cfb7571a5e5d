"""Finds and loads a model by shipped name, folder or Hub id."""

import os
from pathlib import Path

from safetensors import SafetensorError
from transformers import PreTrainedConfig, PreTrainedTokenizerBase
from transformers.utils import cached_file

from ..common.errors import FileError, InputError, MissingFileError
from ..modeling.modeling_base import SentiTracePreTrainedModel
from ..modeling.modeling_plain import PlainForSequenceClassification
from ..modeling.modeling_sentibert import SentiBertForPhraseClassification
from ..modeling.modeling_tracenet import TraceNetForSequenceClassification
from .adapters import load_adapter
from .offline import is_cached_and_unreachable
from .places import ADAPTER_FILE, SHIPPED, choices, local_folder
from .stored_tokenizer import load_tokenizer

MODEL_CLASSES: dict[str, type[SentiTracePreTrainedModel]] = {
    "plain": PlainForSequenceClassification,
    "sentibert": SentiBertForPhraseClassification,
    "tracenet": TraceNetForSequenceClassification,
}


def stored_file(name: str | os.PathLike[str], file: str, revision: str | None = None) -> Path | None:
    """A file in a model's folder or repository, if it has one."""
    folder = Path(SHIPPED.get(str(name), name))
    if folder.is_dir():
        return folder / file if (folder / file).is_file() else None
    path = cached_file(
        name,
        file,
        revision=revision,
        local_files_only=is_cached_and_unreachable(name, revision),
        _raise_exceptions_for_missing_entries=False,
        _raise_exceptions_for_connection_errors=False,
    )
    return None if path is None else Path(path)


def stored_model_type(name: str | os.PathLike[str], revision: str | None = None) -> str:
    """The `model_type` of any transformers model."""
    return str(stored_config(name, revision)["model_type"])


def stored_config(name: str | os.PathLike[str], revision: str | None = None) -> dict[str, object]:
    """The config of any transformers model, read without loading it or running its code."""
    source = local_folder(name) or name
    is_offline = is_cached_and_unreachable(source, revision)
    try:
        config, _ = PreTrainedConfig.get_config_dict(source, revision=revision, local_files_only=is_offline)
    except (OSError, ValueError) as error:
        raise FileError(f"Cannot load '{name}'. {choices()} The cause: {str(error).splitlines()[0]}") from error
    if "model_type" not in config:
        raise MissingFileError(f"'{name}' has no config.json with a model_type. {choices()}")
    return config


def load_model(
    name: str | os.PathLike[str], revision: str | None = None
) -> tuple[SentiTracePreTrainedModel, PreTrainedTokenizerBase]:
    """A trained model of ours, on the CPU, and its tokenizer. No pickle is read and no checkpoint's code is run.

    Args:
        name: A shipped name, a folder or a Hub id.
        revision: A Hub model's branch, tag or commit.
    """
    source = local_folder(name, revision) or name
    model_type = stored_model_type(name, revision)
    if model_type not in MODEL_CLASSES:
        raise InputError(
            f"'{name}' is a {model_type} model, not a TraceNet or SentiBERT checkpoint. `sentitrace train` makes one "
            "from a pretrained encoder."
        )
    is_offline = is_cached_and_unreachable(source, revision)
    try:
        if Path(source, ADAPTER_FILE).is_file():
            return load_adapter(MODEL_CLASSES[model_type], Path(source))
        model, report = MODEL_CLASSES[model_type].from_pretrained(
            source, revision=revision, local_files_only=is_offline, use_safetensors=True, output_loading_info=True
        )
    except SafetensorError as error:
        raise FileError(f"The weights of '{name}' are damaged: {error}") from error
    if missing := sorted(report["missing_keys"]):
        raise FileError(f"'{name}' lacks {len(missing)} of its weights, such as {missing[0]}.")
    return model, load_tokenizer(source, revision, is_offline)
