"""Several text columns, Excel's formats, and the care that `predict` takes of files."""

import csv
import datetime
import json
import os
import re
import stat
from pathlib import Path

import openpyxl
import pytest
from pyarrow import parquet
from written_model import WrittenModel, score

from sentitrace import InputError
from sentitrace.apps import cli
from sentitrace.prediction.job import PredictionJob
from sentitrace.prediction.report_job import ReportJob
from sentitrace.tables import chunks, writers
from sentitrace.tables.grids import Table

SURVEY = [
    {"pros": "The speaker is superb.", "cons": "The wifi is awful.", "stars": 3, "pros_label": "mine"},
    {"pros": "", "cons": "The price is poor.", "stars": 1, "pros_label": "mine"},
]


@pytest.fixture(autouse=True)
def in_a_folder_with_a_written_model(monkeypatch, tmp_path):
    monkeypatch.setattr(cli, "_load", lambda *arguments: WrittenModel())
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text("id,text\n1,good\n2,poor\n")


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def page_data(path, opening):
    return json.loads(re.search(f"{opening}[^>]*>(.*?)</script>", path.read_text(encoding="utf-8"), re.DOTALL)[1])


def test_each_text_column_has_the_results_that_it_would_have_alone(command, tmp_path):
    alone = {name: read_csv(score(tmp_path, SURVEY, "alone.csv", text_column=name)) for name in ("pros", "cons")}
    options = ["--text-column", "pros", "--text-column", "Cons", "--opinions", "opinions.csv"]
    assert "2 rows, 4 texts" in command("predict", "reviews.csv", "-o", "both.csv", *options)
    for index, row in enumerate(read_csv("both.csv")):
        expected = {name: str(cell) for name, cell in SURVEY[index].items()}
        for column, rows in alone.items():
            for name, cell in list(rows[index].items())[4:]:
                expected[f"{column}_{name}".replace("pros_label", "sentitrace_pros_label")] = cell
        assert list(row.items()) == list(expected.items())
    opinions = [(row["row"], row["text_column"], row["theme"]) for row in read_csv("opinions.csv")]
    assert opinions == [("1", "pros", "sound"), ("1", "cons", "connectivity"), ("2", "cons", "price")]


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
@pytest.mark.parametrize("names", [("pros", "cons"), ("text", "text_aspect"), ("sentitrace_a", "a")])
def test_the_report_counts_every_column_and_is_made_again_from_the_results(tmp_path, suffix, names):
    rows = [{names[0]: row["pros"], names[1]: row["cons"], "stars": row["stars"]} for row in SURVEY]
    options = {"text_column": names, "aspects": ["wifi"], "opinions": tmp_path / "first.csv"}
    scored = score(tmp_path, rows, f"scored{suffix}", **options)
    page = tmp_path / "report.html"
    assert [(row, verdict) for row, _, verdict, *_ in page_data(page, 'class="records"')] == [
        (1, "positive"),
        (1, "negative"),
        (2, None),
        (2, "negative"),
    ]
    about = page_data(page, 'id="about"')
    assert about["ratings"] == [3, 3, 1, 1]
    assert about["groupings"] == [{"name": "text column", "values": list(names), "indices": [0, 1, 0, 1]}]
    ReportJob(scored, tmp_path / "again.html", tmp_path / "again.csv").run()
    assert (tmp_path / "again.html").read_bytes() == page.read_bytes()
    assert read_csv("again.csv") == read_csv("first.csv")


def test_a_run_goes_on_from_the_middle_of_a_row(tmp_path, monkeypatch):
    class Stopping(WrittenModel):
        def __call__(self, texts, terms, brief):
            if len(texts) == 1:
                raise KeyboardInterrupt
            return super().__call__(texts, terms, brief)

    monkeypatch.setattr(chunks, "CHUNK_ROWS", 3)
    with pytest.raises(KeyboardInterrupt):
        score(tmp_path, SURVEY, "out.parquet", Stopping(), text_column=["pros", "cons"])
    resumed = score(tmp_path, SURVEY, "out.parquet", text_column=["pros", "cons"])
    assert parquet.read_table(resumed)["cons_polarity"].to_pylist() == [-0.8, -0.4]


def test_the_reading_flags_reach_the_reader(command, checkpoints):
    Path("a.csv").write_bytes("1,Review\n2,Déçu by it\n".encode("cp850"))
    command("predict", "a.csv", "-o", "out.csv", "--no-header", "--encoding", "cp850")
    assert [row["column_2"] for row in read_csv("out.csv")] == ["Review", "Déçu by it"]
    assert "no sheet 'May'" in command("predict", "in.csv", "-o", "out.csv", "--sheet", "May", fails=True)
    evaluate = ["evaluate", checkpoints["sentibert"], "--file", "in.csv"]
    assert "no sheet 'May'" in command(*evaluate, "--sheet", "May", fails=True)
    assert "no encoding 'x'" in command(*evaluate, "--encoding", "x", fails=True)
    assert "only 'column_1'" in command(*evaluate, "--no-header", fails=True)


@pytest.mark.parametrize("source", ["in/a.xlsx", "in"])
def test_a_sheet_comes_out_with_its_values_and_formats(command, source):
    cells = [
        (123, "00000"),
        ("007", "General"),
        (0.125, "0.0%"),
        (9.5, '"£"#,##0.00'),
        (1e20, "General"),
        (datetime.datetime(2024, 3, 1), "mm-dd-yy"),
        (datetime.datetime(2024, 3, 1, 9, 30), "dd/mm/yyyy hh:mm"),
        (datetime.timedelta(hours=30), "[h]:mm:ss"),
        (True, "General"),
        ("It is good", "General"),
    ]
    book = openpyxl.Workbook()
    for column, (value, number_format) in enumerate(cells, start=2):
        book.active.cell(3, column, "text" if value == "It is good" else f"field_{column}")
        book.active.cell(4, column, value).number_format = number_format
    Path("in").mkdir()
    book.save("in/a.xlsx")
    command("predict", source, "-o", "out.xlsx", "--opinions", "opinions.xlsx")
    for name, first in [("out.xlsx", 0), ("opinions.xlsx", 6)]:
        written = openpyxl.load_workbook(name).active[2][first : first + len(cells)]
        assert [(cell.value, cell.number_format) for cell in written] == cells


def test_a_sheet_that_would_lose_columns_is_refused_before_scoring(tmp_path):
    row = {"text": "good"} | {f"n{number}": 1 for number in range(15_999)}
    Path("wide.json").write_text(json.dumps([row]))
    aspects = [f"term{number}" for number in range(400)]
    with pytest.raises(InputError, match="16,413 columns, and a sheet holds 16,384"):
        PredictionJob(Path("wide.json"), Path("out.xlsx"), "text", aspects).run(WrittenModel())
    assert {path.name for path in tmp_path.iterdir()} == {"in.csv", "wide.json"}


def test_a_failed_excel_write_is_an_ordinary_error():
    table = writers.ScoredTable(Table("a.csv", ["text"], list), {}, [["good"]])
    with pytest.raises(FileNotFoundError, match="gone"):
        writers.WRITERS[".xlsx"](Path("gone/out.xlsx"), table)


def test_the_file_behind_stdin_is_never_overwritten(command, monkeypatch):
    with Path("in.csv").open() as file:
        monkeypatch.setattr("sys.stdin", file)
        assert "never overwritten" in command("predict", "-", "-o", "in.csv", fails=True)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet"])
def test_a_private_result_stays_private(command, name):
    for path in (name, "page.html"):
        Path(path).touch(0o600)
    command("predict", "in.csv", "-o", name, "--report", "page.html")
    assert {stat.S_IMODE(Path(path).stat().st_mode) for path in (name, "page.html")} == {0o600}


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such name")
def test_an_escape_in_a_files_name_is_written_out(command, caplog):
    Path("in.csv").rename("\x1b[2Jin.csv")
    command("predict", "\x1b[2Jin.csv", "-o", "out.csv")
    assert caplog.messages[0].startswith("\\x1b[2Jin.csv: 2 rows")


def test_a_lock_that_cannot_be_deleted_while_held_is_no_error(command, monkeypatch):
    unlink = Path.unlink

    def as_on_windows(path, missing_ok=False):
        if path.suffix == ".lock":
            raise PermissionError("The process cannot access the file because it is being used by another process")
        unlink(path, missing_ok)

    monkeypatch.setattr(Path, "unlink", as_on_windows)
    assert "2 rows" in command("predict", "in.csv", "-o", "out.csv")


@pytest.mark.parametrize("files", [["i*.csv"], ["in.csv", "in[2].csv"]])
def test_a_wildcard_is_one_table_whoever_expands_it(command, files):
    Path("in[2].csv").write_text("id,text\n3,superb\n")
    command("predict", *files, "-o", "out.csv")
    rows = [(row["id"], row["source_file"]) for row in read_csv("out.csv")]
    assert rows == [("1", "in.csv"), ("2", "in.csv"), ("3", "in[2].csv")]
    assert "never overwritten" in command("predict", "*.csv", "-o", "out.csv", fails=True)
    assert "no such file" in command("predict", "*.tsv", "-o", "out.csv", fails=True)


def test_the_formula_guard_tells_sums_from_mentions_and_numbers():
    formulas = ["@A1+1", "@A1", "@total * 2", "@-1", "-e1", "+E2", " " * 500_000 + "-x"]
    harmless = ["@cook, thanks", "@Ágnes hello", "-1.5e3", "+12%", " -3 ", "-"]
    table = writers.ScoredTable(Table("a.csv", ["text"], list), {}, [[text] for text in formulas + harmless])
    writers.WRITERS[".csv"](Path("out.csv"), table)
    lines = Path("out.csv").read_text(encoding="utf-8-sig").splitlines()[1:]
    assert [line.strip('"') for line in lines] == [f"'{text}" for text in formulas] + harmless
