"""What goes into the report, and `sentitrace report`. tests/test_report_page.py has the page in a browser."""

import datetime
import json
import re
from pathlib import Path

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from written_model import score

from sentitrace.report import details
from sentitrace.report.column_roles import find_roles
from sentitrace.report.shown_text import ShownText
from sentitrace.tables.grids import Table

# As the first release wrote them. Never regenerate one.
RELEASED = Path(__file__).parent / "results" / "v1"
ROWS = [
    {"review": "The speaker is awful. The fee is poor.", "shop": "north", "till": "a", "sentiment": "mine"},
    {"review": "", "shop": "north", "till": "b", "sentiment": "mine"},
    {"review": "The straps are poor. The strap is awful. It is good.", "shop": "south", "till": "c", "sentiment": ""},
    {"review": "The strap is superb &amp; the wifi is good.", "shop": "south", "till": "d", "sentiment": "mine"},
]


def roles_of(group_by=(), polarities=None, **columns):
    rows = [("", dict(zip(columns, cells, strict=True))) for cells in zip(*columns.values(), strict=True)]
    return find_roles(Table("a.csv", list(columns), rows.__iter__), ["text"], group_by, polarities or [0] * len(rows))


def embedded(page, name):
    return json.loads(re.search(rf'id="{name}">(.*?)</script>', page.read_text(encoding="utf-8"))[1])


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        (["2024-03-31", "2024-04-01T23:30:00-05:00", ""], ["2024-03-31", "2024-04-01", None]),
        (["31-Jul-18", "May 3, 2018 9:15:00 PM"], ["2018-07-31", "2018-05-03"]),
        (["01/02/2024", "13/02/2024"], ["2024-02-01", "2024-02-13"]),
        (["01/02/2024", "02/13/2024"], ["2024-01-02", "2024-02-13"]),
        (["01.02.2024", "03.02.2024"], ["2024-02-01", "2024-02-03"]),
        (["2024-01", "2024/2/3"], ["2024-01-01", "2024-02-03"]),
        (["Mon May 11 03 17 40 UTC 2009", datetime.date(2009, 5, 12)], ["2009-05-11", "2009-05-12"]),
        ([1700000000, "1700000000000"], ["2023-11-14", "2023-11-14"]),
        (["Mark 12", "Kettle"], []),
    ],
)
def test_dates_are_read_however_they_are_written(cells, dates):
    assert [date and date.isoformat() for date in roles_of(created=cells).dates] == dates


def test_ambiguous_dates_are_not_guessed(caplog):
    roles = roles_of(["when"], when=["01/02/2024", "03/04/2024"])
    assert (roles.date_column, roles.groupings) == (None, {"when": ["01/02/2024", "03/04/2024"]})
    assert "the day cannot be told from the month" in roles.notes[0] in caplog.text


def test_likely_columns_are_found_unasked():
    roles = roles_of(
        text=["good", "bad"] * 6,
        id=range(12),
        author=list("abcdefghijkl"),
        exported=["2025-01-01"] * 12,
        day=[f"2024-03-{day}" for day in range(10, 22)],
        channel=["web", "app", "web"] * 4,
        helpful=[0, 1] * 6,
        label=["positive", "negative"] * 6,
        starRating=["5.0 out of 5 stars", "1 star", ""] * 4,
        store_id=[17, 18] * 6,
    )
    assert (roles.date_column, roles.rating_column) == ("day", "starRating")
    assert roles.ratings[:3] == [5, 1, None]
    assert list(roles.groupings) == ["store_id", "channel"]


def test_a_rating_under_any_name_is_known_by_following_polarity():
    roles = roles_of(polarities=[-0.9, 0.1, 0.8] * 6, guests=[1, 1, 1, 2, 2, 2, 4, 4, 4] * 2, Note=[1, 3, 5] * 6)
    assert roles.rating_column == "Note"
    assert roles_of(polarities=[0.5] * 18, Note=[1, 3, 5] * 6).rating_column is None


def test_named_groups_replace_found_ones_and_dates_go_by_month():
    roles = roles_of(["till", "day"], shop=["a", "b"] * 3, till=[" x  y", ""] * 3, day=["2024-03-31", "2024-04-01"] * 3)
    assert roles.groupings == {"till": ["x y", ""] * 3, "day": ["2024-03", "2024-04"] * 3}
    assert roles.date_column == "day"


@given(st.lists(st.sampled_from(["a", "é", "👍", "&amp;", "&#34;", "&#128077;", "<br />", "<i>", "\x1b", "\ud800"])))
def test_offsets_follow_a_text_into_the_page(pieces):
    shown = ShownText("".join(pieces))
    units = shown.text.encode("utf-16-le")
    start = 0
    for piece in pieces:
        first, last = shown.span(start, start + len(piece))
        assert units[2 * first : 2 * last].decode("utf-16-le") == ShownText(piece).text
        start += len(piece)


def test_entities_are_resolved_and_other_markup_stays_text():
    assert ShownText("the &#34;app&#34;<br />R&D; <b>x</b> &notit;\x1b").text == 'the "app"\nR&D; <b>x</b> &notit;\\x1b'


def test_detail_is_sampled_from_the_whole_file_within_its_limit(monkeypatch):
    assert details.choose_detailed([10, 0, 10]) == {0, 2}
    monkeypatch.setattr(details, "MAX_DETAILED_CHARACTERS", 500)
    chosen = details.choose_detailed([400] + [10] * 1000)
    assert len(chosen) == 50
    assert 0 < min(chosen) < 300 < 700 < max(chosen)


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_a_scored_file_gives_the_page_and_the_opinions_that_predict_gave(command, tmp_path, suffix):
    scored = score(tmp_path, ROWS, f"out{suffix}", aspects=["strap", "lid"], opinions=tmp_path / "first.csv")
    printed = command("report", scored, "-o", tmp_path / "again.html", "--opinions", tmp_path / "again.csv")
    assert "4 rows; 2 negative" in printed
    assert (tmp_path / "again.html").read_bytes() == (tmp_path / "report.html").read_bytes()
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "first.csv").read_bytes()
    # No row has the topic "fees", so only the file's record of the model's headings can tell that "fee" goes there.
    assert set(pandas.read_csv(tmp_path / "again.csv")["theme"]) == {
        "sound",
        "fees",
        "strap",
        "overall",
        "connectivity",
    }


def test_the_page_is_made_again_with_other_groups_and_themes(command, tmp_path):
    (tmp_path / "themes.toml").write_text('"Hardware" = ["sound", "strap"]\nhide = ["fees"]')
    options = ["--group-by", "TILL", "--group-by", "sentiment", "--themes", tmp_path / "themes.toml"]
    command("report", score(tmp_path, ROWS), "-o", tmp_path / "again.html", *options)
    about = embedded(tmp_path / "again.html", "about")
    assert [(grouping["name"], grouping["values"]) for grouping in about["groupings"]] == [
        ("till", ["a", "b", "c", "d"]),
        ("sentiment", ["mine", ""]),
    ]
    assert [theme["name"] for theme in about["themes"]] == ["Hardware", "overall", "connectivity"]
    assert (about["file"], about["columns"], about["model"]) == ("reviews.csv", ["review"], "written-model")


@pytest.mark.parametrize("name", ["sentibert.jsonl", "tracenet.parquet"])
def test_a_released_file_makes_a_page_that_says_what_it_lacks(command, tmp_path, caplog, name):
    page = tmp_path / "report.html"
    assert "3 rows" in command("report", RELEASED / name, "-o", page, "--group-by", "opinions")
    about = embedded(page, "about")
    assert "earlier release, which stored no opinions" in about["whyNoOpinions"] in caplog.text
    assert (about["columns"], about["ratings"], about["groupings"][0]["values"]) == (["review"], [5, 3, 1], ["mine"])
    assert [len(sentences) for sentences in embedded(page, "details").values()] == [1, 2]
    error = command("report", RELEASED / name, "-o", page, "--opinions", tmp_path / "a.csv", fails=True)
    assert "--opinions needs opinions" in error


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.jsonl -o a.html", "no such file"),
        ("reviews.csv -o a.html", "reviews.csv: this is neither JSON Lines nor Parquet. Give the .jsonl or .parquet"),
        ("unscored.jsonl -o a.html", "line 1: this is not a scored row"),
        ("empty.jsonl -o a.html", "there are no rows"),
        ("cut.jsonl -o a.html", "line 4: this is not a whole JSON object"),
        ("cut.parquet -o a.html", "the Parquet file is damaged"),
        ("scored.jsonl -o scored.jsonl", "never overwritten"),
        ("scored.jsonl -o a.csv", "-o names the page"),
        ("scored.jsonl -o a.html --opinions a.docx", "must end in one of"),
        ("scored.jsonl -o a.html --group-by town", "no column 'town', only 'review', 'shop', 'till', 'sentiment',"),
    ],
)
def test_a_bad_request_for_a_report_writes_nothing(command, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    Path("cut.jsonl").write_bytes(score(tmp_path, ROWS).read_bytes()[:-20])
    Path("cut.parquet").write_bytes(b"PAR1\0\0")
    Path("unscored.jsonl").write_text('{"text": "good"}\n')
    Path("empty.jsonl").touch()
    before = set(tmp_path.iterdir())
    assert message in command("report", *arguments.split(), fails=True)
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize(
    "edit",
    [
        {"text": "The loudspeaker is awful. The fee is poor."},
        {"polarity": "high"},
        {"sentences": []},
        {"opinions": [{"topic": "sound"}]},
        {"words": 3},
        {"phrases": []},
        {"warnings": [3], "warning_codes": ["other"]},
    ],
)
def test_an_edited_result_is_refused_with_its_line(command, tmp_path, edit):
    scored = score(tmp_path, ROWS[:1])
    line = scored.read_text(encoding="utf-8")
    scored.write_text(line + json.dumps(json.loads(line) | edit), encoding="utf-8")
    assert "line 2: the result is damaged" in command("report", scored, "-o", tmp_path / "a.html", fails=True)
    assert not (tmp_path / "a.html").exists()
