"""Drawings, as SVG and in a terminal."""

import io
import re
from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from marked_reviews import opinion
from rich.cells import cell_len
from rich.console import Console
from written_trees import explanation, remark

from sentitrace import Explanation, InputError
from sentitrace.apps.terminal_drawing import draw
from sentitrace.inference import svg_drawing
from sentitrace.inference.parts import Phrase

SVG = "{http://www.w3.org/2000/svg}"
FILLER = ["we", "bought", "it", "for", "the", "kitchen", "last", "spring", "and", "use", "it", "most", "days"]


def chain(words, polarity=0.0):
    """A tree that branches to the right, with its polarity in the last word."""
    tree = (polarity, words[-1])
    for word in reversed(words[:-1]):
        tree = (polarity, word, tree)
    return tree


def joined(*trees):
    """A result with a sentence for each tree, and no phrase above them."""
    result = replace(explanation(trees[0]), text="", words=[], sentences=[], phrases=[])
    for part in map(explanation, trees):
        offset, first = len(result.text), len(result.phrases)

        def moved(item, offset=offset, **changes):
            return replace(item, start=item.start + offset, end=item.end + offset, **changes)

        result.words.extend(map(moved, part.words))
        result.sentences.append(moved(part.sentences[0], root=first))
        for phrase in part.phrases:
            result.phrases.append(moved(phrase, children=[child + first for child in phrase.children]))
        result = replace(result, text=f"{result.text}{part.text} ")
    return result


def closed_up(result):
    """The same without the spaces between its words."""

    def moved(item):
        start, end = (len(result.text[:offset].replace(" ", "")) for offset in (item.start, item.end))
        return replace(item, start=start, end=end)

    parts = {name: list(map(moved, getattr(result, name))) for name in ("words", "sentences", "phrases")}
    return replace(result, text=result.text.replace(" ", ""), **parts)


def with_layers(result):
    """The same as TraceNet gives it: layers of weights, and sentences without labels."""
    count = len(result.words)
    sentences = [replace(sentence, label=None, polarity=None, root=None) for sentence in result.sentences]
    return replace(result, phrases=[], sentences=sentences, layers=[[1 / count] * count, [0] * (count - 1) + [1]])


def in_svg(result, *width):
    return [node.text for node in ElementTree.fromstring(result.to_svg(*width)).iter(f"{SVG}text")]


def places(result):
    """Each text of a drawing, without marks of direction, with its x and y."""
    nodes = ElementTree.fromstring(result.to_svg()).iter(f"{SVG}text")
    return [(node.text.strip("\u2067\u2069"), int(node.get("x")), int(node.get("y"))) for node in nodes]


def from_the_left(result, wanted):
    """The wanted texts on the first line that has any."""
    found = [(y, x, text) for text, x, y in places(result) if text in wanted]
    return [text for y, _, text in sorted(found) if y == min(found)[0]]


def in_terminal(result, width=80):
    screen = io.StringIO()
    draw(result, Console(file=screen, width=width))
    return screen.getvalue()


def both_drawings(result):
    return [" ".join(in_svg(result)), " ".join(in_terminal(result).split())]


SHORT = joined(remark("soup", "lovely", 0.7), remark("bread", "stale", -0.4))
REVIEW = joined(*[chain([*FILLER, "and", "great"], 0.6), chain([*FILLER, "but", "noisy"], -0.3)] * 5)
REVIEW = replace(REVIEW, opinions=[opinion(None, "great", "overall", 0.9), *[opinion("it", "noisy", "noise")] * 2])
ENDLESS = joined(chain(FILLER * 3, 0.5))
AWKWARD = joined(chain(["W" * 300, "音質" * 40, "👍", "MMMM", "mmm"], -0.5))
ARABIC_WORDS = ["الغرفة", "في", "Grand", "Hotel", "رائعة"]
ARABIC = replace(joined(chain(ARABIC_WORDS, 0.7)), opinions=[opinion("الغرفة", "رائعة!", "room", 0.9)])
LONG_ARABIC = joined(*[chain(ARABIC_WORDS, 0.7)] * 9)
CHINESE_WORDS = ["早餐", "种类", "很", "丰富"]
CHINESE = closed_up(joined(chain(CHINESE_WORDS * 30, 0.5)))
CHINESE = replace(CHINESE, opinions=[opinion("早餐", "很丰富" * 30, "早餐"), opinion(None, "好", "overall")])
THAI = closed_up(joined(chain(["ห้อง", "น้ำ", "ไม่", "สะอาด"] * 9, -0.5)))
EVERY_KIND = [SHORT, REVIEW, ENDLESS, AWKWARD, with_layers(SHORT), with_layers(REVIEW), with_layers(ENDLESS)]
EVERY_KIND += [ARABIC, LONG_ARABIC, with_layers(ARABIC), CHINESE, THAI]


def test_a_review_of_150_words_fits_a_screen():
    size = ElementTree.fromstring(REVIEW.to_svg()).attrib
    assert (len(REVIEW.words), size["width"]) == (150, "800")
    assert int(size["height"]) < 750


def test_a_long_text_has_a_summary_each_sentences_side_and_a_legend_but_no_trees():
    for drawing in both_drawings(REVIEW):
        assert "polarity +0.60, 3 opinions (2 negative, 1 positive)" in drawing
        assert drawing.count("positive +0.60 we bought") == drawing.count("negative -0.30 we bought") == 5
        assert drawing.count("noisy -0.30") >= 5
        assert "it: noisy" in drawing
        assert "A word's effect is how far it moves the polarity." in drawing
        assert "Trees are drawn for texts of up to 40 words." in drawing
    assert "├" not in in_terminal(REVIEW)


def test_a_short_text_has_a_tree_for_each_sentence():
    assert in_svg(SHORT).count("+0.7") == in_svg(SHORT).count("-0.4") == 3
    assert "\npositive +0.70  the soup is lovely\n" in in_terminal(SHORT)
    assert "\nnegative -0.40  the bread is stale\n neutral  0.00  ├ the bread\n" in in_terminal(SHORT)


def test_a_stored_phrase_that_joins_sentences_changes_nothing():
    top = Phrase(start=0, end=SHORT.words[-1].end, label="x", polarity=0.9, probabilities={}, children=[1, 8])
    below = [replace(phrase, children=[child + 1 for child in phrase.children]) for phrase in SHORT.phrases]
    sentences = [replace(sentence, root=sentence.root + 1) for sentence in SHORT.sentences]
    stored = Explanation.from_dict(replace(SHORT, phrases=[top, *below], sentences=sentences).to_dict())
    assert (stored.to_svg(), in_terminal(stored)) == (SHORT.to_svg(), in_terminal(SHORT))


def test_a_tree_that_is_wider_than_a_line_keeps_its_words_in_order():
    drawn = in_svg(ENDLESS, 400)
    assert [text for text in drawn if text in FILLER] == FILLER * 3
    assert "shows the phrases that fit one" in " ".join(drawn)


@pytest.mark.parametrize("result", [SHORT, REVIEW])
def test_layers_are_explained_and_a_sentence_without_a_label_shows_its_effect(result):
    for drawing in both_drawings(with_layers(result)):
        assert "layer 2" in drawing
        assert "each time shares a weight of 1 among the words" in drawing
        assert f"effect {result.sentences[1].polarity:+.2f}" in drawing


def test_a_sentences_colour_follows_its_label():
    sentence = replace(REVIEW.sentences[0], label="neutral", polarity=0.3)
    probabilities = {"negative": 0.1, "neutral": 0.5, "positive": 0.4}
    result = replace(REVIEW, probabilities=probabilities, sentences=[sentence])
    assert re.search(r'fill="#6b6b6b"[^>]*/><text[^>]*>neutral \+0.30<', result.to_svg())


def test_no_number_stands_inside_a_contraction():
    result = joined(chain([*FILLER * 4, "wo", "n't"], -0.5))
    ending = replace(result.words[-1], start=result.words[-2].end)
    assert "won't -0.50" in " ".join(in_svg(replace(result, words=[*result.words[:-1], ending])))


@pytest.mark.parametrize("length", [3, 50])
def test_there_is_no_negative_zero(length):
    result = joined(*[chain(["so"] * length, -0.001)] * 2)
    for drawing in (result.to_svg(), with_layers(result).to_svg(), in_terminal(result)):
        assert "polarity 0.00" in drawing
        assert "-0.0" not in drawing


def test_entities_are_drawn_as_the_model_read_them():
    result = joined(chain(["fish", "&amp;", "chips"] * 20, 0.5))
    assert all("fish & chips" in drawing and "&amp;" not in drawing for drawing in both_drawings(result))


@given(st.lists(st.text("ab&\"'.\x1b\x00\ud800👍", min_size=1, max_size=5), min_size=1, max_size=60), st.booleans())
def test_any_words_give_a_well_formed_drawing_that_has_them_all(words, has_layers):
    result = joined(chain(words, 0.5))
    drawn = in_svg(with_layers(result) if has_layers else result)
    assert all(word in drawn for word in words if word.isprintable())


def test_what_is_left_out_or_warned_of_is_said(monkeypatch):
    monkeypatch.setattr(svg_drawing, "MAX_DRAWN_WORDS", 60)
    assert "The other 6 sentences are not drawn." in in_svg(REVIEW)
    blank = Explanation(text="", warnings=["The text is blank."])
    assert all("Warning: The text is blank." in drawing for drawing in both_drawings(blank))


def test_a_tree_of_arabic_is_mirrored():
    assert from_the_left(ARABIC, ARABIC_WORDS) == ARABIC_WORDS[::-1]
    downward = sorted((y, x) for text, x, y in places(ARABIC) if text == "+0.7")
    assert len(downward) == len(ARABIC_WORDS)
    assert all(upper > lower > 400 for (_, upper), (_, lower) in pairwise(downward))


def test_running_arabic_starts_at_the_right_and_a_latin_name_in_it_keeps_its_order():
    line = from_the_left(LONG_ARABIC, [*ARABIC_WORDS, "+0.70"])
    assert line == ["+0.70", "رائعة", "Grand", "Hotel", "في", "الغرفة"]
    assert min(x for text, x, _ in places(LONG_ARABIC) if text == "positive +0.70") > 700


def test_an_arabic_name_in_running_english_keeps_its_order():
    words = ["we", "ate", "at", "مطعم", "البحر", "on", "Friday"]
    result = joined(*[chain(words)] * 6)
    assert from_the_left(result, words) == ["we", "ate", "at", "البحر", "مطعم", "on", "Friday"]


def test_chinese_runs_on_without_gaps_and_its_numbers_stand_below():
    words = [place for place in places(CHINESE) if place[0] in CHINESE_WORDS]
    assert [text for text, _, _ in words] == CHINESE_WORDS * 30
    for (left, left_x, left_y), (right, right_x, right_y) in pairwise(words):
        assert right_y > left_y or right_x - left_x == pytest.approx(14 * len(left + right) / 2, abs=1)
    ((x, y),) = [(x, y) for text, x, y in places(CHINESE) if text == "+0.50"]
    assert x == words[-1][1]
    assert y > words[-1][2]


def test_a_long_opinion_without_spaces_is_wrapped_whole():
    assert "很丰富" * 30 in "".join(in_svg(CHINESE))


def test_a_terminal_sets_arabic_apart_on_every_line_and_leaves_english_plain():
    for result in (ARABIC, LONG_ARABIC, with_layers(ARABIC)):
        for line in in_terminal(result, 40).splitlines():
            assert not re.search("[\u0600-\u06ff\u2067\u2069]", re.sub("\u2067[^\u2067\u2069]*\u2069", "", line))
    assert "\npositive +0.70  \u2067الغرفة في Grand Hotel رائعة\u2069\n" in in_terminal(ARABIC)
    assert not re.search("[\u200e\u2066-\u2069]", in_terminal(SHORT) + SHORT.to_svg())


def test_a_users_own_controls_of_direction_are_written_out():
    result = joined(chain(["\u2069\u202eرائعة", "\u2067جدا"], 0.5))
    for drawing in both_drawings(replace(result, opinions=[opinion(None, "\u2069\u202eرائعة", "\u202eroom")])):
        assert "\\u2069\\u202eرائعة" in drawing
        assert "\u202e" not in drawing
        assert drawing.count("\u2066") + drawing.count("\u2067") == drawing.count("\u2069")


def test_a_terminals_columns_allow_for_wide_characters():
    assert "negative  早餐     早餐:" in in_terminal(CHINESE)
    assert "negative  overall  好" in in_terminal(CHINESE)


@pytest.mark.parametrize("width", range(40, 46))
def test_a_shortened_phrase_keeps_each_mark_with_its_letter(width):
    cuts = re.findall(r"(.) … (.)", in_terminal(THAI, width))
    assert cuts
    # In these words, both consonants always carry a mark.
    assert all(before not in "หน" and after not in "้่ำ" for before, after in cuts)


@pytest.mark.browser
@pytest.mark.parametrize("word", ["رائعة", "good\u200f", "\u202egood", "١٢"])
def test_in_a_browser_a_weight_stays_to_the_right_of_its_word(page, word):
    page.set_content(f'<body dir="rtl">{with_layers(joined(chain([*FILLER * 4, word]))).to_svg()}')
    lefts = page.evaluate("""() => {
        const text = [...document.querySelectorAll("text")].find((text) => text.textContent.endsWith("\\u00a01.00"));
        const last = text.getNumberOfChars() - 1;
        return [0, last - 3, last].map((index) => text.getExtentOfChar(index).x);
    }""")
    assert 0 < lefts[0] < lefts[1] < lefts[2]


@pytest.mark.parametrize("width", [100, "wide", None])
def test_a_width_that_cannot_be_drawn_is_refused(width):
    with pytest.raises(InputError, match="from 280 up"):
        SHORT.to_svg(width)


@pytest.mark.parametrize("width", [40, 80])
def test_no_line_is_wider_than_the_terminal(width):
    for result in EVERY_KIND:
        assert max(map(cell_len, in_terminal(result, width).splitlines())) <= width


@pytest.mark.browser
def test_a_browser_draws_nothing_past_the_edge_and_no_text_over_another(page):
    page.set_content("".join(result.to_svg(width) for result in EVERY_KIND for width in (280, 800)))
    faults = page.evaluate("""() => {
        const faults = [];
        for (const svg of document.querySelectorAll("svg")) {
            const boxes = [];
            for (const text of svg.querySelectorAll("text")) {
                const box = text.getBBox();
                const covers = (other) =>
                    Math.min(box.x + box.width, other.x + other.width) - Math.max(box.x, other.x) > 2 &&
                    Math.min(box.y + box.height, other.y + other.height) - Math.max(box.y, other.y) > 2;
                if (box.x < 0 || box.x + box.width > svg.viewBox.baseVal.width || boxes.some(covers)) {
                    faults.push(text.textContent);
                }
                boxes.push(box);
            }
        }
        return faults;
    }""")
    assert faults == []
