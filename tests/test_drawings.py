"""Drawings, as SVG and in a terminal."""

import io
import re
from dataclasses import replace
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


def with_layers(result):
    """The same as TraceNet gives it: layers of weights, and sentences without labels."""
    count = len(result.words)
    sentences = [replace(sentence, label=None, polarity=None, root=None) for sentence in result.sentences]
    return replace(result, phrases=[], sentences=sentences, layers=[[1 / count] * count, [0] * (count - 1) + [1]])


def in_svg(result, *width):
    return [node.text for node in ElementTree.fromstring(result.to_svg(*width)).iter(f"{SVG}text")]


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
EVERY_KIND = [SHORT, REVIEW, ENDLESS, AWKWARD, with_layers(SHORT), with_layers(REVIEW), with_layers(ENDLESS)]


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
