"""Reads a workbook: finds the sheet with the texts, and keeps how its numbers and dates are shown."""

import io
import logging
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from functools import partial
from typing import NamedTuple

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from ..common.errors import InputError
from .cells import Formatted
from .columns import Columns, listed
from .decoding import MAX_FILE_BYTES
from .grids import Record, Row, Table, table_from_grid
from .prose import is_side_heading, is_text_heading, measure_wording

logger = logging.getLogger(__name__)

_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


class _Sheet(NamedTuple):
    cells: CalamineSheet
    is_hidden: bool


class _Promise(IntEnum):
    """How likely a sheet is to hold the texts."""

    NO_WORDS = 0
    WORDS = 1
    LOOSE_LINES = 2
    PROSE = 3
    HEADED_AS_TEXT = 4
    ASKED_FOR = 5


def is_workbook(data: bytes) -> bool:
    """Whether a file begins as Excel's and OpenDocument's do."""
    return data.startswith((_ZIP, _OLD_EXCEL))


def _parts(data: bytes) -> list[zipfile.ZipInfo]:
    return zipfile.ZipFile(io.BytesIO(data)).filelist if data.startswith(_ZIP) else []


def _filled_sheets(source: str, data: bytes) -> dict[str, _Sheet]:
    sheets = {}
    try:
        if sum(part.file_size for part in _parts(data)) > MAX_FILE_BYTES:
            raise InputError(f"{source}: unpacked, the file is over the limit of {MAX_FILE_BYTES // 2**30} GiB.")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in workbook.sheets_metadata:
            cells = workbook.get_sheet_by_name(about.name)
            if cells.start is not None:
                sheets[about.name] = _Sheet(cells, is_hidden=about.visible != SheetVisibleEnum.Visible)
    except (CalamineError, zipfile.BadZipFile, UnicodeDecodeError, NotImplementedError) as error:
        raise InputError(f"{source}: this is not an Excel file that can be read ({error}).") from None
    return sheets


def sheet_names(source: str, data: bytes) -> list[str]:
    """A workbook's sheets that have anything on them. Other files have none."""
    return list(_filled_sheets(source, data)) if is_workbook(data) else []


def _cell(value: object) -> object:
    """A sheet keeps every number as a float."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return value


def _origin(source: str, number: int) -> str:
    return f"{source}, row {number}"


def _table(source: str, sheet: CalamineSheet, columns: Columns) -> Table:
    def records() -> Iterator[Record]:
        for number, cells in enumerate(sheet.iter_rows(), start=1):
            yield _origin(source, number), list(map(_cell, cells))

    return table_from_grid(source, records, columns)


def _promise(source: str, sheet: CalamineSheet, columns: Columns) -> _Promise:
    try:
        table = _table(source, sheet, columns)
        sample = table.filled_cells()
    except InputError:
        # Its fault may be what the user must hear of, so it is not passed over for a sheet without prose.
        return _Promise.PROSE
    if columns.text and all(replace(columns, text=name).find("text", table.names) for name in columns.texts):
        return _Promise.ASKED_FOR
    promises = [_Promise.NO_WORDS]
    for name, cells in sample.items():
        wording = measure_wording(cells)
        if wording.wordiness == 0:
            continue
        is_prose = wording.is_prose and not is_side_heading(name)
        if is_text_heading(name) or (is_prose and is_text_heading(sheet.name)):
            promises.append(_Promise.HEADED_AS_TEXT)
        elif is_prose:
            promises.append(_Promise.PROSE if len(sample) > 1 else _Promise.LOOSE_LINES)
        else:
            promises.append(_Promise.WORDS)
    return max(promises)


def _choose_sheet(source: str, sheets: dict[str, _Sheet], columns: Columns) -> str:
    """The sheet that was asked for, or else the visible one that holds the prose."""
    if not sheets:
        raise InputError(f"{source}: the file is empty.")
    if columns.sheet is not None:
        for name in sheets:
            if name.strip().casefold() == columns.sheet.strip().casefold():
                return name
        raise InputError(f"{source}: there is no sheet {columns.sheet!r} with anything on it, only {listed(sheets)}.")
    likely = [name for name, sheet in sheets.items() if not sheet.is_hidden] or list(sheets)
    if len(likely) > 1:
        promises = {name: _promise(source, sheets[name].cells, columns) for name in likely}
        likely = [name for name in likely if promises[name] == max(promises.values())]
    if len(likely) > 1 and columns.refuses_sheet_ties:
        raise InputError(f"{source}: the texts could be on the sheets {listed(likely)}. Choose one with --sheet.")
    return max(likely, key=lambda name: sheets[name].cells.height)


def _number_formats(source: str, data: bytes, sheet: CalamineSheet) -> dict[str, Sequence[str | None]]:
    """By a row's origin, its cells' formats. Calamine, which reads the values, does not give these."""
    import openpyxl

    _, left = sheet.start or (0, 0)
    bottom, right = sheet.end or (0, 0)
    formats: dict[str, Sequence[str | None]] = {}
    try:
        with warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            rows = workbook[sheet.name].iter_rows(min_row=1, max_row=bottom + 1, min_col=left + 1, max_col=right + 1)
            for number, cells in enumerate(rows, start=1):
                formats[_origin(source, number)] = [cell.number_format for cell in cells]
    except (ValueError, TypeError, LookupError, SyntaxError, OSError) as error:
        logger.warning("%s: its number formats cannot be read (%s), so only the values are kept.", source, error)
    return formats


def _formatted_rows(table: Table, read_formats: Callable[[], dict[str, Sequence[str | None]]]) -> Iterator[Row]:
    from openpyxl.styles.numbers import BUILTIN_FORMATS_REVERSE, FORMAT_GENERAL

    formats = read_formats()
    for origin, row in table.rows():
        for name, number_format in zip(table.names, formats.get(origin, ()), strict=False):
            cell = row[name]
            if number_format is None or isinstance(cell, str):
                continue
            if isinstance(cell, int | float) or number_format != FORMAT_GENERAL:
                # A built-in format goes by its number, so that a date still follows the reader's own settings.
                row[name] = Formatted(cell, BUILTIN_FORMATS_REVERSE.get(number_format, number_format))
        yield origin, row


def read_workbook(source: str, data: bytes, columns: Columns) -> Table:
    """The table on one sheet of an .xlsx, .xls or .ods file."""
    sheets = _filled_sheets(source, data)
    sheet = sheets[_choose_sheet(source, sheets, columns)].cells
    table = replace(_table(source, sheet, columns), sheet=sheet.name)
    others = [name for name in sheets if name != sheet.name]
    if others and columns.sheet is None:
        choice = f"{source}: reading the sheet {sheet.name!r}, and not {listed(others)}."
        table = replace(table, notes=[choice, *table.notes])
    if not any(part.filename == "xl/workbook.xml" for part in _parts(data)):
        return table
    read_formats = partial(_number_formats, source, data, sheet)
    return replace(table, formatted_rows=partial(_formatted_rows, table, read_formats))
