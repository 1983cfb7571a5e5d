"""Tells which of a repository's files an earlier push of ours left there. The user's own are never among them."""

import re
import tempfile
from collections.abc import Collection
from fnmatch import fnmatchcase
from pathlib import Path

from huggingface_hub import HfApi

from ..configuration.checkpoint_code import ENTRY_MODULE
from ..loading.onnx import ENCODER, FOLDER, STORED_FILES
from ..loading.places import ADAPTER_FILE
from .cards import PICTURE

_ENTRY_FILE = f"{ENTRY_MODULE}.py"
# Other programs write these too, so they count as ours only beside our code.
_COMMON_FILES = (
    PICTURE,
    "added_tokens.json",
    "chat_template.jinja",
    "merges.txt",
    "model-?????-of-?????.safetensors",
    "model.safetensors",
    "model.safetensors.index.json",
    "sentencepiece.bpe.model",
    "special_tokens_map.json",
    "spiece.model",
    "vocab.json",
    "vocab.txt",
)


def _modules(api: HfApi, repo_id: str) -> list[str]:
    """The files of the release that was pushed last, which its entry module lists. It is read, and never run."""
    with tempfile.TemporaryDirectory() as scratch:
        entry = Path(api.hf_hub_download(repo_id, _ENTRY_FILE, local_dir=scratch))
        code = entry.read_text(encoding="utf-8", errors="replace")
    return [f"{name}.py" for name in re.findall(r"^from \.(\w+) import", code, re.MULTILINE)]


def our_model_files(api: HfApi, repo_id: str, present: Collection[str]) -> set[str]:
    """Those of a model repository's files that are ours, and that a later push may lack."""
    patterns = [ADAPTER_FILE]
    if f"{FOLDER}/{ENCODER}" in present:
        patterns += STORED_FILES
    if _ENTRY_FILE in present:
        patterns += [*_COMMON_FILES, *_modules(api, repo_id)]
    return {path for path in present if any(fnmatchcase(path, pattern) for pattern in patterns)}


def our_space_files(present: Collection[str]) -> set[str]:
    """The same for a Space: its copy of the package, and a model of ours."""
    folders = ("sentitrace/", "model/") if f"model/{_ENTRY_FILE}" in present else ("sentitrace/",)
    return {path for path in present if path.startswith(folders)}
