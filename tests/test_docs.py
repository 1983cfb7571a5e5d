"""Runs the manual's examples, with tiny models and files of our own under the names that they use."""

import csv
import io
import re
import shlex
import sys
from pathlib import Path

import openpyxl
import pytest
import typer
from tiny import TEXTS

import sentitrace
from sentitrace.cli import app
from sentitrace.loading.models import SHIPPED

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)
ROWS = [
    ["text", "label", "product"],
    *([f"{text} {n}", ("negative", "positive")[n % 2], "a"] for n in range(5) for text in TEXTS),
]


@pytest.fixture
def desk(checkpoints, encoder, treebank, monkeypatch):
    monkeypatch.chdir(treebank)
    monkeypatch.setattr("sentitrace.corpora.sst._download", lambda: treebank)
    monkeypatch.setattr("sentitrace.apps.demo.serve", lambda models, load, *_: load(models[0]))
    monkeypatch.setattr("sentitrace.hub.pushing.Upload.check", lambda _: pytest.fail("The Hub was asked."))
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(treebank.parent))
    monkeypatch.setattr("sentitrace.tokenization_tree.lexicon._nltk_sentiwordnet", lambda: b"dull\n")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"Fine.\n")))
    for name in ("sentibert-roberta", "sentibert-mini", "tracenet-roberta"):
        monkeypatch.setitem(SHIPPED, name, checkpoints[name.partition("-")[0]])
    for name in ("FacebookAI/roberta-base", "google-bert/bert-base-uncased"):
        Path(name).parent.mkdir()
        Path(name).symlink_to(encoder())
    Path("my-plain-model").symlink_to(checkpoints["tracenet"])
    for name in ("reviews.csv", "tickets.csv", "labelled.csv", "marked.csv"):
        with Path(name).open("w", newline="") as file:
            csv.writer(file).writerows(ROWS)
    Path("texts.txt").write_text("\n".join(row[0] for row in ROWS[1:]))
    Path("tweets.jsonl").write_text('{"text": "dull", "label": "negative"}\n' * 3)
    Path("exports").mkdir()
    Path("exports", "a.csv").write_text(Path("reviews.csv").read_text())
    monkeypatch.setattr("sentitrace.loading.onnx.graphs.cached_assets_path", lambda *_: treebank)
    Path("twitter-data").mkdir()
    for name in ("twitter-2013train.tsv", "2017-test.tsv"):
        Path("twitter-data", name).write_text("".join(f"1\t{label}\t{text}\n" for text, label, _ in ROWS[1:]))
    workbook = openpyxl.Workbook()
    for row in ROWS:
        workbook.active.append(row)
    workbook.save("reviews.xlsx")


def commands(script):
    """The arguments of each sentitrace command. Other tests make real pushes, and launch torchrun."""
    for line in re.split(r"\n| && ", script.replace("\\\n", " ")):
        program, *arguments = shlex.split(line.partition(" < ")[0], comments=True) or [""]
        if program == "torchrun":
            program, *arguments = arguments[arguments.index("sentitrace") :]
        if program == "sentitrace":
            # Ray's workers would look for the real model under a shipped name.
            arguments += ["--model", "my-plain-model"] * ("ray" in arguments)
            yield arguments + ["--dry-run"] * (arguments[0] == "push")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text(encoding="utf-8"))], ids=lambda page: page.name
)
def test_a_pages_examples_run(page, desk, command, checkpoints):
    if page.name in ("README.md", "explanations.md", "usage.md"):
        command(
            "train",
            "--model_name_or_path",
            "sentibert-mini",
            "--train_file",
            "texts.txt",
            "--fit_effects",
            "--output_dir",
            "my-model",
        )
        SHIPPED["sentibert-roberta"] = Path("my-model")
    for language, code in EXAMPLE.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(code, {})
        for arguments in commands(code) if language == "sh" else []:
            command(*arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_reference_names_everything_public():
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    own = typer.main.get_command(app).commands
    flags = [flag for one in own.values() for parameter in one.params for flag in parameter.opts if flag[0] == "-"]
    assert [name for name in [*sentitrace.__all__, *own, *flags] if f"`{name}" not in reference] == []
