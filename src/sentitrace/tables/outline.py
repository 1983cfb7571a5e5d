"""What a file holds, and what would be read from it, for a user who is about to choose."""

from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from ..common.errors import InputError
from .cells import cell_text
from .columns import Columns
from .decoding import read_bytes
from .reading import read_table
from .workbooks import sheet_names

FIRST_ROWS = 3


@dataclass(frozen=True, kw_only=True)
class Outline:
    """A file's sheets, and the columns of one.

    Attributes:
        sheets: The sheets to choose from; empty unless the file is a workbook.
        sheet: The one that the other fields describe.
        columns: The columns' names, each with its first cells.
        text_columns: Those that would be read as the text; empty if that is not plain.
        row_count: How many rows there are.
        problem: Why the table cannot be read, or has no plain text column. Another choice may mend it.
    """

    sheets: list[str] = field(default_factory=list)
    sheet: str | None = None
    columns: dict[str, list[str]] = field(default_factory=dict)
    text_columns: list[str] = field(default_factory=list)
    row_count: int = 0
    problem: str | None = None


def outline_file(path: Path, sheet: str | None = None) -> Outline:
    """The outline of a file, with the sheet that is asked for or else the one that would be read."""
    data = read_bytes(path)
    sheets = sheet_names(str(path), data)
    columns: dict[str, list[str]] = {}
    text_columns = []
    row_count = 0
    problem = None
    try:
        table = read_table(path, data, Columns(sheet=sheet, refuses_sheet_ties=True))
        sheet = table.sheet
        row_count = sum(1 for _ in table.rows())
        first_rows = [row for _, row in islice(table.rows(), FIRST_ROWS)]
        for name in table.names:
            columns[name] = [cell_text(row.get(name)) for row in first_rows]
        text_columns = [table.text_column(Columns())]
    except InputError as error:
        problem = str(error)
    return Outline(
        sheets=sheets, sheet=sheet, columns=columns, text_columns=text_columns, row_count=row_count, problem=problem
    )
