"""Words, sentences and offsets in other scripts, with a tiny tokenizer that works as XLM-R's does."""

import unicodedata
from itertools import accumulate, groupby, pairwise

import numpy
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import PreTrainedTokenizerFast

from sentitrace.inference.deletion import delete_words
from sentitrace.inference.tagged_spans import best_spans
from sentitrace.inference.terms import FoldedText, Term
from sentitrace.tokenization_tree.markup import resolve_markup
from sentitrace.tokenization_tree.text_reader import TextReader

PIECES = ["▁", "早餐", "很好", "▁房间", "太", "小", "。「", "部屋", "が", "ห้อง", "สะอาด", "น้ํา", "ไม่", "Wi", "Fi", ","]
TYPED = [
    "早餐",
    "很",
    "好",
    "ｶﾞ",
    "か\u3099",
    "㈱",
    "𠮷",
    "ห้อง",
    "น้ำ",
    "ไม่",
    "मैं",
    "क्\u200dष",
    "جيدٌ",
    "ﻻ",
    "한",
    "l'",
    "é",
]
TYPED += ["e\u0301", "Wi", "3", "👍🏽", "\u200f", "\u200b", "ها\u200c", *"  \n。！，「」।؟."]
texts = st.lists(st.sampled_from(TYPED), max_size=30).map("".join)


@pytest.fixture(scope="module")
def reader():
    core = Tokenizer(models.Unigram([(piece, -1.0) for piece in ["<s>", "</s>", "<unk>", *PIECES]], unk_id=2))
    core.normalizer = normalizers.NFKC()
    core.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    core.post_processor = processors.TemplateProcessing(single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 1)])
    return TextReader(PreTrainedTokenizerFast(tokenizer_object=core), window_size=24)


def words_of(reader, text):
    return [text[start:end] for start, end in reader.read(text).words]


def grapheme_edges(text):
    return set(accumulate(map(len, regex.findall(r"\X", text)), initial=0))


@pytest.mark.parametrize(
    "words",
    [
        "早餐|很好|，|房间",
        "房间|ＷｉＦｉ|太|小|！！",
        "部屋|が|狭い|。|「|３．５|」",
        "ห้อง|น้ำ|ไม่|สะอาด",
        "ห้อง\u200b|สะอาด",
        "https://a.example/b|很好",
        "الخِدْمَةُ| |\u200fممتازة\u200e|،| |٣٫٥| |می\u200cخواهم|؟",
        "कमरे| |साफ़-सुथरे| |क्\u200dष|।",
        "न|.|खाना",
        "침대가| |좋아요|~",
        "L'|hôtel| |qu’|il| |dell'|albergo| |aujourd'hui",
        "o'clock| |y'all| |c'mon| |D'Angelo",
    ],
)
def test_words(reader, words):
    expected = [word for word in words.split("|") if word != " "]
    assert words_of(reader, words.replace("|", "")) == expected


def test_each_word_has_its_own_tokens_and_a_lone_space_marker_goes_to_the_next(reader):
    text = "早餐很好， 房间ＷｉＦｉ น้ำสะอาด"
    features = reader.read(text).features
    tokens = reader.tokenizer.convert_ids_to_tokens(features["input_ids"])
    by_word = [" ".join(tokens[slice(*span)]) for span in features["word_spans"]]
    assert by_word == ["▁ 早餐", "很好", ",", "▁房间", "Wi Fi", "▁ น้ํา", "สะอาด"]


@pytest.mark.parametrize(
    "text",
    [
        "早餐很好。¦房间太小！！¦“真的吗？”¦是的",
        '他说"很好。"¦"太小。"',
        "「最高！」と思った。¦「また来る」",
        "ห้องสะอาด ไม่แพง พนักงานน่ารักบริการดีมากเลยค่ะ ¦อาหารอร่อยมาก ๆ",
        "อยู่ กทม. ดีมาก",
        "الغرفة نظيفة، والأكل لذيذ. ¦هل أعود؟ ¦نعم",
        "खाना अच्छा था। ¦कमरा छोटा था | ¦ठीक है॥",
        "좋아요. ¦또 올게요!",
        "Im 2. Stock ist es z. B. laut. ¦Ca. 5 Minuten zu Fuß. ¦„Toll!“ sagte er.",
        "« Super ! » ¦On reviendra.",
        "¡Qué bien! ¦¿Volvemos?",
        "优点：\n¦・早餐\n¦・位置",
    ],
)
def test_sentences(reader, text):
    typed = text.replace("¦", "")
    read = reader.read(typed)
    groups = groupby(zip(read.features["sentence_ids"], read.words, strict=True), key=lambda pair: pair[0])
    spans = [[span for _, span in group] for _, group in groups]
    assert [typed[words[0][0] : words[-1][1]] for words in spans] == [part.strip() for part in text.split("¦")]


@given(texts)
def test_words_cover_the_text_once_and_part_no_letter_from_its_marks(reader, text):
    words = reader.read(text).words
    assert "".join(text[start:end] for start, end in words) == "".join(text.split())
    assert all(left[0] < left[1] <= right[0] for left, right in pairwise(words))
    assert {edge for word in words for edge in word} <= grapheme_edges(text)


@given(texts)
def test_the_windows_hold_every_word_and_every_token(reader, text):
    whole = reader.read(text)
    tokens, spans = whole.features["input_ids"], whole.features["word_spans"]
    assert all(start < end for start, end in spans)
    assert {index for span in spans for index in range(*span)} == set(range(1, len(tokens) - 1))
    windows = reader.windows(text)
    assert [word for window in windows for word in window.words] == whole.words
    seen = [list(window.input_ids[slice(*span)]) for window in windows for span in window.word_spans]
    assert seen == [tokens[slice(*span)] for span in spans if whole.words]


@given(
    st.lists(st.sampled_from(["早餐", "很好", "が", "ห้อง", "น้ำ", "ไม่", "，"]), max_size=12), st.sets(st.integers(0, 11))
)
def test_deleting_puts_no_space_into_a_script_without_them(reader, pieces, deleted):
    text = "".join(pieces)
    kept = [piece for index, piece in enumerate(pieces) if index not in deleted]
    assert delete_words(text, reader.read(text).words, deleted) == "".join(kept)


@given(texts, st.integers(0, 99))
def test_an_opinions_span_is_whole_characters_of_one_sentence(reader, text, seed):
    for window in reader.windows(text):
        tags = numpy.random.default_rng(seed).random((len(window.words), 3))
        for start, end in best_spans(window, tags):
            assert window.sentence_ids[start] == window.sentence_ids[end - 1]
            assert set(window.offsets(start, end)) <= grapheme_edges(text)


@given(texts, texts, st.sampled_from(["早餐", "ベッド", "สะอาด"]))
def test_a_term_without_spaces_is_found_whatever_surrounds_it(before, after, term):
    starts = [mention.span[0] for mention in Term(term).find(FoldedText.of(before + term + after))]
    assert len(before) in starts


@given(st.lists(st.sampled_from(["침대가", "좋아요.", "café", "が", "Phở", "<br>", "\n\n", " "]), max_size=9))
def test_letters_that_are_stored_in_parts_read_as_whole_ones(pieces):
    whole = "".join(pieces)
    parted = unicodedata.normalize("NFD", whole)
    expected, found = resolve_markup(whole), resolve_markup(parted)
    assert (found.text, found.paragraphs) == (expected.text, expected.paragraphs)
    letters = [
        unicodedata.normalize("NFC", parted[start:end]) for start, end in zip(found.starts, found.ends, strict=True)
    ]
    assert letters == [whole[start:end] for start, end in zip(expected.starts, expected.ends, strict=True)]
