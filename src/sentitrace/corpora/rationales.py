"""The words that people marked as the reason for a text's label."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..common.errors import InputError
from ..tables.columns import Columns
from ..tokenization_tree.texts import as_text
from .labelled_files import read_rows


def _by_majority(row: Mapping[str, Any], text: str) -> list[bool]:
    masks = [annotation["mask"] for annotation in row["annotations"]]
    marked = [2 * sum(map(bool, votes)) > len(masks) for votes in zip(*masks, strict=True)]
    if len(marked) != len(text.split()):
        raise ValueError
    return marked


def _by_span(selected: str, text: str) -> list[bool]:
    start = text.index(selected)
    return [word.start() < start + len(selected) and start < word.end() for word in re.finditer(r"\S+", text)]


def read_rationales(path: Path, columns: Columns) -> dict[str, list[bool]]:
    """For each text that has a rationale, which items of `text.split()` are marked.

    A row has either `selected_text`, a stretch of its text; or `annotations`, a list of objects whose `mask` has a 0
    or 1 for each item, in which case an item is marked if most people marked it.
    """
    rationales = {}
    for origin, row in read_rows(path, columns):
        text = as_text(row.get(columns.find("text", list(row)) or ""))
        try:
            if row.get("annotations"):
                rationales[text] = _by_majority(row, text)
            elif selected := as_text(row.get("selected_text")).strip():
                rationales[text] = _by_span(selected, text)
        except (KeyError, TypeError, ValueError):
            raise InputError(
                f"{origin}: the rationale does not fit the text. selected_text must be a stretch of it, and each of "
                "the annotations needs a mask with a 0 or 1 for each of its space-separated words."
            ) from None
    return rationales
