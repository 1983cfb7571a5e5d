"""Reads static word vectors: GloVe's text format, or word2vec's, which has a first line of two counts."""

import gzip
import zlib
from collections.abc import Container, Iterator
from pathlib import Path

import numpy
import torch

from ..common.errors import InputError

# These files put the commonest words first. Of the rest, only those that are asked for are kept.
COMMONEST_WORDS = 50_000
MAX_LINE_BYTES = 2**20


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    with path.open("rb") as raw:
        file = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
        try:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), b""), start=1):
                if len(line) == MAX_LINE_BYTES:
                    raise InputError(f"{path}, line {number}: the line is over the limit of 1 MiB.")
                if line := line.removeprefix(b"\xef\xbb\xbf").rstrip().replace(b"\t", b" "):
                    yield number, line
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{path}: the compressed file is damaged ({error}).") from None


def read_word_vectors(path: Path, wanted: Container[str] = ()) -> tuple[list[str], torch.Tensor]:
    """The words of a file, gzipped or not, and their vectors. A word that is listed twice keeps its first."""
    if not path.is_file():
        raise FileNotFoundError(f"{path}: there is no such file of word vectors.")
    vectors: dict[str, numpy.ndarray] = {}
    width = 0
    for number, line in _lines(path):
        if not width:
            cells = line.split()
            is_header = len(cells) == 2 and all(cell.isdigit() for cell in cells)
            width = int(cells[1]) if is_header else max(len(cells) - 1, 1)
            if is_header:
                continue
        # A few of GloVe's words contain spaces, so the numbers are counted from the right.
        name, *cells = line.rsplit(None, width)
        word = name.decode(errors="replace")
        if word in vectors or (len(vectors) >= COMMONEST_WORDS and word not in wanted and len(cells) == width):
            continue
        try:
            vectors[word] = numpy.array(cells, dtype=numpy.float32)
        except ValueError:
            vectors[word] = numpy.empty(0)
        if len(vectors[word]) != width or not numpy.isfinite(vectors[word]).all():
            raise InputError(
                f"{path}, line {number}: expected a word and {width} number(s). Word vectors must be in the text "
                "format of GloVe or word2vec, not a binary one."
            )
    if not vectors:
        raise InputError(f"{path}: there are no word vectors in the file.")
    return list(vectors), torch.from_numpy(numpy.stack(list(vectors.values())))
