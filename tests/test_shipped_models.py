import functools

import pytest

import sentitrace
from sentitrace.common.label_values import SENTIMENT_LABELS
from sentitrace.loading.models import SHIPPED

pytestmark = pytest.mark.shipped
load = functools.cache(functools.partial(sentitrace.load, device="cpu"))


@pytest.fixture(params=SHIPPED)
def name(request):
    return request.param


def test_a_shipped_model_is_small_and_pins_its_encoder(name):
    assert sum(file.stat().st_size for file in SHIPPED[name].iterdir()) < 16_000_000
    config = load(name).model.config
    assert (tuple(config.labels), len(config.encoder_revision)) == (SENTIMENT_LABELS, 40)


def test_plain_opinions_get_their_sentiment(name):
    results = load(name)(["A delightful, moving story.", "Tedious from start to finish."])
    assert [(result.sentiment, result.warnings) for result in results] == [("positive", []), ("negative", [])]


def test_opinions_have_their_targets_sides_and_topics(name):
    result = load(name)("The waiter was rude, but the pizza was delicious. We sat by the window.", ["pizzas"])
    found = [(opinion.target.text, opinion.expression.text, opinion.sentiment) for opinion in result.opinions]
    assert found == [("waiter", "rude", "negative"), ("pizza", "delicious", "positive")]
    assert (result.opinions[1].topic, result.aspects[0].label) == ("food", "positive")


def test_one_matter_in_different_words_is_one_theme():
    texts = ["The wifi is unusable.", "Terrible Wi-Fi", "It keeps disconnecting from my network.", "Awful product."]
    assert load("sentibert-roberta").table(texts)["criticised"].fillna("").tolist() == [*["connectivity"] * 3, ""]


def test_each_clause_of_a_contrast_has_its_own_sign():
    result = load("sentibert-roberta")("The music is gorgeous, but the acting is dreadful.")
    polarities = {result.text[phrase.start : phrase.end]: phrase.polarity for phrase in result.phrases}
    assert polarities["The music is gorgeous"] > 0.3
    assert polarities["the acting is dreadful"] < -0.3


def test_the_last_sentence_of_a_long_text_is_read():
    result = load("sentibert-roberta")("Our table was okay. " * 200 + "A total disaster.")
    assert len(result.sentences) == 201
    assert result.sentences[-1].polarity < 0


def test_the_strongest_effect_is_on_the_opinion(name):
    praise, blame = load(name)(["We thought the garden was magnificent", "They served us a revolting stew"])
    assert max(praise.words, key=lambda word: word.effect).text == "magnificent"
    assert min(blame.words, key=lambda word: word.effect).text == "revolting"


def test_the_last_locator_finds_the_opinion():
    result = load("tracenet-roberta")("They served us a revolting stew")
    assert max(result.words, key=lambda word: word.weight).text == "revolting"


@pytest.mark.parametrize("text", ["The box turned up crushed", "We ordered two coffees", "The fit is spot on"])
def test_a_final_full_stop_changes_no_sentiment(text):
    without, ended = load("sentibert-roberta")([text, f"{text}."])
    assert without.sentiment == ended.sentiment


@pytest.mark.parametrize(
    ("text", "sentiment"),
    [
        ("Not their ugliest room, but surely the rudest welcome", "negative"),
        ("Not the cheapest flight, but certainly the friendliest crew", "positive"),
    ],
)
def test_what_follows_but_outweighs_a_negation(text, sentiment):
    assert load("sentibert-roberta")(text).sentiment == sentiment


def test_a_repeated_word_is_read_in_each_of_its_places():
    result = load("sentibert-roberta")("Tea wasn't nice; pie was nice", aspects=["tea", "pie"])
    tea, pie = (result.phrases[aspect.phrase] for aspect in result.aspects)
    assert tea.polarity < 0 < pie.polarity
    assert tea.end <= result.text.index(";") + 1 <= pie.start


@pytest.mark.parametrize("model", ["sentibert-roberta", "tracenet-roberta"])
@pytest.mark.parametrize(("glad", "cross"), [("😍", "😡"), ("👍", "👎"), (":)", ":(")])
def test_a_face_moves_a_plain_statement(model, glad, cross):
    higher, lower = load(model)([f"Delivered {glad}", f"Delivered {cross}"])
    assert higher.polarity > lower.polarity


def test_another_language_gets_a_warning(name):
    result = load(name)("Das Zimmer war sehr schön und das Essen ist auch nicht schlecht.")
    assert result.warning_codes == ["english_trees" if name.endswith("multilingual") else "other_language"]


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("Das Frühstück war schlecht.", "Frühstück"),
        ("El desayuno estaba malísimo.", "desayuno"),
        ("Завтрак был отвратительный.", "Завтрак"),
        ("早餐很难吃。", "早餐"),
        ("The breakfast was awful.", "breakfast"),
    ],
)
def test_one_matter_has_one_english_heading_in_any_language(text, target):
    result = load("sentibert-multilingual")(text)
    (opinion,) = result.opinions
    assert (result.sentiment, opinion.target.text, opinion.topic) == ("negative", target, "breakfast")


@pytest.mark.parametrize("model", ["sentibert-roberta", "sentibert-mini"])
def test_a_reviews_verdict_is_not_the_mean_of_its_sentences(model):
    text = "Lovely shop. The staff were kind. Nice coffee too. Then they lost my bike, so I will never go back."
    assert load(model)(text).sentiment == "negative"
