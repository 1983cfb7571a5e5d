"""Reads CSV, TSV and plain lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from ..common.errors import InputError
from .columns import Columns
from .decoding import iterate_lines
from .grids import MAX_TITLE_ROWS, SAMPLE_ROWS, Record, Row, Table, table_from_grid

_SEPARATORS = ",\t;|"
_HINT = re.compile(r'"?sep=(.)"?\r?\n')
# The share of records that must have the same number of cells, for a character to be the separator.
_REGULAR = 0.8


class _Merit(NamedTuple):
    """How well a separator fits a text. The earlier fields count for more.

    Attributes:
        known_columns: How many of the wanted columns it reveals.
        regularity: The share of records that have the usual number of cells.
        width: That number.
    """

    known_columns: int
    regularity: float
    width: int


def _line_at(text: str, index: int) -> str:
    return next(islice(iterate_lines(text), index, None), "")


def _records(source: str, text: str, separator: str, *, first: int = 0, is_quoted: bool = True) -> Iterator[Record]:
    """The records from line index `first` on."""
    # Some people type a space after each separator, and then do so in the first line too.
    opening = _line_at(text, first)
    is_spaced = separator in opening and opening.count(f"{separator} ") == opening.count(separator)
    try:
        reader = csv.reader(
            islice(iterate_lines(text), first, None),
            delimiter=separator,
            quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
            strict=True,
            skipinitialspace=is_spaced,
        )
    except ValueError:
        raise InputError(f"{source}, line 1: {separator!r} cannot be the separator.") from None
    while True:
        origin = f"{source}, line {first + reader.line_num + 1}"
        try:
            yield origin, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            raise InputError(
                f'{origin}: a quote is unmatched ({error}). Inside a quoted cell, write " as "".'
            ) from None


def _measure(sample: Iterator[list[str]], columns: Columns) -> _Merit:
    records = [cells for cells in sample if cells]
    if not records:
        return _Merit(0, 0, 0)
    wide = [index for index, cells in enumerate(records[:MAX_TITLE_ROWS]) if len(cells) > 1]
    known = max((_count_known(records[index], columns) for index in wide), default=0)
    titles = wide[0] if wide else 0
    body = records[titles:]
    width, rows = Counter(map(len, body)).most_common(1)[0]
    # Titles may stand above the first wide record, but not more of them than there are rows.
    is_table = width > 1 and rows > titles / 2
    return _Merit(known, rows / len(body) if is_table else 0, width)


def _count_known(cells: Sequence[str], columns: Columns) -> int:
    return columns.count_known([cell.strip() for cell in cells])


def _merit(text: str, separator: str, columns: Columns) -> _Merit:
    lines = list(islice(iterate_lines(text), SAMPLE_ROWS))
    if separator == "\t":
        unquoted = _measure(csv.reader(lines, delimiter=separator, quoting=csv.QUOTE_NONE), columns)
        if unquoted.regularity == 1:
            return unquoted
    return _measure(csv.reader(lines, delimiter=separator), columns)


def _is_unquoted_tsv(source: str, text: str) -> bool:
    """Many TSV files have no quoting, and there a stray quote would swallow the lines up to the next one."""
    tab_counts = {line.count("\t") for line in iterate_lines(text) if line.strip()}
    if len(tab_counts) > 1:
        return False
    try:
        return any("\n" in "".join(map(str, cells)) for _, cells in _records(source, text, "\t"))
    except InputError:
        return True


def _one_column(source: str, text: str) -> Iterator[Record]:
    """A CSV file of one column, in which people often leave commas unquoted."""
    for origin, cells in _records(source, text, "\0"):
        yield origin, cells or [""]


def _plain_lines(source: str, text: str, header: str | None) -> Table:
    name = "text" if header is None else header

    def rows() -> Iterator[Row]:
        lines = enumerate(iterate_lines(text), start=1)
        if header is not None:
            next(lines)
        for number, line in lines:
            yield f"{source}, line {number}", {name: line.rstrip("\r\n")}

    return Table(source, [name], rows)


def read_delimited(source: str, text: str, columns: Columns, *, is_csv: bool) -> Table:
    """The table in a text. Unless `is_csv`, only tabs or a header of known names make it more than plain lines."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    if hint := _HINT.match(text):
        return table_from_grid(source, partial(_records, source, text, hint[1], first=1), columns)

    merits = {separator: _merit(text, separator, columns) for separator in _SEPARATORS}
    separator = max(merits, key=merits.__getitem__)
    first_line = _line_at(text, 0).strip().strip('"')
    second_line = _line_at(text, 1).strip().strip('"')
    names_the_text = columns.find("text", [first_line]) is not None
    has_lone_header = names_the_text and second_line != ""
    may_have_columns = (is_csv or separator == "\t") and not has_lone_header
    is_regular = merits[separator].regularity >= _REGULAR

    if merits[separator].known_columns or (may_have_columns and is_regular):
        is_quoted = separator != "\t" or not _is_unquoted_tsv(source, text)
        return table_from_grid(source, partial(_records, source, text, separator, is_quoted=is_quoted), columns)
    if is_csv:
        return table_from_grid(source, partial(_one_column, source, text), columns)
    return _plain_lines(source, text, header=first_line if names_the_text else None)
