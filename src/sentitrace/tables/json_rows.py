"""Reads JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from ..common.errors import InputError
from .grids import MAX_COLUMNS, Row, Table

MAX_NESTING = 100
_VISIBLE = re.compile(r"\S")


def _values(source: str, text: str) -> Iterator[tuple[str, object]]:
    """Each top-level value, with its place in the file."""
    decoder = json.JSONDecoder()
    line = 1
    start = end = 0
    while opening := _VISIBLE.search(text, end):
        line += text.count("\n", start, opening.start())
        start = opening.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # In JSON Lines, an object that is cut short is only found out on a later line.
            faulty_line = error.lineno if opening[0] == "[" else line
            raise InputError(f"{source}, line {faulty_line}: not valid JSON ({error.msg}).") from None
        except (ValueError, RecursionError):
            # Python limits both the digits of a number and the depth of nesting.
            raise InputError(f"{source}, line {line}: not valid JSON (too large).") from None
        yield f"{source}, line {line}", value


def _wrapped_list(value: object) -> list[object] | None:
    """The records in an object such as {"count": 2, "reviews": [{...}, {...}]}, if it has no text of its own."""
    if not isinstance(value, dict) or "text" in value:
        return None
    if any(isinstance(cell, str) and " " in cell for cell in value.values()):
        return None
    lists = [cell for cell in value.values() if isinstance(cell, list) and cell and isinstance(cell[0], dict)]
    return lists[0] if len(lists) == 1 else None


def _is_too_deep(row: object) -> bool:
    level = [row]
    for _ in range(MAX_NESTING):
        below: list[object] = []
        for value in level:
            if isinstance(value, dict):
                below.extend(value.values())
            elif isinstance(value, list):
                below.extend(value)
        if not below:
            return False
        level = below
    return True


def _as_row(origin: str, value: object) -> Row:
    if not isinstance(value, dict | str | None):
        raise InputError(f'{origin}: expected an object such as {{"text": "...", "label": "..."}}.')
    if _is_too_deep(value):
        raise InputError(f"{origin}: values are nested more than {MAX_NESTING} deep.")
    if isinstance(value, dict):
        return origin, value
    return origin, {"text": value}


def _rows(source: str, text: str, is_one_value: bool) -> Iterator[Row]:
    for origin, value in _values(source, text):
        wrapped = _wrapped_list(value) if is_one_value else None
        items = wrapped or value
        if isinstance(items, list):
            for number, item in enumerate(items, start=1):
                yield _as_row(f"{source}, item {number}", item)
        else:
            yield _as_row(origin, value)


def read_json(source: str, text: str) -> Table:
    """The objects or strings of JSON Lines, of an array, or of the one array of objects inside an object."""
    is_one_value = len(list(islice(_values(source, text), 2))) == 1
    rows = partial(_rows, source, text, is_one_value)
    names: dict[str, None] = {}
    for _, row in rows():
        names |= dict.fromkeys(row)
    if len(names) > MAX_COLUMNS:
        raise InputError(f"{source}: there are {len(names):,} different keys; the limit is {MAX_COLUMNS:,}.")
    return Table(source, list(names), rows)
