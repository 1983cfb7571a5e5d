"""Finding a text's language, and what results, tables and reports do with it."""

import csv
import json
import re
from dataclasses import replace

import numpy
import pytest
from stand_in_backend import CountingBackend, WordTokenizer
from tiny import make_model
from written_model import EnglishModel, MultilingualModel, WrittenModel, score

from sentitrace import Analyzer
from sentitrace.apps.terminal_drawing import draw
from sentitrace.inference.backend import OpinionOutput
from sentitrace.inference.explainer import Explainer
from sentitrace.inference.language import is_plainly_not_english
from sentitrace.languages import find_language, is_foreign
from sentitrace.prediction.job import PredictionJob
from sentitrace.prediction.report_job import ReportJob

GERMAN = "Das wifi in diesem Zimmer ist wirklich poor und sehr langsam."
SPANISH = "El wifi de la habitación es muy lento y además awful."
TEXTS = ["The speaker is superb.", GERMAN, "", SPANISH, GERMAN, "The price is poor, I think.", "The bass is good."]
TEXTS += ["We thought that the price was good."]
ROWS = [{"text": text} for text in TEXTS]
LANGUAGES = ["en", "de", None, "es", "de", "en", "en", "en"]


@pytest.mark.parametrize(
    "text",
    [
        "La habitación estaba muy sucia y el personal fue grosero.",
        "Das Zimmer ist sehr sauber und ruhig.",
        "Le colis est arrivé très vite, mais abîmé.",
        "Очень плохой сервис",
        "服务很好",
    ],
)
def test_other_languages_are_noticed_with_or_without_the_library(text):
    assert is_plainly_not_english(text)
    assert is_foreign(text)


@pytest.mark.parametrize(
    "text",
    [
        "Meh",
        "👍👍",
        "12/10",
        "The chili con carne at La Casa del Sol was great.",
        "Loved the 拉面 here",
        "Café au lait",
    ],
)
def test_english_and_wordless_texts_are_not(text):
    assert not is_plainly_not_english(text)
    assert not is_foreign(text)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Sehr schlecht", "de"),
        ("Muy bueno", "es"),
        ("<p>Tr&egrave;s mauvais</p> https://example.com/the-best-of-the-web", "fr"),
        ("差", "zh"),
        ("iPhone 15 Pro 很好用", "zh"),
        ("最高です", "ja"),
        ("טוב מאוד", "he"),
        ("ดีมาก", "th"),
        ("The rooms are lovely.", "en"),
        ("12/10 👍", None),
        ("\ud83d\0\ufffe", None),
    ],
)
def test_a_language_is_given_by_its_code(text, language):
    assert find_language(text) == language


@pytest.mark.parametrize(
    "text",
    [
        *("ok", "N/A", "Love it", "Great hotel", "5 stars", "Fast printing", "Nice sunny day", "im so sick"),
        *("Deutsche Bank", "Volkswagen", "Dolce & Gabbana", "De'Longhi Magnifica", "ok ok ok ok ok ok", "¯\\_(ツ)_/¯"),
    ],
)
def test_short_english_and_names_are_never_foreign(text):
    assert not is_foreign(text)


@pytest.mark.parametrize(
    ("kind", "language", "codes"),
    [
        ("tracenet", "en", {"other_language"}),
        ("tracenet", "", set()),
        ("tracenet", "multilingual", set()),
        ("sentibert", "multilingual", {"english_trees"}),
    ],
)
def test_the_notice_of_another_language_depends_on_the_model(encoder, processor, kind, language, codes):
    analyzer = Analyzer(make_model(kind, encoder(), language=language), processor)
    german, english = analyzer(["Sehr schlecht", "Very bad"])
    assert german.label is not None
    assert set(german.warning_codes) - set(english.warning_codes) == codes
    assert list(analyzer.table(["Sehr schlecht", "Very bad", None])["language"].fillna("")) == ["de", "en", ""]


def test_the_command_names_the_model_to_use(command, encoder, processor, tmp_path):
    make_model("tracenet", encoder(), language="en").save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    assert "sentibert-multilingual" in command("explain", "Sehr schlecht", "--model", tmp_path)


class NamelessBackend(CountingBackend):
    """The first word is a target for which it knows no heading, and the second is the opinion."""

    def __init__(self, language):
        self.info = replace(self.info, has_opinions=True, topics=("food", "staff"), languages=(language,))

    def run(self, windows, **wanted):
        topics = numpy.array([[1, 0, 9.0]] * 2)
        opinions = OpinionOutput(
            expression_tags=numpy.eye(3)[[0, 1]],
            target_tags=numpy.eye(3)[[1, 0]],
            links=numpy.eye(3)[[1, 1]],
            sides=numpy.array([[0, 0, 9.0]] * 2),
            expression_topics=topics,
            target_topics=topics,
        )
        return [replace(output, opinions=opinions) for output in super().run(windows)]


@pytest.mark.parametrize(("language", "topics"), [("multilingual", ["food", "food"]), ("en", ["desayuno", "zimmer"])])
def test_a_multilingual_models_topics_are_its_headings_and_never_a_targets_words(language, topics):
    results = Explainer(NamelessBackend(language), WordTokenizer())(["Desayuno bueno", "Zimmer gut"])
    assert [result.opinions[0].topic for result in results] == topics


def test_the_remark_on_trees_is_not_drawn_as_a_warning(capsys):
    (result,) = Explainer(NamelessBackend("multilingual"), WordTokenizer(), is_foreign=is_foreign)(["Sehr schlecht"])
    draw(result)
    for drawing in (capsys.readouterr().out, result.to_svg()):
        assert "English" in drawing
        assert "Warning" not in drawing


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def groupings(page):
    about = json.loads(re.search(r'id="about">(.*?)</script>', page.read_text(encoding="utf-8"))[1])
    return {grouping["name"]: grouping["values"] for grouping in about["groupings"]}


def test_an_english_model_keeps_every_row_but_counts_only_english(tmp_path, caplog):
    rows = read_csv(score(tmp_path, ROWS, "out.csv", EnglishModel(), opinions=tmp_path / "opinions.csv"))
    assert [(row["text"], row["language"] or None) for row in rows] == list(zip(TEXTS, LANGUAGES, strict=True))
    assert (rows[1]["warning_codes"], rows[1]["criticised"], rows[5]["criticised"]) == ("other_language", "", "price")
    assert [opinion["row"] for opinion in read_csv(tmp_path / "opinions.csv")] == ["1", "6", "7", "8"]
    (advice,) = (message for message in caplog.messages if "sentibert-multilingual" in message)
    assert "3 rows in German, Spanish" in advice
    assert groupings(tmp_path / "report.html") == {}


@pytest.mark.parametrize(
    ("model", "summary"),
    [
        (EnglishModel(), "8 rows; 3 positive, 1 without a label, 1 negative, 3 not in English"),
        (MultilingualModel(), "8 rows; 4 negative, 3 positive, 1 without a label"),
    ],
)
@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_predict_and_report_count_alike(tmp_path, model, summary, suffix):
    scored = score(tmp_path, ROWS, f"out{suffix}", model)
    assert ReportJob(scored, tmp_path / "again.html").run() == summary
    assert (tmp_path / "again.html").read_bytes() == (tmp_path / "report.html").read_bytes()
    assert PredictionJob(tmp_path / "reviews.csv", tmp_path / "flat.csv").run(model) == summary


def test_a_mixed_file_is_grouped_by_language_unasked_and_any_file_on_request(tmp_path):
    score(tmp_path, ROWS, model=MultilingualModel())
    assert groupings(tmp_path / "report.html") == {"language": ["English", "German", "Unknown", "Spanish"]}
    score(tmp_path, [row | {"Language": "AB"[index % 2]} for index, row in enumerate(ROWS)], model=MultilingualModel())
    assert groupings(tmp_path / "report.html") == {"Language": ["A", "B"]}
    score(tmp_path, ROWS[:1], group_by=["Language"])
    assert groupings(tmp_path / "report.html") == {"language": ["English"]}


def test_the_users_own_language_column_stays_theirs(tmp_path):
    scored = score(tmp_path, [{"text": GERMAN, "language": "Python"}])
    row = json.loads(scored.read_text(encoding="utf-8"))
    assert (row["language"], row["sentitrace_language"]) == ("Python", "de")
    ReportJob(scored, tmp_path / "a.html", group_by=["sentitrace_language", "language"]).run()
    assert list(groupings(tmp_path / "a.html").values()) == [["German"], ["Python"]]


@pytest.mark.parametrize(("had_a_warning", "ending"), [(True, "3 not in English"), (False, "1 without a label")])
def test_results_without_languages_are_set_apart_if_their_model_was_english(tmp_path, had_a_warning, ending):
    scored = score(tmp_path, ROWS, model=WrittenModel())
    rows = [json.loads(line) for line in scored.read_text(encoding="utf-8").splitlines()]
    for row in rows:
        del row["language"], row["warning_codes"]
    if had_a_warning:
        rows[3]["warnings"] = ["The text does not look like English, which is all that this model knows."]
    scored.write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert ReportJob(scored, tmp_path / "a.html", group_by=["language"]).run().endswith(ending)
    assert "German" in groupings(tmp_path / "a.html")["language"]
