"""Reads CSV, TSV and plain lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from ..common.errors import InputError
from .columns import Columns
from .decoding import iterate_lines
from .grids import SAMPLE_ROWS, Record, Table, table_from_grid

_SEPARATORS = ",\t;|"
_HINT = re.compile(r'"?sep=(.)"?\r?\n')
# The share of records that must have the same number of cells, for a character to be the separator.
_REGULAR = 0.8


def _records(source: str, text: str, first: int, separator: str, quoting: Any) -> Iterator[Record]:
    """The records from line index `first` on."""
    lines = islice(iterate_lines(text), first, None)
    # Some people type a space after each separator, and then do so in the first line too.
    opening = next(islice(iterate_lines(text), first, None), "")
    is_spaced = opening.count(f"{separator} ") == opening.count(separator) > 0
    reader = csv.reader(lines, delimiter=separator, quoting=quoting, strict=True, skipinitialspace=is_spaced)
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


def _lines(source: str, text: str) -> Iterator[Record]:
    return ((f"{source}, line {number}", [line.rstrip("\r\n")]) for number, line in enumerate(iterate_lines(text), 1))


def _merit(text: str, separator: str, columns: Columns) -> tuple[int, float, int]:
    """For a separator: how many wanted columns it reveals, the share of records of one width, and that width."""
    merits = []
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE):
        sample = csv.reader(islice(iterate_lines(text), SAMPLE_ROWS), delimiter=separator, quoting=quoting)
        records = [cells for cells in sample if cells]
        known = [columns.count_known([cell.strip() for cell in cells]) for cells in records[:20] if len(cells) > 1]
        wide = next((index for index, cells in enumerate(records[:20]) if len(cells) > 1), 0)
        width, rows = Counter(map(len, records[wide:])).most_common(1)[0]
        # Titles may stand above the first wide record, but not more of them than there are rows.
        merits.append(
            (max(known, default=0), rows / (len(records) - wide) if width > 1 and rows > wide / 2 else 0, width)
        )
    return merits[1] if separator == "\t" and merits[1][1] == 1 else merits[0]


def _is_unquoted_tsv(source: str, text: str) -> bool:
    """Many TSV files have no quoting, and there a stray quote would swallow the lines up to the next one."""
    if len({line.count("\t") for line in iterate_lines(text) if line.strip()}) > 1:
        return False
    try:
        return any("\n" in cell for _, cells in _records(source, text, 0, "\t", csv.QUOTE_MINIMAL) for cell in cells)
    except ValueError:
        return True


def _one_column(source: str, text: str) -> Iterator[Record]:
    """A CSV file of one column, in which people often leave commas unquoted."""
    return ((origin, cells or [""]) for origin, cells in _records(source, text, 0, "\0", csv.QUOTE_MINIMAL))


def read_delimited(source: str, text: str, columns: Columns, *, is_csv: bool) -> Table:
    """The table in a text. Unless `is_csv`, only tabs or a header of known names make it more than plain lines."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    if hint := _HINT.match(text):
        return table_from_grid(source, partial(_records, source, text, 1, hint[1], csv.QUOTE_MINIMAL), columns)
    merits = {separator: _merit(text, separator, columns) for separator in _SEPARATORS}
    separator = max(merits, key=merits.__getitem__)
    known, regularity, _ = merits[separator]
    first, second = (*(line.strip().strip('"') for line in islice(iterate_lines(text), 2)), "")[:2]
    is_lone_header = columns.find("text", [first]) is not None and second != ""
    if known or (regularity >= _REGULAR and (is_csv or separator == "\t") and not is_lone_header):
        quoting = csv.QUOTE_NONE if separator == "\t" and _is_unquoted_tsv(source, text) else csv.QUOTE_MINIMAL
        return table_from_grid(source, partial(_records, source, text, 0, separator, quoting), columns)
    if is_csv:
        return table_from_grid(source, partial(_one_column, source, text), columns)
    lines = partial(_lines, source, text)
    has_header = columns.find("text", [first]) is not None
    name = first if has_header else "text"
    return Table(
        source, [name], lambda: ((origin, {name: line}) for origin, (line,) in islice(lines(), has_header, None))
    )
