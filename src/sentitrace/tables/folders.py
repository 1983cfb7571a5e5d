"""Reads a folder of tables as one."""

import hashlib
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pyarrow

from ..common.errors import InputError, MissingFileError
from .columns import Columns, free_name
from .decoding import read_bytes
from .grids import Row, Table
from .reading import read_table

logger = logging.getLogger(__name__)

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".json", ".jsonl", ".ndjson", ".parquet")
FILE_COLUMN = "source_file"
# Hidden files, a job's markers such as _SUCCESS, and Excel's locks.
_NOT_DATA = (".", "_", "~$")


@dataclass(frozen=True)
class InputTable:
    """A table to score, its text column, and a digest of the bytes that it came from."""

    table: Table
    text_column: str
    digest: str


def _table_files(folder: Path) -> list[Path]:
    """The tables in and below a folder, by their sorted paths within it."""
    tables = []
    others = []
    for name in sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file()):
        if any(part.startswith(_NOT_DATA) for part in name.parts):
            continue
        if name.suffix.lower() in SUFFIXES:
            tables.append(name)
        else:
            others.append(str(name))
    if others:
        logger.warning("%s: leaving out %d file(s) of other kinds, such as %r.", folder, len(others), others[0])
    if not tables:
        raise MissingFileError(f"{folder}: the folder holds no file whose name ends in {', '.join(SUFFIXES)}.")
    return tables


def _agreed_text_column(folder: Path, first_files: Mapping[str, Path]) -> str:
    """The one text column, given the first file in which each was found."""
    if not first_files:
        raise InputError(f"{folder}: there are no rows.")
    if len(first_files) > 1:
        found = " but ".join(f"{name!r} in {file}" for name, file in islice(first_files.items(), 2))
        raise InputError(f"{folder}: the text seems to be {found}. Name one column for all with --text-column.")
    return next(iter(first_files))


def _shared_schema(schemas: Sequence[pyarrow.Schema | None], file_column: str) -> pyarrow.Schema | None:
    first = schemas[0]
    if first is None or any(schema is None or not schema.equals(first) for schema in schemas):
        return None
    return first.append(pyarrow.field(file_column, pyarrow.string()))


def read_folder(folder: Path, columns: Columns) -> InputTable:
    """The rows of every table in and below `folder`, in the order of the files' names. One file is held at a time.

    The table has every column that any file has, and then one that names each row's file.
    """
    files = _table_files(folder)
    digest = hashlib.sha256()
    names: dict[str, None] = {}
    text_columns: dict[str, Path] = {}
    schemas = []
    for file in files:
        data = read_bytes(folder / file)
        digest.update(ascii((file.as_posix(), hashlib.sha256(data).hexdigest())).encode())
        table = read_table(folder / file, data, columns)
        names |= dict.fromkeys(table.names)
        schemas.append(table.schema)
        if any(islice(table.rows(), 1)):
            text_columns.setdefault(table.text_column(columns), file)
    text_column = _agreed_text_column(folder, text_columns)
    file_column = free_name(FILE_COLUMN, names)

    def rows() -> Iterator[Row]:
        for file in files:
            for origin, row in read_table(folder / file, read_bytes(folder / file), columns).rows():
                yield origin, row | {file_column: file.as_posix()}

    joined = Table(str(folder), [*names, file_column], rows, schema=_shared_schema(schemas, file_column))
    return InputTable(joined, text_column, digest.hexdigest())


def read_file_or_folder(path: Path, columns: Columns) -> InputTable:
    """The table in a file, in standard input, or in all the files of a folder."""
    if path.is_dir():
        return read_folder(path, columns)
    data = read_bytes(path)
    table = read_table(path, data, columns)
    return InputTable(table, table.text_column(columns), hashlib.sha256(data).hexdigest())
