"""The Stanford Sentiment Treebank (Socher et al., 2013) and its four tasks."""

import io
import os
import tempfile
import urllib.request
import zipfile
from collections.abc import Mapping
from http.client import HTTPException
from pathlib import Path

from huggingface_hub import cached_assets_path

from ..common.errors import FileError, InputError, MissingFileError
from ..common.label_values import SENTIMENT_LABELS
from .examples import Corpus, Example, rename_labels
from .labelled_files import read_examples

SST_URL = "https://nlp.stanford.edu/sentiment/trainDevTestTrees_PTB.zip"
_FILES = {"train": "train.txt", "validation": "dev.txt", "test": "test.txt"}
_FIVE = dict(zip("01234", SENTIMENT_LABELS, strict=True))
_TWO = {"0": "negative", "1": "negative", "3": "positive", "4": "positive"}
_THREE = {"0": "negative", "1": "negative", "2": "neutral", "3": "positive", "4": "positive"}
# What each task calls the treebank's labels. A sentence whose label is not named is not part of the task.
SST_TASKS = {"sst-phrase": _FIVE, "sst5": _FIVE, "sst3": _THREE, "sst2": _TWO}


def _download() -> Path:
    """The cached treebank, fetched from its original source on first use."""
    folder = cached_assets_path("sentitrace", "sst")
    if all((folder / file).is_file() for file in _FILES.values()):
        return folder
    try:
        with urllib.request.urlopen(SST_URL, timeout=60) as response:
            archive = zipfile.ZipFile(io.BytesIO(response.read()))
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            for file in _FILES.values():
                Path(archive.extract(f"trees/{file}", scratch)).replace(folder / file)
    except (OSError, HTTPException, zipfile.BadZipFile, KeyError) as error:
        raise FileError(
            f"Cannot download SST from {SST_URL} ({error}). Unpack that file yourself, and give its folder as the "
            "data directory."
        ) from error
    return folder


def _locate(data_dir: Path, file: str) -> Path:
    for folder in (data_dir, data_dir / "trees", data_dir / "sst"):
        if (folder / file).is_file():
            return folder / file
    raise MissingFileError(
        f"{data_dir / file}: there is no such file. SST's folder holds {', '.join(_FILES.values())}."
    )


def _read_split(task: str, path: Path) -> list[Example]:
    names = SST_TASKS[task]
    examples = []
    for example in rename_labels(read_examples(path), list(_FIVE)):
        if example.tree and example.label in names:
            examples.append(Example.from_tree(example.tree.relabel(names), example.origin))
    if not examples:
        raise InputError(f"{path}: there are no trees for {task}.")
    return examples


def load_sst(task: str, data_dir: str | os.PathLike[str] | None, splits: Mapping[str, str]) -> Corpus:
    """Read some splits of a task, and no others. `splits` maps the caller's name for each to ours."""
    loaded = {}
    for asked, split in splits.items():
        folder = _download() if data_dir is None else Path(data_dir)
        loaded[asked] = _read_split(task, _locate(folder, _FILES[split]))
    return Corpus(loaded, list(dict.fromkeys(SST_TASKS[task].values())))
