"""The kind of problem that a run trains, and its classes."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import torch

from ..common.errors import InputError
from ..common.label_values import evenly_spaced, side_of
from ..common.problems import MULTI_LABEL, REGRESSION, SINGLE_LABEL
from ..configuration.configuration_base import LabelValues
from ..corpora.examples import Corpus, Example, find_labels, label_key
from ..corpora.targets import are_numbers, as_problem, find_problem, target_of
from ..loading.models import MODEL_CLASSES, stored_config
from ..modeling.modeling_base import SentiTracePreTrainedModel
from .options import Options

logger = logging.getLogger(__name__)

MAX_CLASSES = 1000
# More than any distance on one side of the scale.
_ACROSS_SIDES = 2


@dataclass(frozen=True)
class Classes:
    """Class names and, if the user gave their order, each one's place from -1 to 1. A regression has a range."""

    labels: list[str]
    given_values: list[float] | None = None
    problem: str = SINGLE_LABEL
    target_range: list[float] | None = None

    @property
    def problem_type(self) -> str | None:
        """The config's field of that name."""
        return None if self.problem == SINGLE_LABEL else self.problem

    @property
    def label_values(self) -> LabelValues:
        """The config's field of that name."""
        return "infer" if self.given_values is None else self.given_values


def _choose_problem(options: Options, train: Sequence[Example]) -> str:
    data = options.data
    if data.problem_type:
        return data.problem_type
    if data.task_name or data.label_order:
        return SINGLE_LABEL
    problem = find_problem(train)
    if problem == SINGLE_LABEL and are_numbers(train) and _starts_from_regression(options):
        problem = REGRESSION
    if problem == REGRESSION and options.script.do_regression is False:
        return SINGLE_LABEL
    if problem != SINGLE_LABEL:
        logger.warning("The labels are taken for %s. --problem_type chooses another kind.", problem)
    return problem


def _starts_from_regression(options: Options) -> bool:
    name = options.model.model_name_or_path
    stored = {} if Path(name).is_file() else stored_config(name, options.model.model_revision)
    return stored.get("model_type") in MODEL_CLASSES and stored.get("target_range") is not None


def with_problem(corpus: Corpus, options: Options) -> Corpus:
    """The corpus with its kind of problem and its classes, found before a rare class can be set aside."""
    problem = _choose_problem(options, corpus.splits["train"])
    _check_options_suit(options, problem, reads_pairs=any(example.pair for example in corpus.splits["train"]))
    splits = {split: as_problem(examples, problem) for split, examples in corpus.splits.items()}
    if problem == REGRESSION:
        return Corpus(splits, None, problem)
    # Among many rare topics, some stand only in the validation or test data.
    examples = chain(*splits.values()) if problem == MULTI_LABEL else splits["train"]
    return Corpus(
        splits, corpus.labels or find_labels(example for example in examples if example.text.strip()), problem
    )


def _check_options_suit(options: Options, problem: str, reads_pairs: bool) -> None:
    data, run = options.data, options.run
    refused: dict[str, object] = {}
    if reads_pairs:
        refused = {"augment": run.augment, "teacher": data.teacher}
    if problem != SINGLE_LABEL:
        refused = {"augment": run.augment, "calibrate": run.calibrate, "teacher": data.teacher}
        refused |= {"extra_files": data.extra_files, "label_order": data.label_order}
    if problem == REGRESSION:
        refused["class_weights"] = data.class_weights
    for name, is_given in refused.items():
        if is_given:
            raise InputError(f"--{name} does not go with {'pairs of texts' if problem == SINGLE_LABEL else problem}.")


def choose_classes(corpus: Corpus, label_order: Sequence[str] | None) -> Classes:
    """Those of --label_order, or else the data's."""
    if corpus.problem == REGRESSION:
        targets = [target_of(example) for example in corpus.splits["train"] if example.label is not None]
        if len(set(targets)) < 2:
            raise InputError("A regression needs two or more different values to train on. Check the label column.")
        return Classes(["LABEL_0"], problem=REGRESSION, target_range=[min(targets), max(targets)])
    if label_order:
        labels = _split_label_order(label_order)
        distinct = set(map(label_key, labels))
        if len(labels) < 2 or len(distinct) < len(labels):
            raise InputError(f"--label_order needs two or more distinct labels, but has {labels}.")
        return Classes(labels, evenly_spaced(len(labels)))
    labels = list(corpus.labels or ())
    if not 2 <= len(labels) <= MAX_CLASSES:
        raise InputError(
            f"Training needs from 2 to {MAX_CLASSES:,} classes, but the data has {len(labels):,}: {labels[:3]}. "
            "Check the label column."
        )
    return Classes(labels, problem=corpus.problem)


def _split_label_order(words: Sequence[str]) -> list[str]:
    """If there is a comma, only commas part the labels, so that a label may hold a space."""
    joined = " ".join(words)
    labels = joined.split(",") if "," in joined else words
    return [label.strip() for label in labels]


def _ancestors(old_values: Sequence[float], new_values: Sequence[float]) -> torch.Tensor:
    """New classes × old ones: the old that each new class starts as the mean of.

    Those are the ones on its side to which it is the nearest new class or, failing any, the one nearest to it.
    """
    old, new = torch.tensor(old_values), torch.tensor(new_values)
    is_across = torch.tensor([[side_of(to) != side_of(of) for of in old_values] for to in new_values])
    distances = (new[:, None] - old).abs() + _ACROSS_SIDES * is_across
    members = (distances == distances.amin(0)) & ~is_across
    nearest = distances == distances.amin(1, keepdim=True)
    chosen = torch.where(members.any(1, keepdim=True), members, nearest).float()
    return chosen / chosen.sum(1, keepdim=True)


def _by_class(model: SentiTracePreTrainedModel) -> dict[str, torch.Tensor]:
    """The tensors that have a row for each class."""
    layers = ("classifier.", "verdict_head.correction.")
    return {name: tensor for name, tensor in model.state_dict().items() if name.startswith(layers)}


def _change_classes(model: SentiTracePreTrainedModel, classes: Classes) -> None:
    """If old and new classes both have an order, the new start from the old, so phrases keep their meaning."""
    old_values, old_tensors = model.config.label_values, _by_class(model)
    model.replace_classifier(
        classes.labels, classes.label_values, problem_type=classes.problem_type, target_range=classes.target_range
    )
    if old_values is None or model.config.label_values is None:
        return
    ancestors = _ancestors(old_values, model.config.label_values)
    for name, tensor in _by_class(model).items():
        tensor.copy_(ancestors.to(tensor) @ old_tensors[name])


def adopt_classes(model: SentiTracePreTrainedModel, classes: Classes) -> None:
    """Give a trained model a run's classes. Its classifier stays if they differ only in spelling and order."""
    keys = [label_key(label) for label in classes.labels]
    model_keys = [label_key(label) for label in model.config.labels]
    if sorted(keys) != sorted(model_keys) or classes.problem != model.config.problem:
        _change_classes(model, classes)
        return
    if classes.target_range is not None:
        (low, high), (old_low, old_high) = classes.target_range, model.config.target_range
        if low < old_low or high > old_high:
            model.config.target_range = classes.target_range
    places = [keys.index(key) for key in model_keys]
    values = model.config.label_values
    if classes.given_values is not None:
        values = [classes.given_values[place] for place in places]
    model.config.set_labels([classes.labels[place] for place in places], values)
