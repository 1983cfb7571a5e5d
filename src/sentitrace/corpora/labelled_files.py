"""Examples from a user's file: a table of texts and labels, or trees."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..common.errors import InputError
from ..common.label_values import SIDES, label_number
from ..tables.cells import cell_text
from ..tables.columns import Columns
from ..tables.decoding import decode, read_bytes
from ..tables.grids import Row, Table, is_blank
from ..tables.reading import TABLE_SUFFIXES, is_binary, read_table
from ..tokenization_tree.penn import PennError, read_penn_lines
from ..tokenization_tree.texts import MAX_TEXT_LENGTH
from .examples import Example

logger = logging.getLogger(__name__)


def _text(cell: object, origin: str) -> str:
    if isinstance(cell, dict | list):
        raise InputError(f"{origin}: a text must be a string or a number, not a list or object.")
    text = cell_text(cell)
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f"{origin}: the text has {len(text):,} characters; the limit is {MAX_TEXT_LENGTH:,}.")
    return text


def _with_label(example: Example, cell: object) -> Example:
    items = cell if isinstance(cell, list) else [cell]
    if any(isinstance(item, dict | list) for item in items):
        raise InputError(f"{example.origin}: a label must be a string, a number or a list of them, not an object.")
    if isinstance(cell, list):
        return example.with_classes(map(cell_text, cell))
    return replace(example, label=cell_text(cell).strip() or None)


def _text_and_pair_columns(table: Table, columns: Columns) -> tuple[list[str], str | None]:
    """The columns that are joined into the text, and that of any second text."""
    if usual := columns.find_usual_pair(table.names):
        logger.warning("%s: reading %r and %r as a pair. Choose a text column to read one.", table.source, *usual)
        return [usual[0]], usual[1]
    text_columns = table.text_columns(columns)
    if columns.find("text", table.names) != text_columns[0]:
        logger.warning("%s: the text is taken from the column %r.", table.source, text_columns[0])
    return text_columns, table.pair_column(columns)


def _sentence_sides(cell: object, origin: str) -> tuple[tuple[str, str], ...]:
    """The sentences and sides in a `sentence_labels` cell."""
    if is_blank(cell):
        return ()
    sides = []
    for item in cell if isinstance(cell, list) else [None]:
        if not (isinstance(item, dict) and isinstance(item.get("text"), str) and item.get("label") in SIDES):
            raise InputError(
                f'{origin}: sentence_labels must be a list of objects, each with a "text" and a "label" that is '
                "negative, neutral or positive."
            )
        sides.append((item["text"], item["label"]))
    return tuple(sides)


def examples_from_table(table: Table, columns: Columns, needs_labels: bool) -> list[Example]:
    """One example for each row. Where labels are needed, a row with nothing at all in it is passed over."""
    names = table.names
    text_columns, pair_column = _text_and_pair_columns(table, columns)
    label_column = columns.require("label", names, table.source) if needs_labels else columns.find("label", names)
    examples = []
    for origin, row in table.rows():
        parts = [_text(row.get(column), origin) for column in text_columns]
        example = Example(
            _text(columns.delimiter.join(filter(None, parts)), origin),
            None,
            origin,
            pair=_text(row.get(pair_column), origin).strip() if pair_column else "",
            sentence_sides=_sentence_sides(row.get("sentence_labels"), origin),
            cells=row,
        )
        if label_column:
            example = _with_label(example, row.get(label_column))
        is_empty = all(map(is_blank, row.values()))
        if not (needs_labels and is_empty):
            examples.append(example)
    if not examples:
        raise InputError(f"{table.source}: there are no rows.")
    return examples


def _check_numbered(examples: Iterable[Example]) -> None:
    """Among numbered nodes, a word in a label's place means that a label was left out, as in `(Tasty soup)`."""
    counts: Counter[str] = Counter()
    first_origins: dict[str, str] = {}
    for example in examples:
        for label in example.all_labels():
            counts[label] += 1
            first_origins.setdefault(label, example.origin)
    words = [label for label in counts if label_number(label) is None]
    word_count = sum(counts[word] for word in words)
    if words and word_count <= counts.total() - word_count:
        word = words[0]
        raise InputError(f"{first_origins[word]}: unknown label {word!r}. The file's other labels are numbers.")


def _trees_in(path: Path, data: bytes, columns: Columns) -> str | None:
    """The file's text, if it holds trees."""
    if is_binary(data) or path.suffix.lower() in TABLE_SUFFIXES:
        return None
    text = decode(data, path, columns.encoding)
    return text if text.lstrip().startswith("(") else None


def read_rows(path: Path, columns: Columns) -> list[Row]:
    """The rows behind `read_examples`, with all their cells. A tree file has none."""
    data = read_bytes(path)
    return [] if _trees_in(path, data, columns) else list(read_table(path, data, columns).rows())


def read_examples(path: Path, columns: Columns | None = None, *, needs_labels: bool = True) -> list[Example]:
    """Read Penn trees, or any table that `read_table` reads."""
    columns = columns or Columns()
    data = read_bytes(path)
    text = _trees_in(path, data, columns)
    if text is None:
        return examples_from_table(read_table(path, data, columns), columns, needs_labels)
    try:
        examples = [Example.from_tree(tree, f"{path}, line {line}") for line, tree in read_penn_lines(text)]
    except PennError as error:
        raise InputError(f"{path}, {error}.") from None
    _check_numbered(examples)
    return examples
