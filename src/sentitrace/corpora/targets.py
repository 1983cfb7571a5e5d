"""What the examples' labels are: a class each, several classes each, or numbers."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

from ..common.errors import InputError
from ..common.label_values import label_number
from ..common.problems import MULTI_LABEL, REGRESSION, SINGLE_LABEL
from ..inference.backend import ModelInfo
from .examples import Example

logger = logging.getLogger(__name__)

_QUOTED = r""""[^"]*"|'[^']*'"""
# A list in a CSV cell, as JSON, pandas or NumPy writes one.
_WRITTEN_LIST = re.compile(rf"\[(?:{_QUOTED}|[\d.,\s])*\]")
_WITH_COMMA = re.compile(r"[-+]?\d+(?:,(\d+))?")
_ITEM = re.compile(rf"{_QUOTED}|[\d.]+")


def are_numbers(examples: Sequence[Example]) -> bool:
    """Whether every label is a number."""
    return all(label_number(example.label) is not None for example in examples if example.label is not None)


def find_problem(examples: Sequence[Example]) -> str:
    """Lists are multi-label, and numbers are a regression's if any is not whole. A tree's labels are classes."""
    labelled = [example for example in examples if example.label is not None and example.tree is None]
    if any(example.classes is not None or _WRITTEN_LIST.fullmatch(str(example.label)) for example in labelled):
        return MULTI_LABEL
    numbers = [number for example in labelled if (number := label_number(str(example.label))) is not None]
    # A stray word among the numbers is then refused, where it would else make a class of every number.
    if 2 * len(numbers) > len(labelled) and not all(number.is_integer() for number in numbers):
        return REGRESSION
    if _has_decimal_commas(labelled):
        logger.warning("Labels such as 3,5 are taken for classes. For numbers or lists, give --problem_type.")
    return SINGLE_LABEL


def _has_decimal_commas(examples: Sequence[Example]) -> bool:
    """Whether the labels are numbers with commas, of which some cannot be parting thousands."""
    matches = [_WITH_COMMA.fullmatch(example.label) for example in examples if example.label is not None]
    return all(matches) and any(match and match[1] and len(match[1]) != 3 for match in matches)


def target_of(example: Example) -> float:
    """A regression's label."""
    number = label_number(str(example.label))
    if number is None:
        raise InputError(f"{example.origin}: a regression needs a number as its label, not {example.label!r}.")
    return number


def as_problem(examples: Sequence[Example], problem: str) -> list[Example]:
    """The examples with their labels read for a kind of problem. One that does not suit it is refused."""
    if problem != SINGLE_LABEL:
        # Phrases have a class each, so for the other kinds a tree only teaches the parser.
        examples = [replace(example, tree=example.tree and example.tree.relabel({})) for example in examples]
    if problem == MULTI_LABEL:
        return _name_flags([_with_split_label(example) for example in examples])
    if problem == REGRESSION and _has_decimal_commas(examples):
        examples = [replace(example, label=example.label and example.label.replace(",", ".")) for example in examples]
    for example in examples:
        if example.classes is not None:
            raise InputError(f"{example.origin}: the label is a list, which only multi-label classification takes.")
        if problem == REGRESSION and example.label is not None:
            target_of(example)
    return list(examples)


def _with_split_label(example: Example) -> Example:
    if example.label is None or example.classes is not None:
        return example
    if _WRITTEN_LIST.fullmatch(example.label):
        return example.with_classes(item.strip("\"'") for item in _ITEM.findall(example.label))
    return example.with_classes(re.split(r"[,;|]", example.label.removeprefix("[").removesuffix("]")))


def _name_flags(examples: list[Example]) -> list[Example]:
    """If every list is a 0 or 1 for each class, name the classes by their places."""
    rows = [example.classes for example in examples if example.classes is not None]
    numbers = {label_number(name) for row in rows for name in row}
    if numbers != {0, 1} or len(set(map(len, rows))) > 1 or len(rows[0]) < 2:
        return examples
    named = []
    for example in examples:
        if example.classes is not None:
            example = example.with_classes(str(place) for place, flag in enumerate(example.classes) if float(flag))
        named.append(example)
    return named


def suited_to(info: ModelInfo, examples: Sequence[Example]) -> list[Example]:
    """The examples as a model takes them: with its kind of label, and with second texts only if it reads pairs."""
    if not info.reads_pairs and any(example.pair for example in examples):
        logger.warning("%s: the model was not trained on pairs, so only first texts are read.", examples[0].origin)
        examples = [replace(example, pair="") for example in examples]
    if info.reads_pairs and examples and not any(example.pair for example in examples):
        raise InputError(f"{examples[0].origin}: the model reads pairs of texts. Choose the pair column.")
    return as_problem(examples, info.problem)
