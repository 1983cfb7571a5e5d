"""The training program in the place of transformers' run_glue.py and run_classification.py."""

import json
import subprocess
import sys
from dataclasses import fields
from itertools import product

import datasets
import pytest
import torch
from transformers import TrainingArguments

import sentitrace
from sentitrace import InputError
from sentitrace.common.problems import MULTI_LABEL, REGRESSION, SINGLE_LABEL
from sentitrace.corpora.examples import Example
from sentitrace.corpora.targets import as_problem, find_problem
from sentitrace.training.arguments import RUN_HELP
from sentitrace.training.class_weights import weigh_classes
from sentitrace.training.classes import Classes, adopt_classes
from sentitrace.training.command_line import plain_flags, trainer_flags
from sentitrace.training.options import parse_options
from sentitrace.training.run_arguments import RunArguments
from sentitrace.training.run_card import shareable_command

THINGS = ("the soup", "it", "the film", "and it")
FAST = ("--learning_rate", 0.01, "--head_learning_rate", 0.01, "--per_device_train_batch_size", 4)
WITHOUT_CHECKPOINTS = ("--eval_strategy", "no", "--save_strategy", "no")


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_json(folder, name):
    return json.loads((folder / f"{name}.json").read_text())


def predictions(folder):
    return [json.loads(line) for line in (folder / "predictions.jsonl").read_text().splitlines()]


def rows_with(labels, **columns):
    return [
        {"text": f"{thing} was {word}", "label": labels[word], **columns} for thing, word in product(THINGS, labels)
    ]


def examples_with(*labels):
    return [Example("text", label, "here") for label in labels]


def test_fractions_train_a_regression_on_any_scale(train, kind, command, tmp_path):
    file = write_rows(tmp_path / "rows.jsonl", rows_with({"bad": 100.5, "dull": 400, "good": 900.5}) * 4)
    files = ["--train_file", file, "--validation_file", file]
    out = train(kind, *files, *FAST, "--num_train_epochs", 8, "--do_eval", "--do_predict")
    scores = read_json(out, "eval_results")
    assert scores["eval_pearson"] > 0.95
    assert scores["eval_mae"] < 80
    history = [row["eval_mse"] for row in read_json(out, "trainer_state")["log_history"] if "eval_mse" in row]
    assert scores["eval_mse"] == pytest.approx(min(history), rel=1e-3)
    result = sentitrace.load(out)("it was good")
    assert (result.score, result.sentiment) == (pytest.approx(900, abs=150), "positive")
    assert f"{scores['eval_pearson']:.2%}" in command("evaluate", out, "--file", file)


def test_lists_train_a_multi_label_model(train, kind, tmp_path):
    labels = {"good": ["joy"], "bad": ["anger", "fear"], "dull": []}
    file = write_rows(tmp_path / "rows.jsonl", rows_with(labels) * 4)
    files = ["--train_file", file, "--validation_file", file, "--metric_name", "f1"]
    out = train(kind, *files, *FAST, *WITHOUT_CHECKPOINTS, "--num_train_epochs", 8, "--do_eval", "--do_predict")
    assert read_json(out, "eval_results")["eval_f1"] == 1
    assert read_json(out, "eval_classes")["classes"]["fear"] == {"precision": 1, "recall": 1, "f1": 1, "count": 16}
    assert [sorted(row["labels"]) for row in predictions(out)[:3]] == list(labels.values())


def test_a_label_that_only_the_second_text_decides_is_learned(train, kind, command, tmp_path):
    rows = [{"sentence1": thing, "sentence2": word, "label": word} for thing, word in product(THINGS, ("good", "bad"))]
    file = write_rows(tmp_path / "rows.jsonl", rows * 6)
    files = ["--train_file", file, "--validation_file", file]
    out = train(
        kind, *files, *FAST, "--head_learning_rate", 0.001, *WITHOUT_CHECKPOINTS, "--max_steps", 80, "--do_eval"
    )
    assert read_json(out, "eval_results")["eval_accuracy"] == 1
    assert json.loads(command("evaluate", out, "--file", file, "--json"))["accuracy"] == 1
    assert json.loads(command("explain", "--model", out, "--json", "--pair", "bad", "it"))["label"] == "bad"
    assert "reads pairs" in command("evaluate", out, "--file", file, "--text-column", "sentence1", fails=True)


@pytest.mark.parametrize(
    ("labels", "problem"),
    [
        (["1", "2.0", None], SINGLE_LABEL),
        (["1", "2.5"], REGRESSION),
        (["2.5", "good"], SINGLE_LABEL),
        (["2.5", "3", "N/A"], REGRESSION),
        (["[spam]", "[ham]"], SINGLE_LABEL),
        (["['a', 'b']", "[]"], MULTI_LABEL),
    ],
)
def test_the_labels_show_the_kind_of_problem(labels, problem):
    assert find_problem(examples_with(*labels)) == problem


@pytest.mark.parametrize("written", ['["a b", "c"]', "['a b', 'c']", "['a b' 'c']", "a b, c", "a b;c", "a b|c"])
def test_a_list_of_classes_is_read_however_a_cell_spells_it(written):
    assert as_problem(examples_with(written), MULTI_LABEL)[0].classes == ("a b", "c")


def test_a_regression_reads_decimal_commas_but_does_not_guess_at_thousands():
    assert [example.label for example in as_problem(examples_with("-3,25", "4"), REGRESSION)] == ["-3.25", "4"]
    with pytest.raises(InputError, match="not '1,250'"):
        as_problem(examples_with("1,250", "900"), REGRESSION)


def test_rows_of_flags_name_their_classes_by_place():
    flags = as_problem(examples_with("[1, 0, 1]", "[0. 0. 0.]"), MULTI_LABEL)
    numbers = as_problem(examples_with("[0, 1]", "[1]"), MULTI_LABEL)
    assert [example.classes for example in flags + numbers] == [("0", "2"), (), ("0", "1"), ("1",)]


def test_class_weights_are_balanced_or_given():
    examples = examples_with("bad", "good", "good", "good")
    labels = ["bad", "good"]
    assert [example.weight for example in weigh_classes(examples, "balanced", labels)] == [2, *[2 / 3] * 3]
    assert [example.weight for example in weigh_classes(examples, "Bad=5", labels)] == [5, 1, 1, 1]
    for wrong in ("awful=2", "bad=0", "bad=nan", "2,1"):
        with pytest.raises(InputError, match="--class_weights"):
            weigh_classes(examples, wrong, labels)


def test_class_weights_turn_a_doubtful_text_and_the_report_shows_it(train, tmp_path):
    rows = [{"text": "it was", "label": label, "index": 7, "day": "Monday"} for label in ["good"] * 12 + ["bad"] * 4]
    file = write_rows(tmp_path / "rows.jsonl", rows)
    options = ["--train_file", file, "--validation_file", file, "--do_eval", "--do_predict", *WITHOUT_CHECKPOINTS]
    weights = ["--class_weights", "bad=30", "--per_device_train_batch_size", 16, "--num_train_epochs", 10]
    out = train("tracenet", *options, *FAST, *weights, "--max_predict_samples", 2)
    report = read_json(out, "eval_classes")
    assert report["confusion_matrix"] == {"bad": {"bad": 4, "good": 0}, "good": {"bad": 12, "good": 0}}
    assert report["classes"]["bad"] == {"precision": 0.25, "recall": 1, "f1": 0.4, "count": 4}
    _, second = predictions(out)
    assert (
        second.items() >= {"index": 1, "label": "bad", "input_label": "good", "input_index": 7, "day": "Monday"}.items()
    )
    assert (out / "predict_results.txt").read_text() == "index\tprediction\n0\tbad\n1\tbad\n"


def test_training_stops_when_validation_stops_improving(train, tmp_path):
    file = write_rows(tmp_path / "rows.jsonl", rows_with({"good": "good", "bad": "bad"}))
    still = ["--learning_rate", 0, "--head_learning_rate", 0, "--num_train_epochs", 20]
    out = train("tracenet", "--train_file", file, *still, "--early_stopping_patience", 2)
    assert read_json(out, "trainer_state")["epoch"] == 3


def save_data_set(folder, config, splits):
    """A data set as the Hub lays one out, which `datasets` finds in the working folder under the same name."""
    card = f"---\nconfigs:\n- config_name: {config}\n  data_files:\n"
    for split, rows in splits.items():
        card += f"  - split: {split}\n    path: {split}.parquet\n"
        folder.mkdir(parents=True, exist_ok=True)
        datasets.Dataset.from_list(rows).to_parquet(folder / f"{split}.parquet")
    (folder / "README.md").write_text(f"{card}---\n")


PAIRS = [
    {"sentence1": thing, "sentence2": "it", "label": index % 2, "idx": index} for index, thing in enumerate(THINGS)
]
SIMILAR = [row | {"label": row["idx"] / 2} for row in PAIRS]
FILMS = rows_with({"good": 1, "bad": 0})
REVIEWS = [{"title": "good", "body": row["text"], "stars": row["label"] + 1} for row in FILMS]
NEWS = [{"text": row["text"], "topics": row["label"]} for row in rows_with({"good": ["a", "b"], "bad": [], "": ["c"]})]
COMMON = "--do_train --per_device_train_batch_size 32 --learning_rate 2e-5 --num_train_epochs 1"
# The flags of the examples in the scripts' README, with the data set that each reads and a measure that it gives.
STOCK_COMMANDS = {
    "mrpc": (
        ("nyu-mll/glue", "mrpc", {"train": PAIRS, "validation": PAIRS}),
        "--task_name mrpc --do_eval --max_seq_length 128 --overwrite_output_dir",
        "eval_f1",
    ),
    "stsb": (
        ("nyu-mll/glue", "stsb", {"train": SIMILAR, "validation": SIMILAR, "test": [SIMILAR[0] | {"label": -1.0}]}),
        "--task_name stsb --do_eval --do_predict --max_seq_length 128",
        "eval_spearmanr",
    ),
    "imdb": (
        ("imdb", "default", {"train": FILMS, "test": FILMS}),
        "--dataset_name imdb --do_predict --max_seq_length 128",
        "test_accuracy",
    ),
    "amazon": (
        ("amazon_reviews_multi", "en", {"train": REVIEWS, "validation": REVIEWS}),
        r"--dataset_name amazon_reviews_multi --dataset_config_name en --shuffle_train_dataset --metric_name accuracy "
        r"--text_column_name title,body --text_column_delimiter \n --label_column_name stars --do_eval --do_predict "
        "--max_seq_length 512",
        "eval_accuracy",
    ),
    "reuters": (
        ("reuters21578", "ModApte", {"train": NEWS, "test": NEWS, "unused": NEWS}),
        "--dataset_name reuters21578 --dataset_config_name ModApte --shuffle_train_dataset --remove_splits unused "
        "--metric_name f1 --text_column_name text --label_column_name topics --do_eval --max_seq_length 512",
        "eval_f1",
    ),
}


@pytest.mark.parametrize("name", STOCK_COMMANDS)
def test_the_stock_scripts_examples_run(name, command, encoder, tmp_path, monkeypatch, caplog):
    (data_set, config, splits), flags, measure = STOCK_COMMANDS[name]
    save_data_set(tmp_path / data_set, config, splits)
    monkeypatch.chdir(tmp_path)
    model = ["--model_type", "sentibert", "--model_name_or_path", encoder(), "--cache_dir", "cache"]
    command("train", *model, *f"{COMMON} {flags}".split(), "--output_dir", "out")
    results = read_json(tmp_path / "out", "all_results")
    assert measure in results
    assert list((tmp_path / "cache").rglob("*.arrow"))
    assert ("has no effect here" in caplog.text) == ("shuffle" in flags or "overwrite" in flags)
    if name == "amazon":
        assert predictions(tmp_path / "out")[0]["text"] == "good\nthe soup was good"
    if name == "stsb":
        assert "test_mse" not in results


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("run.yaml", "do_train: true\nlearning_rate: 2e-5\nsave_strategy: no\nseed:\nlabel_order: [not ok, ok]\n"),
        (
            "run.json",
            '{"do_train": true, "learning_rate": 2e-5, "save_strategy": "no", "seed": null, '
            '"label_order": ["not ok", "ok"]}',
        ),
    ],
)
def test_a_file_of_arguments_is_read_and_later_flags_win(name, content, tmp_path):
    (tmp_path / name).write_text(content)
    options = parse_options([str(tmp_path / name), "--model_name_or_path", "x", "--learning_rate", "0.5"])
    run = options.run
    assert (run.do_train, run.learning_rate, run.save_strategy, run.seed) == (True, 0.5, "no", 42)
    assert options.data.label_order == ["not ok,ok"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("- a", "must hold"), ("a: [", "cannot be read"), ("seed: [[1]]", "nested"), ("sead: 1", "Did you mean --seed")],
)
def test_a_bad_file_of_arguments_is_refused(content, cause, tmp_path):
    (tmp_path / "run.yml").write_text(content)
    with pytest.raises(InputError, match=cause):
        plain_flags([str(tmp_path / "run.yml")])


def test_a_mistyped_flag_is_refused_before_transformers_is_imported():
    code = "import sys; sys.modules['torch'] = None; from sentitrace.cli import main; main(['train', '--do_trian'])"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "There is no option --do_trian. Did you mean --do_train?" in done.stderr


def test_the_quick_check_knows_every_flag():
    assert trainer_flags() == {item.name for item in fields(TrainingArguments)}
    assert {item.name for item in fields(RunArguments)} <= {*trainer_flags(), *RUN_HELP}


def test_a_flag_may_be_cut_short_whatever_the_stock_scripts_flags_begin_with():
    flags = plain_flags(["--text", "a", "--label_col=b", "--validation", "c", "--warmup-ratio", "0.2"])
    assert flags == ["--text_column", "a", "--label_column=b", "--validation_file", "c", "--warmup_steps", "0.2"]


def test_a_card_does_not_show_the_token():
    assert shareable_command(plain_flags(["--use_auth_token", "secret", "--token=secret"])) == "sentitrace train"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--do_regression"], "needs a number as its label, not 'good'"),
        (["--metric_name", "mse"], "has accuracy"),
        (["--problem_type", MULTI_LABEL, "--augment"], "--augment does not go with"),
        (["--pair_column", "aspect"], "no column 'aspect'"),
        (["--early_stopping_patience", 1, "--eval_strategy", "no"], "needs validation"),
    ],
)
def test_options_that_do_not_suit_the_data_are_refused(train, options, cause, tmp_path):
    file = write_rows(tmp_path / "rows.jsonl", rows_with({"good": "good", "bad": "bad"}))
    assert cause in train("tracenet", "--train_file", file, *options, fails=True)


@pytest.mark.parametrize(
    ("model_type", "architecture", "expected"),
    [
        ("tracenet", "xlnet", (128, 0.3, 0.1, 2e-5, 16)),
        ("tracenet", "roberta", (512, 0.1, 0.0, 2e-5, 16)),
        ("plain", "bert", (256, 0.1, 0.1, 5e-5, 32)),
    ],
)
def test_the_papers_preset_follows_the_encoder(train, encoder, treebank, model_type, architecture, expected):
    data = ["--task_name", "sst5", "--data_dir", treebank, *WITHOUT_CHECKPOINTS]
    out = train(model_type, *data, "--preset", "paper", start=encoder(architecture))
    config, recipe = read_json(out, "config"), read_json(out, "recipe")
    settings = [recipe[name] for name in ("weight_decay", "learning_rate", "per_device_train_batch_size")]
    assert (config["head_size"], config["head_dropout"], *settings) == expected
    assert recipe["num_train_epochs"] == 1


@pytest.mark.parametrize(
    ("labels", "ancestors"),
    [
        (["negative", "neutral", "positive"], [[0, 1], [2], [3, 4]]),
        (["bad", "good"], [[0, 1], [3, 4]]),
        (["1", "2", "3", "4", "5"], [[0], [1], [2], [3], [4]]),
        (["1", "2", "3", "4", "5", "6"], [[0], [1], [1], [3], [3], [4]]),
    ],
)
def test_new_ordered_classes_start_from_the_old_ones_at_their_places(model, labels, ancestors):
    old = model.classifier.weight.detach().clone()
    adopt_classes(model, Classes(labels))
    torch.testing.assert_close(model.classifier.weight.detach(), torch.stack([old[rows].mean(0) for rows in ancestors]))
