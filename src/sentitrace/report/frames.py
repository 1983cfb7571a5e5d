"""Our columns as a pandas DataFrame."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain

import pandas
import pyarrow

from ..inference.backend import ModelInfo
from ..inference.explanation import Explanation
from ..inference.parts import Opinion
from ..tables.added_columns import THEME_SIDES, AddedColumns, theme_cell
from ..tables.arrow_batches import as_fields, record_batch
from ..tables.cells import encodable_text
from ..tables.result_types import TEXT
from .themes import Themes

# This is pandas 3's `str`. Unlike `object`, it still says what a column holds when every value is missing.
_DTYPES = {TEXT: pandas.StringDtype(na_value=math.nan)}


def as_frame(chunks: Iterable[Sequence[Explanation]], info: ModelInfo, terms: Sequence[str]) -> pandas.DataFrame:
    """A row for each explanation. Only the cells and the opinions of a chunk are kept."""
    columns = AddedColumns(info, terms)
    schema = pyarrow.schema(as_fields(columns.types))
    batches = []
    opinions: list[list[Opinion]] = []
    for results in chunks:
        batches.append(record_batch([columns.cells(result) for result in results], schema))
        opinions += [result.opinions for result in results]
    frame = pyarrow.Table.from_batches(batches, schema).to_pandas(types_mapper=_DTYPES.get)

    themes = Themes(chain.from_iterable(opinions), info.topics)
    for name, side in THEME_SIDES.items():
        cells = [encodable_text(theme_cell(themes.listed(row, side))) or None for row in opinions]
        frame[name] = pandas.Series(cells, dtype=_DTYPES[TEXT])
    return frame
