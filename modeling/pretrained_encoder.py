"""Fetches a pretrained encoder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from transformers import AutoModel, PreTrainedModel
from transformers.utils import cached_file, extract_commit_hash, logging

from ..common.errors import FileError


@contextmanager
def _without_load_report() -> Iterator[None]:
    """Hide the table of heads that an encoder leaves behind, which reads as if loading had failed."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity(max(verbosity, logging.ERROR))
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)


def load_encoder(auto_class: type[AutoModel], name: str | os.PathLike[str], **kwargs: Any) -> PreTrainedModel:
    """Load `name` with an Auto class: in float32, from safetensors and without remote code, unless told otherwise."""
    kwargs = {"dtype": torch.float32, "use_safetensors": True, "trust_remote_code": False} | kwargs
    if kwargs.get("local_files_only"):
        # The Auto classes look for a PEFT adapter on the Hub unless they are told this twice.
        kwargs["adapter_kwargs"] = {"local_files_only": True}
    try:
        with _without_load_report():
            model, report = auto_class.from_pretrained(name, output_loading_info=True, **kwargs)
    except (OSError, ValueError) as error:
        raise FileError(
            f"Cannot load the encoder '{name}'. It must be a folder or a Hub model with safetensors weights, and "
            f"its first use needs the network. The cause: {str(error).strip().splitlines()[0]}"
        ) from error
    prefix = "" if model.base_model is model else f"{model.base_model_prefix}."
    if missing := sorted(key for key in report["missing_keys"] if key.startswith(prefix) and "pooler" not in key):
        raise FileError(f"The encoder '{name}' lacks {len(missing)} of its weights, such as {missing[0]}.")
    return model


def encoder_commit(name: str | os.PathLike[str], **hub: Any) -> str | None:
    """The Hub commit that `name` was just loaded from; None for a folder."""
    return extract_commit_hash(cached_file(name, "config.json", **hub), None)
