"""Learning opinions, and getting them by every route."""

import csv
import json
import shutil
from itertools import chain

import pandas
import pytest
import torch
from deciding_word import run
from marked_reviews import SIDES, write_reviews
from nearly import nearly
from tiny import MODELS
from without_sentitrace import run_without_sentitrace

import sentitrace
from sentitrace import Analyzer, Explanation
from sentitrace.corpora.marked_texts import Mark, read_marked_texts
from sentitrace.loading.onnx import graphs

TEXT = "the soup was bad. it is good."
EXPECTED = [("soup", "bad", "negative", "food"), (None, "good", "positive", "overall")]


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    return write_reviews(tmp_path_factory.mktemp("marked") / "marked.jsonl")


@pytest.fixture(scope="module")
def taught(checkpoints, marked, tmp_path_factory):
    """For each kind, the folder of a model with a fitted head."""
    folders = {kind: tmp_path_factory.mktemp(f"opinions-{kind}") for kind in MODELS}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sentitrace.training.heads.opinions.HEAD_SIZE", 32)
        for kind, folder in folders.items():
            options = ["--model_name_or_path", checkpoints[kind], "--opinion_files", marked, "--use_cpu"]
            run("train", *options, "--fit_opinions", "--output_dir", folder)
    return folders


def said(result):
    return [
        (opinion.target and opinion.target.text, opinion.expression.text, opinion.sentiment, opinion.topic)
        for opinion in result.opinions
    ]


def test_fitting_learns_opinions_and_changes_no_prediction(taught, checkpoint, kind):
    result, before = (sentitrace.load(folder)(TEXT) for folder in (taught[kind], checkpoint))
    assert (said(result), before.opinions) == (EXPECTED, [])
    assert result.probabilities == nearly(before.probabilities)
    assert said(sentitrace.load(taught[kind])(TEXT, exact=True)) == EXPECTED
    assert Explanation.from_dict(json.loads(json.dumps(result.to_dict()))) == result
    assert list(result.to_dict()["opinions"][0]) == ["target", "expression", "sentiment", "polarity", "score", "topic"]


def test_only_a_model_with_the_head_needs_the_newer_format(taught, checkpoint, kind):
    versions = [
        json.loads((folder / "config.json").read_text())["format_version"] for folder in (checkpoint, taught[kind])
    ]
    assert versions == [1, 2]


def test_every_window_of_a_long_text_gives_its_opinions(taught):
    analyzer = sentitrace.load(taught["tracenet"])
    text = f"{TEXT} " * 12
    expected = []
    for window in analyzer._explainer().reader.windows(text):
        start, end = window.offsets(0, len(window.words))
        expected.append([start + opinion.expression.start for opinion in analyzer(text[start:end]).opinions])
    assert len(expected) > 1 and all(expected)
    assert [opinion.expression.start for opinion in analyzer(text).opinions] == list(chain.from_iterable(expected))


def test_opinions_come_by_remote_code_and_on_onnx(taught, tmp_path, monkeypatch):
    folder = taught["tracenet"]
    code = "from transformers import pipeline\n"
    code += f'result = pipeline("sentiment-explanation", data, trust_remote_code=True)({TEXT!r}, aspects=["soup"])'
    assert run_without_sentitrace(code, str(folder), tmp_path) == nearly(
        sentitrace.load(folder)(TEXT, ["soup"]).to_dict()
    )
    monkeypatch.setattr(graphs, "cache_folder", lambda: tmp_path)
    assert said(sentitrace.load(folder, backend="onnx")(TEXT)) == EXPECTED


def test_aspects_follow_the_opinions(taught, kind):
    result = sentitrace.load(taught[kind])("the soup was bad. the film was good.", ["film", "soups"])
    assert [(aspect.term, aspect.label) for aspect in result.aspects] == [("soups", "negative"), ("film", "positive")]
    assert all((aspect.phrase is None) == (kind == "tracenet") for aspect in result.aspects)
    assert "soups: negative" in result._repr_html_()


def test_a_changed_encoder_makes_opinions_stale_but_new_classes_do_not(taught, processor, command, marked, tmp_path):
    model = sentitrace.load(taught["tracenet"], device="cpu").model
    model.replace_classifier(["no", "yes"])
    assert said(Analyzer(model, processor)(TEXT)) == EXPECTED
    model(**processor("good", return_tensors="pt"), labels=torch.tensor([0])).loss.backward()
    torch.optim.AdamW(model.encoder.parameters(), 1e-5).step()
    result = Analyzer(model, processor)(TEXT)
    assert (result.opinions, result.warning_codes) == ([], ["untrained_weights", "stale_opinions"])
    model.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    assert "--fit_opinions" in command("evaluate", tmp_path, "--file", marked, "--opinions", fails=True)


@pytest.fixture
def labelled(tmp_path):
    rows = "the soup was good,positive\nthe film was bad,negative\n" * 10
    (tmp_path / "labelled.csv").write_text(f"text,label\n{rows}")
    return ["--train_file", tmp_path / "labelled.csv"]


def test_training_keeps_the_opinions_and_the_headings_that_its_texts_lack(train, taught, tmp_path):
    rows = [
        f"{'it is good. ' * (row % 3)}the soup was {word}.{'!' * row},{word}\n" for row in range(12) for word in SIDES
    ]
    (tmp_path / "soups.csv").write_text("text,label\n" + "".join(rows))
    analyzer = sentitrace.load(train("tracenet", "--train_file", tmp_path / "soups.csv", start=taught["tracenet"]))
    assert said(analyzer(TEXT)) == EXPECTED
    assert "plot" in analyzer.model.config.topics


@pytest.mark.parametrize("options", [["--no_refit_heads"], []], ids=["told to", "too few opinions"])
def test_training_removes_a_head_that_it_does_not_refit(train, taught, labelled, options, caplog):
    result = sentitrace.load(train("tracenet", *labelled, *options, start=taught["tracenet"]))(TEXT)
    assert (result.opinions, result.warning_codes) == ([], ["untrained_weights"])
    assert "--opinion_files teaches them anew" in caplog.text


@pytest.mark.parametrize(("kind", "options"), [("sentibert", ["--augment"]), ("tracenet", ["--lora_rank", 2])])
def test_the_head_trains_with_the_rest(train, labelled, marked, kind, options):
    options = [*options, "--num_train_epochs", 8, "--head_learning_rate", 0.003, "--eval_strategy", "no"]
    out = train(kind, *labelled, "--opinion_files", marked, *options, "--save_strategy", "no")
    assert said(sentitrace.load(out)(TEXT)) == EXPECTED
    if "--lora_rank" in options:
        assert said(sentitrace.load(out / "adapter")(TEXT)) == EXPECTED


@pytest.mark.parametrize(("topics", "expected"), [({"soup": "Starters"}, "starters"), ({"soup": None}, "food")])
def test_a_user_teaches_their_own_headings_or_keeps_the_models(command, taught, tmp_path, topics, expected):
    file = write_reviews(tmp_path / "own.jsonl", 40, topics)
    if topics["soup"] is None:
        file.write_text(file.read_text().replace('"overall"', "null"))
    folder = shutil.copytree(taught["tracenet"], tmp_path / "model")
    command("train", "--model_name_or_path", folder, "--opinion_files", file, "--fit_opinions", "--output_dir", folder)
    assert said(sentitrace.load(folder)(TEXT))[0] == ("soup", "bad", "negative", expected)


def test_evaluate_gives_the_f1s(command, taught, checkpoints, marked):
    options = ["--file", marked, "--opinions"]
    scores = json.loads(command("evaluate", taught["sentibert"], *options, "--json"))
    assert scores.pop("examples") == 210
    assert scores == pytest.approx(
        dict.fromkeys(["target_f1", "expression_f1", "triplet_f1", "exact_triplet_f1"], 1), abs=0.05
    )
    assert "triplet_f1" in command("evaluate", taught["sentibert"], *options)
    assert "needs a model with opinions" in command("evaluate", checkpoints["sentibert"], *options, fails=True)


@pytest.mark.parametrize(
    ("opinions", "message"),
    [
        (None, 'line 1: expected a "text" and a list of "opinions"'),
        ([{"expression": [0, 99], "side": "negative"}], "opinion 1: the expression [0, 99] holds no words"),
        ([{"expression": [0, 3], "side": "angry"}], '"side" must be one of'),
        ([{"expression": [0.5, 3], "side": "negative"}], "must be [start, end]"),
        ([{"expression": "so", "side": "negative"}], "must stand in the text once"),
        ([{"expression": "oup", "side": "negative"}], "as whole words"),
        ([{"aspect": "soup", "opinion": "bad", "side": "negative"}], 'needs an "expression" or a "target"'),
        ([{"expression": "bad", "side": "negative"}] * 25, "in several texts"),
        ([{"Expression": "bad", "Sentiment": "Negative"}], "needs 20 or more"),
    ],
)
def test_faulty_marks_are_refused_before_anything_is_written(command, checkpoints, tmp_path, opinions, message):
    (tmp_path / "marked.jsonl").write_text(json.dumps({"text": "bad soup, so so", "opinions": opinions}))
    options = ["--model_name_or_path", checkpoints["tracenet"], "--opinion_files", tmp_path / "marked.jsonl"]
    assert message in command("train", *options, "--fit_opinions", "--output_dir", tmp_path / "out", fails=True)
    assert not (tmp_path / "out" / "config.json").exists()


def test_a_corrected_result_is_read_by_its_words(tmp_path):
    opinion = {"target": {"text": "soup", "start": 0, "end": 3}, "expression": {"text": "bad", "start": 0, "end": 3}}
    (tmp_path / "a.jsonl").write_text(
        json.dumps({"text": "bad soup", "opinions": [opinion | {"sentiment": "negative"}]})
    )
    assert read_marked_texts(tmp_path / "a.jsonl")[0].marks == (Mark((4, 8), (0, 3), "negative"),)


@pytest.mark.parametrize("option", ["--validation_file", "--max_train_samples", "--num_train_epochs"])
def test_an_option_that_fitting_would_not_use_is_refused(command, checkpoints, marked, tmp_path, option):
    options = ["--model_name_or_path", checkpoints["tracenet"], "--opinion_files", marked, "--output_dir", tmp_path]
    assert f"{option} has no use" in command("train", *options, "--fit_opinions", option, 1, fails=True)


def test_explain_prints_opinions(command, taught):
    assert "negative  food     soup: bad" in command("explain", TEXT, "--model", taught["tracenet"])


@pytest.fixture
def predict(command, taught, tmp_path):
    (tmp_path / "in.csv").write_text(f"text,shop\n{TEXT},Leeds\n,York\nthe film was dull. the soup was good.,=Hull\n")

    def predict(*options, output="out.csv", model=taught["tracenet"], fails=False):
        return command("predict", tmp_path / "in.csv", "-o", tmp_path / output, "--model", model, *options, fails=fails)

    return predict


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_predict_writes_a_row_for_each_opinion_and_each_rows_themes(predict, taught, tmp_path):
    predict("--opinions", tmp_path / "opinions.csv", "--report", tmp_path / "report.html")
    header, *rows = read_csv(tmp_path / "opinions.csv")
    assert header == ["row", "theme", "sentiment", "target", "expression", "quote", "text", "shop"]
    assert [row[:6] + row[7:] for row in rows] == [
        ["1", "food", "negative", "soup", "bad", "the soup was bad.", "Leeds"],
        ["1", "overall", "positive", "", "good", "it is good.", "Leeds"],
        ["3", "plot", "negative", "film", "dull", "the film was dull.", "'=Hull"],
        ["3", "food", "positive", "soup", "good", "the soup was good.", "'=Hull"],
    ]
    scored = read_csv(tmp_path / "out.csv")
    assert [row[-3:-1] for row in scored] == [["praised", "criticised"], ["", "food"], ["", ""], ["food", "plot"]]
    table = sentitrace.load(taught["tracenet"]).table([row[0] for row in scored[1:]])
    assert table[["praised", "criticised"]].fillna("").to_numpy().tolist() == [row[-3:-1] for row in scored[1:]]
    assert '{"name":"plot","isGeneral":false}' in (tmp_path / "report.html").read_text()


def test_other_formats_hold_the_same_opinions(predict, taught, tmp_path):
    predict("--opinions", tmp_path / "opinions.xlsx", output="out.parquet")
    predict("--opinions", tmp_path / "opinions.parquet", "--batch-size", 1, output="out.jsonl")
    tables = [
        pandas.read_excel(tmp_path / "opinions.xlsx", engine="calamine"),
        pandas.read_parquet(tmp_path / "opinions.parquet"),
    ]
    assert [table[["row", "theme"]].to_numpy().tolist() for table in tables] == 2 * [
        [[1, "food"], [1, "overall"], [3, "plot"], [3, "food"]]
    ]
    assert said(Explanation.from_dict(pandas.read_parquet(tmp_path / "out.parquet").iloc[0])) == EXPECTED


def test_the_user_names_and_hides_themes(predict, tmp_path, caplog):
    (tmp_path / "themes.toml").write_text('Kitchen = ["Food", "desserts"]\nhide = ["plots"]\n')
    predict("--opinions", tmp_path / "opinions.csv", "--themes", tmp_path / "themes.toml")
    assert [row[1] for row in read_csv(tmp_path / "opinions.csv")[1:]] == ["Kitchen", "overall", "", "Kitchen"]
    assert read_csv(tmp_path / "out.csv")[3][-3:-1] == ["Kitchen", ""]
    assert "no theme or target called 'desserts'." in caplog.text


def test_what_cannot_be_written_is_refused(predict, checkpoints, tmp_path):
    table = tmp_path / "opinions.csv"
    assert "needs a model with opinions" in predict("--opinions", table, model=checkpoints["tracenet"], fails=True)
    assert "need different names" in predict("--opinions", tmp_path / "out.csv", fails=True)
    assert "never overwritten" in predict("--opinions", tmp_path / "in.csv", fails=True)
    assert "must end in one of" in predict("--opinions", tmp_path / "opinions.doc", fails=True)
    assert [file.name for file in tmp_path.iterdir()] == ["in.csv"]
