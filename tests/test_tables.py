import csv
import datetime
import io
import json
from pathlib import Path

import openpyxl
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from sentitrace import InputError
from sentitrace.tables.columns import Columns
from sentitrace.tables.reading import read_table

TEXTS = ["The crème brûlée was fine, if small.", 'They said "soon";\nit never came.', "Would buy it again."]
HEADER = ["order", "what they wrote", "stars"]
ROWS = [["007", TEXTS[0], "4"], ["008", TEXTS[1], "1"], ["009", TEXTS[2], "5"]]


def as_csv(rows, **dialect):
    output = io.StringIO()
    csv.writer(output, **dialect).writerows(rows)
    return output.getvalue()


def as_excel(*sheets):
    workbook, output = openpyxl.Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    workbook.save(output)
    return output.getvalue()


def as_parquet(records):
    output = io.BytesIO()
    parquet.write_table(pyarrow.Table.from_pylist(records), output)
    return output.getvalue()


def read(name, content, text=None):
    """The text column's name, and each row's cells."""
    table = read_table(Path(name), content.encode() if isinstance(content, str) else content, Columns(text))
    return table.text_column(Columns(text)), [list(row.values()) for _, row in table.rows()]


RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
SAVED = {
    "clean.csv": as_csv([HEADER, *ROWS]),
    "bom.csv": as_csv([HEADER, *ROWS]).encode("utf-8-sig"),
    "european.csv": as_csv([HEADER, *ROWS], delimiter=";").encode("cp1252"),
    "tabs.csv": as_csv([HEADER, *ROWS], delimiter="\t"),
    "unicode.txt": as_csv([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "titled.csv": as_csv([["Orders in March"], [], HEADER, *ROWS, ["", "", ""]]),
    "padded title.csv": as_csv([["Orders in March", "", ""], ["", "", ""], HEADER, *ROWS]),
    "book.xlsx": as_excel([["Notes"]], [["Orders in March"], [], HEADER, *ROWS]),
    "misnamed.csv": as_excel([HEADER, *ROWS]),
    "array.json": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"count": 3, "results": RECORDS}, indent=2),
    "-": "\n".join(map(json.dumps, RECORDS)),
    "table.parquet": as_parquet(RECORDS),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_format_gives_the_same_table(name):
    assert read(name, SAVED[name]) == ("what they wrote", ROWS)


@pytest.mark.parametrize("separator", ",;\t")
def test_without_a_header_the_first_row_is_data(separator):
    assert read("a.csv", as_csv(ROWS, delimiter=separator)) == ("column_2", ROWS)


@pytest.mark.parametrize("name", ["a.txt", "-"])
def test_plain_lines_are_not_split_at_commas(name):
    lines = ["Good, but slow", "", '"Cheap", they said', "Fine, really"]
    assert read(name, "\n".join(lines) + "\n") == ("text", [[line] for line in lines])


def test_a_csv_of_one_column_may_leave_commas_unquoted():
    assert read("a.csv", "review\nGood, but slow\n\nFine, really\n")[1] == [["Good, but slow"], [""], ["Fine, really"]]


def test_many_empty_lines_above_a_column_are_passed_over():
    assert read("a.csv", "\n" * 600 + "review\nFine by me\n") == ("review", [["Fine by me"]])


def test_a_sheet_keeps_its_types():
    row = [7, "Fine by me", 1.5, datetime.datetime(2024, 3, 1, 9, 30), True]
    assert read("a.xlsx", as_excel([["id", "text", "price", "when", "verified"], row]))[1] == [row]


def test_a_usual_name_does_not_win_without_words():
    assert read("a.csv", "review,body\n1,It broke within a week\n2,Still going strong\n")[0] == "body"


def test_rival_text_columns_are_listed():
    content = "id,liked,disliked\n1,The view was lovely,The bed was hard\n2,Kind and quick staff,No lift at all\n"
    with pytest.raises(InputError, match="could be in 'liked', 'disliked'"):
        read("a.csv", content)
    assert read("a.csv", content, "Disliked")[0] == "disliked"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "a,b\n1,2\n", "none of the columns 'a', 'b' holds text"),
        ("a.parquet", b"PAR1\0\0\0", "not a Parquet file"),
        ("a.xlsx", as_excel([]), "the file is empty"),
        ("a.json", '{"text": "a", "more": ' + "[" * 200 + "]" * 200 + "}", "nested more than 100 deep"),
        ("a.json", "[1, 2]", "item 1: expected an object"),
        ("a.json", '{"text": ' + "9" * 5000 + "}", "line 1: not valid JSON"),
        ("a.parquet", as_parquet([{"text": pyarrow.scalar(10**7, pyarrow.date32())}]), "the Parquet file is damaged"),
    ],
    ids=range(7),
)
def test_a_bad_table_is_refused_with_its_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


@given(st.text('ab1,;\t"\n\r {}[]:', max_size=40), st.sampled_from(["a.csv", "a.txt", "a.json"]))
def test_any_text_is_read_or_refused_by_name(content, name):
    try:
        assert read(name, content)[1]
    except InputError as error:
        assert str(error).startswith(name)


@pytest.mark.parametrize(
    ("name", "column", "count"),
    [
        ("amazon_alexa.tsv", "verified_reviews", 3150),
        ("corona_tweets.csv", "OriginalTweet", 3798),
        ("hotel_reviews.xlsx", "review", 360),
        ("sentiment140_manual.csv", "column_6", 498),
    ],
)
def test_real_exports_are_read_whole(data_dir, name, column, count):
    found, rows = read(name, (data_dir / "exports" / name).read_bytes())
    assert (found, len(rows)) == (column, count)
