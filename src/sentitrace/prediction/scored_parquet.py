"""Reads the rows of a scored Parquet file. It is imported only for such a file, since Arrow is slow to import."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from pathlib import Path

import pyarrow
from pyarrow import parquet

from ..common.errors import InputError
from ..tables.parquet_files import PARQUET_ERRORS

_BATCH_ROWS = 256
# A row's index, its place in the file, and its cells.
StoredRow = tuple[int, str, dict[str, object]]


def _batches(path: Path) -> Iterator[tuple[int, pyarrow.RecordBatch]]:
    """Each batch that has rows, with the index of its first."""
    first = 0
    with parquet.ParquetFile(path) as file:
        for batch in filter(len, file.iter_batches(_BATCH_ROWS)):
            yield first, batch
            first += len(batch)


def _checked(path: Path, rows: Iterable[tuple[int, dict[str, object]]]) -> Iterator[StoredRow]:
    try:
        for index, row in rows:
            yield index, f"{path}, row {index + 1}", row
    except PARQUET_ERRORS as error:
        raise InputError(f"{path}: the Parquet file is damaged ({error}).") from None


def light_rows(path: Path, heavy_columns: Callable[[Mapping[str, object]], Iterable[str]]) -> Iterator[StoredRow]:
    """Every row with its heavy columns emptied, since turning those into Python's values takes most of the time."""

    def rows() -> Iterator[tuple[int, dict[str, object]]]:
        for first, batch in _batches(path):
            light = batch
            for name in heavy_columns(batch.slice(0, 1).to_pylist()[0]):
                light = light.set_column(batch.schema.names.index(name), name, pyarrow.nulls(len(batch)))
            yield from enumerate(light.to_pylist(), start=first)

    return _checked(path, rows())


def whole_rows(path: Path, indices: Container[int]) -> Iterator[StoredRow]:
    """The rows at some indices."""

    def rows() -> Iterator[tuple[int, dict[str, object]]]:
        for first, batch in _batches(path):
            for place in range(len(batch)):
                # `take` would need an array of places, and making one imports pandas.
                if first + place in indices:
                    yield first + place, batch.slice(place, 1).to_pylist()[0]

    return _checked(path, rows())


def schema_of(path: Path, names: Iterable[str]) -> pyarrow.Schema:
    """The types of some of the file's columns."""
    schema = parquet.read_schema(path)
    return pyarrow.schema([schema.field(name) for name in names])
