"""What is read from a file that does not say: its header, encoding, sheet and text column."""

import io
import json
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentitrace import InputError
from sentitrace.corpora.word_vectors import read_word_vectors
from sentitrace.report.dates import is_day_first, read_date
from sentitrace.tables.columns import Columns
from sentitrace.tables.decoding import decode
from sentitrace.tables.reading import read_table
from sentitrace.tokenization_tree.lexicon import load_opinion_words

REVIEWS = ["Great kettle and boils fast", "The lid broke in a week", "Too loud for our kitchen"]
LONG = "Thank you for writing to us, we are sorry to hear of this and will look into what went wrong with order"


def texts(name, content, **options):
    columns = Columns(**options)
    table = read_table(Path(name), content.encode() if isinstance(content, str) else content, columns)
    column = table.text_column(columns)
    return [row.get(column) for _, row in table.rows()]


def records(**columns):
    return json.dumps([dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)])


def workbook(hidden=(), **sheets):
    book, output = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(output)
    return output.getvalue()


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "-"])
@pytest.mark.parametrize("first", ["Class, pure class.", "Text, call or write, they never answer", "Good, but slow"])
def test_lines_with_commas_are_whole_texts(name, first):
    lines = [first, "Cheap, and it shows", "Fine, I suppose"]
    assert texts(name, "\n".join(lines)) == lines


def test_the_first_line_of_a_txt_file_is_a_text_unless_the_user_says_not():
    content = "Content\nNot happy\n"
    assert texts("a.txt", content) == ["Content", "Not happy"]
    assert texts("a.txt", content, has_header=True) == texts("a.txt", content, text="content") == ["Not happy"]


@pytest.mark.parametrize("header", ["id, text, stars\n", "id, what they said, stars\n", ""])
def test_a_space_after_each_comma_does_not_hide_a_table(header):
    assert texts("a.csv", header + "1, it is good, 5\n2, it is bad, 1\n") == ["it is good", "it is bad"]


@pytest.mark.parametrize("names", [["Anna", "Ben", "Cy"], ["Anna", "Ben", "Ben"]])
@pytest.mark.parametrize("header", ["", "Guest,Customer feedback\n", "who,opinion\n", "Guest,How was it for you?\n"])
def test_a_first_row_of_prose_is_not_a_header(names, header):
    rows = "".join(f"{name},{review}\n" for name, review in zip(names, REVIEWS, strict=True))
    assert texts("a.csv", header + rows) == REVIEWS


def test_the_user_can_say_whether_there_is_a_header():
    assert texts("a.csv", "1,Review\n2,Too loud for us\n", has_header=False) == ["Review", "Too loud for us"]
    assert texts("a.csv", "Tell us more.\nToo loud, for us\n", has_header=True) == ["Too loud, for us"]
    assert texts("a.txt", "who,Tell us more.\nAnna,Too loud for us\n", has_header=True) == ["Too loud for us"]


@pytest.mark.parametrize("ending", ["\r\n", ""])
@pytest.mark.parametrize("layout", ['"id","text"\r\n1,{}', "review\r\n{}"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_joined_exports_have_one_header(layout, ending, encoding):
    joined = b"".join((layout.format(review) + ending).encode(encoding) for review in REVIEWS)
    assert texts("a.csv", joined) == REVIEWS


def test_joined_json_lines_may_each_have_a_mark():
    joined = b"".join((json.dumps({"text": review}) + "\n").encode("utf-8-sig") for review in REVIEWS)
    assert texts("a.jsonl", joined) == REVIEWS


@pytest.mark.parametrize(
    "value",
    [
        {"product": "Steel Kettle", "reviews": [{"body": review} for review in REVIEWS]},
        {"product": "Steel Kettle", "reviews": REVIEWS, "tags": ["kitchen goods"]},
        {"status": "all well", "data": {"items": [{"said": review} for review in REVIEWS], "links": [{"page": 2}]}},
    ],
)
def test_the_rows_inside_an_object_are_found(value):
    assert texts("a.json", json.dumps(value)) == REVIEWS


def test_an_object_with_a_text_of_its_own_is_one_row():
    assert texts("a.json", json.dumps({"review": "It broke.", "replies": [{"body": LONG}]})) == ["It broke."]


def test_texts_that_are_nested_in_each_row_are_not_passed_over():
    with pytest.raises(InputError, match="nested inside 'reviews'"):
        texts("a.json", records(product=["Steel Kettle", "Glass Jug"], reviews=[REVIEWS, REVIEWS]))


IN_CODE_PAGES = {
    "cp1250": ["Czajnik działa świetnie.", "Obsługa była niemiła i paczka przyszła późno.", "Żałuję zakupu."],
    "cp1251": ["Отличный чайник.", "Доставка опоздала и коробка помята.", "Сломался через неделю."],
    "cp1252": ["Not worth £20.", "It doesn’t work.", "The café was nice."],
    "cp1254": ["Ürün çok güzel.", "Kalitesi düşük ve hiç beğenmedim.", "Fiyatı uygun ama ışığı çalışmıyor."],
}


@pytest.mark.parametrize("encoding", IN_CODE_PAGES)
def test_windows_code_pages_are_told_apart_and_named(encoding, caplog):
    lines = IN_CODE_PAGES[encoding]
    rows = "".join(f"{number:010};2024-03-01 09:30:00;{line}\n" for number, line in enumerate(lines))
    assert texts("a.csv", f"id;date;text\n{rows}".encode(encoding)) == lines
    assert f"read as Windows-{encoding[2:]}" in caplog.text


def test_the_user_can_name_the_encoding():
    assert texts("a.txt", "Déçu".encode("cp850"), encoding="cp850") == ["Déçu"]
    with pytest.raises(InputError, match="line 2: these bytes are not text in ascii"):
        texts("a.txt", "a\nDéçu", encoding="ascii")
    for name in ("klingon", "hex"):
        with pytest.raises(InputError, match=f"no encoding '{name}'"):
            texts("a.txt", "good", encoding=name)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_utf_8_is_never_taken_for_anything_else(text):
    assert decode(text.encode(), "a.txt") == text


def test_one_accent_at_the_end_of_a_long_file_is_read():
    text = "a fine kettle\n" * 30_000 + "café"
    assert decode(text.encode(), "a.txt") == decode(text.encode("cp1252"), "a.txt") == text


def test_word_vectors_are_decoded_like_tables(tmp_path):
    words = " ".join(IN_CODE_PAGES["cp1251"]).split()
    (tmp_path / "vectors").write_bytes("".join(f"{word} 1 0\n" for word in words).encode("cp1251"))
    assert read_word_vectors(tmp_path / "vectors")[0] == words


def test_a_lexicon_is_unicode_or_the_user_is_told(tmp_path, caplog):
    (tmp_path / "words").write_text("zły\nmiły", encoding="utf-32")
    assert load_opinion_words(tmp_path / "words") == {"zły", "miły"}
    (tmp_path / "words").write_text("zły\nmiły", encoding="cp1250")
    load_opinion_words(tmp_path / "words")
    assert "read as Latin-1" in caplog.text


@pytest.mark.parametrize(
    "other",
    ["Agent reply", "ownerResponse", "Review title", "product"],
)
def test_what_stands_beside_a_review_does_not_beat_it(other):
    columns = {other: [f"{LONG} {number}" for number in range(3)], "Customer feedback": REVIEWS}
    assert texts("a.json", records(**columns)) == REVIEWS


@pytest.mark.parametrize("name", ["comment", "said"])
def test_a_column_is_judged_by_its_filled_cells(name):
    cells = [""] * 600 + REVIEWS
    assert texts("a.json", records(product=["Steel Kettle"] * 603, **{name: cells})) == cells


def test_names_are_not_scored_for_want_of_texts():
    with pytest.raises(InputError, match=r"none of the columns .* holds text"):
        texts("a.csv", "product,Customer feedback\nSteel Kettle,\nGlass Jug,\n")


def test_two_columns_of_prose_are_a_tie_whatever_their_lengths():
    content = records(who=["Anna Lee", "Ben Orr"], pros=["Good pay", "Kind team"], cons=[f"{LONG} one", f"{LONG} two"])
    with pytest.raises(InputError, match=r"could be in 'pros', 'cons'\."):
        texts("a.json", content)


def test_a_listed_question_can_be_given_back():
    questions = [f"Thinking of your last stay with us,\nwhat did you {verb} the most?" for verb in ("like", "dislike")]
    content = records(**{questions[0]: REVIEWS, questions[1]: REVIEWS[::-1]})
    with pytest.raises(InputError) as refusal:
        texts("a.json", content)
    assert texts("a.json", content, text=str(refusal.value).split("'")[3]) == REVIEWS[::-1]


ORDERS = [["order", "product", "town"], *([number, f"Steel kettle {number}", "Old Town"] for number in range(40))]


def reviews_under(heading, reviews=REVIEWS):
    return [["order", heading], *enumerate(reviews)]


@pytest.mark.parametrize("heading", ["review", "How was it?"])
def test_the_sheet_with_the_prose_is_read(heading):
    notes = [[f"{LONG} {number}"] for number in range(9)]
    content = workbook(Orders=ORDERS, Notes=notes, Answers=reviews_under(heading))
    assert texts("a.xlsx", content, refuses_sheet_ties=True) == REVIEWS
    assert texts("a.xlsx", content, text="town") == ["Old Town"] * 40


def test_a_hidden_sheet_is_read_only_if_it_is_asked_for():
    content = workbook(hidden=["Old"], Old=reviews_under("review", REVIEWS * 2), New=reviews_under("review"))
    assert texts("a.xlsx", content) == REVIEWS
    assert texts("a.xlsx", content, sheet="old") == REVIEWS * 2


def test_a_tie_of_sheets_is_listed_or_goes_to_the_longest():
    content = workbook(Orders=ORDERS, May=reviews_under("review"), June=reviews_under("review", REVIEWS * 2))
    with pytest.raises(InputError, match=r"sheets 'May', 'June'\. Choose one with --sheet"):
        texts("a.xlsx", content, refuses_sheet_ties=True)
    assert texts("a.xlsx", content) == REVIEWS * 2


@pytest.mark.parametrize(
    "cell",
    [
        "Reviewed in the United States on March 3, 2021",
        "Reviewed in the United Kingdom 🇬🇧 on 3 March 2021",
        "Reviewed in the Marshall Islands on Mar 3, 2021",
        "Date of experience: 2021-03-03",
        "Wed Mar 03 10:00:00 +0000 2021",
    ],
)
def test_a_date_may_follow_some_words(cell):
    assert read_date(cell).isoformat() == "2021-03-03"


def test_words_before_a_date_hide_no_doubt_and_make_no_date():
    assert is_day_first(["Posted on 01/02/2024"]) is None
    assert read_date("App version 3.10.12") is None
    assert read_date("Bought in March 2021 and it broke") is None
