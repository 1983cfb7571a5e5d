"""The written texts that the shipped models learn from."""

import prepare_languages
from hypothesis import given
from hypothesis import strategies as st
from prepare_opinions import parse_markup, spaced_out, written_texts
from prepare_reviews import Text, balanced, parse_review, parse_sided, written_lines

from sentitrace.corpora.marked_texts import Mark, MarkedText
from sentitrace.tokenization_tree.words import split_words


def test_markup_gives_the_text_and_an_opinion_for_each_target():
    marked = parse_markup("{ab+ Great|food,staff} [a soup] and [b cook], {- too far|location}")
    assert marked.text == "Great soup and cook, too far"
    assert marked.marks == (
        Mark((6, 10), (0, 5), "positive", "food"),
        Mark((15, 19), (0, 5), "positive", "staff"),
        Mark(None, (21, 28), "negative", "location"),
    )


def test_no_markup_is_left_in_a_written_review():
    texts = [marked.text for marked in written_texts()]
    assert len(texts) > 1000
    assert [text for text in texts if set(text) & set("[]{}|")] == []


@given(st.lists(st.sampled_from(["a", "didn't", ",", " ", "(", "ok!"]), max_size=12).map("".join))
def test_spacing_a_text_out_keeps_each_span_on_its_words(text):
    words = split_words(text)
    spaced = spaced_out(MarkedText(text, tuple(Mark(None, word, "neutral") for word in words)))
    assert spaced.text.split() == [text[start:end] for start, end in words]
    assert [spaced.text[slice(*mark.expression)] for mark in spaced.marks] == spaced.text.split()


def test_a_written_review_gives_its_text_class_and_sentences():
    sentences = (("Lovely.", "positive"), ("- 5 degrees inside", "negative"))
    assert parse_review("2 | + Lovely. | - - 5 degrees inside") == Text(
        "Lovely. - 5 degrees inside", "negative", sentences
    )


def test_every_written_line_can_be_read():
    assert len({parse_review(line).label for line in written_lines("reviews")}) == 5
    assert len({parse_sided(line)[1] for line in written_lines("sentences")}) == 3


def test_a_line_in_a_script_without_spaces_gains_none():
    written = prepare_languages.parse_line("2 | + [a 房间]{a+ 敞亮|room}。 | - {- 太吵|noise}", "zh")
    sentences = (("房间敞亮。", "positive"), ("太吵", "negative"))
    assert written.labelled == Text("房间敞亮。太吵", "negative", sentences)
    assert written.marked.marks == (Mark((0, 2), (2, 4), "positive", "room"), Mark(None, (5, 7), "negative", "noise"))


def test_no_markup_is_left_in_another_language():
    texts = [written.labelled.text for written in prepare_languages.written_texts()]
    assert len(texts) > 5000
    assert [text for text in texts if set(text) & set("[]{}|")] == []


def test_balancing_caps_each_label_and_drops_repeats():
    texts = [Text(str(number), "common") for number in range(9)] + [Text("same", "rare")] * 2
    assert sorted(item.label for item in balanced(texts, 2)) == ["common", "common", "rare"]
