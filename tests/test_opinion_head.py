"""The head's maths, and the choice of opinions from its outputs."""

import numpy
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from stand_in_backend import WordTokenizer
from tiny import TEXTS, make_model
from torch.nn.functional import cross_entropy

from sentitrace import Analyzer
from sentitrace.corpora.marked_texts import Mark
from sentitrace.evaluation.opinions import opinion_f1s
from sentitrace.inference.backend import OpinionOutput
from sentitrace.inference.opinions import find_opinions
from sentitrace.modeling.opinion_head import OpinionLogits
from sentitrace.modeling.opinion_loss import opinion_loss
from sentitrace.tokenization_tree.text_reader import TextReader

TOPICS = ["food", "overall", "staff"]
READER = TextReader(WordTokenizer(), 512)


@pytest.fixture
def head(encoder):
    return make_model("tracenet", encoder())._new_opinion_head(8, TOPICS)


@torch.no_grad()
def test_padding_changes_nothing(head):
    states, lengths = torch.randn(2, 7, 48), [7, 3]
    sentence_ids = torch.tensor([[0, 0, 0, 1, 1, 2, 2], [4, 4, 5, -1, -1, -1, -1]])
    together = head(states, sentence_ids >= 0, sentence_ids)
    for row, length in enumerate(lengths):
        ids = sentence_ids[[row], :length]
        for name, alone in vars(head(states[[row], :length], ids >= 0, ids)).items():
            torch.testing.assert_close(getattr(together, name)[row, :length, : alone.shape[-1]], alone[0])
    assert not together.links[1].softmax(-1)[:, 4:].any()


def slow_loss(logits, rows):
    """`rows` has each marked row's length and opinions."""
    tag_losses, link_losses, side_losses, topic_losses = {"expression": [], "target": []}, [], [], []
    for row, (length, opinions) in rows.items():
        for kind, column in {"expression": 0, "target": 2}.items():
            spans = [opinion[column : column + 2] for opinion in opinions if opinion[column + 1]]
            is_partial = kind == "expression" and any(opinion[3] and not opinion[1] for opinion in opinions)
            for word in range(length):
                tag = 2 if any(start <= word < end for start, end in spans) else 0
                tag = 1 if any(start == word for start, _ in spans) else tag
                if tag or not is_partial:
                    scores = getattr(logits, f"{kind}_tags")[row, word]
                    tag_losses[kind].append(cross_entropy(scores, torch.tensor(tag)))
        for start, end, first, last, side, topic in (opinion for opinion in opinions if opinion[1]):
            shares = logits.links[row, start:end].softmax(-1).mean(0)
            link_losses.append(-(shares[1 + first : 1 + last].sum() if last else shares[0]).log())
            side_losses.append(cross_entropy(logits.sides[row, start:end].mean(0), torch.tensor(side)))
            scores = logits.expression_topics[row, start:end].mean(0)
            scores = scores + logits.target_topics[row, first:last].mean(0) if last else scores
            topic_losses += [cross_entropy(scores, torch.tensor(topic))] if topic >= 0 else []
    tagging = sum(torch.stack(losses).mean() for losses in tag_losses.values())
    return 4 * tagging + sum(torch.stack(losses).mean() for losses in (link_losses, side_losses, topic_losses))


def test_the_loss_equals_a_loop_over_words_and_opinions():
    torch.manual_seed(0)
    logits = OpinionLogits(*(torch.randn(4, 6, size) for size in (3, 3, 7, 3, 4, 4)))
    rows = {
        0: (6, [[0, 2, 2, 3, 2, 0], [0, 2, 4, 6, 2, 3]]),
        1: (4, [[1, 2, 0, 0, 0, -100], [0, 0, 2, 4, 1, 1]]),
        2: (3, [[0, 0, 0, 0, -100, -100]]),
    }
    targets = torch.full((4, 2, 6), -100)
    for row, (_, opinions) in rows.items():
        targets[row, : len(opinions)] = torch.tensor(opinions)
    word_mask = torch.arange(6) < torch.tensor([6, 4, 3, 5])[:, None]
    torch.testing.assert_close(opinion_loss(logits, targets, word_mask), slow_loss(logits, rows))


def found(text, expressions, targets, links, topic="food"):
    """Tags are a letter a word: O, B or I. Every expression is positive, and links to the words in `links`."""
    (window,) = READER.windows(text)
    count = len(window.words)
    shares = numpy.zeros((count, 1 + count))
    shares[:, [1 + word for word in links] or [0]] = 1 / max(len(links), 1)
    topics = numpy.zeros((count, 4))
    topics[:, 1] = 1
    topics[:, [*TOPICS, None].index(topic)] = 9
    output = OpinionOutput(
        expression_tags=numpy.eye(3)[["OBI".index(tag) for tag in expressions]],
        target_tags=numpy.eye(3)[["OBI".index(tag) for tag in targets]],
        links=shares,
        sides=numpy.tile([0, 0, 9.0], (count, 1)),
        expression_topics=topics,
        target_topics=0 * topics,
    )
    opinions = find_opinions(window, output, TOPICS)
    return [(opinion.target and opinion.target.text, opinion.expression.text, opinion.topic) for opinion in opinions]


def test_an_expression_has_no_target_one_or_several():
    assert found("great food and wine", "BOOO", "OBOB", [1, 3]) == [
        ("food", "great", "food"),
        ("wine", "great", "food"),
    ]
    assert found("great food and wine", "BOOO", "OBOB", [3]) == [("wine", "great", "food")]
    assert found("great food and wine", "BOOO", "OBOB", []) == [(None, "great", "food")]


def test_a_target_may_stand_in_another_sentence_but_no_span_crosses_one():
    assert found("The soup. Hot! Tasty", "OOOBII", "OBOOOO", [1]) == [
        ("soup", "Hot!", "food"),
        ("soup", "Tasty", "food"),
    ]


def test_a_span_never_holds_half_of_a_typed_word():
    assert found("I don't care", "OOBI", "OOOO", []) == [(None, "don't care", "food")]
    assert found("I don't care", "OBOO", "OOOO", []) == [(None, "don't", "food")]
    assert found("The food's hot", "OOOB", "OBOO", [1]) == [("food", "hot", "food")]


def test_a_matter_without_a_heading_is_named_by_its_target():
    assert found("Left Safety Net tore", "OOOB", "BIIO", [1], topic=None) == [("Left Safety Net", "tore", "safety net")]
    assert found("Left Safety Net tore", "OOOB", "BIIO", [], topic=None) == [(None, "tore", "overall")]


@pytest.fixture(scope="module")
def eager(encoder, processor):
    """A model whose random head finds opinions everywhere."""
    model = make_model("sentibert", encoder())
    head = model._new_opinion_head(8, TOPICS)
    with torch.no_grad():
        for layer in (head.tags, head.sides, head.linker.query, head.linker.key, head.expression_topics):
            layer.weight.mul_(20)
    head.record_fit(model)
    return Analyzer(model, processor)


@given(st.lists(st.sampled_from(["soup", "don't", "it's", "good", ".", "<br>", "&amp;", "👍", "é", "\n"]), max_size=70))
def test_spans_are_whole_words_in_the_order_of_the_text(eager, pieces):
    result = eager(" ".join(pieces))
    starts, ends = {word.start for word in result.words}, {word.end for word in result.words}
    for opinion in result.opinions:
        for span in filter(None, [opinion.target, opinion.expression]):
            assert (span.start in starts, span.end in ends, span.text) == (
                True,
                True,
                result.text[span.start : span.end],
            )
        assert 0 < opinion.score <= 1
        assert opinion.topic == opinion.topic.lower().strip() != ""
    places = [opinion.expression.start for opinion in result.opinions]
    assert places == sorted(places)


def test_opinions_take_no_further_encoder_pass_and_ignore_the_batch(eager):
    rows = []
    hook = eager.model.encoder.register_forward_hook(lambda _, __, output: rows.extend(output.last_hidden_state))
    together = eager(TEXTS)
    hook.remove()
    assert len(rows) == len(TEXTS)
    assert any(result.opinions for result in together)
    for result in together:
        for opinion, alone in zip(result.opinions, eager(result.text).opinions, strict=True):
            assert (opinion.target, opinion.expression, opinion.topic) == (alone.target, alone.expression, alone.topic)


def test_the_f1s_equal_a_count_by_hand():
    marked = [
        [Mark((0, 4), (5, 9), "positive"), Mark(None, (10, 14), "negative"), Mark((20, 24), None, "negative")],
        [],
    ]
    guesses = [[Mark((2, 4), (5, 9), "positive"), Mark(None, (10, 14), "negative")], [Mark((0, 1), (2, 3), "neutral")]]
    guesses[0].append(Mark((20, 24), (25, 28), "positive"))
    assert opinion_f1s(guesses, marked) == pytest.approx(
        {"target_f1": 2 / 5, "expression_f1": 2 / 3, "triplet_f1": 2 / 3, "exact_triplet_f1": 1 / 3}
    )
    assert opinion_f1s([[]], [[Mark((0, 1), None, "neutral")]]) == {"target_f1": 0}
