"""The files that a model is made from, and their digests, without loading it."""

import hashlib
import json
import os
import time
from contextlib import suppress
from pathlib import Path

import xxhash
from huggingface_hub import constants

from ...common.errors import FileError
from ..places import ADAPTER_FILE, choices, local_folder
from . import STORED_FILES
from .manifest import Sources

# Everything that loading a model or an encoder reads.
_PATTERNS = (
    ADAPTER_FILE,
    "added_tokens.json",
    "config.json",
    "merges.txt",
    "model*.safetensors",
    "model.safetensors.index.json",
    "sentencepiece.bpe.model",
    "special_tokens_map.json",
    "spiece.model",
    "spm.model",
    "tokenizer.json",
    "tokenizer.model",
    "tokenizer_config.json",
    "vocab.json",
    "vocab.txt",
)
# A file under this many bytes is read every time.
_QUICK_TO_READ = 32 * 2**20
# The coarsest clock that a file system stamps files with. A file written since could change again under the same stamp.
_TICK_SECONDS = 2
_DIGEST_LENGTH = 32


def cache_folder() -> Path:
    """Where conversions, and the digests of large files, are kept."""
    return Path(constants.HF_ASSETS_CACHE).expanduser() / "sentitrace" / "onnx"


def model_folder(name: str | os.PathLike[str], revision: str | None) -> Path:
    """The folder with a model's files. A Hub model's are fetched, unless they are in the cache already."""
    return local_folder(name, revision) or _snapshot(str(name), revision)


def _snapshot(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    from ..offline import is_cached_and_unreachable

    if is_cached_and_unreachable(name, revision):
        return Path(str(try_to_load_from_cache(name, "config.json", revision=revision))).parent
    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=[*_PATTERNS, *STORED_FILES]))
    except (OSError, ValueError) as error:
        raise FileError(f"Cannot load '{name}'. {choices()} The cause: {str(error).splitlines()[0]}") from error


def _digests(folder: Path) -> dict[str, str]:
    paths: set[Path] = set()
    # An index or a config may give the weights any name.
    for pattern in (*_PATTERNS, "*.safetensors"):
        paths.update(folder.glob(pattern))
    return {path.name: _digest(path) for path in sorted(paths) if path.is_file()}


def read_sources(folder: Path) -> Sources:
    """The digests of a model's files and, for an adapter, of its base encoder's."""
    sources = _digests(folder)
    if ADAPTER_FILE in sources and (encoder := _changeable_encoder(folder)):
        sources |= {f"encoder/{name}": digest for name, digest in _digests(encoder).items()}
    return sources


def _changeable_encoder(adapter: Path) -> Path | None:
    """The folder of an adapter's base encoder; None if the config names a commit on the Hub, which cannot change."""
    try:
        config = json.loads((adapter / "config.json").read_bytes())
        name, revision = str(config["encoder_name"]), config["encoder_revision"]
    except (OSError, ValueError, KeyError, TypeError):
        # Loading the model will say what is wrong.
        return None
    if Path(name).is_dir():
        return Path(name)
    is_commit = isinstance(revision, str) and len(revision) == 40
    return None if is_commit else model_folder(name, revision)


def _digest(path: Path) -> str:
    """A file's digest. As git does, we read a large one again only if its size, inode or times have changed."""
    status = path.stat()
    if status.st_size < _QUICK_TO_READ:
        return _read_digest(path)
    stamp = (os.fsencode(path.resolve()), status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
    note = cache_folder() / "digests" / xxhash.xxh3_128_hexdigest(repr(stamp).encode())
    with suppress(OSError, ValueError):
        if len(known := note.read_text()) == _DIGEST_LENGTH:
            return known
    is_settled = time.time() - max(status.st_mtime, status.st_ctime) > _TICK_SECONDS
    digest = _read_digest(path)
    if is_settled:
        # A cache that cannot be written only costs time.
        with suppress(OSError):
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(digest)
    return digest


def _read_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()
