"""Gathers the data that the arguments name."""

import logging
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..common.errors import InputError
from ..corpora.examples import Corpus, Example, usable
from ..corpora.hub_datasets import load_hub_dataset
from ..corpora.labelled_files import read_examples
from ..corpora.tasks import load_task
from ..tables.columns import Columns
from .arguments import DataArguments
from .run_arguments import RunArguments

logger = logging.getLogger(__name__)


def divide(examples: Sequence[Example], count: int | None, seed: int) -> tuple[list[Example], list[Example]]:
    """A seeded sample of `count` examples (all, if None) and the rest, both in their own order."""
    size = len(examples) if count is None else min(count, len(examples))
    chosen = set(random.Random(seed).sample(range(len(examples)), size))
    return (
        [example for index, example in enumerate(examples) if index in chosen],
        [example for index, example in enumerate(examples) if index not in chosen],
    )


def _read(data: DataArguments, run: RunArguments) -> Corpus:
    files = {"train": data.train_file, "validation": data.validation_file, "test": data.test_file}
    if [bool(data.task_name), bool(data.dataset_name), any(files.values())].count(True) != 1:
        raise InputError("Give one source of data: --task_name, --dataset_name, or --train_file and its companions.")
    columns = Columns(data.text_column, data.label_column)
    if data.task_name:
        wanted = {
            "train": run.do_train or run.fit_effects,
            "validation": run.do_train or run.do_eval,
            "test": run.do_predict,
        }
        return load_task(data.task_name, data.data_dir, [split for split in wanted if wanted[split]])
    if data.dataset_name:
        return load_hub_dataset(data.dataset_name, data.dataset_config_name, columns)
    return Corpus(
        {
            split: read_examples(
                Path(file), columns, needs_labels=split == "validation" or (split == "train" and run.do_train)
            )
            for split, file in files.items()
            if file
        }
    )


def gather(data: DataArguments, run: RunArguments) -> Corpus:
    """Exactly the splits that the run needs. "test" keeps its blank rows, so that predictions line up with them."""
    for name in ("max_train_samples", "max_eval_samples"):
        if (count := getattr(data, name)) is not None and count < 1:
            raise InputError(f"--{name} must be at least 1, but is {count}.")
    if not 0 <= data.phrase_label_share <= 1:
        raise InputError(f"--phrase_label_share must be from 0 to 1, but is {data.phrase_label_share}.")
    corpus = _read(data, run)
    found, splits = dict(corpus.splits), {}
    if run.do_train:
        if "train" not in found:
            raise InputError("--do_train needs training data: a --train_file, or a data set with a train split.")
        train = usable(found["train"])
        if "validation" not in found:
            found["validation"], train = divide(train, max(1, len(train) // 10), run.seed)
            logger.warning(
                "There is no validation data, so %d training examples are held out.", len(found["validation"])
            )
        splits["train"], _ = divide(train, data.max_train_samples, run.seed)
    elif run.fit_effects:
        if "train" not in found:
            raise InputError("--fit_effects needs texts: a --train_file, or a data set with a train split.")
        splits["train"], _ = divide(
            [replace(row, label=None, tree=None) for row in found["train"]], data.max_train_samples, run.seed
        )
    if run.do_train or run.do_eval:
        if "validation" not in found:
            raise InputError("--do_eval needs a --validation_file, or a data set with a validation split.")
        splits["validation"], _ = divide(usable(found["validation"]), data.max_eval_samples, run.seed)
    if run.do_predict:
        if "test" not in found and "validation" not in found:
            raise InputError("--do_predict needs a --test_file, or a data set with a test split.")
        splits["test"] = found.get("test") or found["validation"]
    return Corpus(splits, corpus.labels)
