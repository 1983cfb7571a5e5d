"""A cell of any type as text."""

import datetime
import json
import math
from typing import Any


def cell_text(value: Any) -> str:
    """A missing value is blank, a date is in ISO form, and a list or an object is JSON."""
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=cell_text)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)
