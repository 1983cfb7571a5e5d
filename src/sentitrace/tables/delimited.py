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
from .decoding import BYTE_ORDER_MARK, iterate_lines
from .grids import MAX_TITLE_ROWS, SAMPLE_ROWS, Record, Row, Table, is_categorical, is_figure, table_from_grid

TABLE_SUFFIXES = (".csv", ".tsv")
_SEPARATORS = ",\t;|"
_HINT = re.compile(r'"?sep=(.)"?\r?\n')
# The share of records that must have the same number of cells, for a character to be the separator.
_REGULAR = 0.8
# What follows a comma in a sentence, unlike the start of a cell.
_SENTENCE_GOES_ON = re.compile(r" +(I\b|[^\s\"A-Z])")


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


def _is_punctuation(records: Sequence[Sequence[str]]) -> bool:
    """Whether the separator only splits sentences: a space follows it, and no column is of figures or categories."""
    later_cells: list[str] = []
    for cells in records:
        later_cells += cells[1:]
    going_on = [cell for cell in later_cells if _SENTENCE_GOES_ON.match(cell)]
    spaced = [cell for cell in later_cells if cell.startswith(" ") or is_figure(cell[:3])]
    if len(spaced) < _REGULAR * len(later_cells) or 2 * len(going_on) < len(later_cells):
        return False
    for column in zip(*(cells for cells in records if len(cells) > 1), strict=False):
        is_short = all(len(cell.split()) <= 2 for cell in column)
        if sum(map(is_figure, column)) > len(column) / 2 or (is_short and is_categorical(column)):
            return False
    return True


def _count_known(cells: Sequence[str], columns: Columns) -> int:
    """How many wanted columns a record names. A sentence such as "Class, pure class." names none."""
    names = [cell.strip() for cell in cells]
    known = 0 if columns.has_header is False else columns.count_known(names)
    if known == 1 and not (columns.text and columns.find("text", names)):
        is_sentence = any(cell.startswith(" ") and (len(cell.split()) > 1 or cell[-1] in ".!") for cell in cells)
        return 0 if is_sentence else 1
    return known


def _measure(sample: Iterator[list[str]], separator: str, columns: Columns) -> _Merit:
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
    has_wide_header = columns.has_header and len(records[0]) > 1
    if separator in ",;" and not (known or has_wide_header) and _is_punctuation(body):
        is_table = False
    return _Merit(known, rows / len(body) if is_table else 0, width)


def _merit(text: str, separator: str, columns: Columns) -> _Merit:
    lines = list(islice(iterate_lines(text), SAMPLE_ROWS))
    if separator == "\t":
        unquoted = _measure(csv.reader(lines, delimiter=separator, quoting=csv.QUOTE_NONE), separator, columns)
        if unquoted.regularity == 1:
            return unquoted
    return _measure(csv.reader(lines, delimiter=separator), separator, columns)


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


def _without_inner_marks(text: str) -> str:
    """Files that were joined leave a byte order mark before each one's first line, even if the last had no line end."""
    opening = _line_at(text, 0).rstrip("\r\n")
    if not opening:
        return text
    text = re.sub(f'(?<=[\r\n]){BYTE_ORDER_MARK}(?="|{re.escape(opening[:100])})', "", text)
    return text.replace(f"{BYTE_ORDER_MARK}{opening}", f"\n{opening}")


def _names_the_text(line: str, suffix: str, columns: Columns) -> bool:
    """Whether a whole line is the text column's name. In a .txt file, only a name that was asked for can be."""
    may_be_header = columns.has_header is not False and (suffix != ".txt" or bool(columns.text))
    return may_be_header and columns.find("text", [line]) is not None


def read_delimited(source: str, text: str, columns: Columns, suffix: str) -> Table:
    """The table in a text. Outside a CSV or TSV file, only tabs or a plain header make it more than lines."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    unmarked = _without_inner_marks(text)
    as_table = partial(table_from_grid, source, columns=columns, is_joined=unmarked != text)
    text = unmarked
    if hint := _HINT.match(text):
        return as_table(partial(_records, source, text, hint[1], first=1))

    merits = {separator: _merit(text, separator, columns) for separator in _SEPARATORS}
    separator = max(merits, key=merits.__getitem__)
    first_line = _line_at(text, 0).strip().strip('"')
    second_line = _line_at(text, 1).strip().strip('"')
    names_the_text = _names_the_text(first_line, suffix, columns)
    has_lone_header = names_the_text and second_line != ""
    is_csv = suffix in TABLE_SUFFIXES
    has_wide_header = columns.has_header and separator in first_line
    may_have_columns = (is_csv or separator == "\t" or has_wide_header) and not has_lone_header
    is_regular = merits[separator].regularity >= _REGULAR

    if merits[separator].known_columns or (may_have_columns and is_regular):
        is_quoted = separator != "\t" or not _is_unquoted_tsv(source, text)
        return as_table(partial(_records, source, text, separator, is_quoted=is_quoted))
    if is_csv:
        return as_table(partial(_one_column, source, text))
    return _plain_lines(source, text, header=first_line if names_the_text or columns.has_header else None)
