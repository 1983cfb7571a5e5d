import functools

import pytest

import sentitrace
from sentitrace.configuration.label_values import SENTIMENT_LABELS
from sentitrace.models.loading import SHIPPED

pytestmark = pytest.mark.shipped
load = functools.cache(functools.partial(sentitrace.load, device="cpu"))


@pytest.fixture(params=["sentibert-roberta", "tracenet-roberta"])
def name(request):
    return request.param


def test_a_shipped_model_is_small_and_pins_its_encoder(name):
    assert sum(file.stat().st_size for file in SHIPPED[name].iterdir()) < 8_000_000
    config = load(name).model.config
    assert (tuple(config.labels), len(config.encoder_revision)) == (SENTIMENT_LABELS, 40)


def test_plain_opinions_get_their_sentiment(name):
    results = load(name)(["A delightful, moving story.", "Tedious from start to finish."])
    assert [(result.sentiment, result.warnings) for result in results] == [("positive", []), ("negative", [])]


def test_each_clause_of_a_contrast_has_its_own_sign():
    result = load("sentibert-roberta")("The music is gorgeous, but the acting is dreadful.")
    polarities = {result.text[phrase.start : phrase.end]: phrase.polarity for phrase in result.phrases}
    assert polarities["The music is gorgeous"] > 0.3
    assert polarities["the acting is dreadful"] < -0.3


def test_the_last_sentence_of_a_long_text_is_read():
    result = load("sentibert-roberta")("Our table was okay. " * 200 + "A total disaster.")
    assert len(result.sentences) == 201
    assert result.sentences[-1].polarity < 0
