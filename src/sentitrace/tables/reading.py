"""Reads any table that a user brings, told apart by its contents and its suffix."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow
from pyarrow import parquet

from ..common.errors import InputError
from .columns import Columns
from .decoding import decode, guess_encoding, source_name
from .delimited import TABLE_SUFFIXES, read_delimited
from .grids import Row, Table
from .json_rows import read_json
from .workbooks import is_workbook, read_workbook

logger = logging.getLogger(__name__)

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_PARQUET = b"PAR1"
# Python's own errors come from values that it cannot hold, such as text that is not UTF-8 or the year 10000.
_PARQUET_ERRORS = (pyarrow.ArrowException, OSError, ValueError, OverflowError)
# PNG, JPEG, GIF, WebP, TIFF, BMP, and HEIC or AVIF.
_PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|II\*\0|MM\0\*|BM.{4}\0{4}|\0{3}.ftyp(hei|mif1|avif)", re.DOTALL
)
# A declaration, comments and a document type may stand before the root.
_SVG = re.compile(r"(?>\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(\[.*?\])?\s*>)*<svg[\s>]", re.DOTALL)
_JSON_OPENING = re.compile(r'\s*(\{\s*"|\[\s*[{"])')


def _parquet_rows(source: str, file: parquet.ParquetFile) -> Iterator[Row]:
    try:
        rows = chain.from_iterable(batch.to_pylist() for batch in file.iter_batches(1024))
        for number, row in enumerate(rows, start=1):
            yield f"{source}, row {number}", row
    except _PARQUET_ERRORS as error:
        raise InputError(f"{source}: the Parquet file is damaged ({error}).") from None


def _read_parquet(source: str, data: bytes) -> Table:
    try:
        file = parquet.ParquetFile(pyarrow.BufferReader(data))
        names = file.schema_arrow.names
    except _PARQUET_ERRORS as error:
        raise InputError(f"{source}: this is not a Parquet file that can be read ({error}).") from None
    return Table(source, names, partial(_parquet_rows, source, file), schema=file.schema_arrow)


def is_binary(data: bytes) -> bool:
    """Whether a file is Excel or Parquet, rather than text."""
    return is_workbook(data) or (data.startswith(_PARQUET) and b"\0" in data)


def _picture_refusal(source: str) -> InputError:
    return InputError(f"{source}: this is a picture. Give a CSV, TSV, Excel, JSON, Parquet or plain text file.")


def read_quietly(path: Path, data: bytes, columns: Columns) -> Table:
    """As `read_table`, without telling the user the table's notes."""
    source = source_name(path)
    suffix = path.suffix.lower()
    if _PICTURE.match(data):
        raise _picture_refusal(source)
    if columns.sheet is not None and not is_workbook(data):
        raise InputError(f"{source}: this is not a workbook, so it has no sheet {columns.sheet!r}.")
    if is_binary(data):
        return _read_parquet(source, data) if data.startswith(_PARQUET) else read_workbook(source, data, columns)
    encoding = columns.encoding or guess_encoding(data, source)
    text = decode(data, source, encoding)
    if not text or text.isspace():
        raise InputError(f"{source}: the file is empty.")
    if _SVG.match(text):
        raise _picture_refusal(source)
    if suffix in _JSON_SUFFIXES or (suffix not in TABLE_SUFFIXES and _JSON_OPENING.match(text)):
        return replace(read_json(source, text, columns), encoding=encoding)
    return replace(read_delimited(source, text, columns, suffix), encoding=encoding)


def read_table(path: Path, data: bytes, columns: Columns) -> Table:
    """The table in the contents of a CSV, TSV, Excel, JSON, JSON Lines, Parquet or plain text file."""
    table = read_quietly(path, data, columns)
    for note in table.notes:
        logger.warning("%s", note)
    return table
