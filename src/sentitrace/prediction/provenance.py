"""The last column of JSON Lines and Parquet results, which tells `sentitrace report` how they were made."""

import pyarrow

from ..report.page import Subject
from ..tables.result_types import TEXT

COLUMN = "provenance"
TYPE = pyarrow.struct({"file": TEXT, "column": TEXT, "model": TEXT, "headings": pyarrow.list_(TEXT)})


def cell(subject: Subject, headings: list[str] | None) -> dict[str, object]:
    """A row's value. Each row has its own, so that it outlasts filtering and joining files.

    `headings` are those of the model's topics that the row's themes rest on; None if the model finds no opinions.
    """
    return {"file": subject.file, "column": subject.column, "model": subject.model, "headings": headings}
