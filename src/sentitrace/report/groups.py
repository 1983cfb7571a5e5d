"""Puts each row into a group for comparison: by a column's value or, for a column of dates, by month."""

import datetime
import logging
import re
import warnings
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from dateutil import parser

from ..tables.cells import cell_text
from ..tables.columns import Columns
from ..tables.grids import Table

logger = logging.getLogger(__name__)

MAX_GROUPS = 60
BLANK, OTHERS = "(blank)", "(all others)"
_DATE = re.compile(
    r"\b\d{1,4}([-/.])\d{1,2}\1\d{2,4}|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\d\d", re.IGNORECASE
)
_DAY_AND_MONTH = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.]\d")
_CLOCK = re.compile(r"\b\d\d[: ]\d\d[: ]\d\d\b")
_MOSTLY = 0.9


@lru_cache(4096)
def _month(text: str, day_first: bool) -> str | None:
    if len(text) > 60 or not _DATE.search(text):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            day_first = day_first and _DAY_AND_MONTH.match(text) is not None
            # Year 1 shows that the text has none.
            date = parser.parse(_CLOCK.sub("00:00:00", text), default=datetime.datetime(1, 1, 1), dayfirst=day_first)
    except (ValueError, OverflowError):
        return None
    return f"{date.year}-{date.month:02}" if date.year > 1000 else None


class Grouping:
    """The groups of one column. Past `MAX_GROUPS`, the smallest values or the oldest months share one.

    Attributes:
        title: What the comparison is by.
        order: The groups: months in order, or values from the commonest down.
    """

    def __init__(self, table: Table, column: str) -> None:
        self.column = Columns(column).require("text", table.names, table.source, purpose="--group-by")
        values = Counter(self._value(row) for _, row in table.rows())
        numeric = [match for value in values if (match := _DAY_AND_MONTH.match(value))]
        self.day_first, month_first = (any(int(match[place]) > 12 for match in numeric) for place in (1, 2))
        months = Counter[str | None]()
        for value, count in values.items():
            months[_month(value, self.day_first) if value else BLANK] += count
        self.by_month = months[None] <= (1 - _MOSTLY) * (months.total() - months[BLANK]) and bool(set(months) - {BLANK})
        if self.by_month and numeric and self.day_first == month_first:
            logger.warning(
                "%s: in dates such as %r, the day cannot be told from the month, so each date is its own group. "
                "Write them as 2024-03-01 to compare months.",
                table.source,
                numeric[0].string,
            )
            self.by_month = False
        self.title = f"month of {self.column}" if self.by_month else self.column
        if self.by_month:
            chosen = sorted(month for month in months if month and month != BLANK)[-MAX_GROUPS:]
        else:
            chosen = [value for value, _ in values.most_common(MAX_GROUPS) if value]
            chosen = sorted(chosen, key=float) if all(re.fullmatch(r"-?\d+(\.\d+)?", one) for one in chosen) else chosen
        self.order = list(dict.fromkeys([*chosen, OTHERS, BLANK]))

    def _value(self, row: Mapping[str, Any]) -> str:
        return " ".join(cell_text(row.get(self.column)).split())[:200]

    def __call__(self, row: Mapping[str, Any]) -> str:
        """A row's group."""
        if not (value := self._value(row)):
            return BLANK
        group = _month(value, self.day_first) if self.by_month else value
        return group if group is not None and group in self.order else OTHERS
