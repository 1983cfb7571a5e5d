"""Turns the records of a CSV file or a sheet into a table: finds the header, if there is one, below any titles."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

import pyarrow

from ..common.errors import InputError
from .columns import Columns

logger = logging.getLogger(__name__)

# A place in the file, such as "reviews.csv, line 7", and what stands there.
Record = tuple[str, Sequence[object]]
Row = tuple[str, dict[str, object]]
SAMPLE_ROWS = 500
MAX_COLUMNS = 16_000
MAX_TITLE_ROWS = 20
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
        sheet: The sheet that it is on, in a workbook.
    """

    source: str
    names: list[str]
    rows: Callable[[], Iterator[Row]]
    header: list[str] | None = None
    schema: pyarrow.Schema | None = None
    sheet: str | None = None

    def text_column(self, columns: Columns) -> str:
        """The column that holds the text."""
        sample = [row for _, row in islice(self.rows(), SAMPLE_ROWS)]
        if not sample:
            raise InputError(f"{self.source}: there are no rows.")
        return columns.choose_text(self.names, sample, self.source)


def is_blank(cell: object) -> bool:
    """Whether a cell is empty, or only white space."""
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _filled(cells: Sequence[object]) -> int:
    return sum(1 for cell in cells if not is_blank(cell))


def _as_names(cells: Sequence[object]) -> list[str]:
    return ["" if cell is None else str(cell).strip() for cell in cells]


def _is_figure(cell: object) -> bool:
    """Whether a cell is a number, a date or a code, rather than words."""
    if not isinstance(cell, str):
        return True
    digits = list(filter(str.isdigit, cell))
    letters = list(filter(str.isalpha, cell))
    return len(digits) > len(letters)


def _header_vote(cell: object, column: Sequence[object]) -> int:
    """1 if a cell looks like the heading of the cells below it, -1 if it looks like one of them, and otherwise 0."""
    if not column or is_blank(cell):
        return 0
    figures = list(filter(_is_figure, column))
    if len(figures) > len(column) / 2:
        return -1 if _is_figure(cell) else 1
    if cell in column:
        return -1
    is_categorical = len(set(map(str, column))) <= len(column) / 2
    return 1 if is_categorical else 0


def _is_header(first: Sequence[object], below: Sequence[Sequence[object]]) -> bool:
    """Whether a record that names no known column is unlike those below it."""
    names = _as_names(first)
    if len(names) == 1:
        return _LONE_HEADER.fullmatch(names[0]) is not None
    votes = 0
    for index, cell in enumerate(first):
        column = [cells[index] for cells in below if index < len(cells) and not is_blank(cells[index])]
        votes += _header_vote(cell, column)
    if votes == 0:
        return not any(name.endswith((".", "!")) for name in names)
    return votes > 0


def _count_titles(sample: Sequence[Sequence[object]]) -> int:
    """A title fills one cell, or under half as many as most rows do."""
    filled = [_filled(cells) for cells in sample]
    usual, _ = Counter(count for count in filled if count > 0).most_common(1)[0]
    fewest = max(min(usual, 2), usual / 2)
    return next(index for index, count in enumerate(filled) if count >= fewest)


def _is_below_titles(cells: Sequence[object], above: Sequence[Sequence[object]]) -> bool:
    """Whether a record is fuller than all above it, or follows a blank one."""
    return all(_filled(title) < _filled(cells) for title in above) or _filled(above[-1]) == 0


def _find_start(sample: Sequence[Sequence[object]], columns: Columns) -> tuple[int, bool]:
    """The index of the first record that is not a title, and whether it is a header."""
    start = _count_titles(sample)
    top = sample[:MAX_TITLE_ROWS]
    known = [columns.count_known(_as_names(cells)) for cells in top]
    for index, cells in enumerate(top):
        names_the_most = known[index] > 0 and known[index] == max(known)
        fits_the_table = index >= start or len(cells) == len(sample[start])
        if names_the_most and fits_the_table and _is_below_titles(cells, top[:index]):
            return index, True
    return start, _is_header(sample[start], sample[start + 1 :])


def _distinct(header: Sequence[str]) -> list[str]:
    """A name for each column. A copy is numbered, with a number that no heading has."""
    names: dict[str, None] = {}
    for number, heading in enumerate(header, start=1):
        stem = heading or f"column_{number}"
        name = stem
        copy = 1
        while name in names or (copy > 1 and name in header):
            copy += 1
            name = f"{stem}_{copy}"
        names[name] = None
    return list(names)


class _GridRows:
    """Gives the rows of a grid each time that it is called: its records from index `first` on, by column name."""

    def __init__(
        self, records: Callable[[], Iterator[Record]], first: int, names: list[str], header: list[str] | None
    ) -> None:
        self.records = records
        self.first = first
        self.names = names
        self.header = header
        self.width = len(names)
        self.reported_repeats: set[str] = set()

    def __call__(self) -> Iterator[Row]:
        blanks: list[Row] = []
        for origin, cells in islice(self.records(), self.first, None):
            row = self._row(origin, cells)
            if not _filled(cells):
                # An empty line is a row only where it is the one way to write an empty cell.
                if len(cells) > 1 or self.width == 1:
                    blanks.append(row)
            elif self.width > 1 and _as_names(cells) == self.header:
                self._report_repeat(origin)
            else:
                yield from blanks
                yield row
                blanks = []

    def _row(self, origin: str, cells: Sequence[object]) -> Row:
        if _filled(cells[self.width :]):
            raise InputError(
                f"{origin}: the row has {len(cells)} cells but the table has {self.width}. Put quotes around a text "
                "that contains the separator."
            )
        return origin, dict(zip_longest(self.names, cells[: self.width], fillvalue=""))

    def _report_repeat(self, origin: str) -> None:
        if origin not in self.reported_repeats:
            self.reported_repeats.add(origin)
            logger.warning("%s: the header is repeated, as in joined files, so this line is left out.", origin)


def _check_header(origin: str, header: Sequence[str], columns: Columns) -> None:
    for name, copies in Counter(header).items():
        if copies > 1 and columns.count_known([name]):
            raise InputError(f"{origin}: two columns are named {name!r}. Rename one.")


def table_from_grid(source: str, records: Callable[[], Iterator[Record]], columns: Columns) -> Table:
    """The table in `records`. Blank records after the last row are left out, and so is a repeated header."""
    leading_blanks = next((index for index, (_, cells) in enumerate(records()) if _filled(cells)), None)
    if leading_blanks is None:
        raise InputError(f"{source}: the file is empty.")
    sample = list(islice(records(), leading_blanks, leading_blanks + SAMPLE_ROWS))
    start, has_header = _find_start([cells for _, cells in sample], columns)
    origin, opening = sample[start]
    width = len(opening) if has_header else max(len(cells) for _, cells in sample)
    if width > MAX_COLUMNS:
        raise InputError(f"{source}: there are {width:,} columns; the limit is {MAX_COLUMNS:,}.")
    header = None
    first_row = leading_blanks + start
    if has_header:
        header = _as_names(opening)
        _check_header(origin, header, columns)
        first_row += 1
    if start > 0:
        logger.warning("%s: the table starts here. What stands above it is taken for a title.", origin)
    names = _distinct(header or [""] * width)
    return Table(source, names, _GridRows(records, first_row, names, header), header)
