"""Reads static word vectors: GloVe's text format, or word2vec's, which has a first line of two counts."""

import codecs
import gzip
import re
import zlib
from collections.abc import Container, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from ..common.errors import InputError, MissingFileError
from ..tables.decoding import guess_encoding

# These files put the commonest words first. Of the rest, only those that are asked for are kept.
COMMONEST_WORDS = 50_000
MAX_LINE_BYTES = 2**20
_SAMPLED_WORDS = 10_000
_GZIP_MAGIC = b"\x1f\x8b"
_HEADER = re.compile(rb"\s*\d+\s+(\d{1,9})")


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    with path.open("rb") as raw:
        file = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(_GZIP_MAGIC) else raw
        try:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), b""), start=1):
                if len(line) == MAX_LINE_BYTES:
                    raise InputError(f"{path}, line {number}: the line is over the limit of 1 MiB.")
                if line := line.removeprefix(codecs.BOM_UTF8).rstrip().replace(b"\t", b" "):
                    yield number, line
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{path}: the compressed file is damaged ({error}).") from None


def _encoding(path: Path) -> str:
    """It is told from the words alone, since the numbers would drown them."""
    words = [line.split(None, 1)[0] for _, line in islice(_lines(path), _SAMPLED_WORDS)]
    return guess_encoding(b" ".join(word for word in words if not word.isascii()), path)


def _vector(cells: Sequence[bytes], width: int) -> np.ndarray | None:
    """None, unless the cells are `width` finite numbers."""
    try:
        vector = np.array(cells, dtype=np.float32)
    except ValueError:
        return None
    return vector if len(vector) == width and np.isfinite(vector).all() else None


def read_word_vectors(path: Path, wanted: Container[str] = ()) -> tuple[list[str], torch.Tensor]:
    """The words of a file, gzipped or not, and their vectors. A word that is listed twice keeps its first."""
    if not path.is_file():
        raise MissingFileError(f"{path}: there is no such file of word vectors.")
    vectors: dict[str, np.ndarray] = {}
    encoding = _encoding(path)
    width = 0
    for number, line in _lines(path):
        if not width:
            if header := _HEADER.fullmatch(line):
                width = int(header[1])
                continue
            width = max(len(line.split()) - 1, 1)
        # A few of GloVe's words contain spaces, so the numbers are counted from the right.
        name, *cells = line.rsplit(None, width)
        word = name.decode(encoding, errors="replace")
        is_unwanted = len(vectors) >= COMMONEST_WORDS and word not in wanted
        if word in vectors or (is_unwanted and len(cells) == width):
            continue
        vector = _vector(cells, width)
        if vector is None:
            raise InputError(
                f"{path}, line {number}: expected a word and {width} number(s). Word vectors must be in the text "
                "format of GloVe or word2vec, not a binary one."
            )
        vectors[word] = vector
    if not vectors:
        raise InputError(f"{path}: there are no word vectors in the file.")
    return list(vectors), torch.from_numpy(np.stack(list(vectors.values())))
