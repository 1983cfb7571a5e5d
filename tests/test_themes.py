import pytest
from hypothesis import given
from hypothesis import strategies as st
from marked_reviews import opinion

from sentitrace import InputError
from sentitrace.report.theme_rules import ThemeRules, read_theme_rules
from sentitrace.report.themes import Themes

HEADINGS = ["connectivity", "fees", "overall", "sound"]
OPINIONS = [
    opinion("wifi", "drops", "connectivity"),
    opinion("WiFi", "weak", "connectivity"),
    opinion("Wi-Fi", "useless", "wi-fi"),
    opinion(None, "keeps disconnecting", "connectivity"),
    opinion("straps", "snapped", "straps"),
    opinion("strap", "thin", "strap"),
    opinion("strap", "itchy", "strap"),
    opinion("shoulder strap", "digs in", "shoulder strap"),
    opinion("fee", "steep", "fee"),
    opinion("bass", "weak", "sound"),
    opinion(None, "awful", "overall"),
]
THEMES = [*["connectivity"] * 4, *["strap"] * 4, "fees", "sound", "overall"]


@given(st.permutations(OPINIONS))
def test_one_matter_is_one_theme_in_any_order_of_rows(shuffled):
    assert list(map(Themes(iter(shuffled), HEADINGS).of, OPINIONS)) == THEMES


@pytest.mark.parametrize("pair", [("movie", "movies"), ("lens", "lenses"), ("bus", "buses"), ("knife", "knives")])
def test_singular_and_plural_are_one_theme(pair):
    opinions = [opinion(word, "bad", word) for word in pair]
    assert Themes(opinions, HEADINGS).listed(opinions, "negative") == [pair[0]]


def test_only_the_models_general_topic_is_general_whatever_the_user_calls_it():
    opinions = [opinion("overalls", "ripped", "overalls"), opinion(None, "awful", "overall")]
    assert Themes(opinions, HEADINGS).listed(opinions, "negative") == ["overalls"]
    renamed = Themes(OPINIONS, HEADINGS, ThemeRules({"General": ["overall"]}, []))
    assert (renamed.of(OPINIONS[-1]), renamed.listed(OPINIONS[-1:], "negative")) == ("General", [])


def test_general_blame_is_not_listed_as_a_complaint():
    themes = Themes(OPINIONS, HEADINGS)
    assert themes.listed(OPINIONS, "negative") == ["connectivity", "strap", "fees", "sound"]
    assert themes.listed(OPINIONS, "positive") == []


def test_rules_name_merge_split_and_hide():
    rules = ThemeRules(
        {"Signal and sound": ["Connectivity", "sound"], "Bass": [], "Money": ["fee"]}, ["straps", "money"]
    )
    names = list(map(Themes(OPINIONS, HEADINGS, rules).of, OPINIONS))
    assert names == [*["Signal and sound"] * 4, *[None] * 5, "Bass", "overall"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("wifi: connectivity", "The file is TOML"),
        ("wifi = " + "1" * 5000, "The file is TOML"),
        ('Money = ["price"]\nmoney = ["fees"]', "stands under both 'Money' and 'money'"),
        ("wifi = 3", "'wifi' needs a list of themes"),
        ('[wifi]\nmerge = ["a"]', "'wifi' needs a list of themes"),
        ('a = ["fees"]\nb = ["Fee"]', "stands under both 'a' and 'b'"),
    ],
)
def test_a_faulty_themes_file_names_the_cause(tmp_path, content, message):
    (tmp_path / "themes.toml").write_text(content)
    with pytest.raises(InputError, match=message):
        read_theme_rules(tmp_path / "themes.toml")
