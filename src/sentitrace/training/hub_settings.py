"""Applies --cache_dir and --token to every download of a run."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

import datasets
from huggingface_hub import constants

from .script_arguments import ScriptArguments


@contextmanager
def hub_settings(script: ScriptArguments) -> Iterator[None]:
    """Change the libraries' defaults for a while. A run fetches from a dozen places, such as an adapter's encoder."""
    with ExitStack() as stack:
        if script.cache_dir:
            folder = Path(script.cache_dir).expanduser()
            stack.enter_context(patch.object(constants, "HF_HUB_CACHE", str(folder)))
            stack.enter_context(patch.object(datasets.config, "HF_DATASETS_CACHE", folder))
        if script.token:
            stack.enter_context(patch.dict(os.environ, HF_TOKEN=script.token))
        yield
