"""Examples from a data set on the Hub."""

from collections.abc import Sequence
from dataclasses import replace

import datasets

from ..common.errors import FileError
from ..tables.columns import Columns
from ..tables.grids import Table
from .examples import Corpus, Example
from .labelled_files import examples_from_table

_SPLITS = {"train": ("train",), "validation": ("validation", "valid", "dev"), "test": ("test",)}


def _name_classes(examples: Sequence[Example], labels: Sequence[str]) -> list[Example]:
    """Turn class numbers into names. A hidden test label is -1, and so becomes None."""
    names = {str(index): label for index, label in enumerate(labels)}
    return [replace(example, label=names.get(example.label or "")) for example in examples]


def load_hub_dataset(name: str, config_name: str | None, columns: Columns, revision: str | None = None) -> Corpus:
    """Read every usual split that the data set has, keeping the names of a `ClassLabel` column."""
    try:
        dataset = datasets.load_dataset(name, config_name, revision=revision)
    except Exception as error:  # The library has no common base for its errors.
        reason = " ".join(str(error).split())
        raise FileError(f"Cannot load the data set '{name}': {reason}") from error
    splits = {}
    labels = None
    for split, aliases in _SPLITS.items():
        alias = next((alias for alias in aliases if alias in dataset), None)
        if alias is None:
            continue
        part = dataset[alias]
        rows = [(f"{name}, {alias} row {number}", row) for number, row in enumerate(part, start=1)]
        table = Table(name, part.column_names, rows.__iter__)
        examples = examples_from_table(table, columns, needs_labels=split != "test")
        feature = part.features.get(columns.find("label", part.column_names))
        if isinstance(feature, datasets.ClassLabel):
            labels = feature.names
            examples = _name_classes(examples, labels)
        splits[split] = examples
    return Corpus(splits, labels)
