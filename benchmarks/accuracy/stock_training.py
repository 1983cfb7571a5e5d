"""Trains a regression and a multi-label model: ours, and transformers' stock classifier on the same encoder.

All get the same examples, steps and learning rates, and are scored by the same path.
"""

import argparse
import json
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments

import sentitrace
from sentitrace.common.problems import MULTI_LABEL, REGRESSION
from sentitrace.corpora.examples import Example, find_labels
from sentitrace.corpora.labelled_files import read_examples
from sentitrace.corpora.targets import target_of
from sentitrace.evaluation.label_matching import match_labels
from sentitrace.evaluation.scoring import explain_all, score_texts
from sentitrace.loading.choice import ModelChoice
from sentitrace.tables.columns import Columns
from sentitrace.training.program import run_training

from ..arguments import add_data
from ..recording import record
from . import RESULTS

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
# It draws the examples, which are the same whatever the training's seed.
DATA_SEED = 1
BATCH_SIZE = 32
ENCODER_RATE, HEAD_RATE = 2e-4, 1e-3
RESAMPLES = 100
EXPLAINED = "Thanks a lot, I love this little player."
FOLDER = Path("runs", "stock_training")

# The training examples, and the test examples.
Splits = tuple[list[Example], list[Example]]


def _vader(data: Path) -> Splits:
    """A fifth of the reviews are held out, each with all its sentences."""
    examples = read_examples(data / "domains" / "vader_amazon.tsv", Columns("column_3", "column_2", has_header=False))
    reviews = [str(example.cells["column_1"]).partition("_")[0] for example in examples]
    distinct = sorted(set(reviews))
    held_out = set(random.Random(DATA_SEED).sample(distinct, len(distinct) // 5))
    train = [example for example, review in zip(examples, reviews, strict=True) if review not in held_out]
    return train, [example for example, review in zip(examples, reviews, strict=True) if review in held_out]


def _goemotions(data: Path) -> Splits:
    columns = Columns(label="emotions")
    train = read_examples(data / "domains" / "goemotions_train.jsonl", columns)
    test = read_examples(data / "domains" / "goemotions_dev.jsonl", columns)
    return random.Random(DATA_SEED).sample(train, 16_000), random.Random(DATA_SEED).sample(test, 2000)


@dataclass(frozen=True)
class Task:
    """A data set, and the measure by which the models are compared on it."""

    read: Callable[[Path], Splits]
    problem: str
    epochs: int
    measure: str


TASKS = {
    "vader_amazon": Task(_vader, REGRESSION, 2, "pearson"),
    "goemotions": Task(_goemotions, MULTI_LABEL, 1, "average_precision"),
}


def _train_stock(task: Task, train: Sequence[Example], folder: Path, seed: int, bf16: bool) -> None:
    torch.manual_seed(seed)
    labels = ["LABEL_0"] if task.problem == REGRESSION else find_labels(train)
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    model = AutoModelForSequenceClassification.from_pretrained(
        ENCODER, id2label=dict(enumerate(labels)), problem_type=task.problem
    )
    rows = []
    for example in train:
        target = target_of(example) if example.classes is None else [float(name in example.classes) for name in labels]
        rows.append({**tokenizer(example.text, truncation=True, max_length=128), "labels": target})
    in_head = {*model.classifier.parameters(), *model.base_model.pooler.parameters()}
    head = [parameter for parameter in model.parameters() if parameter in in_head]
    encoder = [parameter for parameter in model.parameters() if parameter not in in_head]
    optimizer = torch.optim.AdamW(encoder, ENCODER_RATE, fused=True)
    optimizer.add_param_group({"params": head, "lr": HEAD_RATE})
    arguments = TrainingArguments(
        str(folder),
        num_train_epochs=task.epochs,
        per_device_train_batch_size=BATCH_SIZE,
        warmup_steps=0.1,
        train_sampling_strategy="group_by_length",
        save_strategy="no",
        seed=seed,
        bf16=bf16,
        use_cpu=not torch.cuda.is_available(),
    )
    trainer = Trainer(model, arguments, train_dataset=rows, processing_class=tokenizer, optimizers=(optimizer, None))
    trainer.train()
    trainer.save_model()


def _train_ours(kind: str, task: Task, train: Sequence[Example], folder: Path, seed: int, bf16: bool) -> None:
    """The file alone says what kind of problem it is. It is its own validation file, which is never scored."""
    file = folder.with_suffix(".jsonl")
    with file.open("w", encoding="utf-8") as lines:
        for example in train:
            label = target_of(example) if example.classes is None else example.classes
            print(json.dumps({"text": example.text, "label": label}), file=lines)
    options = (
        f"--model_type {kind} --model_name_or_path {ENCODER} --train_file {file} --validation_file {file} --do_train "
        f"--learning_rate {ENCODER_RATE} --head_learning_rate {HEAD_RATE} --num_train_epochs {task.epochs} "
        f"--per_device_train_batch_size {BATCH_SIZE} --eval_strategy no --save_strategy no --output_dir {folder} "
        f"--seed {seed} --bf16 {bf16} --use_cpu {not torch.cuda.is_available()}"
    )
    run_training(options.split())


def _scores(folder: Path, test: Sequence[Example], measure: str) -> tuple[dict[str, float], np.ndarray]:
    """The scores, and the measure on each resample of the test examples. Every model gets the same resamples."""
    explainer = ModelChoice(folder).load_any_classifier()
    examples, matcher = match_labels(explainer.info, test)
    results = explain_all(explainer, examples)
    resampled = []
    for drawn in np.random.default_rng(DATA_SEED).integers(len(examples), size=(RESAMPLES, len(examples))):
        scores = score_texts([examples[index] for index in drawn], [results[index] for index in drawn], matcher)
        resampled.append(scores[measure])
    return score_texts(examples, results, matcher), np.array(resampled)


def _explanation(folder: Path) -> Mapping[str, object]:
    analyzer = sentitrace.Analyzer(AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder))
    result = analyzer(EXPLAINED, exact=True)
    return {"label": result.label, "effects": {word.text: word.effect for word in result.words}}


def main() -> None:
    """Train and score the three models on a task."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    add_data(parser)
    parser.add_argument("--seed", type=int, default=1, help="Of the training.")
    parser.add_argument("--bf16", action="store_true", help="Train under autocast.")
    arguments = parser.parse_args()
    task = TASKS[arguments.task]
    train, test = task.read(arguments.data)
    folders = {
        kind: FOLDER / f"{arguments.task}-{kind}-{arguments.seed}" for kind in ("stock", "tracenet", "sentibert")
    }
    FOLDER.mkdir(parents=True, exist_ok=True)
    for kind, folder in folders.items():
        if (folder / "model.safetensors").exists():
            continue
        if kind == "stock":
            _train_stock(task, train, folder, arguments.seed, arguments.bf16)
        else:
            _train_ours(kind, task, train, folder, arguments.seed, arguments.bf16)

    stock_scores, stock_resampled = _scores(folders["stock"], test, task.measure)
    results: dict[str, object] = {"train": len(train), "test": len(test), "stock": stock_scores}
    for kind in ("tracenet", "sentibert"):
        scores, resampled = _scores(folders[kind], test, task.measure)
        error = float((resampled - stock_resampled).std())
        results[kind] = {**scores, "difference_error": error, "explanation": _explanation(folders[kind])}
    record(RESULTS, f"stock-training-{arguments.task}.{arguments.seed}", arguments.seed, results)


if __name__ == "__main__":
    main()
