"""Examples from a user's file: a table of texts and labels, or trees."""

import logging
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from ..common.errors import InputError
from ..common.label_values import label_number
from ..tables.cells import cell_text
from ..tables.columns import Columns
from ..tables.decoding import decode, read_bytes
from ..tables.grids import Row, Table, is_blank
from ..tables.reading import TABLE_SUFFIXES, is_binary, read_table
from ..tokenization_tree.penn import PennError, read_penn_lines
from ..tokenization_tree.texts import MAX_TEXT_LENGTH
from .examples import Example

logger = logging.getLogger(__name__)


def examples_from_table(table: Table, columns: Columns, needs_labels: bool) -> list[Example]:
    """One example for each row. Where labels are needed, a row with nothing at all in it is passed over."""
    text_column, names = table.text_column(columns), table.names
    if columns.find("text", names) != text_column:
        logger.warning("%s: the text is taken from the column %r.", table.source, text_column)
    label_column = columns.require("label", names, table.source) if needs_labels else columns.find("label", names)
    examples = []
    for origin, row in table.rows():
        cells = row.get(text_column), row.get(label_column or "\0")
        if any(isinstance(cell, dict | list) for cell in cells):
            raise InputError(f"{origin}: a text or label must be a string or a number, not a list or object.")
        text, label = map(cell_text, cells)
        if len(text) > MAX_TEXT_LENGTH:
            raise InputError(f"{origin}: the text has {len(text):,} characters; the limit is {MAX_TEXT_LENGTH:,}.")
        if not (needs_labels and all(map(is_blank, row.values()))):
            examples.append(Example(text, label.strip() or None, origin))
    if not examples:
        raise InputError(f"{table.source}: there are no rows.")
    return examples


def _check_numbered(examples: Iterable[Example]) -> None:
    """Among numbered nodes, a word in a label's place means that a label was left out, as in `(Tasty soup)`."""
    labels = [(label, example.origin) for example in examples for label in example.all_labels()]
    is_number = {label: label_number(label) is not None for label in {label for label, _ in labels}}
    counts = Counter(is_number[label] for label, _ in labels)
    if 0 < counts[False] <= counts[True]:
        label, origin = next(item for item in labels if not is_number[item[0]])
        raise InputError(f"{origin}: unknown label {label!r}. The file's other labels are numbers.")


def _trees_in(path: Path, data: bytes) -> str | None:
    """The file's text, if it holds trees."""
    if is_binary(data) or path.suffix.lower() in TABLE_SUFFIXES:
        return None
    text = decode(data, path)
    return text if text.lstrip().startswith("(") else None


def read_rows(path: Path, columns: Columns) -> list[Row]:
    """The rows behind `read_examples`, with all their cells. A tree file has none."""
    data = read_bytes(path)
    return [] if _trees_in(path, data) else list(read_table(path, data, columns).rows())


def read_examples(path: Path, columns: Columns | None = None, *, needs_labels: bool = True) -> list[Example]:
    """Read Penn trees, or any table that `read_table` reads."""
    data, columns = read_bytes(path), columns or Columns()
    if (text := _trees_in(path, data)) is None:
        return examples_from_table(read_table(path, data, columns), columns, needs_labels)
    try:
        examples = [Example.from_tree(tree, f"{path}, line {line}") for line, tree in read_penn_lines(text)]
    except PennError as error:
        raise InputError(f"{path}, {error}.") from None
    _check_numbered(examples)
    return examples
