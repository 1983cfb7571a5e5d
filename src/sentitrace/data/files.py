"""Examples from a user's file: a table of texts and labels, or trees."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..configuration.label_values import label_number
from ..tokenization_tree.penn import PennError, read_penn_lines
from ..tokenization_tree.processing_tree import MAX_TEXT_LENGTH, as_text
from .decoding import read_text, split_lines
from .examples import Example
from .tables import Row, read_delimited, read_json

_TABLE_SUFFIXES = (".csv", ".tsv")
_USUAL_NAMES = {
    "text": ("text", "sentence", "review", "reviewtext", "content", "comment", "tweet"),
    "label": ("label", "labels", "sentiment", "class", "rating", "stars"),
}


def _column_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name.casefold())


@dataclass(frozen=True)
class Columns:
    """The columns that hold the text and the label. None takes the first of the usual names."""

    text: str | None = None
    label: str | None = None

    def find(self, role: str, names: Sequence[str]) -> str | None:
        """Which of `names` is the "text" or the "label" column, regardless of case and spacing."""
        asked = getattr(self, role)
        if asked in names:
            return asked
        keys = {_column_key(name): name for name in reversed(names)}
        return next((keys[key] for key in ([_column_key(asked)] if asked else _USUAL_NAMES[role]) if key in keys), None)

    def count_known(self, names: Sequence[str]) -> int:
        """How many of the two columns are among `names`."""
        return sum(self.find(role, names) is not None for role in _USUAL_NAMES)

    def require(self, role: str, names: Sequence[str], source: object) -> str:
        """As `find`, but a missing column is an error."""
        if (found := self.find(role, names)) is None:
            wanted = repr(getattr(self, role) or role)
            listed = ", ".join(repr(name[:40]) for name in names[:30])
            raise ValueError(f"{source}: there is no column {wanted}, only {listed}. Choose one as the {role} column.")
        return found


def examples_from_rows(rows: Sequence[Row], columns: Columns, source: object, needs_labels: bool) -> list[Example]:
    """One example for each row, blank ones included."""
    if not rows:
        raise ValueError(f"{source}: there are no rows.")
    names = list(dict.fromkeys(name for _, row in rows for name in row))
    text_column = columns.require("text", names, source)
    label_column = columns.require("label", names, source) if needs_labels else columns.find("label", names)
    examples = []
    for origin, row in rows:
        try:
            text, label = as_text(row.get(text_column)), as_text(row.get(label_column or "\0")).strip()
        except TypeError:
            raise ValueError(f"{origin}: a text or label must be a string or a number, not a list or object.") from None
        if len(text) > MAX_TEXT_LENGTH:
            raise ValueError(f"{origin}: the text has {len(text):,} characters; the limit is {MAX_TEXT_LENGTH:,}.")
        examples.append(Example(text, label or None, origin))
    return examples


def _check_numbered(examples: Iterable[Example]) -> None:
    """Among numbered nodes, a word in a label's place means that a label was left out, as in `(Tasty soup)`."""
    labels = [(label, example.origin) for example in examples for label in example.all_labels()]
    is_number = {label: label_number(label) is not None for label in {label for label, _ in labels}}
    counts = Counter(is_number[label] for label, _ in labels)
    if 0 < counts[False] <= counts[True]:
        label, origin = next(item for item in labels if not is_number[item[0]])
        raise ValueError(f"{origin}: unknown label {label!r}. The file's other labels are numbers.")


def _holds_trees(path: Path, text: str) -> bool:
    return text.lstrip().startswith("(") and path.suffix.lower() not in _TABLE_SUFFIXES


def _rows(path: Path, text: str, columns: Columns, needs_labels: bool) -> list[Row]:
    opening, suffix = text.lstrip()[:1], path.suffix.lower()
    if not opening:
        raise ValueError(f"{path}: the file is empty.")
    is_json = suffix in (".json", ".jsonl") or (opening in "{[" and suffix not in _TABLE_SUFFIXES)
    if is_json:
        return read_json(path, text)
    if suffix == ".txt" and not needs_labels and not columns.text:
        lines = split_lines(text)
        if not columns.count_known(re.split(r"[,\t;|]", lines[0].replace('"', ""))):
            return [(f"{path}, line {number}", {"text": line}) for number, line in enumerate(lines, start=1)]
    return read_delimited(path, text, columns.count_known)


def read_rows(path: Path, columns: Columns) -> list[Row]:
    """The rows behind `read_examples`, with all their cells. A tree file has none."""
    text = read_text(path)
    return [] if _holds_trees(path, text) else _rows(path, text, columns, needs_labels=False)


def read_examples(path: Path, columns: Columns | None = None, *, needs_labels: bool = True) -> list[Example]:
    """Read a CSV, TSV, JSON, JSON Lines or Penn tree file, told apart by its contents.

    If labels are not needed, a .txt file that is none of these has a text on each line.
    """
    text = read_text(path)
    columns = columns or Columns()
    if _holds_trees(path, text):
        try:
            examples = [Example.from_tree(tree, f"{path}, line {line}") for line, tree in read_penn_lines(text)]
        except PennError as error:
            raise ValueError(f"{path}, {error}.") from None
        _check_numbered(examples)
        return examples
    return examples_from_rows(_rows(path, text, columns, needs_labels), columns, path, needs_labels)
