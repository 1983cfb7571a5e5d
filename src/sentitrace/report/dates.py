"""Reads a column of dates, however they are written."""

import datetime
import re
import warnings
from collections.abc import Collection, Iterable
from functools import lru_cache

from dateutil import parser

_DATE = re.compile(
    r"\b\d{1,4}([-/.])\d{1,2}\1\d{2,4}|\b\d{4}[-/.]\d{1,2}[-/.]\d|^\d{4}-\d\d$"
    r"|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\d\d",
    re.IGNORECASE,
)
_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?"
    r"|dec(ember)?)"
)
# The words before a date that has its year in full, as in "Reviewed in the United States on March 3, 2021".
_LEAD_IN = re.compile(rf"(?!{_MONTH}\b)\D*?\s(?=(\d|{_MONTH}\b))(?=.*\b\d{{4}}\b)", re.IGNORECASE)
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([-/.])(\d{1,2})[-/.]\d")
_CLOCK = re.compile(r"(?<![\d-])\d\d?(:\d\d:\d\d(\.\d+)?| \d\d \d\d\b(?! \d\d\b))")
# Seconds or milliseconds since 1970.
_TIMESTAMP = re.compile(r"(\d{9,10})(\d{3})?")
_LONGEST_DATE = 60
_LONGEST_LEAD_IN = 60
_YEARS = range(1901, 2200)


@lru_cache(4096)
def _parse(text: str, day_first: bool) -> datetime.date | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            # Year 1 shows that the text has none.
            moment = parser.parse(text, default=datetime.datetime(1, 1, 1), dayfirst=day_first)
    except (ValueError, OverflowError):
        return None
    return moment.date() if moment.year in _YEARS else None


def _without_lead_in(text: str) -> str:
    lead_in = _LEAD_IN.match(text[: _LONGEST_LEAD_IN + _LONGEST_DATE])
    return text[lead_in.end() :] if lead_in else text


def read_date(text: str, *, day_first: bool = False, timestamps: bool = False) -> datetime.date | None:
    """The day that a cell names, in its own time zone; None if it names none.

    Args:
        text: The cell.
        day_first: Whether 01/02/2024 is in February.
        timestamps: Whether a long number is a Unix time.
    """
    if timestamps and (match := _TIMESTAMP.fullmatch(text)):
        return datetime.datetime.fromtimestamp(int(match[1]), datetime.UTC).date()
    text = _without_lead_in(text)
    if len(text) > _LONGEST_DATE or not _DATE.search(text):
        return None
    # With one time of day for all, most cells are found in the cache.
    return _parse(_CLOCK.sub("01:00:00", text), day_first and _DAY_AND_MONTH.match(text) is not None)


def _numeric_dates(values: Iterable[str]) -> list[re.Match[str]]:
    """The values, such as 01/02/2024, that begin with a day and a month in either order."""
    matches = [_DAY_AND_MONTH.match(_without_lead_in(value)) for value in values]
    return [match for match in matches if match]


def is_day_first(values: Collection[str]) -> bool | None:
    """Whether a column's dates put the day before the month; None if that matters and cannot be told."""
    numeric = _numeric_dates(values)
    if not numeric:
        return False
    day_first = any(int(match[1]) > 12 for match in numeric)
    month_first = any(int(match[3]) > 12 for match in numeric)
    if day_first != month_first:
        return day_first
    # Those who write dates with full stops put the day first.
    if not day_first and all(match[2] == "." for match in numeric):
        return True
    return None
