"""Finds and loads a model by shipped name, folder or Hub id."""

import os
from pathlib import Path

from safetensors import SafetensorError
from transformers import AutoTokenizer, PreTrainedConfig, PreTrainedTokenizerBase
from transformers.utils import cached_file

from ..common.errors import FileError, InputError, MissingFileError
from ..modeling.modeling_base import SentiTracePreTrainedModel
from ..modeling.modeling_plain import PlainForSequenceClassification
from ..modeling.modeling_sentibert import SentiBertForPhraseClassification
from ..modeling.modeling_tracenet import TraceNetForSequenceClassification
from .adapters import ADAPTER_FILE, load_adapter

MODEL_CLASSES: dict[str, type[SentiTracePreTrainedModel]] = {
    "plain": PlainForSequenceClassification,
    "sentibert": SentiBertForPhraseClassification,
    "tracenet": TraceNetForSequenceClassification,
}
_WEIGHTS = Path(__file__).parents[1] / "weights"
SHIPPED = {path.parent.name: path.parent for path in sorted(_WEIGHTS.glob(f"*/{ADAPTER_FILE}"))}


def stored_file(name: str | os.PathLike[str], file: str, revision: str | None = None) -> Path | None:
    """A file in a model's folder or repository, if it has one."""
    folder = Path(SHIPPED.get(str(name), name))
    if folder.is_dir():
        return folder / file if (folder / file).is_file() else None
    path = cached_file(
        name,
        file,
        revision=revision,
        _raise_exceptions_for_missing_entries=False,
        _raise_exceptions_for_connection_errors=False,
    )
    return None if path is None else Path(path)


def stored_model_type(name: str | os.PathLike[str], revision: str | None = None) -> str:
    """The `model_type` of any transformers model, read without loading it or running its code."""
    choices = f"Give a shipped name ({', '.join(SHIPPED)}), a folder or a Hub id."
    path = Path(SHIPPED.get(str(name), name))
    if (path / "adapter_config.json").is_file():
        raise InputError(f"'{name}' is a LoRA checkpoint, which only resumes training. Use the run's output folder.")
    if not path.is_dir() and (path.exists() or path.is_absolute() or str(name).startswith(".")):
        raise MissingFileError(f"There is no model folder at '{name}'. {choices}")
    try:
        config, _ = PreTrainedConfig.get_config_dict(path if path.is_dir() else name, revision=revision)
    except (OSError, ValueError) as error:
        raise FileError(f"Cannot load '{name}'. {choices} The cause: {str(error).splitlines()[0]}") from error
    if "model_type" not in config:
        raise MissingFileError(f"'{name}' has no config.json with a model_type. {choices}")
    return config["model_type"]


def load_model(
    name: str | os.PathLike[str], revision: str | None = None
) -> tuple[SentiTracePreTrainedModel, PreTrainedTokenizerBase]:
    """A trained model of ours, on the CPU, and its tokenizer. No pickle is read and no checkpoint's code is run.

    Args:
        name: A shipped name, a folder or a Hub id.
        revision: A Hub model's branch, tag or commit.
    """
    source = SHIPPED.get(str(name), name)
    if revision is not None and Path(source).is_dir():
        raise InputError(f"A revision chooses a commit of a Hub model, but '{name}' is not on the Hub.")
    model_type = stored_model_type(name, revision)
    if model_type not in MODEL_CLASSES:
        raise InputError(
            f"'{name}' is a {model_type} model, not a TraceNet or SentiBERT checkpoint. `sentitrace train` makes one "
            "from a pretrained encoder."
        )
    try:
        if Path(source, ADAPTER_FILE).is_file():
            return load_adapter(MODEL_CLASSES[model_type], Path(source))
        model, report = MODEL_CLASSES[model_type].from_pretrained(
            source, revision=revision, use_safetensors=True, output_loading_info=True
        )
    except SafetensorError as error:
        raise FileError(f"The weights of '{name}' are damaged: {error}") from error
    if missing := sorted(report["missing_keys"]):
        raise FileError(f"'{name}' lacks {len(missing)} of its weights, such as {missing[0]}.")
    return model, _load_tokenizer(source, revision)


def _load_tokenizer(name: str | os.PathLike[str], revision: str | None) -> PreTrainedTokenizerBase:
    no_tokenizer = MissingFileError(f"'{name}' has no tokenizer. Save one with processor.save_pretrained(folder).")
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, revision=revision, trust_remote_code=False)
    except ValueError as error:
        raise no_tokenizer from error
    # Without their files, some tokenizers load all the same, and know only the special tokens.
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise no_tokenizer
    return tokenizer
