"""Turns the records of a CSV file or a sheet into a table: finds the header, if there is one, below any titles."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import Any

from ..common.errors import InputError
from .columns import Columns

logger = logging.getLogger(__name__)

# A place in the file, such as "reviews.csv, line 7", and what stands there.
Record = tuple[str, list[Any]]
Row = tuple[str, dict[str, Any]]
SAMPLE_ROWS = 500
MAX_COLUMNS = 16_000
_MAX_TITLE_ROWS = 20
_HEADER_WORD = (
    r"(body|comments?|content|customer|feedback|messages?|responses?|reviews?|sentences?|texts?|tweets?|user)"
)
_LONE_HEADER = re.compile(rf"{_HEADER_WORD}([ _-]?{_HEADER_WORD})*|\w+(_\w+)+", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    """A user's table.

    Attributes:
        source: Its name, for messages.
        names: The columns, made distinct. Without a header, they are column_1, column_2 and so on.
        rows: Gives the rows from the start, each time that it is called.
        header: The columns as the file names them, where that differs from `names`.
        schema: A Parquet file's Arrow schema.
    """

    source: str
    names: list[str]
    rows: Callable[[], Iterator[Row]]
    header: list[str] | None = None
    schema: Any = None

    def text_column(self, columns: Columns) -> str:
        """The column that holds the text."""
        sample = [row for _, row in islice(self.rows(), SAMPLE_ROWS)]
        if not sample:
            raise InputError(f"{self.source}: there are no rows.")
        return columns.choose_text(self.names, sample, self.source)


def is_blank(cell: Any) -> bool:
    """Whether a cell is empty, or only white space."""
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _filled(cells: Sequence[Any]) -> int:
    return sum(not is_blank(cell) for cell in cells)


def _as_names(cells: Sequence[Any]) -> list[str]:
    return ["" if cell is None else str(cell).strip() for cell in cells]


def _is_figure(cell: Any) -> bool:
    """Whether a cell is a number, a date or a code, rather than words."""
    return not isinstance(cell, str) or (sum(map(str.isdigit, cell)) > sum(map(str.isalpha, cell)))


def _is_header(first: Sequence[Any], below: Sequence[Sequence[Any]]) -> bool:
    """Whether a record that names no known column is unlike those below it."""
    if len(first) == 1:
        return _LONE_HEADER.fullmatch(_as_names(first)[0]) is not None
    votes = 0
    for index, cell in enumerate(first):
        column = [cells[index] for cells in below if index < len(cells) and not is_blank(cells[index])]
        if column and not is_blank(cell):
            if 2 * sum(map(_is_figure, column)) > len(column):
                votes += -1 if _is_figure(cell) else 1
            elif cell in column:
                votes -= 1
            elif 2 * len(set(map(str, column))) <= len(column):
                votes += 1
    return votes > 0 or (votes == 0 and not any(re.search(r"[.!]$", name) for name in _as_names(first)))


def _find_start(sample: Sequence[Sequence[Any]], columns: Columns) -> tuple[int, bool]:
    """The index of the first record that is not a title, and whether it is a header."""
    top = sample[:_MAX_TITLE_ROWS]
    usual = Counter(filter(None, map(_filled, sample))).most_common(1)[0][0]
    # A title fills one cell, or under half as many as most rows do.
    start = next(index for index, cells in enumerate(sample) if _filled(cells) >= max(min(usual, 2), usual / 2))
    known = [columns.count_known(_as_names(cells)) for cells in top]
    for index, cells in enumerate(top):
        is_below_titles = all(_filled(above) < _filled(cells) for above in top[:index]) or not _filled(top[index - 1])
        if known[index] == max(known) > 0 and is_below_titles and (index >= start or len(cells) == len(sample[start])):
            return index, True
    return start, _is_header(sample[start], sample[start + 1 :])


def _distinct(header: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, name in enumerate(header, start=1):
        name = name or f"column_{number}"
        options = (name if copy == 1 else f"{name}_{copy}" for copy in count(1))
        free = (option for option in options if option not in names and (option == name or option not in header))
        names[next(free)] = None
    return list(names)


def table_from_grid(source: str, records: Callable[[], Iterator[Record]], columns: Columns) -> Table:
    """The table in `records`. Blank records after the last row are left out, and so is a repeated header."""
    leading = next((index for index, (_, cells) in enumerate(records()) if _filled(cells)), None)
    if leading is None:
        raise InputError(f"{source}: the file is empty.")
    sample = list(islice(records(), leading, leading + SAMPLE_ROWS))
    start, has_header = _find_start([cells for _, cells in sample], columns)
    width = len(sample[start][1]) if has_header else max(len(cells) for _, cells in sample)
    if width > MAX_COLUMNS:
        raise InputError(f"{source}: there are {width:,} columns; the limit is {MAX_COLUMNS:,}.")
    header = _as_names(sample[start][1]) if has_header else [""] * width
    if twice := [name for name, copies in Counter(header).items() if copies > 1 and columns.count_known([name])]:
        raise InputError(f"{sample[start][0]}: two columns are named {twice[0]!r}. Rename one.")
    if start:
        logger.warning("%s: the table starts here. What stands above it is taken for a title.", sample[start][0])
    names, repeats = _distinct(header), set()

    def rows() -> Iterator[Row]:
        blanks: list[Row] = []
        for origin, cells in islice(records(), leading + start + has_header, None):
            if _filled(cells[width:]):
                raise InputError(
                    f"{origin}: the row has {len(cells)} cells but the table has {width}. Put quotes around a text "
                    "that contains the separator."
                )
            row = (origin, dict(zip(names, [*cells, *[""] * (width - len(cells))], strict=False)))
            if not _filled(cells):
                # An empty line is a row only where it is the one way to write an empty cell.
                blanks += [row] * (len(cells) > 1 or width == 1)
            elif has_header and width > 1 and _as_names(cells) == header:
                if origin not in repeats:
                    repeats.add(origin)
                    logger.warning("%s: the header is repeated, as in joined files, so this line is left out.", origin)
            else:
                yield from (*blanks, row)
                blanks = []

    return Table(source, names, rows, header if has_header else None)
