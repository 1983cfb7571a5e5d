import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from marked_reviews import opinion, report_on
from written_trees import explanation, remark

import sentitrace
from sentitrace.report import sample
from sentitrace.report.groups import Grouping
from sentitrace.report.tallies import Tally
from sentitrace.tables.columns import Columns
from sentitrace.tables.reading import read_table


def groups_of(*cells):
    content = "text;key\n" + "".join(f"good;{cell}\n" for cell in cells)
    table = read_table(Path("a.csv"), content.encode(), Columns())
    grouping = Grouping(table, "key")
    return [grouping(row) for _, row in table.rows()]


@pytest.mark.parametrize(
    ("cells", "groups"),
    [
        (["2024-03-31", "2024-04-01T09:30:00", ""], ["2024-03", "2024-04", "(blank)"]),
        (["31-Jul-18", "May 3, 2018"], ["2018-07", "2018-05"]),
        (["01/02/2024", "13/02/2024"], ["2024-02", "2024-02"]),
        (["01/02/2024", "02/13/2024"], ["2024-01", "2024-02"]),
        (["Mark 12", "Kettle ", "Kettle"], ["Mark 12", "Kettle", "Kettle"]),
    ],
)
def test_dates_group_by_month_and_the_rest_by_value(cells, groups):
    assert groups_of(*cells) == groups


def test_ambiguous_dates_are_not_guessed(caplog):
    assert groups_of("01/02/2024", "03/04/2024") == ["01/02/2024", "03/04/2024"]
    assert "the day cannot be told from the month" in caplog.text


def test_a_text_counts_once_for_a_theme_and_is_quoted_whole():
    results = []
    for word, topic in [("flimsy", "durability"), ("loose", "durability"), ("awful", "overall")]:
        result = explanation(remark("hinge", word, -0.6))
        results.append(replace(result, opinions=[opinion("hinge", word, topic, text=result.text)] * 2))
    html = "".join(report_on(results).render())
    assert "<b>2</b> criticise it" in html
    assert "1 criticise it in general" in html
    assert re.findall("<q>(.*)</q>", html) == ["the hinge is loose", "the hinge is flimsy"]


def test_a_large_report_counts_every_row_and_says_that_it_shows_a_sample(monkeypatch):
    monkeypatch.setattr(sample, "MAX_TABLE_ROWS", 20)
    report = report_on([explanation(remark("hinge", "flimsy", -0.6))] * 1000)
    html = "".join(report.render())
    assert "random sample of 20 of the 1,000 rows" in html
    assert "1,000</b> negative" in html
    rows = [entry["row"] for entry in report.sample.entries()]
    assert min(rows) < 300 < 700 < max(rows)


@pytest.fixture(scope="module", params=["sentibert", "tracenet"])
def analyzer(request, checkpoints):
    return sentitrace.load(checkpoints[request.param], device="cpu")


@given(st.text("ab <>&\"'.\x1b\x00\ud800👍", max_size=90))
def test_any_drawing_is_well_formed_and_has_every_word(analyzer, text):
    result = analyzer(text)
    drawn = [node.text for node in ElementTree.fromstring(result.to_svg()).iter("{http://www.w3.org/2000/svg}text")]
    assert all(word.text in drawn for word in result.words if word.text.isprintable())
    assert result.to_svg() in result._repr_html_()


def test_a_drawing_shows_layers_or_attention(analyzer):
    result = analyzer("The soup was good")
    assert ("attention to left" if result.phrases else "layer 3") in result.to_svg()
    assert "A warning" in replace(result, warnings=["A warning"]).to_svg()


def test_a_quotation_reads_as_it_was_meant():
    tally = Tally()
    tally.add("negative", 0.8, "the &#34;app&#34; is<br />poor")
    assert [quote for _, quote in tally.quotes["negative"]] == ['the "app" is poor']
