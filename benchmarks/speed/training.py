"""The time of a training step under the stock Trainer: each of our models, and the stock classifier on its encoder.

They take turns on the same SST sentences, in batches of like length, training every weight. SentiBERT gets the trees.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from contestants import MINILM, ROBERTA
from recording import record
from transformers import (
    AutoModelForSequenceClassification,
    DataCollatorWithPadding,
    Trainer,
    TrainerCallback,
    TrainingArguments,
    set_seed,
)

from sentitrace import SentiBertForPhraseClassification, TraceNetForSequenceClassification, TreeCollator, TreeProcessor
from sentitrace.corpora.examples import Example
from sentitrace.corpora.tasks import load_task

SEED = 42
BATCH_SIZE = 32
# In each round, after one that warms up and is not counted.
STEPS = 2


class _Clock(TrainerCallback):
    def __init__(self) -> None:
        self.times: list[float] = []

    def on_step_end(self, *_: Any, **__: Any) -> None:
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        self.times.append(time.perf_counter())


def _seconds(model: Any, rows: list[Any], collator: Any) -> float:
    """For the steps after the first, with their collation."""
    with tempfile.TemporaryDirectory() as folder:
        settings = {"per_device_train_batch_size": BATCH_SIZE, "train_sampling_strategy": "sequential"}
        arguments = TrainingArguments(folder, num_train_epochs=1, save_strategy="no", disable_tqdm=True, **settings)
        Trainer(model, arguments, collator, rows, callbacks=[clock := _Clock()]).train()
    return clock.times[-1] - clock.times[0]


def measure(encoder: str, rounds: list[list[Example]], labels: list[str]) -> dict[str, Any]:
    """Each model's seconds a step, and their ratio to the stock classifier's."""
    names: dict[str, Any] = {"id2label": dict(enumerate(labels))}
    processor = TreeProcessor.from_pretrained(encoder)
    tokenizer, numbers = processor.tokenizer, {label: index for index, label in enumerate(labels)}
    field = {
        "stock": (
            AutoModelForSequenceClassification.from_pretrained(encoder, **names),
            lambda example: tokenizer(example.text),
            DataCollatorWithPadding(tokenizer),
        ),
        "sentibert": (
            SentiBertForPhraseClassification.from_encoder(encoder, **names),
            lambda example: processor(example.tree, label2id=numbers),
            TreeCollator(processor),
        ),
        "tracenet": (
            TraceNetForSequenceClassification.from_encoder(encoder, **names),
            lambda example: processor(example.text),
            TreeCollator(processor),
        ),
    }
    seconds = defaultdict[str, float](float)
    for turn, examples in enumerate(rounds):
        for name in [*field, *field][turn % len(field) :][: len(field)]:
            model, process, collator = field[name]
            rows = [{**process(example), "label": numbers[str(example.label)]} for example in examples]
            seconds[name] += _seconds(model, rows, collator) / (STEPS * len(rounds))
    return {name: {"seconds_per_step": own, "ratio": own / seconds["stock"]} for name, own in seconds.items()}


def main() -> None:
    """Take the rounds from evenly spaced places in the order of length."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder of the public data sets.")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    set_seed(SEED)
    corpus = load_task("sst5", arguments.data / "sst", ["train"])
    examples = sorted(corpus.splits["train"], key=lambda example: len(example.text))
    starts = (int((index + 0.5) * len(examples) / arguments.rounds) for index in range(arguments.rounds))
    rounds = [examples[start : start + (STEPS + 1) * BATCH_SIZE] for start in starts]
    encoders = {"roberta-base": ROBERTA, "minilm": MINILM}
    results = {short: measure(name, rounds, list(corpus.labels or ())) for short, name in encoders.items()}
    record("training-speed", SEED, results)


if __name__ == "__main__":
    main()
