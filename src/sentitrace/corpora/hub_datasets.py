"""Examples from a data set on the Hub."""

from dataclasses import replace

import datasets

from ..tables.columns import Columns
from ..tables.grids import Table
from .examples import Corpus
from .labelled_files import examples_from_table

_SPLITS = {"train": ("train",), "validation": ("validation", "valid", "dev"), "test": ("test",)}


def load_hub_dataset(name: str, config_name: str | None, columns: Columns) -> Corpus:
    """Read every usual split that the data set has, keeping the names of a `ClassLabel` column."""
    try:
        dataset = datasets.load_dataset(name, config_name)
    except Exception as error:  # The library has no common base for its errors.
        raise OSError(f"Cannot load the data set '{name}': {' '.join(str(error).split())}") from error
    splits, labels = {}, None
    for split, aliases in _SPLITS.items():
        if (alias := next((alias for alias in aliases if alias in dataset), None)) is None:
            continue
        table = dataset[alias]
        rows = [(f"{name}, {alias} row {number}", row) for number, row in enumerate(table, start=1)]
        examples = examples_from_table(
            Table(name, table.column_names, rows.__iter__), columns, needs_labels=split != "test"
        )
        feature = table.features.get(columns.find("label", table.column_names))
        if isinstance(feature, datasets.ClassLabel):
            labels = feature.names
            # A hidden test label is -1, and so becomes None.
            names = {str(index): label for index, label in enumerate(labels)}
            examples = [replace(example, label=names.get(example.label or "")) for example in examples]
        splits[split] = examples
    return Corpus(splits, labels)
