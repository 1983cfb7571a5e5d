"""Reads CSV, TSV, JSON and JSON Lines as rows of cells."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

Row = tuple[str, dict[str, Any]]
_SEPARATORS = ",\t;|"
_MAX_TITLE_LINES = 20


def read_json(path: Path, text: str) -> list[Row]:
    """The objects of a JSON array or of JSON Lines, each with its place in the file."""
    decoder = json.JSONDecoder()
    gap = re.compile(r"\s*")
    rows: list[Row] = []
    position, line, counted = 0, 1, 0
    while (position := gap.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            line = error.lineno if isinstance(error, json.JSONDecodeError) and text[counted] == "[" else line
            raise ValueError(f"{path}, line {line}: not valid JSON ({getattr(error, 'msg', 'too large')}).") from None
        if isinstance(value, list):
            rows += [(f"{path}, item {number}", item) for number, item in enumerate(value, start=1)]
        else:
            rows.append((f"{path}, line {line}", value))
    for origin, row in rows:
        if not isinstance(row, dict):
            raise ValueError(f'{origin}: expected an object such as {{"text": "...", "label": "..."}}.')
    return rows


def _records(
    path: Path, lines: Sequence[str], first: int, separator: str, quoting: Any
) -> Iterator[tuple[str, list[str]]]:
    """The records from line index `first` on that are not empty, each with its place in the file."""
    reader = csv.reader(lines[first:], delimiter=separator, quoting=quoting, strict=True, skipinitialspace=True)
    while True:
        origin = f"{path}, line {first + reader.line_num + 1}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            raise ValueError(
                f'{origin}: a quote is unmatched ({error}). Inside a quoted cell, write " as "".'
            ) from None
        if any(cell.strip() for cell in cells):
            yield origin, cells


def _find_header(lines: Sequence[str], count_known: Callable[[list[str]], int]) -> tuple[int, str]:
    """The header's line index and separator: those that name the most wanted columns, below any title lines."""

    def merit(choice: tuple[int, str]) -> tuple[int, bool, int, int]:
        cells = [cell.strip().strip('"') for cell in lines[choice[0]].split(choice[1])]
        filled = sum(map(bool, cells))
        return count_known(cells), filled > 0, -choice[0], filled

    indices = range(min(len(lines), _MAX_TITLE_LINES))
    return max(((index, separator) for index in indices for separator in _SEPARATORS), key=merit)


def read_delimited(path: Path, text: str, count_known: Callable[[list[str]], int]) -> list[Row]:
    """The rows of a table with a header, each with its place in the file.

    Args:
        path: The file, for messages.
        text: Its contents.
        count_known: How many of the wanted columns a candidate header names.
    """
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = io.StringIO(text, newline="").readlines()
    first, separator = _find_header(lines, count_known)
    tabs = lines[first].count("\t")
    # Many TSV files have no quoting, and there a stray quote would swallow the lines up to the next one.
    is_plain = separator == "\t" and all(line.count("\t") == tabs for line in lines[first:] if line.strip())
    try:
        records = list(_records(path, lines, first, separator, csv.QUOTE_MINIMAL))
        is_plain = is_plain and any("\n" in cell for _, cells in records for cell in cells)
    except ValueError:
        if not is_plain:
            raise
    if is_plain:
        records = list(_records(path, lines, first, separator, csv.QUOTE_NONE))

    header = [cell.strip() for cell in records[0][1]] if records else []
    if twice := [name for name in header if header.count(name) > 1 and count_known([name])]:
        raise ValueError(f"{records[0][0]}: two columns are named {twice[0]!r}. Rename one.")
    rows = []
    for origin, cells in records[1:]:
        if any(cell.strip() for cell in cells[len(header) :]):
            raise ValueError(
                f"{origin}: the row has {len(cells)} cells but the header has {len(header)}. Put quotes around a "
                f"text that contains {separator!r}."
            )
        # Files that were joined together repeat their header.
        if [cell.strip() for cell in cells] != header:
            rows.append((origin, dict(zip(header, cells + [""] * len(header), strict=False))))
    return rows
