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
from ..tables.other_languages import counted_opinions
from .themes import Themes

# This is pandas 3's `str`. Unlike `object`, it still says what a column holds when every value is missing.
_TEXT = pandas.StringDtype(na_value=math.nan)


def as_frame(chunks: Iterable[Sequence[Explanation]], info: ModelInfo, terms: Sequence[str]) -> pandas.DataFrame:
    """A row for each explanation. Only the cells and the opinions of a chunk are kept."""
    columns = AddedColumns(info, terms)
    schema = pyarrow.schema(as_fields(columns.types))
    batches = []
    opinions: list[Sequence[Opinion]] = []
    for results in chunks:
        batches.append(record_batch([columns.cells(result) for result in results], schema))
        opinions += map(counted_opinions, results)
    frame = pyarrow.Table.from_batches(batches, schema).to_pandas(types_mapper={pyarrow.string(): _TEXT}.get)

    themes = Themes(chain.from_iterable(opinions), info.topics)
    for name, side in THEME_SIDES.items():
        cells = [encodable_text(theme_cell(themes.listed(row, side))) or None for row in opinions]
        frame[name] = pandas.Series(cells, dtype=_TEXT)
    return frame
