import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from nearly import nearly

import sentitrace
from sentitrace.cli import main
from sentitrace.loading.adapters import save_adapter


@pytest.mark.parametrize(
    "arguments",
    [
        ["-m", "sentitrace", "--help"],
        ["-m", "sentitrace", "explain", "--help"],
        ["-m", "sentitrace", "train", "--help"],
        [Path(__file__).parents[1] / "run_glue_style.py", "--help"],
    ],
)
def test_help_imports_neither_torch_nor_transformers(arguments):
    done = subprocess.run([sys.executable, "-X", "importtime", *arguments], capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "Usage" in done.stdout
    assert "typer" in imported
    assert not imported & {"torch", "transformers"}


def test_a_bug_is_not_shortened_to_a_message(monkeypatch):
    monkeypatch.setattr("sentitrace.apps.cli._load", lambda *_: int("a bug"))
    with pytest.raises(ValueError, match="a bug"):
        main(["explain", "good"])


def test_the_full_training_help_lists_the_stock_flags(command):
    assert "--gradient_accumulation_steps" in command("train", "--help-all")


def test_explain_prints_a_json_line_for_each_argument_and_line_of_stdin(command, checkpoint, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("\ufeffcafé\r\n\r\nbad\r\n".encode())))
    rows = [json.loads(line) for line in command("explain", "good", "-", "--model", checkpoint, "--json").splitlines()]
    assert rows == [result.to_dict() for result in sentitrace.load(checkpoint)(["good", "café", "", "bad"])]


def test_explain_draws_the_label(command, checkpoint):
    assert f"\n{sentitrace.load(checkpoint)('good').label}  probability" in command(
        "explain", "good", "--model", checkpoint
    )


def test_export_writes_a_whole_folder_and_overwrites_nothing(command, checkpoint, tmp_path):
    command("export", checkpoint, tmp_path / "new")
    names = {file.name for file in checkpoint.iterdir()}
    names |= {"README.md", "explanation.svg", "handler.py", "requirements.txt"}
    assert {file.name for file in (tmp_path / "new").iterdir()} == names
    assert sentitrace.load(tmp_path / "new")("good").to_dict() == nearly(sentitrace.load(checkpoint)("good").to_dict())
    assert "already exists" in command("export", checkpoint, tmp_path / "new", fails=True)
    command("export", tmp_path / "absent", tmp_path / "other", fails=True)
    assert [path.name for path in tmp_path.iterdir()] == ["new"]


def test_a_base_encoder_that_cannot_be_fetched_gives_one_message(command, model, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    model.config.encoder_name = "org/absent-encoder"
    save_adapter(model, {}, tmp_path)
    error = command("explain", "good", "--model", tmp_path, fails=True)
    assert error.startswith("Error: Cannot load the encoder 'org/absent-encoder'")
    assert error.count("\n") == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["explain", "a", "--model", "sentibert-robert"], "Give a shipped name"),
        (["explain", "a", "--model", "plain"], "is a bert model, not a TraceNet"),
        (["explain", "a", "--model", "plain", "--device", "abacus"], "The device 'abacus' cannot be used"),
        (["explain", "a", "--model", "plain", "--revision", "v2"], "not on the Hub"),
        (["evaluate", "plain"], "either --task or --file"),
        (["evaluate", "plain", "--task", "sst9"], "no task 'sst9'"),
        (["evaluate", "plain", "--task", "sst5", "--data-dir", "."], "test.txt: there is no such file"),
    ],
)
def test_bad_input_gives_one_message(command, encoder, tmp_path, monkeypatch, arguments, message):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.chdir(tmp_path)
    shutil.copytree(encoder(), "plain")
    error = command(*arguments, fails=True)
    assert message in error
    assert error.count("\n") == 1
