"""Pairs of texts: in the models, in a file to score, and at an endpoint."""

import csv
import json

import pytest
from tiny import TEXTS, make_model
from transformers import AutoTokenizer

import sentitrace
from sentitrace import TreeProcessor
from sentitrace.hub.handler import EndpointHandler
from sentitrace.loading.choice import ModelChoice
from sentitrace.prediction.ray_engine import _rounds, _Worker
from sentitrace.tokenization_tree.texts import Passage

LONG = " ".join(TEXTS * 2)
# The third repeats the first, and so would the last if its two texts were run together.
PAIRS = [("good soup", "soup"), ("good soup", "film"), ("good soup", "soup"), ("good soups", "oup")]


@pytest.fixture
def pair_model(kind, encoder, processor):
    return make_model(kind, encoder(), separator_token_id=processor.tokenizer.sep_token_id, window_size=32)


def test_every_window_is_read_beside_the_whole_second_text(processor):
    tokenizer = processor.tokenizer
    second = tokenizer("the soup", add_special_tokens=False).input_ids
    inputs = TreeProcessor(tokenizer, 32)(LONG, "the soup", return_tensors="pt")
    own_tokens = []
    for ids, mask in zip(inputs["input_ids"][0], inputs["attention_mask"][0], strict=True):
        window = ids[mask.bool()].tolist()
        assert len(window) <= 32
        assert window[-4:] == [tokenizer.sep_token_id, *second, tokenizer.sep_token_id]
        own_tokens += window[1:-4]
    assert own_tokens == tokenizer(LONG, add_special_tokens=False, verbose=False).input_ids


def test_a_pair_gets_one_answer_from_a_bare_tokenizer_and_from_the_analyzer(pair_model, encoder):
    tokenizer = AutoTokenizer.from_pretrained(encoder())
    analyzer = sentitrace.Analyzer(pair_model, tokenizer)
    pairs = [{"text": "the soup was good", "text_pair": aspect} for aspect in ("soup", "the film")]
    results = analyzer(pairs)
    assert results[0].probabilities != results[1].probabilities
    assert [word.text for word in results[1].words] == ["the", "soup", "was", "good"]
    bare = tokenizer([pair["text"] for pair in pairs], ["soup", "the film"], padding=True, return_tensors="pt")
    for result, expected in zip(results, pair_model(**bare).logits.softmax(-1).tolist(), strict=True):
        assert list(result.probabilities.values()) == pytest.approx(expected, abs=1e-5)


def test_a_deletion_keeps_the_second_text(pair_model, processor):
    analyzer = sentitrace.Analyzer(pair_model, processor)
    whole = analyzer({"text": "not good", "text_pair": "soup"}, exact=True)
    rest = analyzer({"text": "good", "text_pair": "soup"})
    assert whole.words[0].effect == pytest.approx(whole.polarity - rest.polarity, abs=1e-5)


def test_a_missing_unexpected_or_endless_second_text_is_pointed_out(pair_model, model, processor):
    analyzer = sentitrace.Analyzer(pair_model, processor)
    assert "missing_pair" in analyzer("good").warning_codes
    assert analyzer({"text": "good", "text_pair": LONG}).warning_codes == ["text_too_long"]
    plain = sentitrace.Analyzer(model, processor)
    assert "unexpected_pair" in plain({"text": "good", "text_pair": "soup"}).warning_codes


@pytest.fixture(scope="module")
def saved(encoder, processor, tmp_path_factory):
    """The folder of a model of pairs."""
    folder = tmp_path_factory.mktemp("pairs")
    make_model("sentibert", encoder(), separator_token_id=processor.tokenizer.sep_token_id).save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def polarities(saved):
    """Those of `PAIRS`."""
    results = sentitrace.load(saved)([{"text": text, "text_pair": pair} for text, pair in PAIRS])
    assert results[0].polarity != pytest.approx(results[1].polarity, abs=1e-6)
    return pytest.approx([result.polarity for result in results], abs=1e-6)


@pytest.fixture
def predict(command, saved, tmp_path):
    def run(header, *options, model=saved, fails=False):
        with (tmp_path / "in.csv").open("w", newline="") as file:
            csv.writer(file).writerows([header, *PAIRS])
        output = tmp_path / "out.jsonl"
        printed = command("predict", tmp_path / "in.csv", "-o", output, "--model", model, *options, fails=fails)
        return printed if fails else list(map(json.loads, output.read_text().splitlines()))

    return run


@pytest.mark.parametrize(
    ("header", "options"),
    [
        (["Text", "Aspect"], []),
        (["sentence1", "sentence2"], ["--text-column", "sentence1"]),
        (["remark", "About"], ["--pair-column", "about"]),
    ],
)
def test_a_file_of_pairs_is_scored_as_in_python(predict, polarities, header, options):
    rows = predict(header, *options)
    assert [row["polarity"] for row in rows] == polarities
    assert [(row[header[0]], row[header[1]]) for row in rows] == PAIRS


def test_a_file_without_second_texts_is_pointed_out(predict, caplog):
    rows = predict(["text", "about"])
    assert "--pair-column" in caplog.text
    assert all("missing_pair" in row["warning_codes"] for row in rows)


def test_another_model_reads_only_the_text(predict, checkpoints):
    rows = predict(["text", "aspect"], model=checkpoints["sentibert"])
    assert rows[0]["polarity"] == rows[1]["polarity"]
    assert "unexpected_pair" not in rows[0]["warning_codes"]
    options = ["--pair-column", "aspect"]
    assert "not trained on pairs" in predict(["text", "aspect"], *options, model=checkpoints["sentibert"], fails=True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--pair-column", "topic"], "there is no column 'topic'"),
        (["--text-column", "text", "--pair-column", "text"], "cannot be both"),
    ],
)
def test_a_wrong_pair_column_is_refused(predict, options, cause):
    assert cause in predict(["text", "about"], *options, fails=True)


def test_a_ray_worker_gets_the_second_texts(saved, polarities, monkeypatch):
    # A worker sets this for its whole process.
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    ((row,),) = _rounds([[Passage(*pair) for pair in PAIRS]])
    lines = _Worker(ModelChoice(saved, "cpu"), [], True, 32)(row)["lines"]
    assert [json.loads(line.partition(b"\t")[0])["polarity"] for line in lines.splitlines()] == polarities


def test_the_endpoint_handler_takes_pairs(saved, polarities, tmp_path, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path.parent))
    handler = EndpointHandler(str(saved))
    inputs = [{"text": text, "text_pair": pair} for text, pair in PAIRS]
    results = handler({"inputs": inputs, "parameters": {"explain": True}})
    assert [result["polarity"] for result in results] == polarities
    assert handler({"inputs": inputs[1]})[0]["label"] == results[1]["label"]
    for bad in ({"text": "good"}, {"text": "good", "text_pair": 1}):
        with pytest.raises(ValueError, match="text_pair"):
            handler({"inputs": bad})
