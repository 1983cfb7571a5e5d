"""Reads JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from ..common.errors import InputError
from .grids import MAX_COLUMNS, Row, Table

MAX_NESTING = 100
_GAP = re.compile(r"\s*")


def _values(source: str, text: str) -> Iterator[tuple[str, Any]]:
    """Each top-level value, with its place in the file."""
    decoder = json.JSONDecoder()
    position, line, counted = 0, 1, 0
    while (position := _GAP.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            line = error.lineno if isinstance(error, json.JSONDecodeError) and text[counted] == "[" else line
            raise InputError(f"{source}, line {line}: not valid JSON ({getattr(error, 'msg', 'too large')}).") from None
        yield f"{source}, line {line}", value


def _wrapped_list(value: Any) -> list[Any] | None:
    """The records in an object such as {"count": 2, "reviews": [{...}, {...}]}, if it has no text of its own."""
    if not isinstance(value, dict) or any(isinstance(cell, str) and " " in cell for cell in value.values()):
        return None
    lists = [cell for cell in value.values() if isinstance(cell, list) and cell and isinstance(cell[0], dict)]
    return lists[0] if len(lists) == 1 and "text" not in value else None


def _is_too_deep(row: Any) -> bool:
    level = [row]
    for _ in range(MAX_NESTING):
        nests = (value for value in level if isinstance(value, dict | list))
        if not (level := [item for nest in nests for item in (nest.values() if isinstance(nest, dict) else nest)]):
            return False
    return True


def _rows(source: str, text: str, is_alone: bool) -> Iterator[Row]:
    for place, value in _values(source, text):
        items = value if isinstance(value, list) else _wrapped_list(value) if is_alone else None
        numbered = ((f"{source}, item {number}", item) for number, item in enumerate(items or [], start=1))
        for origin, row in [(place, value)] if items is None else numbered:
            if not isinstance(row, dict | str | None):
                raise InputError(f'{origin}: expected an object such as {{"text": "...", "label": "..."}}.')
            if _is_too_deep(row):
                raise InputError(f"{origin}: values are nested more than {MAX_NESTING} deep.")
            yield origin, row if isinstance(row, dict) else {"text": row}


def read_json(source: str, text: str) -> Table:
    """The objects or strings of JSON Lines, of an array, or of the one array of objects inside an object."""
    values = _values(source, text)
    next(values)
    rows = partial(_rows, source, text, next(values, None) is None)
    names = list(dict.fromkeys(name for _, row in rows() for name in row))
    if len(names) > MAX_COLUMNS:
        raise InputError(f"{source}: there are {len(names):,} different keys; the limit is {MAX_COLUMNS:,}.")
    return Table(source, names, rows)
