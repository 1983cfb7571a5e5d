"""The papers' tasks: where each comes from, how it is split, and what scores it."""

import os
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..common.errors import InputError
from ..common.label_values import SIDES
from ..tables.columns import Columns
from .examples import Corpus, Example, rename_labels
from .hub_datasets import load_hub_dataset
from .sst import SST_TASKS, load_sst
from .task_files import INTENSITIES, STARS, Splits, read_emocontext, read_emoint, read_twitter, read_yelp

EMOTIONS = ("anger", "fear", "joy", "sadness")
# A task's splits are the same for every run, whatever its seed.
_SPLIT_SEED = 0
_MOST_HELD_OUT = 2500
_YELP_SIZES = {"train": 32_500, "validation": 2500, "test": 2500}


@dataclass(frozen=True)
class Task:
    """A task.

    Attributes:
        measure: The score by which it is reported, and by which checkpoints are chosen.
        labels: Its classes. SST's are its own module's, as is its reader.
        read_folder: Reads its folder.
        hub: The Hub data set and configuration to read without a folder. Its classes are in the order of `labels`.
        hub_revision: Its branch, if not the main one.
    """

    measure: str
    labels: Sequence[str] = ()
    read_folder: Callable[[Path], Splits] | None = None
    hub: tuple[str, str | None] | None = None
    hub_revision: str | None = None


_EMOINT = Task("mean_pearson", INTENSITIES, read_emoint)
TASKS = {
    **dict.fromkeys(SST_TASKS, Task("accuracy")),
    "sst-phrase": Task("phrase_accuracy"),
    "yelp5": Task("accuracy", STARS, read_yelp, ("Yelp/yelp_review_full", None)),
    "twitter": Task("average_recall", SIDES, read_twitter, ("cardiffnlp/tweet_eval", "sentiment")),
    "emoint": _EMOINT,
    **{f"emoint-{emotion}": _EMOINT for emotion in EMOTIONS},
    "emocontext": Task(
        "micro_f1",
        ("others", "happy", "sad", "angry"),
        read_emocontext,
        ("SemEvalWorkshop/emo", None),
        # The main branch has only a script, which `datasets` does not run. The Hub keeps the script's rows here.
        hub_revision="refs/convert/parquet",
    ),
}


def _from_hub(name: str, task: Task) -> Splits:
    if task.hub is None:
        raise InputError(f"{name} cannot be downloaded. Give the folder of its files as the data directory.")
    corpus = load_hub_dataset(*task.hub, Columns(), task.hub_revision)
    if corpus.labels is None or len(corpus.labels) != len(task.labels):
        raise InputError(f"{task.hub[0]} has the classes {corpus.labels}, but {name} has {len(task.labels)}.")
    names = dict(zip(corpus.labels, task.labels, strict=True))
    return {split: rename_labels(examples, names) for split, examples in corpus.splits.items()}


def _sample(examples: Sequence[Example], count: int) -> list[Example]:
    chosen = random.Random(_SPLIT_SEED).sample(range(len(examples)), min(count, len(examples)))
    return [examples[index] for index in sorted(chosen)]


def _with_validation(splits: Splits) -> Splits:
    """Hold out a tenth of the training texts if need be. A text that is there twice goes one way."""
    if "validation" in splits or "train" not in splits:
        return splits
    train = splits["train"]
    held_out = {example.text for example in _sample(train, min(len(train) // 10 + 1, _MOST_HELD_OUT))}
    return splits | {
        "train": [example for example in train if example.text not in held_out],
        "validation": [example for example in train if example.text in held_out],
    }


def _adapt_to_task(name: str, split: str, examples: list[Example]) -> list[Example]:
    if name == "yelp5":
        return _sample(examples, _YELP_SIZES[split])
    if name == "emoint":
        # One model serves all four emotions, so each text says which is asked about.
        return [replace(example, text=f"{example.group}: {example.text}") for example in examples]
    if name.startswith("emoint-"):
        return [example for example in examples if example.group == name.removeprefix("emoint-")]
    return examples


def _find_task(name: str) -> Task:
    if name not in TASKS:
        raise InputError(f"There is no task {name!r}. The tasks are {', '.join(TASKS)}.")
    return TASKS[name]


def load_task(name: str, data_dir: str | os.PathLike[str] | None, splits: Iterable[str]) -> Corpus:
    """The named splits of a task, and no others. "dev" is another name for "validation"."""
    task = _find_task(name)
    wanted = {asked: "validation" if asked == "dev" else asked for asked in splits}
    if unknown := set(wanted.values()) - {"train", "validation", "test"}:
        raise InputError(f"There is no split {min(unknown)!r}. The splits are train, dev and test.")
    if task.read_folder is None:
        return load_sst(name, data_dir, wanted)
    found = _from_hub(name, task) if data_dir is None else task.read_folder(Path(data_dir))
    found = _with_validation(found)
    loaded = {}
    for asked, split in wanted.items():
        examples = _adapt_to_task(name, split, found.get(split, []))
        if not examples:
            raise InputError(f"{data_dir or name}: there is no {asked} data for {name}.")
        loaded[asked] = rename_labels(examples, task.labels)
    return Corpus(loaded, task.labels)


def task_measure(name: str | None) -> str:
    """The measure of a task, or of data that is none."""
    return _find_task(name).measure if name else "accuracy"


def check_task_suits(name: str | None, *, has_trees: bool) -> None:
    """Refuse a phrase task for a model without phrases."""
    if name == "sst-phrase" and not has_trees:
        raise InputError("sst-phrase needs a model that labels phrases. For any other, the task is sst5.")
