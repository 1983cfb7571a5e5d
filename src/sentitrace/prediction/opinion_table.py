"""The --opinions table: a row for each opinion, ready for a pivot table."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..common.errors import InputError
from ..inference.explanation import Explanation
from ..inference.quoting import quote_opinion
from ..report.themes import Themes
from ..tables.chunks import by_row
from ..tables.columns import free_name
from ..tables.grids import Table
from ..tables.other_languages import counted_opinions
from ..tables.writers import EXCEL_ROWS, WRITERS, ScoredTable, original_cells

_COLUMNS = {"row": int, "theme": str, "sentiment": str, "target": str, "expression": str, "quote": str}


def write_opinion_table(
    path: Path, draft: Path, table: Table, text_columns: Sequence[str], results: Iterable[Explanation], themes: Themes
) -> None:
    """Write the `draft` of `path`: our columns, and then the user's own.

    An opinion whose theme is hidden keeps its row, without a theme. With several text columns, one more of ours says
    which an opinion is from.
    """
    suffix = path.suffix.lower()
    if suffix == ".xlsx" and themes.count > EXCEL_ROWS:
        raise InputError(
            f"{path}: there are {themes.count:,} opinions, and a sheet holds {EXCEL_ROWS:,} rows. Run the command "
            "again with a .csv table; the rows are not scored again."
        )
    columns = _COLUMNS | {"text_column": str} if len(text_columns) > 1 else _COLUMNS
    types = {free_name(name, table.names): kind for name, kind in columns.items()}
    rows = _rows(original_cells(table, suffix), text_columns, results, themes)
    WRITERS[suffix](draft, ScoredTable(table, types, rows, is_ours_first=True))


def _rows(
    originals: Iterable[list[object]], text_columns: Sequence[str], results: Iterable[Explanation], themes: Themes
) -> Iterator[list[object]]:
    sources = [[name] for name in text_columns] if len(text_columns) > 1 else [[]]
    rows = zip(originals, by_row(results, len(sources)), strict=True)
    for number, (original, own_results) in enumerate(rows, start=1):
        for source, result in zip(sources, own_results, strict=True):
            for opinion in counted_opinions(result):
                target = None if opinion.target is None else opinion.target.text
                words = [target, opinion.expression.text, quote_opinion(result, opinion)]
                yield [number, themes.of(opinion), opinion.sentiment, *words, *source, *original]
