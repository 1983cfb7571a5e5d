"""Our columns as a pandas DataFrame."""

import math
from collections.abc import Iterable, Sequence

import pandas
import pyarrow

from ..inference.explanation import Explanation
from .added_columns import AddedColumns
from .arrow_batches import as_fields, record_batch
from .result_types import TEXT

# This is pandas 3's `str`. Unlike `object`, it still says what a column holds when every value is missing.
_DTYPES = {TEXT: pandas.StringDtype(na_value=math.nan)}


def as_frame(chunks: Iterable[Sequence[Explanation]], columns: AddedColumns) -> pandas.DataFrame:
    """A row for each explanation. Only the cells of a chunk are kept."""
    schema = pyarrow.schema(as_fields(columns.types))
    batches = []
    for results in chunks:
        batches.append(record_batch([columns.cells(result) for result in results], schema))
    return pyarrow.Table.from_batches(batches, schema).to_pandas(types_mapper=_DTYPES.get)
