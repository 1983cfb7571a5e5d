"""Puts each row into a group for comparison: by a column's value or, for a column of dates, by month."""

import datetime
import logging
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

from dateutil import parser

from ..tables.cells import cell_text
from ..tables.columns import Columns
from ..tables.grids import Table

logger = logging.getLogger(__name__)

MAX_GROUPS = 60
BLANK = "(blank)"
OTHERS = "(all others)"
_DATE = re.compile(
    r"\b\d{1,4}([-/.])\d{1,2}\1\d{2,4}|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\d\d", re.IGNORECASE
)
_DAY_AND_MONTH = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.]\d")
_CLOCK = re.compile(r"\b\d\d[: ]\d\d[: ]\d\d\b")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_LONGEST_DATE = 60
_LONGEST_VALUE = 200
# The share of its values that must be dates, for a column to go by month.
_MOSTLY = 0.9


@lru_cache(4096)
def _month(text: str, day_first: bool) -> str | None:
    if len(text) > _LONGEST_DATE or not _DATE.search(text):
        return None
    if _DAY_AND_MONTH.match(text) is None:
        day_first = False
    try:
        with warnings.catch_warnings(action="ignore"):
            # Year 1 shows that the text has none.
            date = parser.parse(_CLOCK.sub("00:00:00", text), default=datetime.datetime(1, 1, 1), dayfirst=day_first)
    except (ValueError, OverflowError):
        return None
    return f"{date.year}-{date.month:02}" if date.year > 1000 else None


def _numeric_dates(values: Iterable[str]) -> list[re.Match[str]]:
    """The values, such as 01/02/2024, that begin with a day and a month in either order."""
    return [match for match in map(_DAY_AND_MONTH.match, values) if match]


def _count_months(values: Counter[str], day_first: bool) -> Counter[str]:
    months = Counter[str]()
    for value, count in values.items():
        if month := _month(value, day_first):
            months[month] += count
    return months


def _commonest(values: Counter[str]) -> list[str]:
    """The commonest values; in numerical order if all are numbers."""
    chosen = [value for value, _ in values.most_common(MAX_GROUPS) if value]
    if all(_NUMBER.fullmatch(value) for value in chosen):
        chosen.sort(key=float)
    return chosen


class Grouping:
    """The groups of one column. Past `MAX_GROUPS`, the smallest values or the oldest months share one.

    Attributes:
        title: What the comparison is by.
        order: The groups: months in order, or values from the commonest down.
    """

    def __init__(self, table: Table, column: str) -> None:
        self.column = Columns(column).require("text", table.names, table.source, purpose="--group-by")
        values = Counter(self._value(row) for _, row in table.rows())
        numeric = _numeric_dates(values)
        self.day_first = any(int(match[1]) > 12 for match in numeric)
        month_first = any(int(match[2]) > 12 for match in numeric)
        months = _count_months(values, self.day_first)
        filled = values.total() - values[""]
        undated = filled - months.total()
        self.by_month = filled > 0 and undated <= (1 - _MOSTLY) * filled
        is_order_known = (self.day_first and not month_first) or (month_first and not self.day_first)
        if self.by_month and numeric and not is_order_known:
            logger.warning(
                "%s: in dates such as %r, the day cannot be told from the month, so each date is its own group. "
                "Write them as 2024-03-01 to compare months.",
                table.source,
                numeric[0].string,
            )
            self.by_month = False
        self.title = f"month of {self.column}" if self.by_month else self.column
        chosen = sorted(months)[-MAX_GROUPS:] if self.by_month else _commonest(values)
        self.order = list(dict.fromkeys([*chosen, OTHERS, BLANK]))

    def _value(self, row: Mapping[str, object]) -> str:
        words = cell_text(row.get(self.column)).split()
        return " ".join(words)[:_LONGEST_VALUE]

    def __call__(self, row: Mapping[str, object]) -> str:
        """A row's group."""
        value = self._value(row)
        if not value:
            return BLANK
        group = _month(value, self.day_first) if self.by_month else value
        if group is None or group not in self.order:
            return OTHERS
        return group
