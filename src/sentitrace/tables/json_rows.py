"""Reads JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from ..common.errors import InputError
from .columns import Columns, listed
from .grids import MAX_COLUMNS, SAMPLE_ROWS, Row, Table
from .prose import PLAIN_LEAD, count_words, is_text_heading

MAX_NESTING = 100
# Files that were joined may each have begun with a byte order mark.
_VISIBLE = re.compile(r"[^\s\ufeff]")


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


def _lists_within(value: dict[str, object]) -> dict[str, list[object]]:
    """The lists of objects or texts in an object and in the objects inside it, by their dotted paths."""
    lists = {}
    waiting = [("", value)]
    while waiting:
        path, inner = waiting.pop()
        for key, cell in inner.items():
            if isinstance(cell, dict):
                waiting.append((f"{path}{key}.", cell))
            elif isinstance(cell, list) and cell and isinstance(cell[0], dict | str):
                lists[f"{path}{key}"] = cell
    return lists


def _wrapped_list(source: str, value: object, columns: Columns) -> list[object] | None:
    """The rows in an object such as {"product": "Kettle", "reviews": [...]}; None if the object is itself a row."""
    if not isinstance(value, dict) or "text" in value:
        return None
    own_texts = {key: cell for key, cell in value.items() if isinstance(cell, str)}
    if columns.text and columns.find("text", list(own_texts)):
        return None
    lists = _lists_within(value)
    named = {path: items for path, items in lists.items() if is_text_heading(path)}
    sentences = [cell for cell in own_texts.values() if " " in cell]
    has_own_text = any(" " in cell and is_text_heading(key) for key, cell in own_texts.items())
    words = {path: count_words(items[:SAMPLE_ROWS]) for path, items in (named or lists).items()}
    if not words or has_own_text or (not named and max(words.values()) < count_words(sentences)):
        return None
    likely = [path for path in words if PLAIN_LEAD * words[path] >= max(words.values()) or path in named]
    if len(likely) > 1:
        raise InputError(f"{source}: the rows could be in {listed(likely)}. Save each list as a file of its own.")
    return lists[likely[0]]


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


def _rows(source: str, text: str, columns: Columns, is_one_value: bool) -> Iterator[Row]:
    for origin, value in _values(source, text):
        wrapped = _wrapped_list(source, value, columns) if is_one_value else None
        items = wrapped or value
        if isinstance(items, list):
            for number, item in enumerate(items, start=1):
                yield _as_row(f"{source}, item {number}", item)
        else:
            yield _as_row(origin, value)


def read_json(source: str, text: str, columns: Columns | None = None) -> Table:
    """The objects or strings of JSON Lines, of an array, or of the array inside an object that holds its prose."""
    is_one_value = len(list(islice(_values(source, text), 2))) == 1
    rows = partial(_rows, source, text, columns or Columns(), is_one_value)
    names: dict[str, None] = {}
    for _, row in rows():
        names |= dict.fromkeys(row)
    if len(names) > MAX_COLUMNS:
        raise InputError(f"{source}: there are {len(names):,} different keys; the limit is {MAX_COLUMNS:,}.")
    return Table(source, list(names), rows)
