"""Writes a user's table, with our columns after its own, in each output format. Each writer streams."""

import csv
import datetime
import json
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow
import xlsxwriter
from pyarrow import parquet

from ..common.errors import InputError
from .cells import cell_text
from .grids import Table, is_blank

# Takes the path, the user's table, our columns' Arrow types by name, and all the cells of each row.
Writer = Callable[[Path, Table, Mapping[str, Any], Iterable[list[Any]]], None]
EXCEL_ROWS, EXCEL_CELL_LENGTH = 1_048_575, 32_767
_ROWS_IN_A_GROUP = 256
# "@" starts a formula only as a call or a link to a program. "@name, hello" is text as it stands.
_FORMULA = re.compile(r"\s*([=+\-]|@[^\s(|]*[(|]|@\s)")
_NUMBER = re.compile(r"\s*[-+]?[\d.,]*(e[-+]?\d+)?%?\s*", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_DATE_FORMATS = {datetime.datetime: "yyyy-mm-dd hh:mm:ss", datetime.date: "yyyy-mm-dd", datetime.time: "hh:mm:ss"}
_ARROW_TYPES = {
    frozenset([bool]): pyarrow.bool_(),
    frozenset([int]): pyarrow.int64(),
    frozenset([float]): pyarrow.float64(),
    frozenset([int, float]): pyarrow.float64(),
    frozenset([datetime.date]): pyarrow.date32(),
    frozenset([datetime.datetime]): pyarrow.timestamp("us"),
}


def _encodable(value: Any) -> Any:
    """`value` with U+FFFD for each lone surrogate, which JSON can hold and UTF-8 cannot. Offsets stay right."""
    if isinstance(value, dict):
        return {key: _encodable(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_encodable, value))
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value


def _inert(value: Any) -> str:
    """A cell's text, after an apostrophe if a spreadsheet would take it for a formula."""
    text = _encodable(cell_text(value))
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _write_delimited(
    separator: str, path: Path, table: Table, added: Mapping[str, Any], rows: Iterable[list[Any]]
) -> None:
    # Without the byte order mark, Excel garbles everything outside ASCII.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(_inert, [*(table.header or table.names), *added]))
        writer.writerows(map(_inert, cells) for cells in rows)


def check_fits_excel(table: Table) -> None:
    """Refuse a table that a sheet would cut."""
    for number, (origin, row) in enumerate(table.rows(), start=1):
        if number > EXCEL_ROWS or any(len(cell_text(cell)) > EXCEL_CELL_LENGTH for cell in row.values()):
            raise InputError(
                f"{origin}: a sheet holds {EXCEL_ROWS:,} rows, and {EXCEL_CELL_LENGTH:,} characters in a cell. Write "
                "CSV, JSON Lines or Parquet instead."
            )


def _write_excel(path: Path, table: Table, added: Mapping[str, Any], rows: Iterable[list[Any]]) -> None:
    with xlsxwriter.Workbook(path, {"constant_memory": True, "use_zip64": True}) as workbook:
        sheet, bold = workbook.add_worksheet(), workbook.add_format({"bold": True})
        dates = {kind: workbook.add_format({"num_format": pattern}) for kind, pattern in _DATE_FORMATS.items()}
        sheet.freeze_panes(1, 0)
        for column, name in enumerate([*(table.header or table.names), *added]):
            sheet.write_string(0, column, _encodable(name), bold)
        for line, cells in enumerate(rows, start=1):
            for column, cell in enumerate(cells):
                # A sheet keeps 15 digits, no time zone and no date before 1900. Anything else stays whole as text.
                if isinstance(cell, bool) or (isinstance(cell, int | float) and abs(cell) < 1e15):
                    sheet.write(line, column, cell)
                elif type(cell) in dates and not getattr(cell, "tzinfo", None) and getattr(cell, "year", 2000) > 1900:
                    sheet.write_datetime(line, column, cell, dates[type(cell)])
                elif text := _encodable(cell_text(cell)):
                    sheet.write_string(line, column, text)


def _write_json_lines(path: Path, table: Table, added: Mapping[str, Any], rows: Iterable[list[Any]]) -> None:
    # Python's JSON escapes a lone surrogate just as this error handler does.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        for cells in rows:
            finite = (None if isinstance(cell, float) and not math.isfinite(cell) else cell for cell in cells)
            row = dict(zip([*table.names, *added], finite, strict=True))
            line = json.dumps(row, ensure_ascii=False, default=cell_text)
            # Some readers of lines also end one at these.
            file.write(re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", line) + "\n")


def _own_fields(table: Table) -> list[Any]:
    """The user's columns as Arrow fields. One of mixed or nested values becomes text."""
    if table.schema is not None:
        return list(table.schema)
    kinds = defaultdict(set)
    for _, row in table.rows():
        for name, cell in row.items():
            if not is_blank(cell):
                kinds[name].add(str if isinstance(cell, int) and abs(cell) >= 2**53 else type(cell))
    return [pyarrow.field(name, _ARROW_TYPES.get(frozenset(kinds[name]), pyarrow.string())) for name in table.names]


def _arrow_cell(cell: Any, kind: Any) -> Any:
    if kind == pyarrow.string():
        return None if cell is None else _encodable(cell_text(cell))
    return None if cell == {} or (is_blank(cell) and pyarrow.types.is_primitive(kind)) else cell


def _write_parquet(path: Path, table: Table, added: Mapping[str, Any], rows: Iterable[list[Any]]) -> None:
    schema, rows = pyarrow.schema([*_own_fields(table), *added.items()]), iter(rows)
    with parquet.ParquetWriter(path, schema) as writer:
        while group := list(islice(rows, _ROWS_IN_A_GROUP)):
            arrays = []
            for cells, kind in zip(zip(*group, strict=True), schema.types, strict=True):
                values = [_arrow_cell(cell, kind) for cell in cells]
                try:
                    arrays.append(pyarrow.array(values, kind))
                except UnicodeEncodeError:
                    arrays.append(pyarrow.array(_encodable(values), kind))
            writer.write_batch(pyarrow.record_batch(arrays, schema=schema))


WRITERS: dict[str, Writer] = {
    ".csv": partial(_write_delimited, ","),
    ".tsv": partial(_write_delimited, "\t"),
    ".xlsx": _write_excel,
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
}
HOLD_EXPLANATIONS = (".jsonl", ".parquet")
