"""Regression and multi-label classification, in the models and in their results."""

import json
import math

import numpy as np
import pytest
import torch
from tiny import MODELS, TEXTS, make_model
from transformers import AutoModel, pipeline

import sentitrace
from sentitrace import InputError, TreeCollator
from sentitrace.common.problems import MULTI_LABEL, value_label
from sentitrace.training.heads.effects import HEAD_SIZE

LONG = " ".join(TEXTS * 2)
REGRESSION = {"id2label": {0: "LABEL_0"}, "target_range": [1.0, 5.0]}
EMOTIONS = {"id2label": dict(enumerate(["anger", "joy", "fear"])), "problem_type": MULTI_LABEL}
PROBLEMS = pytest.mark.parametrize("settings", [REGRESSION, EMOTIONS], ids=["regression", "multi-label"])


def with_effects(model):
    model._new_effect_head(HEAD_SIZE).record_fit(model)
    return model


def test_a_regressions_loss_is_the_squared_error_on_a_scale_of_minus_one_to_one(kind, encoder, processor):
    model = make_model(kind, encoder(), **REGRESSION)
    targets = [1.5, None, -100.0]
    rows = [{**processor(text), "label": target} for text, target in zip(TEXTS, targets, strict=False)]
    output = model(**TreeCollator(processor)(rows))
    errors = [((output.logits[row, 0].item() - targets[row]) / 2) ** 2 for row in (0, 2)]
    assert output.loss.item() == pytest.approx(sum(errors) / 2, rel=1e-4)


def test_a_multi_label_loss_is_each_classs_own_cross_entropy(kind, encoder, processor):
    model = make_model(kind, encoder(), **EMOTIONS)
    targets = [[1, 0, 1], [0, 0, 0]]
    rows = [{**processor(text), "labels": target} for text, target in zip(TEXTS, [*targets, None], strict=False)]
    output = model(**TreeCollator(processor)(rows))
    losses = []
    for logits, flags in zip(output.logits.tolist(), targets, strict=False):
        for logit, flag in zip(logits, flags, strict=True):
            probability = 1 / (1 + math.exp(-logit))
            losses.append(-math.log(probability if flag else 1 - probability))
    assert output.loss.item() == pytest.approx(sum(losses) / 6, rel=1e-4)


def test_labels_of_another_kind_of_problem_are_refused(model, processor):
    inputs = processor(TEXTS[:2], return_tensors="pt")
    with pytest.raises(InputError, match="num_labels=1"):
        model(**inputs, labels=torch.tensor([0.5, 1.0]))
    with pytest.raises(InputError, match=MULTI_LABEL):
        model(**inputs, labels=torch.ones(2, 5))


@pytest.mark.parametrize("verdict_head_size", [0, 8])
@pytest.mark.parametrize("text", [TEXTS[0], LONG], ids=["one window", "several"])
def test_a_regressions_result_is_the_models_value(kind, encoder, processor, text, verdict_head_size):
    model = with_effects(make_model(kind, encoder(), **REGRESSION, verdict_head_size=verdict_head_size))
    value = model(**processor(text, return_tensors="pt")).logits.item()
    result = sentitrace.Analyzer(model, processor)(text)
    place = (value - 3) / 2
    assert result.score == pytest.approx(value, abs=1e-4)
    assert float(result.label) == pytest.approx(value, abs=0.006)
    assert result.polarity == pytest.approx(np.clip(place, -1, 1), abs=1e-4)
    assert (result.probabilities, result.confidence) == ({}, None)
    assert sum(word.effect for word in result.words) == pytest.approx(place, abs=1e-3)
    assert sentitrace.Explanation.from_dict(result.to_dict()) == result
    assert f"The predicted value is {result.label}" in result.to_svg()


@pytest.mark.parametrize("verdict_head_size", [0, 8])
@pytest.mark.parametrize("text", [TEXTS[0], LONG], ids=["one window", "several"])
def test_a_multi_label_result_has_each_classs_own_probability(kind, encoder, processor, text, verdict_head_size):
    model = with_effects(make_model(kind, encoder(), **EMOTIONS, verdict_head_size=verdict_head_size))
    expected = model(**processor(text, return_tensors="pt")).logits[0].sigmoid().tolist()
    analyzer = sentitrace.Analyzer(model, processor)
    result = analyzer(text)
    assert list(result.probabilities.values()) == pytest.approx(expected, abs=1e-4)
    assert (result.score, result.polarity) == (max(result.probabilities.values()), None)
    assert sum(word.effect for word in result.words) == pytest.approx(result.score - 1 / 3, abs=1e-3)
    (cell,) = analyzer.table([text])["labels"].fillna("")
    assert set(filter(None, cell.split("; "))) == {name for name, share in result.probabilities.items() if share >= 0.5}


def test_a_value_is_written_to_suit_its_range():
    ranges = [(1, 5), (0, 100), (0, 5000), (0, 0.01)]
    assert [value_label(0.1234, bounds) for bounds in ranges] == ["3.25", "56.2", "2808", "0.00562"]
    assert value_label(-1e-5, (-4, 4)) == "0.00"


@pytest.mark.parametrize(("kind", "settings"), [("sentibert", REGRESSION), ("tracenet", EMOTIONS)])
def test_the_stock_pipeline_and_onnx_agree_with_load(kind, encoder, processor, settings, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    folder = tmp_path / "model"
    with_effects(make_model(kind, encoder(), **settings)).save_pretrained(folder)
    processor.save_pretrained(folder)
    assert json.loads((folder / "config.json").read_text())["format_version"] == 2
    result = sentitrace.load(folder)("good")
    (stock,) = pipeline("text-classification", str(folder), device="cpu")("good")
    assert stock["score"] == pytest.approx(result.score, abs=1e-4)
    converted = sentitrace.load(folder, backend="onnx")("good")
    assert converted.score == pytest.approx(result.score, abs=0.15)
    assert converted.words[0].effect == pytest.approx(result.words[0].effect, abs=0.1)


@PROBLEMS
def test_a_file_is_scored_and_reported(encoder, processor, settings, command, tmp_path):
    with_effects(make_model("sentibert", encoder(), **settings)).save_pretrained(tmp_path / "model")
    processor.save_pretrained(tmp_path / "model")
    (tmp_path / "in.csv").write_text("text\ngood soup\nbad film\n")
    expected = sentitrace.load(tmp_path / "model")("good soup")
    command("predict", tmp_path / "in.csv", "--model", tmp_path / "model", "-o", tmp_path / "out.parquet")
    command("report", tmp_path / "out.parquet", "-o", tmp_path / "report.html")
    assert "good soup" in (tmp_path / "report.html").read_text()
    assert expected.label in command("explain", "--model", tmp_path / "model", "good soup")


def test_one_label_makes_a_regression_as_in_transformers(checkpoint, kind, encoder):
    model = AutoModel.from_pretrained(checkpoint, num_labels=1, ignore_mismatched_sizes=True)
    assert (model.config.problem_type, model.config.target_range) == ("regression", [-1, 1])
    assert MODELS[kind].from_encoder(encoder(), problem_type="regression").config.num_labels == 1


def test_a_model_of_format_1_gives_one_label_whatever_its_problem_type(checkpoint, kind):
    stored = json.loads((checkpoint / "config.json").read_text()) | {"problem_type": MULTI_LABEL}
    assert MODELS[kind].config_class.from_dict(stored).problem_type is None
