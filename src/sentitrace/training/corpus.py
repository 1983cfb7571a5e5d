"""Gathers the data that the arguments name."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..common.errors import InputError
from ..common.label_values import label_number
from ..common.problems import REGRESSION, SINGLE_LABEL
from ..corpora.examples import Corpus, Example, usable
from ..corpora.hub_datasets import HubReading, load_hub_dataset
from ..corpora.labelled_files import read_examples
from ..corpora.tasks import load_task
from ..tables.columns import Columns
from .arguments import DataArguments
from .classes import with_problem
from .holding_out import hold_out
from .options import Options
from .run_arguments import RunArguments


def divide(examples: Sequence[Example], count: int | None, seed: int) -> tuple[list[Example], list[Example]]:
    """A seeded sample of `count` examples (all, if None) and the rest, both in their own order."""
    size = len(examples) if count is None else min(count, len(examples))
    chosen = set(random.Random(seed).sample(range(len(examples)), size))
    sample = [example for index, example in enumerate(examples) if index in chosen]
    rest = [example for index, example in enumerate(examples) if index not in chosen]
    return sample, rest


def gather(options: Options, taught: Corpus | None = None) -> Corpus:
    """Exactly the splits that the run needs. "test" keeps its blank rows, so that predictions line up with them.

    `taught` is what a teacher has labelled, for a run that has nothing else to train on.
    """
    data, run = options.data, options.run
    _check_ranges(data)
    if not (run.needs_training_texts or run.needs_validation or run.do_predict):
        _check_only_opinions(data, run)
        return Corpus({})
    corpus = _read(options) if taught is None or data.sources else taught
    if taught is not None:
        corpus = Corpus(corpus.splits | taught.splits, taught.labels)
    if run.do_train and "train" in corpus.splits:
        corpus = with_problem(corpus, options)
    found = dict(corpus.splits)
    splits = {}
    if run.needs_training_texts:
        train = _training_examples(found, run)
        if run.do_train and "validation" not in found:
            found["validation"], train = hold_out(train, run.seed, by_label=corpus.problem == SINGLE_LABEL)
        splits["train"], _ = divide(train, data.max_train_samples, run.seed)
    if run.needs_validation:
        if "validation" not in found:
            flag = "--do_eval" if run.do_eval else "--calibrate"
            raise InputError(f"{flag} needs a --validation_file, or a data set with a validation split.")
        splits["validation"], _ = divide(usable(found["validation"]), data.max_eval_samples, run.seed)
    if run.do_predict:
        if "test" not in found and "validation" not in found:
            raise InputError("--do_predict needs a --test_file, or a data set with a test split.")
        splits["test"] = found.get("test") or found["validation"]
        splits["test"] = splits["test"][: options.script.max_predict_samples]
    return replace(corpus, splits=splits)


def _check_only_opinions(data: DataArguments, run: RunArguments) -> None:
    """Refuse the options that a run which only fits opinions would not use."""
    plain = DataArguments(opinion_files=data.opinion_files)
    unused = [name for name, value in vars(data).items() if value != getattr(plain, name)]
    unused += [name for name in ("learning_rate", "head_learning_rate", "num_train_epochs") if getattr(run, name)]
    if unused:
        raise InputError(
            f"--fit_opinions learns from --opinion_files alone, by a schedule of its own, so --{unused[0]} has no use "
            "without --do_train."
        )


def _check_ranges(data: DataArguments) -> None:
    for name in ("max_train_samples", "max_eval_samples"):
        count = getattr(data, name)
        if count is not None and count < 1:
            raise InputError(f"--{name} must be at least 1, but is {count}.")
    if not 0 <= data.phrase_label_share <= 1:
        raise InputError(f"--phrase_label_share must be from 0 to 1, but is {data.phrase_label_share}.")


def data_columns(options: Options) -> Columns:
    """The columns that the arguments name."""
    data, script = options.data, options.script
    text, *more_texts = script.text_column_names.split(",") if script.text_column_names else [data.text_column]
    delimiter = script.text_column_delimiter.replace("\\n", "\n").replace("\\t", "\t")
    more = tuple(name for name in more_texts if name)
    return Columns(text, data.label_column, more_texts=more, delimiter=delimiter, pair=data.pair_column)


def _read(options: Options) -> Corpus:
    corpus = _read_source(options)
    test = corpus.splits.get("test", [])
    if options.glue_task and test and all(label_number(example.label or "") == -1 for example in test):
        # That is how GLUE hides its test labels.
        return replace(corpus, splits=corpus.splits | {"test": [replace(example, label=None) for example in test]})
    return corpus


def _read_source(options: Options) -> Corpus:
    data, run, script = options.data, options.run, options.script
    files = {"train": data.train_file, "validation": data.validation_file, "test": data.test_file}
    paths = {split: Path(file) for split, file in files.items() if file}
    if len(data.sources) != 1:
        raise InputError("Give one source of data: --task_name, --dataset_name, or --train_file and its companions.")
    columns = data_columns(options)
    if data.task_name:
        is_wanted = {
            "train": run.needs_training_texts,
            "validation": run.needs_validation,
            "test": run.do_predict,
        }
        return load_task(data.task_name, data.data_dir, [split for split in is_wanted if is_wanted[split]])
    if data.dataset_name:
        removed = script.remove_splits.split(",") if script.remove_splits else []
        reading = HubReading(script.split_names, removed, names_classes=data.problem_type != REGRESSION)
        return load_hub_dataset(data.dataset_name, data.dataset_config_name, columns, reading=reading)
    needs_labels = {"train": run.do_train, "validation": True, "test": False}
    splits = {split: read_examples(path, columns, needs_labels=needs_labels[split]) for split, path in paths.items()}
    return Corpus(splits)


def _training_examples(found: Mapping[str, list[Example]], run: RunArguments) -> list[Example]:
    """The labelled examples or, for a run that only fits heads, the bare texts."""
    if "train" not in found:
        need = "--do_train needs training data" if run.do_train else "--fit_effects needs texts"
        raise InputError(f"{need}: a --train_file, or a data set with a train split.")
    if run.do_train:
        return usable(found["train"])
    return [replace(example, label=None, classes=None, tree=None) for example in found["train"]]
