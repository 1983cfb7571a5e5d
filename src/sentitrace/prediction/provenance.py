"""The last column of JSON Lines and Parquet results, which tells `sentitrace report` how they were made."""

from collections.abc import Sequence

from ..report.page import Subject
from ..tables.result_types import Kind

COLUMN = "provenance"
_FIELDS: dict[str, Kind] = {"file": str, "column": str, "model": str, "headings": [str]}


def kind(text_columns: Sequence[str]) -> Kind:
    """Several text columns are listed under "columns", and then "column" is null."""
    return {**_FIELDS, "columns": [str]} if len(text_columns) > 1 else _FIELDS


def cell(subject: Subject, headings: list[str] | None) -> dict[str, object]:
    """A row's value. Each row has its own, so that it outlasts filtering and joining files.

    `headings` are those of the model's topics that the row's themes rest on; None if the model finds no opinions.
    """
    made: dict[str, object] = {"file": subject.file, "column": None, "model": subject.model, "headings": headings}
    if len(subject.columns) > 1:
        return made | {"columns": list(subject.columns)}
    return made | {"column": subject.columns[0]}
