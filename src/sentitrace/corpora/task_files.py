"""Reads the tasks other than SST, each from a folder of files as its organisers wrote them."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ..common.errors import InputError, MissingFileError
from ..tables.columns import Columns
from ..tables.decoding import decode, iterate_lines, read_bytes
from ..tables.reading import read_table
from .examples import Example, rename_labels
from .labelled_files import examples_from_table

logger = logging.getLogger(__name__)

Splits = dict[str, list[Example]]
INTENSITIES = ("none", "low", "moderate", "high")
STARS = ("1 star", "2 stars", "3 stars", "4 stars", "5 stars")
_SUFFIXES = (".csv", ".json", ".jsonl", ".parquet", ".tsv", ".txt")
_SPLIT_NAMES = {"train": "train", "validation": "dev|valid", "test": "test"}
# SemEval-2017 trains on every earlier year's files, whatever their names say.
_TWITTER_NAMES = {"train": r"^twitter-201[3-6]", "test": r"2017.*test|test.*2017"}


def _find(folder: Path, patterns: Mapping[str, str]) -> dict[str, list[Path]]:
    """The files of each split that the folder has."""
    if not folder.is_dir():
        raise MissingFileError(f"{folder}: there is no such folder.")
    files = sorted(path for path in folder.iterdir() if path.suffix.lower() in _SUFFIXES and path.name[0] != ".")
    found = {}
    for split, pattern in patterns.items():
        if paths := [path for path in files if re.search(pattern, path.stem.lower())]:
            found[split] = paths
    if not found:
        listed = " or ".join(map(repr, patterns.values()))
        raise MissingFileError(f"{folder}: there is no data file whose name matches {listed}.")
    return found


def _read_all(folder: Path, patterns: Mapping[str, str], read_file: Callable[[Path], Iterator[Example]]) -> Splits:
    files = _find(folder, patterns)
    return {split: list(chain.from_iterable(map(read_file, paths))) for split, paths in files.items()}


def _records(path: Path, fields: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """The place and cells of each line of a tab-separated file without quoting."""
    for number, line in enumerate(iterate_lines(decode(read_bytes(path), path)), start=1):
        if not line.strip():
            continue
        origin = f"{path}, line {number}"
        cells = line.rstrip("\r\n").split("\t")
        if len(cells) < len(fields):
            raise InputError(f"{origin}: expected {', '.join(fields)}, with tabs between them.")
        yield origin, cells


def _unescape(text: str) -> str:
    """Undo JSON's escapes of code points, which some years' tweets have, and join the surrogate pairs among them."""
    text = re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _tweets(path: Path) -> Iterator[Example]:
    for origin, (_, label, text, *_) in _records(path, ("id", "label", "text")):
        yield Example(_unescape(text), label, origin)


def _intensities(path: Path) -> Iterator[Example]:
    """Rows of the organisers' files, or of the same without the id and with the intensity's name after it."""
    records = _records(path, ("ID", "Tweet", "Affect Dimension", "Intensity Class"))
    _, header = next(records, ("", ["id"]))
    first = 1 if header[0].strip().lower() == "id" else 0
    for origin, cells in records:
        text, emotion, intensity = cells[first : first + 3]
        example = Example(text.replace("\\n", "\n"), intensity.partition(":")[0], origin, group=emotion.strip())
        yield from rename_labels([example], dict(zip("0123", INTENSITIES, strict=True)))


def _dialogues(path: Path) -> Iterator[Example]:
    for origin, cells in _records(path, ("id", "turn1", "turn2", "turn3")):
        if cells[1] != "turn1":
            label = cells[4].strip() if len(cells) > 4 else ""
            yield Example("\n\n".join(cells[1:4]), label or None, origin)


def _reviews(path: Path) -> list[Example]:
    table = read_table(path, read_bytes(path), Columns())
    if table.names != ["column_1", "column_2"]:
        return examples_from_table(table, Columns(), needs_labels=True)
    # Zhang et al.'s files: the stars, and then the text with its line breaks escaped.
    examples = examples_from_table(table, Columns("column_2", "column_1"), needs_labels=True)
    return [replace(example, text=example.text.replace("\\n", "\n").replace('\\"', '"')) for example in examples]


def read_twitter(folder: Path) -> Splits:
    """SemEval-2017 task 4A (Rosenthal et al.)."""
    return _read_all(folder, _TWITTER_NAMES, _tweets)


def read_emoint(folder: Path) -> Splits:
    """SemEval-2018 task 1, EI-oc (Mohammad et al.), with each example's emotion as its group."""
    return _read_all(folder, _SPLIT_NAMES, _intensities)


def read_emocontext(folder: Path) -> Splits:
    """SemEval-2019 task 3 (Chatterjee et al.), with a paragraph for each turn. Unlabelled copies are passed over."""
    splits = _read_all(folder, _SPLIT_NAMES, _dialogues)
    for split, examples in splits.items():
        if labelled := [example for example in examples if example.label]:
            splits[split] = labelled
    return splits


def read_yelp(folder: Path) -> Splits:
    """Reviews with stars, from one file for each split. Without a test file, the validation file is the test."""
    # The folder may hold other reviews too.
    has_named = any(re.search("yelp.*train|train.*yelp", path.stem.lower()) for path in folder.glob("*"))
    named = "^(?=.*yelp).*" if has_named else ""
    files = _find(folder, {split: f"{named}(?:{pattern})" for split, pattern in _SPLIT_NAMES.items()})
    if "test" not in files and "validation" in files:
        files["test"] = files.pop("validation")
    logger.warning("Reading %s.", ", ".join(f"{paths[0].name} as the {split} data" for split, paths in files.items()))
    return {split: _reviews(paths[0]) for split, paths in files.items()}
