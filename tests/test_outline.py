"""Choosing a sheet, listing what a file holds, and refusing pictures."""

import io
from pathlib import Path

import openpyxl
import pytest
from PIL import Image

from sentitrace import InputError
from sentitrace.tables.columns import Columns
from sentitrace.tables.outline import outline_file
from sentitrace.tables.reading import read_table


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    sheets = {
        "May": [["stars", "review"], [5, "Lovely soup"], [1, "Cold soup"], [3, "Just soup"]],
        "June": [["liked", "disliked"], ["The warm bread", "The long wait"], ["The kind staff", "The loud music"]],
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_an_outline_has_the_sheet_and_the_column_that_would_be_read(workbook):
    outline = outline_file(workbook)
    assert (outline.sheets, outline.sheet, outline.text_columns) == (["May", "June"], "May", ["review"])
    assert (outline.columns["stars"], outline.row_count, outline.problem) == (["5", "1", "3"], 3, None)


def test_a_doubt_about_the_text_still_lists_the_columns(workbook):
    outline = outline_file(workbook, "june")
    assert (outline.sheet, list(outline.columns), outline.text_columns) == ("June", ["liked", "disliked"], [])
    assert "Choose the text column" in outline.problem


def test_a_sheet_that_is_not_there_is_refused(workbook):
    with pytest.raises(InputError, match=r"no sheet 'July' .* only 'May', 'June'"):
        read_table(workbook, workbook.read_bytes(), Columns(sheet="July"))
    with pytest.raises(InputError, match="not a workbook"):
        read_table(Path("a.csv"), b"text\ngood\n", Columns(sheet="May"))


def picture(kind):
    output = io.BytesIO()
    Image.new("RGB", (2, 2)).save(output, kind)
    return output.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        *map(picture, ["png", "jpeg", "gif", "webp", "tiff", "bmp"]),
        b'<svg xmlns="http://www.w3.org/2000/svg"><text>good</text></svg>',
        b'\xef\xbb\xbf<?xml version="1.0"?>\n<!-- a -->\n<!DOCTYPE svg [<!ENTITY a "b">]>\n<svg>\n</svg>',
    ],
    ids=lambda data: ascii(data[:4]),
)
def test_a_picture_is_refused_whatever_its_name(data):
    with pytest.raises(InputError, match=r"a\.csv: this is a picture"):
        read_table(Path("a.csv"), data, Columns())


@pytest.mark.parametrize("line", ["BMW makes a fine car", "GIFs load slowly", "<b>good</b> but my <svg> files break"])
def test_a_text_that_starts_like_a_picture_is_read(line):
    assert [row for _, row in read_table(Path("a.txt"), line.encode(), Columns()).rows()] == [{"text": line}]
