"""The words that people marked as the reason for a text's label."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..common.errors import InputError
from ..tables.columns import Columns
from ..tokenization_tree.texts import as_text
from .labelled_files import read_rows

# For each text that has a rationale, which items of `text.split()` are marked.
Rationales = Mapping[str, Sequence[bool]]

_MISFIT = (
    "the rationale does not fit the text. selected_text must be a stretch of it, and each of the annotations needs a "
    "mask with a 0 or 1 for each of its space-separated words."
)


def _by_majority(annotations: object, text: str) -> list[bool]:
    if not isinstance(annotations, list):
        raise InputError(_MISFIT)
    masks = []
    for annotation in annotations:
        mask = annotation.get("mask") if isinstance(annotation, dict) else None
        if not isinstance(mask, list) or len(mask) != len(text.split()):
            raise InputError(_MISFIT)
        masks.append(mask)
    return [_is_majority(votes) for votes in zip(*masks, strict=True)]


def _is_majority(votes: Sequence[object]) -> bool:
    in_favour = [vote for vote in votes if vote]
    return len(in_favour) > len(votes) / 2


def _by_span(selected: str, text: str) -> list[bool]:
    if selected not in text:
        raise InputError(_MISFIT)
    start = text.index(selected)
    end = start + len(selected)
    return [item.start() < end and start < item.end() for item in re.finditer(r"\S+", text)]


def read_rationales(path: Path, columns: Columns) -> Rationales:
    """The rationales of a table's rows.

    A row has either `selected_text`, a stretch of its text; or `annotations`, a list of objects whose `mask` has a 0
    or 1 for each item, in which case an item is marked if most people marked it.
    """
    rationales = {}
    for origin, row in read_rows(path, columns):
        text = as_text(row.get(columns.find("text", list(row)) or ""))
        try:
            if row.get("annotations"):
                rationales[text] = _by_majority(row["annotations"], text)
            elif selected := as_text(row.get("selected_text")).strip():
                rationales[text] = _by_span(selected, text)
        except InputError:
            raise InputError(f"{origin}: {_MISFIT}") from None
    return rationales
