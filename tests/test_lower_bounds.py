"""One pass through each library that has a lower bound. CI runs this file again on the versions in .ci/oldest.txt."""

import configparser
import json
from pathlib import Path

import datasets
import pytest
from nearly import nearly
from tiny import TEXTS
from transformers import pipeline

import sentitrace

ROOT = Path(__file__).parents[1]


def test_the_oldest_versions_in_ci_are_the_lower_bounds():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    bounds = {line.partition(",")[0] for line in setup["options"]["install_requires"].split()}
    pins = [line for line in (ROOT / ".ci" / "oldest.txt").read_text().splitlines() if not line.startswith("#")]
    assert len(pins) == 4
    assert {pin.replace("==", ">=").removesuffix(".0") for pin in pins} <= bounds


def test_a_lora_run_in_bf16_exports_explains_and_predicts(train, command, kind, treebank, tmp_path):
    trees = [f"(3 (2 {number}) (3 (2 was) (3 good)))" for number in range(24)]
    (treebank / "train.txt").write_text("\n".join(trees))
    options = ["--task_name", "sst5", "--data_dir", treebank, "--lora_rank", 2, "--bf16", "--do_eval", "--fit_effects"]
    trained = train(kind, *options)
    command("export", trained / "adapter", tmp_path / "exported")
    result = sentitrace.load(tmp_path / "exported")(TEXTS[1])
    assert result.probabilities == pytest.approx(sentitrace.load(trained)(TEXTS[1]).probabilities, abs=5e-3)
    assert all(word.effect is not None for word in result.words)
    assert pipeline("text-classification", str(tmp_path / "exported"))("dull")[0]["label"] in result.probabilities

    (tmp_path / "texts.txt").write_text("\n".join(TEXTS))
    command("predict", tmp_path / "texts.txt", "--model", tmp_path / "exported", "-o", tmp_path / "scored.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "scored.jsonl").read_text().splitlines()]
    assert len(rows) == len(TEXTS)
    assert rows[1]["probabilities"] == nearly(result.probabilities, 1e-4)


def test_a_data_set_trains_a_model_whose_results_map_over_it(train, tmp_path, monkeypatch):
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr("datasets.config.HF_UPDATE_DOWNLOAD_COUNTS", False)
    reviews = datasets.Dataset.from_dict({"text": TEXTS, "label": ["good", "good", "bad", "bad", "good"]})
    reviews = reviews.class_encode_column("label")
    for split in ("train", "validation"):
        reviews.to_parquet(tmp_path / "reviews" / f"{split}.parquet")
    analyzer = sentitrace.load(train("sentibert", "--dataset_name", tmp_path / "reviews"))
    assert analyzer.model.config.labels == ["bad", "good"]

    texts = reviews.remove_columns("label")
    features = datasets.Features(texts.features | analyzer.features)
    scored = texts.map(lambda row: analyzer(row["text"]).to_dict(), features=features)
    assert list(scored["label"]) == [result.label for result in analyzer(texts["text"])]
