"""Holds the manual and the public docstrings to what the code does.

A `console` block must show what its command prints, and a `python` block is followed by a `text` block that does.
These run on the shipped models. An `sh` block shows no output, so it runs on tiny ones, and its results are checked.
"""

import copy
import csv
import dataclasses
import doctest
import functools
import inspect
import io
import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import openpyxl
import pandas
import pytest
import typer
from marked_reviews import write_reviews
from tiny import MODELS, TEXTS, make_model

import sentitrace
from sentitrace.apps.cli import app
from sentitrace.common.label_values import SENTIMENT_LABELS
from sentitrace.inference import notices
from sentitrace.loading.models import SHIPPED, load_model

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Its Python reads an export, which is slow to make from a real model, and prints nothing that depends on the weights.
TINY_PYTHON_PAGE = ROOT / "docs" / "transformers.md"
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
CODE_SPAN = re.compile(r"`([^`]+)`")
# With the spaces before it, since a zero has one in the place of its sign.
DECIMAL = re.compile(r" *[-+]?\d+\.\d+")
ROWS = [["text", "label", "product"]]
for number in range(5):
    ROWS += [[f"{text} {number}", ("negative", "positive")[number % 2], "a"] for text in TEXTS]


def blocks(page):
    """The language and the content of each fenced block."""
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def pages_with(*languages):
    return [page for page in PAGES if any(language in languages for language, _ in blocks(page))]


def table_rows(page_name, heading):
    """The cells of each row of the first table under a heading."""
    section = (ROOT / "docs" / page_name).read_text(encoding="utf-8").partition(f"# {heading}\n")[2]
    lines = re.search(r"(^\|.*\n)+", section, re.MULTILINE)[0].splitlines()
    return [line.split("|")[1:-1] for line in lines[2:]]


def first_column_names(page_name, heading):
    names = set()
    for cells in table_rows(page_name, heading):
        names.update(CODE_SPAN.findall(cells[0]))
    return names


def answer_once(models, load, *_):
    """Stands in for the demo's server."""
    (result,) = load(models[0])(["Fine."])
    print(result.label)


def explain_once(load, *_):
    """Stands in for the HTTP server."""
    (result,) = load()(["Fine."])
    print(result.label)


@pytest.fixture(scope="module")
def stand_ins(encoder, processor, tmp_path_factory):
    """For each kind, a tiny model that has an opinion head, as the shipped ones do."""
    folders = {kind: tmp_path_factory.mktemp(kind) for kind in MODELS}
    for kind, folder in folders.items():
        model = make_model(kind, encoder())
        model._new_opinion_head(8, ["food"]).record_fit(model)
        model.save_pretrained(folder)
        processor.save_pretrained(folder)
    return folders


@pytest.fixture
def desk(checkpoints, stand_ins, encoder, treebank, monkeypatch):
    """A working folder with tiny models and files of our own, under the names that the manual uses."""
    monkeypatch.chdir(treebank)
    monkeypatch.setattr("sentitrace.corpora.sst._download", lambda: treebank)
    monkeypatch.setattr("sentitrace.apps.demo.serve", answer_once)
    monkeypatch.setattr("sentitrace.apps.server.serve", explain_once)
    monkeypatch.setattr("sentitrace.hub.pushing.Upload.check", lambda _: pytest.fail("The Hub was asked."))
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(treebank.parent))
    monkeypatch.setattr("sentitrace.tokenization_tree.lexicon._nltk_sentiwordnet", lambda: b"dull\n")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"Fine.\n")))
    for name in ("sentibert-roberta", "sentibert-mini", "sentibert-multilingual", "tracenet-roberta"):
        Path(name).symlink_to(stand_ins[name.partition("-")[0]])
        monkeypatch.setitem(SHIPPED, name, Path(name).resolve())
    for name in ("FacebookAI/roberta-base", "google-bert/bert-base-uncased"):
        Path(name).parent.mkdir()
        Path(name).symlink_to(encoder())
    Path("my-plain-model").symlink_to(checkpoints["tracenet"])
    for name in ("reviews.csv", "tickets.csv", "labelled.csv", "marked.csv"):
        with Path(name).open("w", newline="") as file:
            csv.writer(file).writerows(ROWS)
    Path("scores.csv").write_text("text,label\n" + "".join(f"good {row},{row / 4}\n" for row in range(20)))
    Path("texts.txt").write_text("\n".join(row[0] for row in ROWS[1:]))
    Path("tweets.jsonl").write_text('{"text": "dull", "label": "negative"}\n' * 3)
    write_reviews(Path("marked.jsonl"), 20)
    Path("exports").mkdir()
    Path("exports", "a.csv").write_text(Path("reviews.csv").read_text())
    monkeypatch.setattr("sentitrace.loading.onnx.graphs.cache_folder", lambda: treebank)
    Path("twitter-data").mkdir()
    for name in ("twitter-2013train.tsv", "2017-test.tsv"):
        Path("twitter-data", name).write_text("".join(f"1\t{label}\t{text}\n" for text, label, _ in ROWS[1:]))
    workbook = openpyxl.Workbook()
    for row in ROWS:
        workbook.active.append(row)
    workbook.save("reviews.xlsx")


@pytest.fixture(scope="module")
def shipped_models_loaded_once():
    load_once = functools.cache(load_model)
    with pytest.MonkeyPatch.context() as patch:
        # A copy, since an example may change its model.
        patch.setattr("sentitrace.loading.models.load_model", lambda *name: copy.deepcopy(load_once(*name)))
        yield


def commands(script):
    """The arguments of each sentitrace command. Other tests make real pushes, and launch torchrun."""
    for line in re.split(r"\n| && ", script.replace("\\\n", " ")):
        words = shlex.split(line.partition(" < ")[0], comments=True)
        if words[:1] not in (["sentitrace"], ["torchrun"]):
            continue
        arguments = words[words.index("sentitrace") + 1 :]
        if "ray" in arguments:
            # Ray's workers would look for the real model under a shipped name.
            arguments += ["--model", "my-plain-model"]
        if arguments[0] == "push":
            arguments.append("--dry-run")
        yield arguments


def values_of(flag, arguments):
    return [arguments[index + 1] for index, word in enumerate(arguments) if word == flag]


def check_explain(arguments, printed):
    (model,) = values_of("--model", arguments) or ["sentibert-roberta"]
    texts = [word for word in arguments[1:] if word != model and not word.startswith("-")]
    if "--json" in arguments:
        assert json.loads(printed)["label"] == sentitrace.load(model)("Fine.").label
    for result in sentitrace.load(model)(texts):
        assert f"{result.text}\n{result.label}  probability {result.score:.2f}" in printed


def check_predict(arguments, printed):
    (output,) = values_of("-o", arguments)
    scored = pandas.read_parquet(output) if output.endswith(".parquet") else pandas.read_csv(output)
    assert list(scored["text"]) == [row[0] for row in ROWS[1:]]
    assert scored["sentitrace_label"].isin(SENTIMENT_LABELS).all()
    assert {f"aspect_{term}" for term in values_of("--aspect", arguments)} <= set(scored.columns)
    for table in values_of("--opinions", arguments):
        read_table = (
            pandas.read_csv if table.endswith(".csv") else functools.partial(pandas.read_excel, engine="calamine")
        )
        assert list(read_table(table).columns) == [
            "row",
            "theme",
            "sentiment",
            "target",
            "expression",
            "quote",
            *ROWS[0],
        ]
    for report in values_of("--report", arguments):
        assert ROWS[1][0].split()[0] in Path(report).read_text(encoding="utf-8")


def check_report(arguments, printed):
    (page,) = values_of("-o", arguments)
    assert ROWS[1][0].split()[0] in Path(page).read_text(encoding="utf-8")
    assert all(Path(table).exists() for table in values_of("--opinions", arguments))


def check_train(arguments, printed):
    (folder,) = map(Path, values_of("--output_dir", arguments))
    has_effects = sentitrace.load(folder)("Not bad.").words[0].effect is not None
    assert has_effects == ("--fit_effects" in arguments)
    written = {
        "--do_train": "train_results.json",
        "--fit_opinions": "opinions_results.json",
        "--do_eval": "eval_results.json",
        "--do_predict": "predictions.jsonl",
    }
    assert [file for flag, file in written.items() if flag in arguments and not (folder / file).exists()] == []


def check_evaluate(arguments, printed):
    measures = {
        "evaluate": "triplet_f1" if "--opinions" in arguments else "accuracy",
        "--explanations": "leave.one.out",
        "--attacks": "shuffle",
        "--analysis": "negation",
    }
    for word, measure in measures.items():
        if word in arguments:
            assert re.search(measure, printed)


def check_export(arguments, printed):
    model, folder = arguments[1], Path(arguments[2])
    if "--space" in arguments:
        assert model in (folder / "app.py").read_text()
        return
    assert sentitrace.load(folder)("Fine.").score == pytest.approx(sentitrace.load(model)("Fine.").score)
    assert (folder / "onnx" / "encoder_int8.onnx").exists() == ("--onnx" in arguments)


def check_push(arguments, printed):
    particular = {"app.py"} if "--space" in arguments else {"model.safetensors", "handler.py"}
    assert {"README.md", "requirements.txt", *particular} <= set(printed.split())


def check_demo(arguments, printed):
    assert printed.strip() == sentitrace.load()("Fine.").label


def check_serve(arguments, printed):
    (model,) = values_of("--model", arguments) or ["sentibert-roberta"]
    (backend,) = values_of("--backend", arguments) or ["torch"]
    assert printed.strip() == sentitrace.load(model, backend=backend)("Fine.").label


CHECKS = {
    "demo": check_demo,
    "evaluate": check_evaluate,
    "explain": check_explain,
    "export": check_export,
    "predict": check_predict,
    "push": check_push,
    "report": check_report,
    "serve": check_serve,
    "train": check_train,
}


def assert_shown(printed, shown):
    """A first line of "..." stands for any lines. Another processor may round a last decimal the other way."""
    printed_lines = [line.rstrip() for line in printed.strip().splitlines()]
    shown_lines = shown.strip().splitlines()
    if shown_lines[0] == "...":
        shown_lines = shown_lines[1:]
        printed_lines = printed_lines[-len(shown_lines) :]
    printed, shown = "\n".join(printed_lines), "\n".join(shown_lines)
    assert DECIMAL.sub("#", printed) == DECIMAL.sub("#", shown)
    numbers = [float(number) for number in DECIMAL.findall(shown)]
    assert [float(number) for number in DECIMAL.findall(printed)] == pytest.approx(numbers, abs=0.011)


def check_python_blocks(page, capsys):
    found = [*blocks(page), ("", "")]
    for index, (language, code) in enumerate(found):
        if language == "python":
            next_language, shown = found[index + 1]
            assert next_language == "text", f"This example does not show its output:\n{code}"
            capsys.readouterr()
            exec(code, {})
            assert_shown(capsys.readouterr().out, shown)


@pytest.mark.parametrize("page", pages_with("sh"), ids=lambda page: page.name)
def test_a_pages_commands_give_what_they_ask_for(page, desk, command, checkpoints, capsys):
    if page.name == "explanations.md":
        shutil.copytree(checkpoints["sentibert"], "my-model")
    script = "".join(code for language, code in blocks(page) if language == "sh")
    for arguments in commands(script):
        CHECKS[arguments[0]](arguments, command(*arguments))
    if page == TINY_PYTHON_PAGE:
        check_python_blocks(page, capsys)


@pytest.mark.shipped
@pytest.mark.usefixtures("shipped_models_loaded_once")
@pytest.mark.parametrize(
    "page", [page for page in pages_with("console", "python") if page != TINY_PYTHON_PAGE], ids=lambda page: page.name
)
def test_a_pages_examples_print_what_it_shows(page, command, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "120")
    Path("docs").mkdir()
    shutil.copy(ROOT / "docs" / "reviews.csv", "docs")
    for language, session in blocks(page):
        if language == "console":
            line, _, shown = session.partition("\n")
            (arguments,) = commands(line.removeprefix("$ "))
            assert_shown(command(*arguments), shown)
    check_python_blocks(page, capsys)


def docstring_examples(name):
    """The docstrings with examples of a public name and of its methods, those from our base classes included."""
    public = getattr(sentitrace, name)
    owners = inspect.getmro(public) if inspect.isclass(public) else [public]
    found = []
    for owner in owners:
        if owner.__module__.startswith("sentitrace."):
            found += doctest.DocTestFinder().find(owner, owner.__name__, globs={})
    return [docstring for docstring in found if docstring.examples]


@pytest.mark.shipped
@pytest.mark.usefixtures("shipped_models_loaded_once")
@pytest.mark.parametrize("name", sentitrace.__all__)
def test_a_public_name_has_examples_that_hold(name):
    docstrings = docstring_examples(name)
    assert name in [docstring.name for docstring in docstrings], f"The docstring of {name} has no example."
    failures = []
    for docstring in docstrings:
        doctest.DocTestRunner(verbose=False).run(docstring, out=failures.append)
    assert not failures, "".join(failures)


def test_each_method_in_the_reference_is_used_in_an_example():
    unused = []
    for names, description in table_rows("reference.md", "Python"):
        for name in CODE_SPAN.findall(names):
            code = ""
            for docstring in docstring_examples(name):
                code += "".join(example.source for example in docstring.examples)
            methods = [word for word in CODE_SPAN.findall(description) if hasattr(getattr(sentitrace, name), word)]
            unused += [f"{name}.{method}" for method in methods if not re.search(rf"\.{method}\b", code)]
    assert unused == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_reference_lists_exactly_the_public_names():
    assert first_column_names("reference.md", "Python") == set(sentitrace.__all__)


def test_the_reference_lists_exactly_each_commands_options():
    listed = {}
    for usage, options, _ in table_rows("reference.md", "Commands"):
        if usage.strip():
            name = CODE_SPAN.search(usage)[1].split()[0]
            listed[name] = set()
        listed[name].update(word for word in CODE_SPAN.findall(options) if word.startswith("-"))
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    names, shared = re.search(r"(.*) also take (.*)", reference).groups()
    for name in CODE_SPAN.findall(names):
        listed[name].update(CODE_SPAN.findall(shared))

    real = {}
    for name, subcommand in typer.main.get_command(app).commands.items():
        real[name] = set()
        for parameter in subcommand.params:
            real[name].update(flag for flag in parameter.opts if flag.startswith("-"))
    assert listed == real


def test_the_manual_lists_exactly_the_results_fields():
    fields = {field.name for field in dataclasses.fields(sentitrace.Explanation)}
    assert first_column_names("usage.md", "The result") == fields


def test_the_manual_lists_exactly_the_warnings_codes():
    codes = {notice.code for notice in vars(notices).values() if isinstance(notice, notices.Notice)}
    assert first_column_names("usage.md", "Warnings") == {*codes, notices.text_too_long(0).code}
