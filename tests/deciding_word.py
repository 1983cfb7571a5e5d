"""Tiny models for which one word decides, with their effects fitted."""

import random

import pytest
from tiny import MODELS

from sentitrace.cli import main

FILLERS = ["the", "soup", "was", "and", "it", "film", "is"]
TEXT = "it is the good soup and it is the film"


def sentence(draws, word):
    words = draws.choices(FILLERS, k=draws.randint(2, 6))
    words.insert(draws.randint(0, len(words)), word)
    return " ".join(words)


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main([str(argument) for argument in arguments])
    assert not stop.value.code


@pytest.fixture(scope="session")
def runs(encoder, tmp_path_factory):
    """For each kind, a model for which one word decides, before and after its effects are fitted."""
    folder = tmp_path_factory.mktemp("effects")
    draws = random.Random(0)
    rows = []
    for word, label in {"good": "positive", "bad": "negative", "it": "neutral"}.items():
        rows += [(sentence(draws, word), label) for _ in range(80)]
    (folder / "reviews.csv").write_text("text,label\n" + "".join(f"{text},{label}\n" for text, label in rows))
    (folder / "texts.txt").write_text("".join(f"{text}\n" for text, _ in rows))
    for kind in MODELS:
        options = ["--model_type", kind, "--model_name_or_path", encoder(), "--config_overrides", "head_size=64"]
        options += ["--learning_rate", 0.003, "--head_learning_rate", 0.001, "--num_train_epochs", 12]
        options += ["--eval_strategy", "no", "--save_strategy", "no", "--use_cpu"]
        run("train", *options, "--train_file", folder / "reviews.csv", "--do_train", "--output_dir", folder / kind)
        options = ["--model_name_or_path", folder / kind, "--train_file", folder / "texts.txt", "--use_cpu"]
        run("train", *options, "--fit_effects", "--output_dir", folder / f"fitted-{kind}")
    return folder


@pytest.fixture
def fitted(runs, kind):
    return runs / f"fitted-{kind}"
