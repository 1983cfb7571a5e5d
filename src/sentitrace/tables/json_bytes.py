"""JSON through orjson, which writes a result's many floats about ten times as fast as Python does.

It refuses a lone surrogate and an integer of over 64 bits, which users' files can hold, so those go to Python's own.
"""

import json
from collections.abc import Callable
from typing import Any

import orjson


def to_json(value: object, default: Callable[[Any], object]) -> bytes:
    """`value` on one line of UTF-8. `default` gives what stands for a date, or another value that JSON lacks."""
    try:
        return orjson.dumps(value, default, orjson.OPT_PASSTHROUGH_DATETIME)
    except orjson.JSONEncodeError:
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=default)
        # This error handler escapes a lone surrogate just as JSON does.
        return text.encode(errors="backslashreplace")


def from_json(data: bytes) -> dict[str, Any]:
    """An object of our own making. A user's may hold a huge integer, which this would round."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        return json.loads(data)
