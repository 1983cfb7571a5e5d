import csv
import datetime
import io
import json

import openpyxl
import pandas
import pyarrow
import pytest
from filelock import FileLock
from pyarrow import parquet

import sentitrace
from sentitrace import Explanation, InputError
from sentitrace.prediction.job import PredictionJob
from sentitrace.tables import chunks
from sentitrace.tokenization_tree.texts import MAX_TEXT_LENGTH

ROWS = [
    ["007", "The soup was lovely.", "mine"],
    ["008", "", "mine"],
    ["009", 'Not "good",\nnot bad', ""],
    ["010", "@cook the soup is dull 👎", "-1.5"],
]
SUMMARY = ["sentiment", "label", "score", "polarity", "key_words", "most_positive_phrase", "most_negative_phrase"]


def write_csv(path, rows, header=("id", "text", "note")):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def read_back(path):
    if path.suffix == ".parquet":
        return parquet.read_table(path).to_pylist()
    if path.suffix == ".xlsx":
        header, *rows = openpyxl.load_workbook(path).active.values
        return [dict(zip(header, row, strict=True)) for row in rows]
    with path.open(encoding="utf-8-sig", newline="") as file:
        if path.suffix == ".jsonl":
            return list(map(json.loads, file))
        return list(csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


@pytest.fixture(scope="module")
def analyzer(checkpoints):
    return sentitrace.load(checkpoints["sentibert"], device="cpu")


@pytest.fixture
def predict(analyzer, tmp_path):
    def run(file, name="out.csv", **options):
        PredictionJob(file, tmp_path / name, **options).run(analyzer._explainer())
        return read_back(tmp_path / name)

    return run


@pytest.fixture
def reviews(tmp_path):
    return write_csv(tmp_path / "in.csv", ROWS)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl", ".parquet"])
def test_each_row_comes_out_as_it_went_in_with_its_own_result(predict, analyzer, reviews, suffix):
    rows = predict(reviews, f"out{suffix}", aspects=["soup"])
    assert list(rows[0])[:11] == ["id", "text", "note", *SUMMARY, "aspect_soup"]
    assert [[cell or "" for cell in list(row.values())[:3]] for row in rows] == ROWS
    results = analyzer([row[1] for row in ROWS], ["soup"])
    assert [row["label"] or None for row in rows] == [result.label for result in results]
    assert float(rows[3]["polarity"]) == pytest.approx(results[3].polarity, abs=1e-4)
    assert float(rows[0]["aspect_soup"]) == pytest.approx(results[0].aspects[0].polarity, abs=1e-4)
    assert not rows[2]["aspect_soup"]
    assert "blank" in str(rows[1]["warnings"])
    assert {path.name for path in reviews.parent.iterdir()} == {"in.csv", f"out{suffix}"}


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_nested_formats_hold_the_whole_explanation(predict, analyzer, reviews, suffix):
    expected = analyzer([row[1] for row in ROWS], ["soup"])[0].to_dict()
    row = predict(reviews, f"out{suffix}", aspects=["soup"])[0]
    assert {name: row[name] for name in expected} == expected


@pytest.mark.parametrize("header", [("id", "text", "note"), ("confidence", "review", "label")])
@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_a_stored_row_gives_back_its_result_and_its_drawing(checkpoint, tmp_path, suffix, header):
    explainer = sentitrace.load(checkpoint, device="cpu")._explainer()
    terms = ["soup"] if explainer.info.has_trees else []
    output = tmp_path / f"out{suffix}"
    PredictionJob(write_csv(tmp_path / "in.csv", ROWS, header), output, aspects=terms).run(explainer)
    results = explainer([row[1] for row in ROWS], terms)
    assert results[0].layers or results[0].attention_to_children
    restored = [Explanation.from_dict(row) for row in read_back(output)]
    assert restored == results
    assert [result.to_svg() for result in restored] == [result.to_svg() for result in results]
    if suffix == ".parquet":
        assert [Explanation.from_dict(row) for _, row in pandas.read_parquet(output).iterrows()] == results


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_flat_formats_end_with_confidence_warning_codes_themes_and_language(predict, analyzer, reviews, suffix):
    rows = predict(reviews, f"out{suffix}")
    ending = ["warnings", "confidence", "warning_codes", "praised", "criticised", "language"]
    assert list(rows[0]) == ["id", "text", "note", *SUMMARY, *ending]
    assert float(rows[0]["confidence"]) == pytest.approx(analyzer(ROWS[0][1]).confidence, abs=1e-4)
    assert rows[1]["warning_codes"] == "blank_text"
    assert not rows[1]["confidence"]


def test_the_table_has_the_columns_and_values_of_a_csv_file(predict, analyzer, reviews, tmp_path):
    predict(reviews, aspects=["soup"])
    written = pandas.read_csv(tmp_path / "out.csv")
    table = analyzer.table(written["text"], ["soup"])
    pandas.testing.assert_frame_equal(table, written.iloc[:, 3:], check_dtype=False, atol=1e-4)


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
def test_our_columns_give_way_to_the_users(predict, tmp_path, suffix):
    header = ["text", "sentiment", "sentitrace_sentiment", "label"]
    (row,) = predict(write_csv(tmp_path / "in.csv", [["good", "a", "b", "c"]], header), f"out{suffix}")
    assert [row[name] for name in header] == ["good", "a", "b", "c"]
    assert row["sentitrace_sentitrace_sentiment"] in ("negative", "neutral", "positive")
    assert row["sentitrace_label"] != "c"


def test_formulas_stay_text(predict, tmp_path):
    texts = ["=1+1", "+A1 is good", "-dull", "@SUM(A1)", " =A1"]
    file = write_csv(tmp_path / "in.csv", [[text, 1] for text in texts], ["text", "=B1"])
    rows = predict(file)
    assert [row["text"] for row in rows] == [f"'{text}" for text in texts]
    assert "'=B1" in rows[0]
    assert [row["text"] for row in predict(file, "out.xlsx")] == texts
    assert all(cell.data_type != "f" for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active for cell in row)


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_typed_columns_keep_their_types(predict, tmp_path, suffix):
    record = {"text": "good", "count": 3, "price": 1.5, "when": datetime.datetime(2024, 3, 1, 9, 30), "code": "007"}
    parquet.write_table(pyarrow.Table.from_pylist([record]), tmp_path / "in.parquet")
    (row,) = predict(tmp_path / "in.parquet", f"out{suffix}")
    assert {name: row[name] for name in record} == record


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl", ".parquet"])
def test_ragged_json_is_written_in_every_format(predict, tmp_path, suffix):
    records = [{"text": "good \ud83d", "tags": ["a"], "id": 2**70}, {"text": 5, "id": "x"}, {"text": None, "\ud83d": 1}]
    (tmp_path / "in.json").write_text(json.dumps(records))
    assert [bool(row["label"]) for row in predict(tmp_path / "in.json", f"out{suffix}")] == [True, True, False]


def test_a_text_past_the_limit_is_refused_in_its_own_row(predict, tmp_path):
    long = "good " * (MAX_TEXT_LENGTH // 5 + 1)
    file = write_csv(tmp_path / "in.csv", [["good"], [long], ["bad"]], ["text"])
    rows = predict(file, "out.jsonl", report=tmp_path / "report.html")
    assert [row["label"] is None for row in rows] == [False, True, False]
    assert rows[1]["text"] == long
    assert "the limit is 1,000,000" in rows[1]["warnings"][0]
    with pytest.raises(InputError, match=r"line 3: a sheet holds"):
        predict(file, "out.xlsx")


class Interrupting:
    """An explainer that notes its texts, and is interrupted after so many calls."""

    def __init__(self, analyzer, calls):
        self.explainer = analyzer._explainer()
        self.info = self.explainer.info
        self.calls = calls
        self.texts = []

    def __call__(self, texts, aspects, **options):
        if not self.calls:
            raise KeyboardInterrupt
        self.calls -= 1
        self.texts += [passage.text for passage in texts]
        return self.explainer(texts, aspects, **options)


@pytest.fixture
def interrupted(analyzer, reviews, tmp_path, monkeypatch):
    """The output of a run that stopped after two rows, in the middle of a line."""
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 2)
    output = tmp_path / "out.csv"
    output.write_text("an earlier result")
    with pytest.raises(KeyboardInterrupt):
        PredictionJob(reviews, output).run(Interrupting(analyzer, 1))
    with (tmp_path / ".out.csv.progress").open("a") as progress:
        progress.write('{"text": "Not')
    return output


def test_an_interrupted_run_goes_on_where_it_stopped(interrupted, analyzer, reviews, predict):
    assert interrupted.read_text() == "an earlier result"
    again = Interrupting(analyzer, 9)
    PredictionJob(reviews, interrupted).run(again)
    assert again.texts == [row[1] for row in ROWS[2:]]
    assert read_back(interrupted) == predict(reviews, "whole.csv")


@pytest.mark.parametrize("change", ["input", "aspects", "model"])
def test_another_job_starts_afresh(interrupted, analyzer, checkpoints, reviews, change):
    if change == "input":
        write_csv(reviews, ROWS[::-1])
    again = Interrupting(sentitrace.load(checkpoints["tracenet"]) if change == "model" else analyzer, 9)
    PredictionJob(reviews, interrupted, aspects=["soup"] if change == "aspects" else []).run(again)
    assert len(again.texts) == len(ROWS)


def test_two_runs_do_not_share_an_output(predict, reviews, tmp_path):
    with FileLock(tmp_path / ".out.csv.lock"), pytest.raises(OSError, match="another run"):
        predict(reviews)


def test_the_input_is_never_overwritten(command, reviews, tmp_path):
    before = reviews.read_bytes()
    (tmp_path / "link.csv").symlink_to(reviews)
    for options in (["-o", reviews], ["-o", tmp_path / "link.csv"], ["-o", tmp_path / "a.csv", "--report", reviews]):
        assert "never overwritten" in command("predict", reviews, *options, fails=True)
    assert reviews.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o out.docx", "must end in one of .csv"),
        ("-o out.csv --text-column body", "no column 'body', only 'id', 'text', 'note'"),
        ("-o out.csv --group-by note", "needs --report"),
        ("-o out.csv --report a.html --group-by shop", "no column 'shop'"),
        ("-o out.csv --aspect soup", "need a model with trees"),
    ],
)
def test_a_bad_request_writes_nothing(command, checkpoints, reviews, monkeypatch, options, message):
    monkeypatch.chdir(reviews.parent)
    assert message in command("predict", reviews, "--model", checkpoints["tracenet"], *options.split(), fails=True)
    assert list(reviews.parent.iterdir()) == [reviews]


def test_the_command_reads_stdin_and_names_the_column(command, checkpoint, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"id,review\n1,good\n2,\n")))
    output, report = tmp_path / "new" / "out.csv", tmp_path / "report.html"
    assert "2 rows" in command("predict", "-", "-o", output, "--report", report, "--model", checkpoint)
    assert "the column 'review'" in caplog.text
    assert [row["id"] for row in read_back(output)] == ["1", "2"]
    assert f'"model":"{checkpoint.name}"' in report.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_folder_is_one_table(predict, tmp_path, name, caplog):
    (tmp_path / "in" / "later").mkdir(parents=True)
    write_csv(tmp_path / "in" / "a.csv", ROWS)
    write_csv(tmp_path / "in" / "empty.csv", [])
    (tmp_path / "in" / "later" / "b.jsonl").write_text('{"text": "It is dull.", "shop": "north"}\n')
    for other in ("_SUCCESS", ".DS_Store", "~$a.xlsx", "chart.png"):
        (tmp_path / "in" / other).write_bytes(b"\0")
    rows = predict(tmp_path / "in", name)
    assert list(rows[0])[:6] == ["id", "text", "note", "shop", "source_file", "sentiment"]
    assert [(row["text"], row["source_file"]) for row in rows] == [
        *((row[1], "a.csv") for row in ROWS),
        ("It is dull.", "later/b.jsonl"),
    ]
    assert "leaving out 1 file(s) of other kinds, such as 'chart.png'" in caplog.text


def test_headings_that_differ_in_case_or_spacing_are_one_column(predict, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.csv").write_text("Review Text,Shop\nGood soup,north\n")
    (folder / "b.csv").write_text("shop,review_text\nsouth,Dull film\n")
    (folder / "c.csv").write_text("REVIEW TEXT,SHOP,Shop\nBad soup,its own,east\n")
    rows = predict(folder)
    assert list(rows[0])[:4] == ["Review Text", "Shop", "SHOP", "source_file"]
    assert [(row["Review Text"], row["Shop"], row["SHOP"]) for row in rows] == [
        ("Good soup", "north", ""),
        ("Dull film", "south", ""),
        ("Bad soup", "east", "its own"),
    ]


def test_a_folder_that_cannot_be_one_table_is_refused(predict, tmp_path):
    (folder := tmp_path / "in").mkdir()
    with pytest.raises(FileNotFoundError, match="holds no file"):
        predict(folder)
    write_csv(folder / "a.csv", ROWS)
    with pytest.raises(InputError, match="inside the input folder"):
        predict(folder, "in/out.csv")
    write_csv(folder / "b.csv", ROWS, ("id", "review", "note"))
    with pytest.raises(InputError, match=r"'text' in a\.csv but 'review' in b\.csv"):
        predict(folder)
    with pytest.raises(InputError, match=r"b\.csv.*no column 'text'"):
        predict(folder, text_column="text")
