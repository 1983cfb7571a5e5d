"""Reads any table that a user brings, told apart by its contents and its suffix."""

import io
import logging
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow
from pyarrow import parquet
from python_calamine import CalamineError, CalamineWorkbook

from ..common.errors import InputError
from .columns import Columns
from .decoding import MAX_FILE_BYTES, decode, source_name
from .delimited import read_delimited
from .grids import Record, Row, Table, table_from_grid
from .json_rows import read_json

logger = logging.getLogger(__name__)

TABLE_SUFFIXES = (".csv", ".tsv")
_ZIP, _OLD_EXCEL, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_JSON_OPENING = re.compile(r'\s*(\{\s*"|\[\s*[{"])')


def _cell(value: Any) -> Any:
    """A sheet keeps every number as a float."""
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def _read_workbook(source: str, data: bytes, columns: Columns) -> Table:
    try:
        if (
            data.startswith(_ZIP)
            and sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).filelist) > MAX_FILE_BYTES
        ):
            raise InputError(f"{source}: unpacked, the file is over the limit of {MAX_FILE_BYTES // 2**30} GiB.")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in map(workbook.get_sheet_by_name, workbook.sheet_names) if sheet.start is not None]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{source}: this is not an Excel file that can be read ({error}).") from None
    if not sheets:
        raise InputError(f"{source}: the file is empty.")
    sheet = max(sheets, key=lambda sheet: sheet.height)
    if len(sheets) > 1:
        others = ", ".join(repr(other.name) for other in sheets if other is not sheet)
        logger.warning("%s: reading the longest sheet, %r, and not %s.", source, sheet.name, others)

    def records() -> Iterator[Record]:
        for number, cells in enumerate(sheet.iter_rows(), start=1):
            yield f"{source}, row {number}", list(map(_cell, cells))

    return table_from_grid(source, records, columns)


def _read_parquet(source: str, data: bytes) -> Table:
    def rows() -> Iterator[Row]:
        try:
            cells = (row for batch in file.iter_batches(1024) for row in batch.to_pylist())
            yield from ((f"{source}, row {number}", row) for number, row in enumerate(cells, start=1))
        except (pyarrow.ArrowException, OSError) as error:
            raise InputError(f"{source}: the Parquet file is damaged ({error}).") from None

    try:
        file = parquet.ParquetFile(pyarrow.BufferReader(data))
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{source}: this is not a Parquet file that can be read ({error}).") from None
    return Table(source, file.schema_arrow.names, rows, schema=file.schema_arrow)


def is_binary(data: bytes) -> bool:
    """Whether a file is Excel or Parquet, rather than text."""
    return data.startswith((_ZIP, _OLD_EXCEL)) or (data.startswith(_PARQUET) and b"\0" in data)


def read_table(path: Path, data: bytes, columns: Columns) -> Table:
    """The table in the contents of a CSV, TSV, Excel, JSON, JSON Lines, Parquet or plain text file."""
    source, suffix = source_name(path), path.suffix.lower()
    if is_binary(data):
        return _read_parquet(source, data) if data.startswith(_PARQUET) else _read_workbook(source, data, columns)
    text = decode(data, source)
    if not text or text.isspace():
        raise InputError(f"{source}: the file is empty.")
    if suffix in (".json", ".jsonl", ".ndjson") or (suffix not in TABLE_SUFFIXES and _JSON_OPENING.match(text)):
        return read_json(source, text)
    return read_delimited(source, text, columns, is_csv=suffix in TABLE_SUFFIXES)
