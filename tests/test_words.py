import textwrap
from itertools import groupby, pairwise

import pytest
import sentencex
from hypothesis import given
from hypothesis import strategies as st
from tiny import ENCODERS

from sentitrace import TreeProcessor
from sentitrace.corpora.tasks import load_task
from sentitrace.tokenization_tree.detokenization import join_words
from sentitrace.tokenization_tree.markup import resolve_markup
from sentitrace.tokenization_tree.windows import pack_words, split_windows
from sentitrace.tokenization_tree.words import split_words

awkward = st.sampled_from(
    [*" \n.!?'’\"-:)<&", "don't", "Mr.", "soup ", "👍🏽", "e\u0301", "\u200b", "\ud83d", "</s>", "好", "x" * 40]
)
texts = st.lists(awkward | st.characters(), max_size=40).map("".join)


def words_of(processor, text):
    return [text[start:end] for start, end in processor.read(text).words]


def sentences_of(processor, text):
    read = processor.read(text)
    groups = groupby(zip(read.features["sentence_ids"], read.words, strict=True), key=lambda pair: pair[0])
    spans = [[span for _, span in group] for _, group in groups]
    return [text[words[0][0] : words[-1][1]] for words in spans]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I don't, can't and won’t.", "I do n't , ca n't and wo n’t ."),
        ("It's Anna's; we'd've gone, cannot", "It 's Anna 's ; we 'd 've gone , can not"),
        ("A well-made writer/director piece -- really...", "A well-made writer/director piece -- really ..."),
        ("Dr. Lee paid $1,200.50 in the U.S. at 3:30", "Dr. Lee paid $ 1,200.50 in the U.S. at 3:30"),
        ("An unwatchable mess?!", "An unwatchable mess ?!"),
        ("Yum👍🏽 🇫🇷 👨‍👩‍👧 crème", "Yum 👍🏽 🇫🇷 👨‍👩‍👧 crème"),
        ("Fun (at times) :) <3", "Fun ( at times ) :) <3"),
        ("See https://a.example/b?c=1. @ann #wow", "See https://a.example/b?c=1 . @ann #wow"),
        ("Fish &amp; chips<br /><b>yes</b>, don&#39;t", "Fish &amp; chips yes , do n&#39;t"),
        ("if a <b and c> d", "if a < b and c > d"),
        ("good time.The end", "good time . The end"),
    ],
)
def test_words_are_split_as_sst_splits_them(processor, text, words):
    assert words_of(processor, text) == words.split(" ")


def test_the_splitter_recovers_the_words_of_sst(data_dir):
    trees = [example.tree for example in load_task("sst5", data_dir / "sst", ["dev"]).splits["dev"]]
    same = [split_words(text) == offsets for text, offsets in (join_words(tree.words) for tree in trees)]
    assert sum(same) / len(same) > 0.98


def test_the_encoder_reads_resolved_markup(processor):
    assert processor("<p>Fish &amp;  chips<br />isn’t bad</p>") == processor("Fish & chips\n\nisn't bad")


@pytest.mark.parametrize(
    "sentences",
    [
        ["Is it good?", "No."],
        ["Mr. Chan paid 3.50 for it.", "He left."],
        ['She said "Never again."', "I agree!"],
        ["We flew to the U.S. in May.", "It was late."],
        ["It was slow... but fine."],
    ],
)
def test_sentences_agree_with_sentencex(processor, sentences):
    text = " ".join(sentences)
    assert sentences_of(processor, text) == sentences == [part.strip() for part in sentencex.segment("en", text)]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("great food. rude staff", ["great food.", "rude staff"]),
        ("Title<br />Body\nmore\n\nEnd", ["Title", "Body", "more", "End"]),
        ("Good:\n- hot soup\n- it is fast\nBad:\n* noise", ["Good:", "- hot soup", "- it is fast", "Bad:", "* noise"]),
        ("1. good\r\n2. bad\r\n3) dull", ["1. good", "2. bad", "3) dull"]),
        ("Good soup\nbad film", ["Good soup", "bad film"]),
        ("A title\nIt was good.", ["A title", "It was good."]),
        ("The soup was\nvery good.", ["The soup was\nvery good."]),
        ("Hot soup,\nCold bread", ["Hot soup,\nCold bread"]),
        ("It took 5 min. to get 8 fl. oz. of it. Bad.", ["It took 5 min. to get 8 fl. oz. of it.", "Bad."]),
        ("It took 2hrs. or so. Then 9 min. Bad.", ["It took 2hrs. or so.", "Then 9 min.", "Bad."]),
        ("Loved it! 😀 Back soon", ["Loved it! 😀", "Back soon"]),
        ('"Wow!" he said.', ['"Wow!" he said.']),
        ("... And then", ["... And then"]),
    ],
)
def test_sentences_as_people_type_them(processor, text, sentences):
    assert sentences_of(processor, text) == sentences


@given(
    st.lists(st.sampled_from(["soup", "I", "Paris", "lovely", "4", "a"]), min_size=1, max_size=60), st.integers(50, 90)
)
def test_wrapping_a_sentence_does_not_end_it(processor, words, width):
    text = textwrap.fill(" ".join(words) + ".", width)
    assert sentences_of(processor, text) == [text]


@given(texts)
def test_words_cover_all_but_white_space_once(text):
    plain = resolve_markup(text)
    words = split_words(plain.text)
    assert "".join(plain.text[start:end] for start, end in words) == plain.text.replace(" ", "")
    offsets = [plain.original(word) for word in words]
    assert all(left[0] < left[1] <= right[0] for left, right in pairwise(offsets))
    if "<" not in text and "&" not in text:
        assert "".join(text[start:end] for start, end in offsets) == "".join(text.split())


@pytest.fixture(scope="module", params=["bert", "roberta", "xlnet"])
def narrow(request, encoder):
    return TreeProcessor.from_pretrained(encoder(request.param), window_size=16)


@given(texts)
def test_every_word_has_subwords_and_every_subword_is_in_a_window(narrow, text):
    features = narrow.read(text).features
    tokens, spans = features["input_ids"], features["word_spans"]
    assert all(start < end for start, end in spans)
    assert len({index for span in spans for index in range(*span)}) == len(tokens) - 2
    windows = split_windows(features, 16)
    assert all(len(window["input_ids"]) <= 16 for window in windows)
    seen = [window["input_ids"][slice(*span)] for window in windows for span in window["word_spans"]]
    assert seen == [tokens[slice(*span)] for span in spans]


@pytest.mark.parametrize("architecture", ENCODERS)
def test_each_word_is_aligned_with_its_own_subwords(encoder, architecture):
    processor = TreeProcessor.from_pretrained(encoder(architecture))
    features = processor("the soup was lovely")
    decoded = [processor.tokenizer.decode(features.input_ids[slice(*span)]).strip() for span in features.word_spans]
    assert decoded == ["the", "soup", "was", "lovely"]


def test_a_typed_special_token_stays_text(processor):
    assert processor("a <mask> b").input_ids.count(processor.tokenizer.mask_token_id) == 0


def test_windows_hold_whole_sentences_unless_one_is_endless():
    sentence_ids = [0] * 2 + [1] * 2 + [2] * 3 + [3] * 7 + [4]
    spans = [(index, index + 1) for index in range(len(sentence_ids))]
    assert pack_words(spans, sentence_ids, 5) == [(0, 4), (4, 7), (7, 12), (12, 15)]
