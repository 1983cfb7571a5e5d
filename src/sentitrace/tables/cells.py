"""A cell of any type: as text, and as UTF-8 can hold it."""

import datetime
import json
import math
import re
from dataclasses import dataclass

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Formatted:
    """A sheet's number or date, with the format that shows it, such as 00000, or a built-in one's number; 0 is none."""

    value: object
    number_format: str | int


def cell_text(value: object) -> str:
    """A missing value is blank, a date is in ISO form, and a list or an object is JSON."""
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=cell_text)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(value)


def encodable_text(value: object) -> str:
    """`cell_text` with U+FFFD for each lone surrogate, which JSON can hold and UTF-8 cannot. Offsets stay right."""
    return _SURROGATE.sub("\ufffd", cell_text(value))
