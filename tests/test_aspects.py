import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from marked_reviews import opinion
from written_trees import explanation, remark

import sentitrace
from sentitrace.inference.aspects import AspectFinder
from sentitrace.inference.backend import ModelInfo
from sentitrace.inference.phrase_tree import PhraseTree
from sentitrace.tables.added_columns import key_words

WITH_TREES = ModelInfo(labels=("bad", "good"), label_values=(-1, 1), window_size=64, has_trees=True)
CONTRAST = (-0.3, (0.4, remark("view", "superb", 0.8), "but"), remark("bed", "lumpy", -0.6))
NEGATED = (-0.5, "not", (0.6, "a", (0.6, (0.6, "nice"), "view")))


@pytest.fixture(scope="module")
def analyzer(checkpoints):
    return sentitrace.load(checkpoints["sentibert"], device="cpu")


def said(tree, *terms):
    result = AspectFinder(terms, WITH_TREES)(explanation(tree))
    return [(aspect.term, aspect.polarity, PhraseTree(result).quote(aspect.phrase)) for aspect in result.aspects]


def test_each_term_gets_its_own_clause():
    assert said(CONTRAST, "Beds", "view") == [("view", 0.8, "the view is superb"), ("Beds", -0.6, "the bed is lumpy")]


def test_a_term_split_by_a_space_counts_only_if_the_model_reads_it_as_one():
    assert said((-0.5, (0, "wi", "fi"), (-0.5, "drops")), "wifi") == [("wifi", -0.5, "wi fi drops")]
    assert said((0, (0, "seat", "me"), (0, "at", "once")), "meat") == []


def test_an_opinion_about_a_term_comes_before_the_tree():
    result = explanation(CONTRAST)
    result = replace(result, opinions=[opinion("view", "superb", "view", polarity=-0.7, text=result.text)])
    view, bed = AspectFinder(["view", "bed"], WITH_TREES)(result).aspects
    assert (view.label, view.polarity, bed.polarity) == ("bad", pytest.approx(-0.7), -0.6)
    assert PhraseTree(result).quote(view.phrase) == "the view is superb"


def test_a_negation_belongs_to_the_opinion():
    assert said(NEGATED, "view") == [("view", -0.5, "not a nice view")]
    assert PhraseTree(explanation(NEGATED)).strongest(1) is None


def test_a_terms_own_tone_is_not_what_is_said_about_it():
    assert said((0.5, (0, "the", "wait"), (0.5, "was", "short")), "wait")[0][1] == 0.5
    assert said((0.5, (-0.5, "noise"), (0.1, "is", "low")), "noise")[0][1] == 0.5


def test_the_strongest_phrases_and_key_words():
    result = explanation(CONTRAST)
    assert "superb" in PhraseTree(result).strongest(1)
    assert "lumpy" in PhraseTree(result).strongest(-1)
    assert key_words(result) == "lumpy"


@pytest.mark.parametrize(
    ("term", "text", "mentions"),
    [
        ("battery", "BATTERIES, a battery's life, batteryless", ["BATTERIES", "battery"]),
        ("knives", "One knife, two Knives", ["knife", "Knives"]),
        ("glass", "glas glass glasses", ["glass", "glasses"]),
        ("children", "a child, childs", ["child"]),
        ("news", "new news", ["news"]),
        ("dishes", "a dish", ["dish"]),
        ("movies", "a movie", ["movie"]),
        ("wine list", "the wine\nlists and a wine-list", ["wine\nlists", "wine-list"]),
        ("wifi", "The Wi-Fi, the WIFI and the wi‑fi", ["Wi-Fi", "WIFI", "wi‑fi"]),
        ("Wi-Fi", "wifi or wi fi", ["wifi", "wi fi"]),
        ("decor", "İ Décor, de\u0301cor, decorum", ["Décor", "de\u0301cor"]),
        ("café", "the cafes and a cafe\u0301", ["cafes", "cafe\u0301"]),
        ("καφές", "ΚΑΦΈΣ", ["ΚΑΦΈΣ"]),
        ("hotel", "l'hotel", ["hotel"]),
        ("早餐", "酒店的早餐很好，早餐厅小", ["早餐", "早餐"]),
        ("wifi", "酒店ＷｉＦｉ很差，ベッドWi-Fiが、wifi가", ["ＷｉＦｉ", "Wi-Fi", "wifi"]),
        ("ベッド", "ﾍﾞｯﾄﾞとベッド2台とペット", ["ﾍﾞｯﾄﾞ", "ベッド"]),
        ("ペット", "ペッド", []),
        ("ห้อง", "ห้องน้ำสะอาดแต่ห้องเล็ก", ["ห้อง", "ห้อง"]),
        ("รถ", "รถ รถู เรถ", ["รถ"]),
        ("침대", "침대가 좋고 침댁 받침대", ["침대"]),
        ("غرفة", "الغُرْفَةُ والغرفه للغـرفة مغرفة", ["غُرْفَةُ", "غرفه", "غـرفة"]),
        ("أكل", "\u200fالاكل\u200f", ["اكل\u200f"]),
        ("اتاق", "اتاق\u200cها", ["اتاق"]),
        ("कम", "कमी कमरा कम, रकम", ["कम"]),
        ("फोन", "फ़ोन \u095eोन", ["फ़ोन", "\u095eोन"]),
        ("bed", "bed sheets on a sofabed bed", ["bed", "bed"]),
        ("echo", "Echo™", ["Echo"]),
        ("👍", "👍🏽", ["👍"]),
        ("Model S", "This model, the model-S", ["model-S"]),
        ("24", "2-4 days, or 24", ["24"]),
        ("c++", "c++ and c", ["c++"]),
        ("span", "<span>long span</span>", ["span"]),
        ("soup", "  ", []),
    ],
)
def test_mentions_are_found_in_any_case_and_number(analyzer, term, text, mentions):
    assert [text[aspect.start : aspect.end] for aspect in analyzer(text, aspects=[term]).aspects] == mentions


@given(st.lists(st.sampled_from(["soup", "Soups", "not", "good", ".", "<br>", "&amp;", "👍", "\n"]), max_size=60))
def test_every_mention_lies_in_its_phrase(analyzer, pieces):
    result = analyzer(" ".join(pieces), aspects="soup")
    assert len(result.aspects) == sum("oup" in piece for piece in pieces)
    for aspect in result.aspects:
        phrase = result.phrases[aspect.phrase]
        assert phrase.start <= aspect.start < aspect.end <= phrase.end
        assert (aspect.label, aspect.polarity) == (phrase.label, phrase.polarity)


def test_bad_requests_are_refused(analyzer, checkpoints):
    with pytest.raises(ValueError, match="must be a term"):
        analyzer("good", aspects=[" "])
    with pytest.raises(ValueError, match="need a model with trees or opinions"):
        sentitrace.load(checkpoints["tracenet"])("good", aspects=["soup"])


def test_the_command_gives_aspects(command, checkpoints):
    arguments = ["explain", "The soup was good", "--aspect", "Soups", "--model", checkpoints["sentibert"]]
    (aspect,) = json.loads(command(*arguments, "--json"))["aspects"]
    assert list(aspect) == ["term", "start", "end", "label", "polarity", "phrase"]
    assert (aspect["term"], aspect["start"], aspect["end"]) == ("Soups", 4, 8)
    assert "Soups" in command(*arguments)
