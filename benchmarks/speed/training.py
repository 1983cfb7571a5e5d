"""The time of a training step under the stock Trainer: each of our models, and the stock classifier on its encoder.

They take turns on the same SST sentences, in batches of like length, training every weight. SentiBERT gets the trees.
"""

import argparse
import tempfile
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import torch
from transformers import (
    AutoModelForSequenceClassification,
    DataCollatorWithPadding,
    PreTrainedModel,
    Trainer,
    TrainerCallback,
    TrainingArguments,
    set_seed,
)

from sentitrace import SentiBertForPhraseClassification, TraceNetForSequenceClassification, TreeCollator, TreeProcessor
from sentitrace.corpora.examples import Example
from sentitrace.corpora.tasks import load_task

from ..arguments import add_data
from ..recording import record
from . import RESULTS
from .contestants import MINILM, ROBERTA

SEED = 42
BATCH_SIZE = 32
# In each round, after one that warms up and is not counted.
STEPS = 2
ENCODERS = {"roberta-base": ROBERTA, "minilm": MINILM}


class _Clock(TrainerCallback):
    def __init__(self) -> None:
        self.times: list[float] = []

    def on_step_end(self, *_: object, **__: object) -> None:
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        self.times.append(time.perf_counter())


@dataclass(frozen=True)
class _Learner:
    """A model, and how its batches are made."""

    model: PreTrainedModel
    process: Callable[[Example], Mapping[str, object]]
    collator: TreeCollator | DataCollatorWithPadding

    def seconds(self, examples: list[Example], label2id: Mapping[str, int]) -> float:
        """For the steps after the first, with their collation."""
        rows = [{**self.process(example), "label": label2id[str(example.label)]} for example in examples]
        clock = _Clock()
        with tempfile.TemporaryDirectory() as folder:
            arguments = TrainingArguments(
                folder,
                num_train_epochs=1,
                per_device_train_batch_size=BATCH_SIZE,
                train_sampling_strategy="sequential",
                save_strategy="no",
                disable_tqdm=True,
            )
            Trainer(self.model, arguments, self.collator, rows, callbacks=[clock]).train()
        return clock.times[-1] - clock.times[0]


def _learners(encoder: str, label2id: Mapping[str, int]) -> dict[str, _Learner]:
    id2label = {number: label for label, number in label2id.items()}
    processor = TreeProcessor.from_pretrained(encoder)
    return {
        "stock": _Learner(
            AutoModelForSequenceClassification.from_pretrained(encoder, id2label=id2label),
            lambda example: processor.tokenizer(example.text),
            DataCollatorWithPadding(processor.tokenizer),
        ),
        "sentibert": _Learner(
            SentiBertForPhraseClassification.from_encoder(encoder, id2label=id2label),
            lambda example: processor(example.tree, label2id=label2id),
            TreeCollator(processor),
        ),
        "tracenet": _Learner(
            TraceNetForSequenceClassification.from_encoder(encoder, id2label=id2label),
            lambda example: processor(example.text),
            TreeCollator(processor),
        ),
    }


def measure(encoder: str, rounds: list[list[Example]], labels: list[str]) -> dict[str, dict[str, float]]:
    """Each model's seconds a step, and their ratio to the stock classifier's. Each round, another goes first."""
    label2id = {label: number for number, label in enumerate(labels)}
    learners = _learners(encoder, label2id)
    seconds = dict.fromkeys(learners, 0.0)
    turns = deque(learners)
    for examples in rounds:
        for name in turns:
            seconds[name] += learners[name].seconds(examples, label2id) / (STEPS * len(rounds))
        turns.rotate(-1)
    return {name: {"seconds_per_step": seconds[name], "ratio": seconds[name] / seconds["stock"]} for name in learners}


def main() -> None:
    """Take the rounds from evenly spaced places in the order of length."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_data(parser)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    set_seed(SEED)
    corpus = load_task("sst5", arguments.data / "sst", ["train"])
    labels = list(corpus.labels or ())
    examples = sorted(corpus.splits["train"], key=lambda example: len(example.text))
    starts = [int((index + 0.5) * len(examples) / arguments.rounds) for index in range(arguments.rounds)]
    rounds = [examples[start : start + (STEPS + 1) * BATCH_SIZE] for start in starts]
    results = {name: measure(encoder, rounds, labels) for name, encoder in ENCODERS.items()}
    record(RESULTS, "training-speed", SEED, results)


if __name__ == "__main__":
    main()
