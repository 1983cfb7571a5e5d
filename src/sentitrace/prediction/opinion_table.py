"""The --opinions table: a row for each opinion, ready for a pivot table."""

from collections.abc import Iterable, Iterator

import pyarrow

from ..inference.explanation import Explanation
from ..inference.quoting import quote_opinion
from ..report.themes import Themes
from ..tables.columns import free_name
from ..tables.grids import Table
from ..tables.result_types import TEXT
from ..tables.writers import ScoredTable

_COLUMNS = {"row": pyarrow.int64(), "theme": TEXT, "sentiment": TEXT, "target": TEXT, "expression": TEXT, "quote": TEXT}


def opinion_table(table: Table, results: Iterable[Explanation], themes: Themes) -> ScoredTable:
    """Our columns, and then the user's own. An opinion whose theme is hidden keeps its row, without a theme."""
    types = {free_name(name, table.names): kind for name, kind in _COLUMNS.items()}
    return ScoredTable(table, types, _rows(table, results, themes), is_ours_first=True)


def _rows(table: Table, results: Iterable[Explanation], themes: Themes) -> Iterator[list[object]]:
    for number, ((_, row), result) in enumerate(zip(table.rows(), results, strict=True), start=1):
        original = [row.get(name) for name in table.names]
        for opinion in result.opinions:
            target = None if opinion.target is None else opinion.target.text
            quote = quote_opinion(result, opinion)
            yield [number, themes.of(opinion), opinion.sentiment, target, opinion.expression.text, quote, *original]
