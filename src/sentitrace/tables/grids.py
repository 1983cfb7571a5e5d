"""Turns the records of a CSV file or a sheet into a table: finds the header, if there is one, below any titles."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from typing import TYPE_CHECKING

from ..common.errors import InputError
from .columns import Columns
from .prose import is_side_heading, is_text_heading, measure_wording, words_of

if TYPE_CHECKING:
    import pyarrow

logger = logging.getLogger(__name__)

# A place in the file, such as "reviews.csv, line 7", and what stands there.
Record = tuple[str, Sequence[object]]
Row = tuple[str, dict[str, object]]
SAMPLE_ROWS = 500
MAX_COLUMNS = 16_000
MAX_TITLE_ROWS = 20
# In fewer cells than this, a value may recur by chance.
_FEWEST_FOR_CATEGORIES = 6
# Few headings have this many words, unless they are questions.
_SENTENCE_WORDS = 4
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
        encoding: The one that a text file was read in.
        formatted_rows: Like `rows`, with each number and date as `Formatted`, if the file has formats.
        notes: What the user should know about how it was read.
    """

    source: str
    names: list[str]
    rows: Callable[[], Iterator[Row]]
    header: list[str] | None = None
    schema: "pyarrow.Schema | None" = None
    sheet: str | None = None
    encoding: str | None = None
    formatted_rows: Callable[[], Iterator[Row]] | None = None
    notes: Sequence[str] = ()

    def filled_cells(self) -> dict[str, list[object]]:
        """Each column's first filled cells, however far down those are."""
        sample: dict[str, list[object]] = {name: [] for name in self.names}
        wanting = list(sample)
        for _, row in self.rows():
            for name in wanting:
                if not is_blank(cell := row.get(name)):
                    sample[name].append(cell)
            wanting = [name for name in wanting if len(sample[name]) < SAMPLE_ROWS]
            if not wanting:
                break
        return sample

    def text_column(self, columns: Columns) -> str:
        """The column that was asked for, or else the one that holds the text."""
        if not any(islice(self.rows(), 1)):
            raise InputError(f"{self.source}: there are no rows.")
        if columns.text:
            return columns.require("text", self.names, self.source)
        pair_column = self.pair_column(columns)
        others = replace(self, names=[name for name in self.names if name != pair_column])
        if len(others.names) == 1:
            return others.names[0]
        return columns.choose_text(others.filled_cells(), self.source)

    def text_columns(self, columns: Columns) -> list[str]:
        """`text_column`, and then any others that were asked for."""
        found = [self.text_column(columns)]
        found += [self.text_column(replace(columns, text=name)) for name in columns.more_texts if name]
        if (pair_column := self.pair_column(columns)) in found:
            raise InputError(f"{self.source}: {pair_column!r} cannot be both the text column and the pair column.")
        return list(dict.fromkeys(found))

    def pair_column(self, columns: Columns) -> str | None:
        """The column of second texts, if one was asked for."""
        if not columns.pair:
            return None
        found = columns.require("pair", self.names, self.source)
        if len(self.names) == 1:
            raise InputError(f"{self.source}: pairs need two columns, but there is only {found!r}.")
        return found


def is_blank(cell: object) -> bool:
    """Whether a cell is empty, or only white space."""
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _filled(cells: Sequence[object]) -> int:
    return sum(1 for cell in cells if not is_blank(cell))


def _as_names(cells: Sequence[object]) -> list[str]:
    return ["" if cell is None else str(cell).strip() for cell in cells]


def is_figure(cell: object) -> bool:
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
    figures = list(filter(is_figure, column))
    if len(figures) > len(column) / 2:
        return -1 if is_figure(cell) else 1
    if cell in column:
        return -1
    return 1 if is_categorical(column) else 0


def is_categorical(column: Sequence[object]) -> bool:
    """Whether a column's cells are a few values that recur."""
    return len(column) >= _FEWEST_FOR_CATEGORIES and len(set(map(str, column))) <= len(column) / 2


def _reads_as_text(name: str, column: Sequence[object]) -> bool:
    """Whether a first cell is more like one of the texts below it than like their heading."""
    if name.endswith((".", "!")):
        return True
    wording = measure_wording(column)
    words = words_of(name)
    if not wording.is_prose or " " not in name or name.endswith(("?", ":")):
        return False
    if len(words) >= _SENTENCE_WORDS:
        return True
    return 2 * len(words) >= wording.length and not (is_text_heading(name) or is_side_heading(name))


def _is_header(first: Sequence[object], below: Sequence[Sequence[object]]) -> bool:
    """Whether a record that names no known column is unlike those below it."""
    names = _as_names(first)
    if len(names) == 1:
        return _LONE_HEADER.fullmatch(names[0]) is not None
    columns = []
    for index in range(len(first)):
        columns.append([cells[index] for cells in below if index < len(cells) and not is_blank(cells[index])])
    votes = sum(map(_header_vote, first, columns))
    if votes == 0:
        return not any(map(_reads_as_text, names, columns))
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
    if columns.has_header is False:
        return 0, False
    start = _count_titles(sample)
    top = sample[:MAX_TITLE_ROWS]
    known = [columns.count_known(_as_names(cells)) for cells in top]
    for index, cells in enumerate(top):
        names_the_most = known[index] > 0 and known[index] == max(known)
        fits_the_table = index >= start or len(cells) == len(sample[start])
        if names_the_most and fits_the_table and _is_below_titles(cells, top[:index]):
            return index, True
    return start, columns.has_header or _is_header(sample[start], sample[start + 1 :])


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
    """Gives the rows of a grid each time that it is called: its records from index `first` on, by column name.

    A record that equals `repeat` is left out.
    """

    def __init__(
        self, records: Callable[[], Iterator[Record]], first: int, names: list[str], repeat: list[str] | None
    ) -> None:
        self.records = records
        self.first = first
        self.names = names
        self.repeat = repeat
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
            elif _as_names(cells) == self.repeat:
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


def table_from_grid(
    source: str, records: Callable[[], Iterator[Record]], columns: Columns, *, is_joined: bool = False
) -> Table:
    """The table in `records`. Blank records after the last row are left out, and so is a repeated header.

    In a single column, a cell that equals the header may be a text. It is kept, unless the file `is_joined` of several.
    """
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
    notes = []
    if start > 0:
        notes.append(f"{origin}: the table starts here. What stands above it is taken for a title.")
    names = _distinct(header or [""] * width)
    repeat = header if width > 1 or is_joined else None
    return Table(source, names, _GridRows(records, first_row, names, repeat), header, notes=notes)
