import pytest
from tiny import make_model

from sentitrace import Analyzer
from sentitrace.inference.language import is_plainly_not_english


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
def test_other_languages_are_noticed(text):
    assert is_plainly_not_english(text)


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


@pytest.mark.parametrize(("language", "warnings"), [("en", 1), ("", 0)])
def test_only_an_english_model_warns(encoder, processor, language, warnings):
    result = Analyzer(make_model("tracenet", encoder(), language=language), processor)("Das ist nicht sehr gut.")
    assert result.label is not None
    assert sum("English" in warning for warning in result.warnings) == warnings
