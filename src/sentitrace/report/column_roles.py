"""Finds which of the user's columns hold the date, the rating and the groups, and reads them."""

import datetime
import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import StatisticsError, correlation, fmean
from typing import TypeVar

from ..common.label_values import infer_label_values
from ..tables.cells import cell_text
from ..tables.chunks import by_row
from ..tables.columns import Columns, free_name
from ..tables.grids import Table
from ..tables.prose import heading_words
from .dates import is_day_first, read_date
from .language_groups import language_column

logger = logging.getLogger(__name__)

MAX_FOUND_GROUPINGS = 4
_SOURCE_GROUPING = "text column"
_SAMPLE_ROWS = 2000
# The share of its filled cells that must be dates or numbers, for a column to be one of those.
_MOSTLY = 0.9
# A column of small numbers under any other name is the rating if it follows polarity this closely.
_RATING_CORRELATION = 0.3
_ROWS_PER_GROUP = 3
_LONGEST_GROUP_NAME = 60
_LONGEST_PRODUCT_TITLE = 200

_RATING = re.compile(r"(\d{1,3}(?:[.,]\d+)?)\s*(?:(?:/|out of|of)\s*\d+)?\s*(?:stars?|★)?", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?[\d.,]+")
_RATING_NAME = re.compile(r"rating|\bstars?\b|\bnps\b|\bcsat\b|satisfaction")
_SCORE_NAME = re.compile(r"^(review )?score$|^overall$")
_TIME_NAME = re.compile(r"date|time|created|posted|submitted")
_GROUP_NAME = re.compile(
    r"product|branch|store|shop|brand|model|varia|categor|department|location|region|site|team|hotel|\basin\b|\bsku\b"
)

# Each column's cells, by its name.
Cells = Mapping[str, Sequence[str]]
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class ColumnRoles:
    """The columns that the report uses, each with a value for every text.

    Attributes:
        groupings: By column, each text's group. It is empty for a blank cell.
        notes: What the user should know about how the columns were read.
    """

    date_column: str | None
    dates: list[datetime.date | None]
    rating_column: str | None
    ratings: list[float | None]
    groupings: dict[str, list[str]]
    notes: list[str]


def named_columns(table: Table, asked: Sequence[str]) -> list[str]:
    """The columns that --group-by names, as the table spells them. One may be ours, of the texts' languages."""
    names = [*table.names, language_column(table)]
    found = [Columns(name or None).require("text", names, table.source, purpose="group") for name in asked]
    return list(dict.fromkeys(found))


def _read_cells(table: Table, names: Sequence[str], step: int = 1) -> dict[str, list[str]]:
    cells: dict[str, list[str]] = {name: [] for name in names}
    for _, row in islice(table.rows(), 0, None, step):
        for name, column in cells.items():
            column.append(" ".join(cell_text(row.get(name)).split()))
    return cells


def _is_mostly_read(cells: Sequence[str], values: Sequence[object]) -> bool:
    filled = sum(1 for cell in cells if cell)
    return filled > 0 and sum(1 for value in values if value is not None) >= _MOSTLY * filled


def _dates(name: str, cells: Sequence[str], day_first: bool = False) -> list[datetime.date | None]:
    timestamps = _TIME_NAME.search(heading_words(name)) is not None
    return [read_date(cell, day_first=day_first, timestamps=timestamps) for cell in cells]


def _rating(cell: str) -> float | None:
    match = _RATING.fullmatch(cell)
    return float(match[1].replace(",", ".")) if match else None


def _agreement(ratings: Sequence[float | None], polarities: Sequence[float | None]) -> float:
    """The correlation of the rows that have both; 0 if there is none."""
    both = []
    for rating, polarity in zip(ratings, polarities, strict=True):
        if rating is not None and polarity is not None:
            both.append((rating, polarity))
    try:
        return correlation([rating for rating, _ in both], [polarity for _, polarity in both])
    except StatisticsError:
        return 0


def _find_rating(sample: Cells, polarities: Sequence[float | None]) -> str | None:
    """A column of small numbers that is named as a rating or, failing that, behaves as one."""
    merits = {}
    for name, cells in sample.items():
        ratings = [_rating(cell) for cell in cells]
        if not _is_mostly_read(cells, ratings):
            continue
        values = {rating for rating in ratings if rating is not None}
        agreement = _agreement(ratings, polarities)
        words = heading_words(name)
        is_on_a_scale = 1 < max(values) <= 10
        is_named = (_RATING_NAME.search(words) and max(values) <= 100) or (_SCORE_NAME.search(words) and is_on_a_scale)
        # In a few rows, even their numbers may follow polarity.
        is_graded = is_on_a_scale and 3 <= len(values) <= len(cells) / _ROWS_PER_GROUP
        if is_named or (is_graded and agreement >= _RATING_CORRELATION and not _GROUP_NAME.search(words)):
            merits[name] = (bool(is_named), agreement)
    return max(merits, key=merits.__getitem__, default=None)


def _could_be_groups(name: str, cells: Sequence[str]) -> bool:
    """Whether a column has short values that recur, and that are neither measurements nor sentiment labels."""
    filled = [cell for cell in cells if cell]
    values = sorted(set(filled))
    is_named = _GROUP_NAME.search(heading_words(name)) is not None
    rows_per_group = _ROWS_PER_GROUP / 2 if is_named else _ROWS_PER_GROUP
    if not 2 <= len(values) <= len(filled) / rows_per_group:
        return False
    length = fmean(map(len, values))
    if is_named:
        return length <= _LONGEST_PRODUCT_TITLE
    if all(map(_NUMBER.fullmatch, values)) or infer_label_values(values) is not None:
        return False
    return length <= _LONGEST_GROUP_NAME


def _find_groupings(sample: Cells) -> list[str]:
    names = [name for name, cells in sample.items() if _could_be_groups(name, cells)]
    names.sort(key=lambda name: _GROUP_NAME.search(heading_words(name)) is None)
    return names[:MAX_FOUND_GROUPINGS]


def _mean_polarity(polarities: Sequence[float | None]) -> float | None:
    known = [polarity for polarity in polarities if polarity is not None]
    return fmean(known) if known else None


def _for_each_text(values: Sequence[_Value], per_row: int) -> list[_Value]:
    """Each row's value, once for each of its texts."""
    repeated = []
    for value in values:
        repeated += [value] * per_row
    return repeated


def find_roles(
    table: Table, text_columns: Sequence[str], group_by: Sequence[str], polarities: Sequence[float | None]
) -> ColumnRoles:
    """Choose the columns from rows spread over the table, and then read them whole.

    Args:
        table: The user's columns.
        text_columns: Which of them hold the texts. If several do, they are one more grouping.
        group_by: The columns to compare by, in the place of those that would be found. One of dates goes by month,
            and is the first choice for the date.
        polarities: Each text's, row by row.
    """
    per_row = max(1, len(text_columns))
    polarities = [_mean_polarity(own) for own in by_row(polarities, per_row)]
    step = max(1, len(polarities) // _SAMPLE_ROWS)
    sample = _read_cells(table, [name for name in table.names if name not in text_columns], step)
    dated = [name for name, cells in sample.items() if _is_mostly_read(cells, _dates(name, cells))]
    # A column with one date, such as that of the export, says nothing about change.
    dated.sort(key=lambda name: (name not in group_by, len(set(sample[name])) == 1, sample[name].count("")))
    others = {name: cells for name, cells in sample.items() if name not in dated}
    rating_column = _find_rating(others, polarities[::step])
    grouped = list(group_by) or _find_groupings({name: others[name] for name in others if name != rating_column})
    dated = [name for name in dated if name in grouped or name == dated[0]]
    cells = _read_cells(table, [*grouped, *dated, *([] if rating_column is None else [rating_column])])

    dates = {}
    notes = []
    for name in dated:
        day_first = is_day_first(set(cells[name]))
        if day_first is None:
            example = next(cell for cell in cells[name] if cell)
            notes.append(
                f"In the dates of the column {name!r}, such as {example!r}, the day cannot be told from the month. "
                "Write them as 2024-03-01 to see what changed."
            )
            logger.warning("%s: %s", table.source, notes[-1])
        else:
            dates[name] = _dates(name, cells[name], day_first)

    groupings = {}
    for name in grouped:
        groups = [f"{date:%Y-%m}" if date else "" for date in dates[name]] if name in dates else cells[name]
        groupings[name] = _for_each_text(groups, per_row)
    if per_row > 1:
        groupings[free_name(_SOURCE_GROUPING, table.names)] = list(text_columns) * len(polarities)
    date_column = next(iter(dates), None)
    ratings = [] if rating_column is None else [_rating(cell) for cell in cells[rating_column]]
    return ColumnRoles(
        date_column=date_column,
        dates=[] if date_column is None else _for_each_text(dates[date_column], per_row),
        rating_column=rating_column,
        ratings=_for_each_text(ratings, per_row),
        groupings=groupings,
        notes=notes,
    )
