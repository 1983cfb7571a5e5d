"""Writes a user's table, with our columns beside its own, in each output format. Each writer streams.

A format's library is imported when it is used, so that a run pays only for its own.
"""

import csv
import datetime
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from ..common.errors import InputError
from .cells import Formatted, cell_text, encodable_text
from .grids import Table
from .json_bytes import to_json
from .result_types import Kind

if TYPE_CHECKING:
    import xlsxwriter

EXCEL_ROWS = 1_048_575
EXCEL_COLUMNS = 16_384
EXCEL_CELL_LENGTH = 32_767
# "@name, hello" is text as it stands. "@" starts a formula before anything but a name, and before a call, a link to
# a program, a sum or a cell's address. assets/download.js in the report has the same rules.
_FORMULA = re.compile(
    r"[=+\-]|@(\W|[^\s(|]*+[(|]|[\w$.:!']++\s*+[-+*/^&=<>%]|[a-z]{1,3}\$?\d++(:|$))",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"[-+]([.,]*+\d[\d.,]*+(e[-+]?\d++)?|[.,]*+)%?", re.IGNORECASE)
# Some readers of lines also end one at these, which JSON leaves as they are.
_LINE_ENDS = {end.encode(): f"\\u{ord(end):04x}".encode() for end in "\x85\u2028\u2029"}
_DATE_FORMATS = {datetime.datetime: "yyyy-mm-dd hh:mm:ss", datetime.date: "yyyy-mm-dd", datetime.time: "hh:mm:ss"}
_Column = TypeVar("_Column")


@dataclass(frozen=True)
class ScoredTable:
    """What a writer writes.

    Attributes:
        original: The user's table.
        added_types: The kinds of our columns, by name.
        rows: Each row's cells, in the order of the columns. They can be read once.
        is_ours_first: Whether our columns stand before the user's, rather than after them.
    """

    original: Table
    added_types: Mapping[str, Kind]
    rows: Iterable[Sequence[object]]
    is_ours_first: bool = False

    def in_order(self, theirs: Iterable[_Column], ours: Iterable[_Column]) -> list[_Column]:
        """Something for each of the user's columns and for each of ours, in the order in which they are written."""
        return [*ours, *theirs] if self.is_ours_first else [*theirs, *ours]

    @property
    def header(self) -> list[str]:
        """The headings, with the user's as their file had them."""
        return self.in_order(self.original.header or self.original.names, self.added_types)


def original_cells(table: Table, suffix: str) -> Iterator[list[object]]:
    """Each row's own cells, for the writer of `suffix`. Only a sheet takes their formats."""
    rows = table.formatted_rows if suffix == ".xlsx" and table.formatted_rows else table.rows
    for _, row in rows():
        yield [row.get(name) for name in table.names]


def _inert(value: object) -> str:
    """A cell's text, after an apostrophe if a spreadsheet would take it for a formula."""
    text = encodable_text(value)
    is_formula = _FORMULA.match(text.strip()) and not _NUMBER.fullmatch(text.strip())
    return f"'{text}" if is_formula else text


def _write_delimited(path: Path, table: ScoredTable, separator: str) -> None:
    # Without the byte order mark, Excel garbles everything outside ASCII.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(_inert, table.header))
        for cells in table.rows:
            writer.writerow(map(_inert, cells))


def check_fits_excel(table: Table) -> None:
    """Refuse a table that a sheet would cut."""
    for number, (origin, row) in enumerate(table.rows(), start=1):
        if number > EXCEL_ROWS or any(len(cell_text(cell)) > EXCEL_CELL_LENGTH for cell in row.values()):
            raise InputError(
                f"{origin}: a sheet holds {EXCEL_ROWS:,} rows, and {EXCEL_CELL_LENGTH:,} characters in a cell. Write "
                "CSV, JSON Lines or Parquet instead."
            )


def check_excel_width(table: Table, added: int) -> None:
    """Refuse a table that a sheet would cut, once so many columns are added to it."""
    if (width := len(table.names) + added) > EXCEL_COLUMNS:
        raise InputError(
            f"{table.source}: the results have {width:,} columns, and a sheet holds {EXCEL_COLUMNS:,}. Write CSV, "
            "JSON Lines or Parquet instead."
        )


def _is_excel_number(cell: object) -> bool:
    """A sheet keeps 15 digits."""
    return isinstance(cell, int | float) and abs(cell) < 1e15


def _is_excel_date(cell: object) -> bool:
    """A sheet keeps no time zone, and no date before 1900."""
    if type(cell) not in _DATE_FORMATS or getattr(cell, "tzinfo", None):
        return False
    return not isinstance(cell, datetime.date) or cell.year > 1900


def _fill_workbook(workbook: "xlsxwriter.Workbook", table: ScoredTable) -> None:
    sheet = workbook.add_worksheet()
    bold = workbook.add_format({"bold": True})
    style = cache(lambda number_format: workbook.add_format({"num_format": number_format}))
    sheet.freeze_panes(1, 0)
    for column, name in enumerate(table.header):
        sheet.write_string(0, column, encodable_text(name), bold)
    for line, cells in enumerate(table.rows, start=1):
        for column, cell in enumerate(cells):
            if isinstance(cell, Formatted):
                sheet.write(line, column, cell.value, style(cell.number_format) if cell.number_format else None)
            elif _is_excel_number(cell):
                sheet.write(line, column, cell)
            elif _is_excel_date(cell):
                sheet.write_datetime(line, column, cell, style(_DATE_FORMATS[type(cell)]))
            elif text := encodable_text(cell):
                sheet.write_string(line, column, text)


def _write_excel(path: Path, table: ScoredTable) -> None:
    import xlsxwriter
    from xlsxwriter.exceptions import XlsxFileError

    check_excel_width(table.original, len(table.added_types))
    # Packed in memory: an archive that fails on a full disk prints a traceback when it is collected.
    packed = io.BytesIO()
    try:
        with xlsxwriter.Workbook(packed, {"constant_memory": True, "use_zip64": True}) as workbook:
            _fill_workbook(workbook, table)
    except XlsxFileError as error:
        raise OSError(f"The Excel file cannot be put together in the temporary folder ({error}).") from None
    path.write_bytes(packed.getbuffer())


def _finite(cell: object) -> object:
    """JSON has no NaN or infinity."""
    if isinstance(cell, float) and not math.isfinite(cell):
        return None
    return cell


def _write_json_lines(path: Path, table: ScoredTable) -> None:
    names = table.in_order(table.original.names, table.added_types)
    with path.open("wb") as file:
        for cells in table.rows:
            line = to_json(dict(zip(names, map(_finite, cells), strict=True)), cell_text)
            for line_end, escape in _LINE_ENDS.items():
                line = line.replace(line_end, escape)
            file.write(line + b"\n")


def _write_parquet(path: Path, table: ScoredTable) -> None:
    from .arrow_batches import as_fields, table_fields
    from .parquet_files import write_parquet

    fields = table.in_order(table_fields(table.original), as_fields(table.added_types))
    write_parquet(path, fields, table.rows, table.original.source)


WRITERS: dict[str, Callable[[Path, ScoredTable], None]] = {
    ".csv": partial(_write_delimited, separator=","),
    ".tsv": partial(_write_delimited, separator="\t"),
    ".xlsx": _write_excel,
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
}
HOLD_EXPLANATIONS = (".jsonl", ".parquet")
