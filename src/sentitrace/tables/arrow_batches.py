"""Turns rows of Python values into Arrow, for Parquet and for pandas."""

import datetime
from collections import defaultdict
from collections.abc import Mapping, Sequence

import pyarrow

from .cells import encodable_text
from .grids import Table, is_blank
from .result_types import Kind

# By the Python types that a column holds. Any other column becomes text.
_ARROW_TYPES = {
    frozenset([bool]): pyarrow.bool_(),
    frozenset([int]): pyarrow.int64(),
    frozenset([float]): pyarrow.float64(),
    frozenset([int, float]): pyarrow.float64(),
    frozenset([datetime.date]): pyarrow.date32(),
    frozenset([datetime.datetime]): pyarrow.timestamp("us"),
}


def _arrow_type(kind: Kind) -> pyarrow.DataType:
    if isinstance(kind, list):
        return pyarrow.list_(_arrow_type(kind[0]))
    if isinstance(kind, Mapping):
        return pyarrow.struct(as_fields(kind))
    return _plain_type(frozenset([kind]))


def _plain_type(held: frozenset[type]) -> pyarrow.DataType:
    return _ARROW_TYPES.get(held, pyarrow.string())


def as_fields(kinds: Mapping[str, Kind]) -> list[pyarrow.Field]:
    """Columns' kinds by name, as Arrow fields."""
    return [pyarrow.field(encodable_text(name), _arrow_type(kind)) for name, kind in kinds.items()]


def _python_type(cell: object) -> type:
    """A whole number that a float would round counts as text."""
    if isinstance(cell, int) and abs(cell) >= 2**53:
        return str
    return type(cell)


def table_fields(table: Table) -> list[pyarrow.Field]:
    """The user's columns as Arrow fields. One of mixed or nested values becomes text."""
    if table.schema is not None:
        return list(table.schema)
    found = defaultdict(set)
    for _, row in table.rows():
        for name, cell in row.items():
            if not is_blank(cell):
                found[name].add(_python_type(cell))
    return [pyarrow.field(encodable_text(name), _plain_type(frozenset(found[name]))) for name in table.names]


def _without_surrogates(value: object) -> object:
    if isinstance(value, dict):
        return {key: _without_surrogates(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_surrogates(item) for item in value]
    return encodable_text(value) if isinstance(value, str) else value


def _array(cells: Sequence[object], kind: pyarrow.DataType) -> pyarrow.Array:
    values: list[object]
    if kind == pyarrow.string():
        values = [None if cell is None else encodable_text(cell) for cell in cells]
    elif pyarrow.types.is_primitive(kind):
        values = [None if is_blank(cell) else cell for cell in cells]
    else:
        values = [None if cell == {} else cell for cell in cells]
    try:
        return pyarrow.array(values, kind)
    except UnicodeEncodeError:
        return pyarrow.array(_without_surrogates(values), kind)


def record_batch(rows: Sequence[Sequence[object]], schema: pyarrow.Schema) -> pyarrow.RecordBatch:
    """One or more rows, each with a cell for every field of `schema`."""
    columns = zip(*rows, strict=True)
    arrays = [_array(cells, kind) for cells, kind in zip(columns, schema.types, strict=True)]
    return pyarrow.record_batch(arrays, schema=schema)
