import csv
import io
import json
import zipfile
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import TREES

from sentitrace import InputError
from sentitrace.corpora import sst
from sentitrace.corpora.examples import find_labels, rename_labels, usable
from sentitrace.corpora.labelled_files import read_examples
from sentitrace.corpora.tasks import load_task
from sentitrace.tables.columns import Columns

ROWS = [('Crème brûlée, "really" good', "good"), ("Too slow;\nnever again", "bad"), ("007", "good")]


def as_csv(rows=ROWS, header=("text", "label"), **dialect):
    output = io.StringIO()
    csv.writer(output, **dialect).writerows([header, *rows])
    return output.getvalue()


def write_and_read(tmp_path, content, name="data.csv", **options):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_examples(tmp_path / name, **options)


def pairs(examples):
    return [(example.text, example.label) for example in examples]


SAVED = {
    "clean.csv": as_csv(),
    "bom.csv": as_csv().encode("utf-8-sig"),
    "windows.csv": as_csv(delimiter=";").encode("cp1252"),
    "unicode.txt": as_csv(delimiter="\t").encode("utf-16"),
    "title.csv": "Reviews, March\n\n" + as_csv(header=(" Text ", "LABEL")) + ",\n\n",
    "hint.csv": "sep=|\n" + as_csv(delimiter="|"),
    "joined.csv": as_csv(ROWS[:1]) + as_csv(ROWS[1:]),
    "names.csv": as_csv([(1, *row) for row in ROWS], ("id", "Review", "Sentiment")),
    "lines.jsonl": "\r\n\r\n".join(json.dumps({"text": text, "label": label}) for text, label in ROWS),
    "array.json": json.dumps([{"text": text, "label": label} for text, label in ROWS], indent=1),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, name):
    assert pairs(write_and_read(tmp_path, SAVED[name], name)) == ROWS


@given(st.lists(st.text('a,;|"\n é', max_size=12).map("x{}".format), min_size=1), st.sampled_from(",;\t|"))
def test_any_cells_survive_a_csv(tmp_path_factory, texts, separator):
    rows = [(text, "good") for text in texts]
    assert pairs(write_and_read(tmp_path_factory.getbasetemp(), as_csv(rows, delimiter=separator))) == rows


def test_a_stray_quote_in_a_tsv_swallows_no_row(tmp_path):
    examples = write_and_read(
        tmp_path, 'text\tlabel\n"So it begins\tgood\nand ends"\tbad\n"Hm" it is\tbad\n', "data.tsv"
    )
    assert [example.text for example in examples] == ['"So it begins', 'and ends"', '"Hm" it is']


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,mood\nfine,good\n", r"a\.csv: there is no column 'label', only 'text', 'mood'"),
        ("a.csv", "text,label\nfine,good\nslow, cold,bad\n", r"a\.csv, line 3: the row has 3 cells"),
        ("a.csv", 'text,label\n"fine,good\nslow,bad\n', r"a\.csv, line 2: a quote is unmatched"),
        ("a.csv", "text,label,text\na,b,c\n", "two columns are named 'text'"),
        ("a.csv", "text,label\n", "there are no rows"),
        ("a.csv", " \n", "the file is empty"),
        ("a.csv", "text,label\né é,a\n".encode() + b"\xff,b", r"a\.csv, line 3: these bytes are not text"),
        ("a.xlsx", b"PK\x03\x04", "Excel"),
        ("a.jsonl", '{"text": "a", "label": 1}\n{"text": "b",\n', r"a\.jsonl, line 2: not valid JSON"),
        ("a.jsonl", '{"text": ["a"], "label": 1}', "line 1: a text must be a string"),
        ("a.json", "[" * 100_000, "not valid JSON"),
        ("a.txt", "(2 a)\n(3 (2 Quite) (Nice cake))", r"a\.txt, line 2: unknown label 'Nice'"),
        ("a.txt", "(2 a)\n(3 (2 a) (2 b)", r"a\.txt, line 2: the tree lacks"),
    ],
    ids=range(13),
)
def test_bad_input_names_the_file_and_line(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        write_and_read(tmp_path, content, name)


def test_columns_can_be_chosen(tmp_path):
    examples = write_and_read(tmp_path, "text,body,mood\nx,fine,good\n", columns=Columns("Body", "mood"))
    assert pairs(examples) == [("fine", "good")]


def test_spellings_of_a_label_are_one_class(tmp_path):
    examples = write_and_read(tmp_path, "text,label\na,Positive\nb, positive\nc,Positive\nd,negative\n")
    assert find_labels(examples) == ["negative", "Positive"]
    assert find_labels(write_and_read(tmp_path, "text,label\na,10\nb,2\nc,2.0\nd,2\n", "b.csv")) == ["2", "10"]
    with pytest.raises(InputError, match="line 5: unknown label 'negative'"):
        rename_labels(examples, ["positive", "neutral"])


def test_blank_rows_are_left_out_by_name(tmp_path, caplog):
    assert pairs(usable(write_and_read(tmp_path, "text,label\na,good\n,bad\nc,\n"))) == [("a", "good")]
    assert "2 row(s)" in caplog.text
    assert "line 3" in caplog.text


def test_the_tasks_have_their_published_sizes(data_dir):
    five, two = (load_task(task, data_dir / "sst", ["dev"]) for task in ("sst5", "sst2"))
    assert (len(five.splits["dev"]), len(two.splits["dev"])) == (1101, 872)
    assert two.labels == ["negative", "positive"]


def test_sst_is_downloaded_once_into_a_cache(tmp_path, monkeypatch):
    source = tmp_path / "trees.zip"
    monkeypatch.setattr(sst, "cached_assets_path", partial(sst.cached_assets_path, assets_dir=tmp_path / "cache"))
    monkeypatch.setattr(sst, "SST_URL", source.as_uri())
    with pytest.raises(OSError, match="Cannot download SST"):
        load_task("sst3", None, ["train"])
    with zipfile.ZipFile(source, "w") as archive:
        for split in ("train", "dev", "test"):
            archive.writestr(f"trees/{split}.txt", "\n".join(TREES))
    assert find_labels(load_task("sst3", None, ["train"]).splits["train"]) == ["negative", "neutral", "positive"]
    source.unlink()
    assert pairs(load_task("sst2", None, ["test"]).splits["test"])[0] == ("The soup was lovely.", "positive")
    assert list((tmp_path / "cache").rglob("dev.txt"))
