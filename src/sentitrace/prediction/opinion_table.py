"""The --opinions table: a row for each opinion, ready for a pivot table."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow

from ..common.errors import InputError
from ..inference.explanation import Explanation
from ..inference.quoting import quote_opinion
from ..report.themes import Themes
from ..tables.columns import free_name
from ..tables.grids import Table
from ..tables.result_types import TEXT
from ..tables.writers import EXCEL_ROWS, WRITERS, ScoredTable

_COLUMNS = {"row": pyarrow.int64(), "theme": TEXT, "sentiment": TEXT, "target": TEXT, "expression": TEXT, "quote": TEXT}


def write_opinion_table(path: Path, draft: Path, table: Table, results: Iterable[Explanation], themes: Themes) -> None:
    """Write the `draft` of `path`: our columns, and then the user's own.

    An opinion whose theme is hidden keeps its row, without a theme.
    """
    suffix = path.suffix.lower()
    if suffix == ".xlsx" and themes.count > EXCEL_ROWS:
        raise InputError(
            f"{path}: there are {themes.count:,} opinions, and a sheet holds {EXCEL_ROWS:,} rows. Run the command "
            "again with a .csv table; the rows are not scored again."
        )
    types = {free_name(name, table.names): kind for name, kind in _COLUMNS.items()}
    WRITERS[suffix](draft, ScoredTable(table, types, _rows(table, results, themes), is_ours_first=True))


def _rows(table: Table, results: Iterable[Explanation], themes: Themes) -> Iterator[list[object]]:
    for number, ((_, row), result) in enumerate(zip(table.rows(), results, strict=True), start=1):
        original = [row.get(name) for name in table.names]
        for opinion in result.opinions:
            target = None if opinion.target is None else opinion.target.text
            quote = quote_opinion(result, opinion)
            yield [number, themes.of(opinion), opinion.sentiment, target, opinion.expression.text, quote, *original]
