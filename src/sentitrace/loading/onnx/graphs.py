"""Finds a model's conversion, beside the model or in the cache, or else makes it."""

import logging
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ...common.errors import FileError, InputError
from ...extras import require_conversion
from . import FOLDER, MANIFEST_FILE, TOKENIZER_FILE
from .bare_tokenizer import BareTokenizer
from .manifest import Manifest, Sources, conversion_digest
from .onnx_backend import OnnxBackend
from .sources import cache_folder, model_folder, read_sources

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Unusable:
    """Why a folder's conversion cannot be run."""

    reason: str


def open_backend(name: str | os.PathLike[str], revision: str | None = None) -> tuple[OnnxBackend, BareTokenizer]:
    """The backend for a shipped name, a folder or a Hub id, and its tokenizer."""
    folder = model_folder(name, revision)
    sources = read_sources(folder)
    stored = _open(folder / FOLDER, sources)
    if not isinstance(stored, _Unusable):
        return stored
    cached = cache_folder() / conversion_digest(sources)
    opened = _open(cached, sources)
    if not isinstance(opened, _Unusable):
        return opened

    require_conversion(f"'{name}' must be converted to ONNX, since {stored.reason}.")
    from filelock import FileLock

    cached.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(cached.with_suffix(".lock")):
        # Another process may have made it meanwhile.
        opened = _open(cached, sources)
        if isinstance(opened, _Unusable):
            _convert(name, revision, sources, cached)
            opened = _open(cached, sources)
    if isinstance(opened, _Unusable):
        raise InputError(f"'{name}' does not run on ONNX, since {opened.reason}. Use the torch backend.")
    return opened


def _open(folder: Path, sources: Sources) -> tuple[OnnxBackend, BareTokenizer] | _Unusable:
    if not (folder / MANIFEST_FILE).is_file():
        return _Unusable(f"it has no {FOLDER}/{MANIFEST_FILE}")
    try:
        manifest = Manifest.read(folder / MANIFEST_FILE)
        if not manifest.describes(sources):
            return _Unusable("its files have changed since its graphs were made")
        return OnnxBackend(folder, manifest), BareTokenizer(folder / TOKENIZER_FILE, manifest.tokenizer)
    except Exception as error:  # The errors of ONNX Runtime and of tokenizers have no narrower base.
        cause = str(error).strip().partition("\n")[0]
        return _Unusable(f"its conversion cannot be read ({cause})")


def _convert(name: str | os.PathLike[str], revision: str | None, sources: Sources, target: Path) -> None:
    """Make `target`, whole or not at all."""
    from ..models import load_model
    from .conversion import convert

    model, tokenizer = load_model(name, revision)
    if read_sources(model_folder(name, revision)) != sources:
        raise FileError(f"The files of '{name}' changed while it was being loaded. Try again.")
    logger.warning("Converting the model to int8, once. It is kept in %s.", target.parent)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".draft-") as scratch:
        draft = Path(scratch, FOLDER)
        convert(model.float(), tokenizer, sources, draft)
        shutil.rmtree(target, ignore_errors=True)
        draft.replace(target)
