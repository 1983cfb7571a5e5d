"""Reads any table that a user brings, told apart by its contents and its suffix."""

import logging
import re
from dataclasses import replace
from pathlib import Path

from ..common.errors import InputError
from .columns import Columns
from .decoding import decode, guess_encoding, source_name
from .delimited import TABLE_SUFFIXES, read_delimited
from .grids import Table
from .json_rows import read_json
from .workbooks import is_workbook, read_workbook

logger = logging.getLogger(__name__)

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_PARQUET = b"PAR1"
# PNG, JPEG, GIF, WebP, TIFF, BMP, and HEIC or AVIF.
_PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|II\*\0|MM\0\*|BM.{4}\0{4}|\0{3}.ftyp(hei|mif1|avif)", re.DOTALL
)
# A declaration, comments and a document type may stand before the root.
_SVG = re.compile(r"(?>\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(\[.*?\])?\s*>)*<svg[\s>]", re.DOTALL)
_JSON_OPENING = re.compile(r'\s*(\{\s*"|\[\s*[{"])')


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
    if is_workbook(data):
        return read_workbook(source, data, columns)
    if is_binary(data):
        from .parquet_files import read_parquet

        return read_parquet(source, data)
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
