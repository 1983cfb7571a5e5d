"""Reads a folder of tables as one."""

import hashlib
import logging
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pyarrow

from ..common.errors import InputError
from .columns import Columns
from .decoding import read_bytes
from .grids import Row, Table
from .reading import read_table

logger = logging.getLogger(__name__)

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".json", ".jsonl", ".ndjson", ".parquet")
FILE_COLUMN = "source_file"
# Hidden files, a job's markers such as _SUCCESS, and Excel's locks.
_NOT_DATA = (".", "_", "~$")


def _table_files(folder: Path) -> list[Path]:
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = sorted(path for path in paths if not any(part.startswith(_NOT_DATA) for part in path.parts))
    if others := [str(name) for name in names if name.suffix.lower() not in SUFFIXES]:
        logger.warning("%s: leaving out %d file(s) of other kinds, such as %r.", folder, len(others), others[0])
    if len(others) == len(names):
        raise FileNotFoundError(f"{folder}: the folder holds no file whose name ends in {', '.join(SUFFIXES)}.")
    return [name for name in names if name.suffix.lower() in SUFFIXES]


def read_folder(folder: Path, columns: Columns) -> tuple[Table, str, str]:
    """The rows of every table in and below `folder`, in the order of the files' names. One file is held at a time.

    Returns:
        A table with every column that any file has, and then one that names each row's file; its text column; and a
        digest of the files.
    """
    files, digest = _table_files(folder), hashlib.sha256()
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
    if not text_columns:
        raise InputError(f"{folder}: there are no rows.")
    if len(text_columns) > 1:
        found = " but ".join(f"{name!r} in {file}" for name, file in islice(text_columns.items(), 2))
        raise InputError(f"{folder}: the text seems to be {found}. Name one column for all with --text-column.")
    file_column = FILE_COLUMN
    while file_column in names:
        file_column = f"sentitrace_{file_column}"

    def rows() -> Iterator[Row]:
        for file in files:
            for origin, row in read_table(folder / file, read_bytes(folder / file), columns).rows():
                yield origin, row | {file_column: file.as_posix()}

    is_one_schema = all(schema is not None and schema.equals(schemas[0]) for schema in schemas)
    schema = schemas[0].append(pyarrow.field(file_column, pyarrow.string())) if is_one_schema else None
    return Table(str(folder), [*names, file_column], rows, schema=schema), next(iter(text_columns)), digest.hexdigest()
