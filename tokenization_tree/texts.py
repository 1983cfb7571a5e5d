"""What counts as a text."""

import math
from collections.abc import Iterable, Mapping
from numbers import Number
from typing import NamedTuple

from ..common.errors import InputTypeError
from .trees import Tree

MAX_TEXT_LENGTH = 1_000_000


class Passage(NamedTuple):
    """A text, and the second text of its pair; that is empty if it has none."""

    text: str
    pair: str = ""


def as_text(value: object) -> str:
    """A table cell as text: a missing value is blank, and a number is read as it is written."""
    if isinstance(value, str):
        return str(value)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, Number):
        return "" if math.isnan(abs(value)) else str(value)  # type: ignore[arg-type]
    raise InputTypeError(f"Expected a text, but got {type(value).__name__}. Pass a string, or a list of strings.")


def as_passage(value: object) -> Passage:
    """A text, or a pair in the form that transformers' pipelines take: {"text": ..., "text_pair": ...}."""
    if isinstance(value, Passage):
        return value
    if isinstance(value, Mapping) and value.keys() == {"text", "text_pair"}:
        return Passage(as_text(value["text"]), as_text(value["text_pair"]).strip())
    return Passage(as_text(value))


def is_one_text(value: object) -> bool:
    """Whether `value` stands for one text rather than a collection of them."""
    return isinstance(value, str | bytes | Mapping | Tree | Passage) or not isinstance(value, Iterable)


def as_list(texts: object) -> list[object]:
    """One text or a collection of them, as a list."""
    if hasattr(texts, "columns") or hasattr(texts, "column_names"):
        raise InputTypeError('Expected texts, but got a whole table. Pass one column, as in table["text"].')
    if isinstance(texts, Iterable) and not is_one_text(texts):
        return list(texts)
    return [texts]
