"""Further labelled files that train beside the main data, with the same classes or coarser ones."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..common.errors import InputError
from ..common.label_values import side_of
from ..corpora.examples import Example, rename_labels, usable
from ..corpora.labelled_files import read_examples
from ..evaluation.label_matching import LabelMatcher, match_labels
from ..inference.backend import ModelInfo
from ..tables.columns import Columns
from .arguments import DataArguments
from .corpus import divide
from .rows import SIDE_LABELS

logger = logging.getLogger(__name__)

MAX_HELD_OUT = 200


@dataclass(frozen=True)
class Source:
    """An extra file. `train` has weights and the labels that `RowMaker` takes; `matcher` scores `validation`."""

    name: str
    train: list[Example]
    validation: list[Example]
    matcher: LabelMatcher


def _names(paths: Sequence[Path]) -> list[str]:
    """The files' names in the metrics, numbered if they would clash."""
    stems = [path.stem for path in paths]
    return [stem if stems.count(stem) == 1 else f"{stem}_{number}" for number, stem in enumerate(stems, start=1)]


def _read(path: Path, data: DataArguments) -> list[Example]:
    """Read with the main data's column names, and failing that with the usual ones."""
    try:
        return read_examples(path, Columns(data.text_column, data.label_column, pair=data.pair_column))
    except InputError:
        if data.text_column or data.label_column or data.pair_column:
            return read_examples(path)
        raise


def _side_label(info: ModelInfo, side: str, path: Path) -> str:
    """The label for any of the model's classes on a side."""
    if side not in map(side_of, info.label_values or ()):
        raise InputError(f"{path}: some rows are {side}, but none of the classes {list(info.labels)} is.")
    return SIDE_LABELS[side]


def read_sources(data: DataArguments, info: ModelInfo, seed: int) -> list[Source]:
    """Read `--extra_files`, holding out a tenth of each, up to `MAX_HELD_OUT` examples."""
    paths = [Path(file) for file in data.extra_files or []]
    weights = data.extra_weights or [1.0] * len(paths)
    if len(weights) != len(paths) or not all(0 < weight < float("inf") for weight in weights):
        raise InputError(f"--extra_weights needs a number above 0 for each of the {len(paths)} --extra_files.")
    sources = []
    for name, path, weight in zip(_names(paths), paths, weights, strict=True):
        examples, matcher = match_labels(info, usable(_read(path, data)))
        if any(label != meaning for label, meaning in matcher.names.items()):
            logger.warning("%s: %s", path, matcher.describe())
        validation, train = divide(examples, min(len(examples) // 10, MAX_HELD_OUT), seed)
        if matcher.sides:
            train = rename_labels(train, {side: _side_label(info, side, path) for side in matcher.sides})
        weighted = [replace(example, weight=weight) for example in train]
        sources.append(Source(name, weighted, validation, matcher))
    return sources
