"""Distillation, calibration, and training above a frozen encoder."""

import json
import random

import numpy as np
import pytest
import torch
from nearly import nearly
from safetensors.torch import load_file
from stand_in_backend import CountingBackend, WordTokenizer
from tiny import TEXTS, make_model

import sentitrace
from sentitrace import Analyzer, TreeCollator
from sentitrace.common.errors import InputError
from sentitrace.common.label_values import SENTIMENT_LABELS, infer_label_values
from sentitrace.corpora.examples import Example
from sentitrace.evaluation.label_matching import LabelMatcher
from sentitrace.evaluation.metrics import calibration_error
from sentitrace.inference.backend import ModelInfo
from sentitrace.inference.predictor import Predictor
from sentitrace.training.calibration import fit_temperature
from sentitrace.training.rows import RowMaker
from sentitrace.training.run_data import Split
from sentitrace.training.teaching import class_translation

QUICK = ["--learning_rate", 0.003, "--head_learning_rate", 0.001, "--eval_strategy", "no"]


def info(labels):
    return ModelInfo(labels=tuple(labels), label_values=infer_label_values(labels), window_size=16)


@pytest.mark.parametrize(
    ("teacher", "student", "expected"),
    [
        (["Joy", "fear"], ["fear", "joy"], [[0, 1], [1, 0]]),
        (["0", "1"], ["good", "bad"], [[0, 1], [1, 0]]),
        (SENTIMENT_LABELS, ["bad", "good"], [[1, 0], [1, 0], [0.5, 0.5], [0, 1], [0, 1]]),
        (["bad", "good"], "12345", [[0.5, 0.5, 0, 0, 0], [0, 0, 0, 0.5, 0.5]]),
    ],
)
def test_a_teachers_classes_become_the_students(teacher, student, expected):
    assert class_translation(info(teacher), info(student)).tolist() == expected


def test_other_classes_without_an_order_are_refused():
    with pytest.raises(InputError, match="no order"):
        class_translation(info(["bad", "good"]), info(["joy", "fear"]))


def test_a_taught_text_learns_the_probabilities_and_another_its_label(model, processor):
    shares = [0.1, 0.2, 0.3, 0.15, 0.25]
    backwards = tuple(zip(SENTIMENT_LABELS, shares, strict=True))[::-1]
    examples = [Example("good", "neutral", "", probabilities=backwards), Example("bad", "negative", "")]
    output = model(**TreeCollator(processor)(list(map(RowMaker(processor, model.config), examples))))
    taught, labelled = output.logits.log_softmax(-1)
    assert output.loss.item() == pytest.approx(-(taught @ torch.tensor(shares) + labelled[1]).item() / 2, abs=1e-5)


def test_a_student_learns_from_its_teacher_alone(train, runs):
    teacher = ["--teacher", runs / "sentibert", "--unlabelled_files", runs / "texts.txt"]
    out = train("tracenet", *teacher, *QUICK, "--num_train_epochs", 12)
    results = sentitrace.load(out)(["it was the good film", "bad soup is the film"])
    assert [result.label for result in results] == ["positive", "negative"]
    assert "`texts.txt`, with labels from the model `sentibert`" in (out / "README.md").read_text()


def test_a_teacher_adds_texts_and_opinions_to_labelled_data(train, runs, encoder, processor, tmp_path):
    teacher = make_model("sentibert", encoder())
    head = teacher._new_opinion_head(8, ["food"])
    with torch.no_grad():
        # Every word begins an expression, and is sure of its side and of having no target.
        head.tags.bias.copy_(torch.tensor([0, 20, 0, 20, 0, 0]))
        head.linker.no_target.bias.fill_(20)
        head.sides.bias[0] = 20
    head.record_fit(teacher)
    teacher.save_pretrained(tmp_path / "teacher")
    processor.save_pretrained(tmp_path / "teacher")
    (tmp_path / "texts.txt").write_text("\n".join(TEXTS * 2))
    options = ["--teacher", tmp_path / "teacher", "--unlabelled_files", tmp_path / "texts.txt"]
    out = train("sentibert", "--train_file", runs / "reviews.csv", "--max_train_samples", 20, *options)
    # Each distinct text is one example for its label, and one for its opinions.
    assert json.loads((out / "train_results.json").read_text())["train_examples"] == 20 + len(TEXTS)
    assert sentitrace.load(out).model.config.topics == ["food"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--teacher", "some-model"], "go together"),
        (["--unlabelled_files", "texts.txt"], "go together"),
        (["--freeze_encoder", "--lora_rank", 2], "nothing for --lora_rank"),
        (["--calibrate"], "50 or more labelled validation texts"),
    ],
)
def test_options_that_cannot_work_are_refused_before_training(train, runs, tmp_path, options, message):
    assert message in train("tracenet", "--train_file", runs / "reviews.csv", *options, fails=True)
    assert not (tmp_path / "out").exists()


def test_the_calibration_error_equals_a_loop_over_bins():
    draws = np.random.default_rng(0)
    probabilities = np.vstack([draws.dirichlet([0.4] * 3, 200), [[0, 1, 0]]])
    right = draws.integers(3, size=201)
    expected = 0
    for tenth in range(10):
        rows = [row for row in range(201) if min(int(probabilities[row].max() * 10), 9) == tenth]
        hits = sum(probabilities[row].argmax() == right[row] for row in rows)
        expected += abs(hits - sum(probabilities[row].max() for row in rows)) / 201
    assert calibration_error(probabilities, right) == pytest.approx(expected)


def test_the_temperature_brings_the_models_odds_down_to_the_true_odds():
    predictor = Predictor(CountingBackend(), WordTokenizer())
    # The backend's odds are 7 to 1, and it is right 2 times to 1.
    examples = [Example("good good good", label, "") for label in ["yes", "yes", "no"]]
    metrics = fit_temperature(predictor, [Split(examples, LabelMatcher(predictor.info))])
    assert metrics["calibration_temperature"] == pytest.approx(np.log(7) / np.log(2), abs=1e-3)
    assert metrics["calibration_error_before"] == pytest.approx(7 / 8 - 2 / 3)
    assert metrics["calibration_error_after"] < 1e-3


def test_dividing_the_logits_reaches_every_text(kind, encoder, processor):
    model = make_model(kind, encoder(), verdict_head_size=4)
    inputs = processor([*TEXTS, " ".join(TEXTS * 2)], return_tensors="pt")
    before = model(**inputs).logits
    model._divide_logits(2.0)
    torch.testing.assert_close(model(**inputs).logits, before / 2)


def test_calibrating_on_noisy_labels_makes_a_model_less_sure_and_removes_its_effects(command, runs, tmp_path):
    draws = random.Random(0)
    labels = draws.choices(["positive", "negative", "neutral"], [6, 2, 2], k=60)
    (tmp_path / "dev.csv").write_text("text,label\n" + "".join(f"it is good,{label}\n" for label in labels))
    options = ["--validation_file", tmp_path / "dev.csv", "--calibrate", "--use_cpu", "--output_dir", tmp_path / "out"]
    command("train", "--model_name_or_path", runs / "fitted-tracenet", *options)
    before, after = (sentitrace.load(folder)("it is good") for folder in (runs / "tracenet", tmp_path / "out"))
    assert before.confidence > 0.85
    assert after.confidence == pytest.approx(labels.count("positive") / 60, abs=0.1)
    assert (after.words[0].effect, "stale_effects" in after.warning_codes) == (None, False)


@pytest.mark.parametrize("precision", [[], ["--bf16"]], ids=str)
def test_a_frozen_encoder_keeps_its_exact_weights_and_its_opinions(
    train, runs, encoder, processor, tmp_path, precision
):
    model = make_model("tracenet", encoder())
    model._new_opinion_head(8, ["food"]).record_fit(model)
    model.save_pretrained(tmp_path / "start")
    processor.save_pretrained(tmp_path / "start")
    options = ["--train_file", runs / "reviews.csv", "--max_train_samples", 32, "--freeze_encoder", *precision]
    out = train("tracenet", *options, start=tmp_path / "start")
    before, after = (load_file(folder / "model.safetensors") for folder in (tmp_path / "start", out))
    assert all(before[name].equal(after[name]) for name in before if name.startswith("encoder."))
    assert not before["tracer.projections.0.weight"].equal(after["tracer.projections.0.weight"])
    opinions = [
        analyzer(TEXTS[1]).to_dict()["opinions"] for analyzer in (Analyzer(model, processor), sentitrace.load(out))
    ]
    assert opinions[1] == nearly(opinions[0])
    assert "stale_opinions" not in sentitrace.load(out)("good").warning_codes
