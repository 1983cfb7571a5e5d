"""Reads and writes Parquet. It is imported only for such a file, since Arrow is slow to import."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

import pyarrow
from pyarrow import parquet

from ..common.errors import InputError
from .arrow_batches import record_batch
from .grids import Row, Table

# Python's own errors come from values that it cannot hold, such as text that is not UTF-8 or the year 10000.
PARQUET_ERRORS = (pyarrow.ArrowException, OSError, ValueError, OverflowError)
_ROWS_IN_A_GROUP = 256


def _rows(source: str, file: parquet.ParquetFile) -> Iterator[Row]:
    try:
        rows = chain.from_iterable(batch.to_pylist() for batch in file.iter_batches(1024))
        for number, row in enumerate(rows, start=1):
            yield f"{source}, row {number}", row
    except PARQUET_ERRORS as error:
        raise InputError(f"{source}: the Parquet file is damaged ({error}).") from None


def read_parquet(source: str, data: bytes) -> Table:
    """The table in a file's contents."""
    try:
        file = parquet.ParquetFile(pyarrow.BufferReader(data))
        names = file.schema_arrow.names
    except PARQUET_ERRORS as error:
        raise InputError(f"{source}: this is not a Parquet file that can be read ({error}).") from None
    return Table(source, names, partial(_rows, source, file), schema=file.schema_arrow)


def write_parquet(path: Path, fields: Sequence[pyarrow.Field], rows: Iterable[Sequence[object]], source: str) -> None:
    """Write rows that have a cell for each field. `source` names the table that they come from."""
    schema = pyarrow.schema(fields)
    remaining = iter(rows)
    with parquet.ParquetWriter(path, schema) as writer:
        while group := list(islice(remaining, _ROWS_IN_A_GROUP)):
            try:
                batch = record_batch(group, schema)
            except pyarrow.ArrowException as error:
                raise InputError(
                    f"{source}: Parquet cannot take a column ({error}). Write JSON Lines instead."
                ) from error
            writer.write_batch(batch)
