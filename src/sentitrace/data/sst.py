"""The Stanford Sentiment Treebank (Socher et al., 2013) and its four tasks."""

import io
import os
import tempfile
import urllib.request
import zipfile
from collections.abc import Iterable
from http.client import HTTPException
from pathlib import Path

from huggingface_hub import cached_assets_path

from ..configuration.label_values import SENTIMENT_LABELS
from .examples import Corpus, Example, rename_labels
from .files import read_examples

SST_URL = "https://nlp.stanford.edu/sentiment/trainDevTestTrees_PTB.zip"
_FILES = {"train": "train.txt", "validation": "dev.txt", "test": "test.txt"}
_FIVE = dict(zip("01234", SENTIMENT_LABELS, strict=True))
_TWO = {"0": "negative", "1": "negative", "3": "positive", "4": "positive"}
_THREE = {"0": "negative", "1": "negative", "2": "neutral", "3": "positive", "4": "positive"}
# What each task calls the treebank's labels. A sentence whose label is not named is not part of the task.
TASKS = {"sst-phrase": _FIVE, "sst5": _FIVE, "sst3": _THREE, "sst2": _TWO}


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
        raise OSError(
            f"Cannot download SST from {SST_URL} ({error}). Unpack that file yourself, and give its folder as the "
            "data directory."
        ) from error
    return folder


def _locate(data_dir: Path, file: str) -> Path:
    for folder in (data_dir, data_dir / "trees", data_dir / "sst"):
        if (folder / file).is_file():
            return folder / file
    raise FileNotFoundError(
        f"{data_dir / file}: there is no such file. SST's folder holds {', '.join(_FILES.values())}."
    )


def load_task(task: str, data_dir: str | os.PathLike[str] | None, splits: Iterable[str]) -> Corpus:
    """Read the named splits of a task, and no others. "dev" is another name for "validation"."""
    if task not in TASKS:
        raise ValueError(f"There is no task {task!r}. The tasks are {', '.join(TASKS)}.")
    names = TASKS[task]
    loaded = {}
    for split in splits:
        if (file := _FILES.get("validation" if split == "dev" else split)) is None:
            raise ValueError(f"There is no split {split!r}. The splits are train, dev and test.")
        path = _locate(_download() if data_dir is None else Path(data_dir), file)
        loaded[split] = [
            Example.from_tree(example.tree.relabel(names), example.origin)
            for example in rename_labels(read_examples(path), list(_FIVE))
            if example.tree and example.label in names
        ]
        if not loaded[split]:
            raise ValueError(f"{path}: there are no trees for {task}.")
    return Corpus(loaded, list(dict.fromkeys(names.values())))


def check_task_suits(task: str | None, model_type: str) -> None:
    """Refuse a phrase task for a model without phrases."""
    if task == "sst-phrase" and model_type != "sentibert":
        raise ValueError("sst-phrase needs a model that labels phrases. For TraceNet, the task is sst5.")
