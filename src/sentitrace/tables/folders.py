"""Reads a folder of tables, or several files, as one."""

import glob
import hashlib
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from ..common.errors import InputError, MissingFileError
from .columns import Columns, free_name, listed, spellings
from .decoding import STDIN, read_bytes
from .grids import Row, Table
from .reading import read_quietly, read_table

if TYPE_CHECKING:
    import pyarrow

logger = logging.getLogger(__name__)

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".json", ".jsonl", ".ndjson", ".parquet")
FILE_COLUMN = "source_file"
# Hidden files, a job's markers such as _SUCCESS, and Excel's locks.
_NOT_DATA = (".", "_", "~$")


@dataclass(frozen=True)
class InputTable:
    """A table to score, its text columns, and a digest of the bytes that it came from."""

    table: Table
    text_columns: list[str]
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


def _agreed_text_columns(folder: Path, first_files: Mapping[tuple[str, ...], Path]) -> list[str]:
    """The text columns of every file, given the first file in which each choice was found."""
    if not first_files:
        raise InputError(f"{folder}: there are no rows.")
    if len(first_files) > 1:
        found = " but ".join(f"{listed(names)} in {file}" for names, file in islice(first_files.items(), 2))
        raise InputError(f"{folder}: the text seems to be {found}. Name one column for all with --text-column.")
    return list(next(iter(first_files)))


def _shared_schema(schemas: Sequence["pyarrow.Schema | None"], file_column: str) -> "pyarrow.Schema | None":
    first = schemas[0]
    if first is None or any(schema is None or not schema.equals(first) for schema in schemas):
        return None
    from .arrow_batches import as_fields

    return first.append(*as_fields({file_column: str}))


def _read_together(folder: Path, files: Sequence[Path], columns: Columns) -> InputTable:
    """The rows of some files, given by their paths within `folder`. One file is held at a time.

    The table has every column that any file has, and then one that names each row's file. Headings that differ
    only in case and spacing are one column, under the first spelling.
    """
    digest = hashlib.sha256()
    names: dict[str, None] = {}
    first_files: dict[tuple[str, ...], Path] = {}
    schemas = []
    settled = {}
    spelled = {}
    for file in files:
        data = read_bytes(folder / file)
        digest.update(ascii((file.as_posix(), hashlib.sha256(data).hexdigest())).encode())
        table = read_table(folder / file, data, columns)
        spelled[file] = spellings(table.names, names)
        names |= dict.fromkeys(spelled[file].values())
        schemas.append(table.schema)
        settled[file] = replace(columns, sheet=table.sheet, encoding=table.encoding)
        if any(islice(table.rows(), 1)):
            own_text_columns = tuple(spelled[file][name] for name in table.text_columns(columns))
            first_files.setdefault(own_text_columns, file)
    text_columns = _agreed_text_columns(folder, first_files)
    file_column = free_name(FILE_COLUMN, names)

    def rows(*, is_formatted: bool = False) -> Iterator[Row]:
        for file in files:
            table = read_quietly(folder / file, read_bytes(folder / file), settled[file])
            own_rows = table.formatted_rows if is_formatted and table.formatted_rows else table.rows
            for origin, row in own_rows():
                cells = {spelled[file][name]: cell for name, cell in row.items()}
                yield origin, cells | {file_column: file.as_posix()}

    joined = Table(
        str(folder),
        [*names, file_column],
        rows,
        schema=_shared_schema(schemas, file_column),
        formatted_rows=partial(rows, is_formatted=True),
    )
    return InputTable(joined, text_columns, digest.hexdigest())


def expand_wildcards(paths: Sequence[Path]) -> list[Path]:
    """The paths, with each pattern that the shell left as it was replaced by its matches. None comes twice."""
    expanded = []
    for path in paths:
        matches = [] if os.path.lexists(path) else sorted(glob.glob(str(path)))  # noqa: PTH207
        expanded += [Path(match) for match in matches] or [path]
    return list(dict.fromkeys(expanded))


def read_inputs(paths: Sequence[Path], columns: Columns) -> InputTable:
    """The table in standard input, in one file or several, or in all the files of a folder."""
    if len(paths) > 1:
        if STDIN in paths:
            raise InputError('"-" reads stdin, and cannot be given with other files.')
        whole_paths = [os.path.abspath(path) for path in paths]  # noqa: PTH100
        folder = Path(os.path.commonpath([Path(path).parent for path in whole_paths]))
        return _read_together(folder, [Path(path).relative_to(folder) for path in whole_paths], columns)
    (path,) = paths
    if path.is_dir():
        return _read_together(path, _table_files(path), columns)
    data = read_bytes(path)
    table = read_table(path, data, columns)
    return InputTable(table, table.text_columns(columns), hashlib.sha256(data).hexdigest())
