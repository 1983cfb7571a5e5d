"""Reads any table that a user brings, told apart by its contents and its suffix."""

import io
import logging
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow
from pyarrow import parquet
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from ..common.errors import InputError
from .columns import Columns
from .decoding import MAX_FILE_BYTES, decode, source_name
from .delimited import read_delimited
from .grids import Record, Row, Table, table_from_grid
from .json_rows import read_json

logger = logging.getLogger(__name__)

TABLE_SUFFIXES = (".csv", ".tsv")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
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


def _cell(value: object) -> object:
    """A sheet keeps every number as a float."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return value


def _unpacked_size(data: bytes) -> int:
    if not data.startswith(_ZIP):
        return len(data)
    return sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).filelist)


def _filled_sheets(source: str, data: bytes) -> list[CalamineSheet]:
    try:
        if _unpacked_size(data) > MAX_FILE_BYTES:
            raise InputError(f"{source}: unpacked, the file is over the limit of {MAX_FILE_BYTES // 2**30} GiB.")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [workbook.get_sheet_by_name(name) for name in workbook.sheet_names]
    except (CalamineError, zipfile.BadZipFile, UnicodeDecodeError, NotImplementedError) as error:
        raise InputError(f"{source}: this is not an Excel file that can be read ({error}).") from None
    return [sheet for sheet in sheets if sheet.start is not None]


def _choose_sheet(source: str, sheets: list[CalamineSheet], asked: str | None) -> CalamineSheet:
    """The sheet that was asked for, or else the longest."""
    if not sheets:
        raise InputError(f"{source}: the file is empty.")
    if asked is not None:
        for sheet in sheets:
            if sheet.name.casefold() == asked.casefold():
                return sheet
        names = ", ".join(repr(sheet.name) for sheet in sheets)
        raise InputError(f"{source}: there is no sheet {asked!r} with anything on it, only {names}.")
    longest = max(sheets, key=lambda sheet: sheet.height)
    if len(sheets) > 1:
        others = ", ".join(repr(other.name) for other in sheets if other is not longest)
        logger.warning("%s: reading the longest sheet, %r, and not %s.", source, longest.name, others)
    return longest


def _read_workbook(source: str, data: bytes, columns: Columns) -> Table:
    sheet = _choose_sheet(source, _filled_sheets(source, data), columns.sheet)

    def records() -> Iterator[Record]:
        for number, cells in enumerate(sheet.iter_rows(), start=1):
            yield f"{source}, row {number}", list(map(_cell, cells))

    return replace(table_from_grid(source, records, columns), sheet=sheet.name)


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
    return data.startswith((_ZIP, _OLD_EXCEL)) or (data.startswith(_PARQUET) and b"\0" in data)


def sheet_names(path: Path, data: bytes) -> list[str]:
    """A workbook's sheets that have anything on them. Other files have none."""
    if not data.startswith((_ZIP, _OLD_EXCEL)):
        return []
    return [sheet.name for sheet in _filled_sheets(source_name(path), data)]


def _picture_refusal(source: str) -> InputError:
    return InputError(f"{source}: this is a picture. Give a CSV, TSV, Excel, JSON, Parquet or plain text file.")


def read_table(path: Path, data: bytes, columns: Columns) -> Table:
    """The table in the contents of a CSV, TSV, Excel, JSON, JSON Lines, Parquet or plain text file."""
    source = source_name(path)
    suffix = path.suffix.lower()
    if _PICTURE.match(data):
        raise _picture_refusal(source)
    if columns.sheet is not None and not data.startswith((_ZIP, _OLD_EXCEL)):
        raise InputError(f"{source}: this is not a workbook, so it has no sheet {columns.sheet!r}.")
    if is_binary(data):
        return _read_parquet(source, data) if data.startswith(_PARQUET) else _read_workbook(source, data, columns)
    text = decode(data, source)
    if not text or text.isspace():
        raise InputError(f"{source}: the file is empty.")
    if _SVG.match(text):
        raise _picture_refusal(source)
    if suffix in _JSON_SUFFIXES or (suffix not in TABLE_SUFFIXES and _JSON_OPENING.match(text)):
        return read_json(source, text)
    return read_delimited(source, text, columns, is_csv=suffix in TABLE_SUFFIXES)
