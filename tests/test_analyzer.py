import io
import json
import shutil
from dataclasses import replace

import numpy
import pandas
import pytest
import torch
from datasets import Dataset
from rich.console import Console
from stand_in_backend import CountingBackend, WordTokenizer
from tiny import TEXTS, make_model

import sentitrace
from sentitrace import Analyzer, Tree, read_penn, write_penn
from sentitrace.apps.terminal_drawing import draw
from sentitrace.common.label_values import infer_label_values, sentiment_of
from sentitrace.inference.brief import Brief
from sentitrace.inference.explainer import Explainer
from sentitrace.inference.predictor import plan_batches
from sentitrace.tokenization_tree.texts import MAX_TEXT_LENGTH
from sentitrace.tokenization_tree.windows import Window


@pytest.fixture
def analyzer(model, processor):
    return Analyzer(model, processor)


def test_a_result_has_the_fields_of_the_contract(analyzer, kind):
    result = json.loads(json.dumps(analyzer("Is it good? No.").to_dict()))
    assert " ".join(result) == (
        "text label score probabilities polarity sentiment confidence words sentences phrases aspects opinions layers "
        "attention_to_children warnings warning_codes"
    )
    shares = list(result["probabilities"].values())
    assert result["score"] == result["probabilities"][result["label"]] == max(shares)
    assert result["polarity"] == pytest.approx(shares[4] - shares[0] + (shares[3] - shares[1]) / 2)
    assert [(sentence["start"], sentence["end"]) for sentence in result["sentences"]] == [(0, 11), (12, 15)]
    sides = {"negative": shares[0] + shares[1], "neutral": shares[2], "positive": shares[3] + shares[4]}
    assert result["confidence"] == sides[result["sentiment"]] == max(sides.values())
    assert {word["effect"] for word in result["words"]} == {None}
    if kind == "tracenet":
        assert (result["phrases"], result["sentences"][0]["root"]) == ([], None)
        assert [len(layer) for layer in result["layers"]] == [6, 6, 6]
        assert result["layers"][-1] == [word["weight"] for word in result["words"]]
    else:
        assert ({word["weight"] for word in result["words"]}, result["layers"]) == ({None}, [])
        assert result["phrases"][0]["probabilities"] == pytest.approx(result["probabilities"], abs=1e-6)


@pytest.mark.parametrize(
    "text",
    ["The bed was soft. " * 200 + "Never again.", "prices rose; " * 300, "x" * 90 + "-y" * 400, TEXTS[1], "\u200b"],
    ids=["sentences", "endless sentence", "endless word", "short", "dropped by the tokenizer"],
)
def test_every_word_is_read_and_placed(analyzer, kind, text):
    result = analyzer(text)
    assert "".join(word.text for word in result.words) == text.replace(" ", "")
    assert all(text[word.start : word.end] == word.text for word in result.words)
    assert result.sentences[-1].end == len(text.rstrip())
    if kind == "tracenet":
        assert sum(word.weight for word in result.words) == pytest.approx(1, abs=1e-4)
        return
    spans = [(phrase.start, phrase.end) for phrase in result.phrases]
    leaves = [span for span, phrase in zip(spans, result.phrases, strict=True) if not phrase.children]
    assert leaves == [(word.start, word.end) for word in result.words]
    assert all(spans[sentence.root] == (sentence.start, sentence.end) for sentence in result.sentences)
    for phrase in result.phrases:
        if phrase.children:
            left, right = (spans[child] for child in phrase.children)
            assert phrase.start == left[0] < left[1] <= right[0] < right[1] == phrase.end


def test_windows_are_averaged_by_their_size(analyzer):
    first, second = "It is good. " * 15, "Not bad the film."
    whole, one, two = analyzer([first + second, first, second])
    for label, share in whole.probabilities.items():
        assert share == pytest.approx((60 * one.probabilities[label] + 5 * two.probabilities[label]) / 65, abs=1e-5)


def test_a_batch_gives_what_each_text_gets_alone(analyzer):
    for text, result in zip(TEXTS, analyzer(TEXTS, batch_size=3), strict=True):
        assert result.probabilities == pytest.approx(analyzer(text).probabilities, abs=1e-4)


def test_blank_missing_and_oversized_texts_keep_their_rows(analyzer):
    results = analyzer(["good", " \n", "", None, float("nan"), pandas.NA, "<br />", "a" * (MAX_TEXT_LENGTH + 1), 5])
    assert [result.label is None for result in results] == [False, *[True] * 7, False]
    assert all(result.polarity is None and result.warnings for result in results[1:-1])
    assert "the limit is 1,000,000" in results[-2].warnings[0]
    assert [result.warning_codes for result in results[-3:-1]] == [["blank_text"], ["text_too_long"]]
    assert results[-1].text == "5"


def test_a_bug_is_not_taken_for_bad_input(analyzer, monkeypatch):
    def fail(_):
        raise ValueError("a bug")

    monkeypatch.setattr("sentitrace.tokenization_tree.text_reader.split_words", fail)
    with pytest.raises(ValueError, match="a bug") as raised:
        analyzer("good")
    assert not isinstance(raised.value, sentitrace.InputError)


@pytest.mark.parametrize("text", ["Is it good? No.", "It is good. " * 30, ""], ids=["short", "windows", "blank"])
def test_a_stored_result_is_the_original_and_draws_the_same(analyzer, kind, text):
    result = analyzer(text, ["it"] if kind == "sentibert" else None, exact=True)
    stored = sentitrace.Explanation.from_dict(json.loads(json.dumps(result.to_dict())) | {"stars": 4})
    assert stored == result
    assert stored._repr_html_() == result._repr_html_()


@pytest.mark.parametrize("wrong", [[], {"text": "good"}, {"text": "a", "phrases": [], "words": [{"text": "a"}]}])
def test_what_is_no_stored_result_is_refused(wrong):
    with pytest.raises(sentitrace.InputError, match="to_dict"):
        sentitrace.Explanation.from_dict(wrong)


def test_a_model_put_in_the_place_of_another_is_used(analyzer, encoder, processor):
    other = make_model("tracenet", encoder(), id2label={0: "joy", 1: "anger"})
    analyzer.model = other
    assert analyzer("good") == Analyzer(other, processor)("good")


@pytest.mark.parametrize(
    "wrap", [iter, numpy.array, lambda x: pandas.Series(x, index=[7, 3]), lambda x: Dataset.from_dict({"a": x})["a"]]
)
def test_any_column_gives_results_by_position(analyzer, wrap):
    assert analyzer(wrap(["fun", "dull"])) == analyzer(["fun", "dull"])


def test_what_is_not_text_is_refused(analyzer):
    assert analyzer([]) == []
    for wrong in (pandas.DataFrame({"text": ["a"]}), b"bytes", [["nested"]], {"text": "a"}):
        with pytest.raises(TypeError, match="Expected"):
            analyzer(wrong)


def test_explaining_leaves_the_training_mode_as_it_was(analyzer):
    expected = analyzer("good")
    analyzer.model.train()
    assert analyzer("good") == expected
    assert analyzer.model.training


def test_classes_without_an_order_have_no_polarity(kind, encoder, processor):
    result = Analyzer(make_model(kind, encoder(), id2label={0: "joy", 1: "anger"}), processor)("good")
    assert (result.polarity, result.sentiment, result.sentences[0].polarity) == (None, None, None)


def test_sentiment_is_the_side_with_the_most_probability():
    assert sentiment_of([0.0, 0.1, 0.35, 0.3, 0.25], [-1, -0.5, 0, 0.5, 1]) == "positive"


@pytest.mark.parametrize(
    ("labels", "values"),
    [
        (["Positive", "NEGATIVE"], [1, -1]),
        (["neg", "neutral", "Very_Positive"], [-0.5, 0, 1]),
        (["1", "2", "10"], [-1, -7 / 9, 1]),
        (["1 star", "3 stars", "5 stars"], [-1, 0, 1]),
        (["LABEL_0", "LABEL_1"], None),
        (["positive", "spam"], None),
        (["nan", "1"], None),
    ],
)
def test_label_values_come_only_from_numbers_and_known_names(labels, values):
    assert infer_label_values(labels) == (values and pytest.approx(values))


def test_a_parsed_tree_can_be_written_in_penn_format(encoder, processor):
    result = Analyzer(make_model("sentibert", encoder()), processor)("Fine (on the whole) :)")
    starts, ends = ([getattr(word, edge) for word in result.words] for edge in ("start", "end"))
    spans = {(starts.index(node.start), ends.index(node.end) + 1): node.label for node in result.phrases}
    tree = Tree.from_spans([word.text for word in result.words], spans)
    assert read_penn(write_penn(tree)) == tree


def test_a_drawing_shows_the_reasons_and_obeys_nothing_in_the_text(analyzer, kind):
    screen = io.StringIO()
    draw(analyzer("[red]bad\x1b[2J\u202e film"), Console(file=screen, force_terminal=True, width=100))
    assert "[red]bad\\x1b[2J\\u202e film" in screen.getvalue()
    assert "\x1b[2J" not in screen.getvalue()
    assert ("layer 3" if kind == "tracenet" else "└") in screen.getvalue()


def test_loading_reads_no_pickle_and_runs_no_code(checkpoint, model, tmp_path):
    folder = shutil.copytree(checkpoint, tmp_path / "model")
    (folder / "auto_sentitrace.py").write_text("raise SystemExit('the code ran')")
    assert sentitrace.load(folder)("good").label
    (folder / "model.safetensors").unlink()
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    with pytest.raises(OSError, match="safetensors"):
        sentitrace.load(folder)


@pytest.mark.parametrize(("damage", "message"), [("model.safetensors", "damaged"), ("tokenizer*", "tokenizer")])
def test_a_damaged_folder_is_named(checkpoint, tmp_path, damage, message):
    folder = shutil.copytree(checkpoint, tmp_path / "model", ignore=shutil.ignore_patterns(damage))
    if damage == "model.safetensors":
        (folder / damage).write_bytes((checkpoint / damage).read_bytes()[:999])
    with pytest.raises(OSError, match=message):
        sentitrace.load(folder)


def test_batches_keep_to_their_size_and_their_tokens():
    lengths = [3, 50, 4, 4, 9, 3, 3, 8, 30]
    windows = [Window(text="", words=[], input_ids=[0] * length, word_spans=[], sentence_ids=[]) for length in lengths]
    batches = [[lengths[index] for index in batch] for batch in plan_batches(windows, 4, 24)]
    assert batches == [[3, 3, 3, 4], [4, 8], [9], [30], [50]]
    batches = [[lengths[index] for index in batch] for batch in plan_batches(windows, 9, None, most_padding=5)]
    assert batches == [[3, 3, 3, 4, 4], [8, 9], [30], [50]]


@pytest.mark.parametrize("terms", [[], ["soup"]])
def test_a_brief_is_the_explanation_with_two_quotes_for_its_trees(terms):
    explain = Explainer(CountingBackend(), WordTokenizer())
    texts = ["the soup is good. it is bad, so bad. a good one.", "", "plain"]
    briefs = explain(texts, terms, brief=True)
    assert (briefs[0].most_positive_phrase, briefs[0].most_negative_phrase) == ("good.", "bad, so bad.")
    for brief, whole in zip(briefs, explain(texts, terms), strict=True):
        assert brief == Brief.of(whole)
        assert (brief.phrases, brief.sentences, brief.aspects) == ([], whole.sentences, whole.aspects)


@pytest.mark.parametrize("lanes", [1, 2])
def test_a_repeated_text_is_read_once_and_every_result_keeps_its_place(lanes):
    backend = CountingBackend()
    backend.info = replace(backend.info, batches_at_once=lanes)
    read = []
    backend.run = lambda windows, **_: read.extend(windows) or CountingBackend().run(windows)
    texts = [*("so bad. " * count + "good" for count in range(12)), "", "good"]
    results = Explainer(backend, WordTokenizer(), batch_size=2)(texts)
    assert results == [Explainer(CountingBackend(), WordTokenizer())([text])[0] for text in texts]
    assert [window.text for window in read].count("good") == 1
    assert results[0].words is not results[-1].words
