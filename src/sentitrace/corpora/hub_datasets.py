"""Examples from a data set on the Hub."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import datasets

from ..common.errors import FileError, InputError
from ..tables.columns import Columns
from ..tables.grids import Table
from .examples import Corpus, Example
from .labelled_files import examples_from_table

_SPLITS = {
    "train": ("train",),
    "validation": ("validation", "valid", "dev", "validation_matched"),
    "test": ("test", "test_matched"),
}


@dataclass(frozen=True)
class HubReading:
    """How to read a data set.

    Attributes:
        split_names: Its name for any of our splits that has none of the usual ones.
        removed: Its splits that are not to be read.
        names_classes: Whether the numbers of a `ClassLabel` column become their names.
    """

    split_names: Mapping[str, str] = field(default_factory=dict)
    removed: Collection[str] = ()
    names_classes: bool = True

    def choose_splits(self, name: str, present: Collection[str]) -> dict[str, str]:
        """The data set's name for each of our splits that it has."""
        for asked in (*self.split_names.values(), *self.removed):
            if asked not in present:
                raise InputError(f"The data set '{name}' has no split {asked!r}, only {', '.join(present)}.")
        free = set(present) - {*self.removed, *self.split_names.values()}
        chosen = dict(self.split_names)
        for split, aliases in _SPLITS.items():
            if usual := [alias for alias in aliases if alias in free]:
                chosen.setdefault(split, usual[0])
        return chosen


def _name_classes(examples: Sequence[Example], labels: Sequence[str]) -> list[Example]:
    """Turn class numbers into names. A hidden test label is -1, and so becomes None."""
    names = {str(index): label for index, label in enumerate(labels)}
    named = []
    for example in examples:
        if example.classes is None:
            named.append(replace(example, label=names.get(example.label or "")))
        else:
            named.append(example.with_classes(names.get(number, "") for number in example.classes))
    return named


def load_hub_dataset(
    name: str, config_name: str | None, columns: Columns, revision: str | None = None, reading: HubReading | None = None
) -> Corpus:
    """Read every usual split that the data set has, keeping the names of a `ClassLabel` column."""
    reading = reading or HubReading()
    try:
        dataset = datasets.load_dataset(name, config_name, revision=revision)
    except Exception as error:  # The library has no common base for its errors.
        reason = " ".join(str(error).split())
        raise FileError(f"Cannot load the data set '{name}': {reason}") from error
    splits = {}
    labels = None
    for split, alias in reading.choose_splits(name, list(map(str, dataset))).items():
        part = dataset[alias]
        rows = [(f"{name}, {alias} row {number}", row) for number, row in enumerate(part, start=1)]
        table = Table(name, part.column_names, rows.__iter__)
        examples = examples_from_table(table, columns, needs_labels=split != "test")
        feature = part.features.get(columns.find("label", part.column_names))
        # A list of classes describes its items.
        feature = getattr(feature, "feature", feature)
        if isinstance(feature, datasets.ClassLabel) and reading.names_classes:
            labels = feature.names
            examples = _name_classes(examples, labels)
        splits[split] = examples
    return Corpus(splits, labels)
