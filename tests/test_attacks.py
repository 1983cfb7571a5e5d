import json
import random
from collections import Counter

import numpy
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny import TEXTS
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from sentitrace.evaluation.papers.attacks import WordSampler, make_attacks, nearest_words, synonyms
from sentitrace.evaluation.papers.robustness import paired_p_value
from sentitrace.loading.choice import ModelChoice

SYNSETS = (
    "# POS\tID\na\t1\t0.5\t0\tgood#1 fine#2 all_right#1\tgloss\na\t2\t0\t0.5\tdull#1 dim#3\t\nn\t3\t0\t0\tsoup#1\t\n"
)
VECTORS = "good 1 0\nGood 1 0.01\nfine 1 0.2\ndull -1 0\ndim -5 1\n"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("attacks")
    (folder / "vectors").write_text(VECTORS)
    (folder / "synsets").write_text(SYNSETS)
    return folder / "vectors", folder / "synsets"


def test_substitutes_are_other_words(files):
    assert nearest_words(files[0], {"good", "dull", "soup"}) == {"good": ["fine"], "dull": ["dim"]}
    assert synonyms(files[1]) == {"good": ["fine"], "fine": ["good"], "dull": ["dim"], "dim": ["dull"]}


def test_new_words_are_drawn_by_count_to_the_power_of_three_quarters():
    sample = WordSampler([["rare"], ["common"] * 16])
    draws = random.Random(0)
    assert Counter(sample(draws) for _ in range(9000))["rare"] == pytest.approx(1000, rel=0.1)


@given(words=st.lists(st.sampled_from(["Good", "dull", "soup"]), min_size=1, max_size=20), seed=st.integers(0, 9))
def test_each_attack_changes_what_it_should(files, words, seed):
    attacks = make_attacks([["new"]], [words], *files)
    changed = {name: list(attack.change(words, random.Random(seed))) for name, attack in attacks.items()}
    third = max(1, len(words) // 3)
    assert (changed["reversing"], changed["concatenation"]) == (words[::-1], ["".join(words)])
    assert sorted(changed["shuffle"]) == sorted(words)
    assert len(changed["deletion"]) == max(len(words) - third, 1)
    assert [word for word in changed["insertion"] if word != "new"] == words
    assert changed["insertion"].count("new") == changed["random_replacement"].count("new") == third
    for name in ("cosine_replacement", "sentiwordnet_replacement"):
        swaps = [pair for pair in zip(words, changed[name], strict=True) if pair[0] != pair[1]]
        assert len(swaps) == min(third, len(words) - words.count("soup"))
        assert set(swaps) <= {("Good", "fine"), ("dull", "dim")}


def test_the_t_test_is_paired():
    # The differences 1, 2 and 3 give t = 2√3 on two degrees of freedom, so p = 1 − t / √(t² + 2).
    assert paired_p_value(numpy.array([11, 52, 3]), numpy.array([10, 50, 0])) == pytest.approx(1 - (12 / 14) ** 0.5)
    assert paired_p_value(numpy.ones(3), numpy.ones(3)) is None


def save_stock(folder, out):
    torch.manual_seed(0)
    model = AutoModelForSequenceClassification.from_pretrained(folder, num_labels=5).eval()
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model.save_pretrained(out)
    tokenizer.save_pretrained(out)
    return model, tokenizer


@pytest.mark.parametrize("architecture", ["bert", "roberta", "xlnet"])
@torch.no_grad()
def test_a_stock_classifier_gives_its_own_probabilities(encoder, architecture, tmp_path):
    model, tokenizer = save_stock(encoder(architecture), tmp_path)
    explainer = ModelChoice(tmp_path, "cpu").load_any_classifier()
    *results, long = explainer([*TEXTS, "It is good. " * 200])
    for text, result in zip(TEXTS, results, strict=True):
        expected = model(**tokenizer(text, return_tensors="pt")).logits[0].softmax(-1).tolist()
        assert list(result.probabilities.values()) == pytest.approx(expected, abs=1e-6)
    assert len(long.words) == 800


def test_two_models_meet_the_same_seeded_attacks(command, checkpoint, encoder, files, treebank):
    save_stock(encoder(), treebank / "stock")
    options = ["--task", "sst5", "--data-dir", treebank, "--attacks", "--vectors", files[0], "--sentiwordnet", files[1]]
    first = json.loads(command("evaluate", checkpoint, "--against", treebank / "stock", *options, "--json"))
    second = json.loads(command("evaluate", treebank / "stock", "--against", checkpoint, *options, "--json"))
    assert first["against"]["accuracy"] == second["accuracy"]
    assert sorted(scores["draws"] for scores in first["attacks"].values()) == [1] * 2 + [10] * 6
    for name, scores in first["attacks"].items():
        assert scores["against"] == second["attacks"][name]["accuracy"]
        assert scores["p_value"] == second["attacks"][name]["p_value"]


def test_an_attack_without_its_file_is_left_out_aloud(command, checkpoint, treebank, monkeypatch, caplog):
    monkeypatch.setattr("nltk.data.path", [])
    output = command("evaluate", checkpoint, "--file", treebank / "test.txt", "--attacks", "--draws", 1)
    assert output.count("left out") == 2
    assert "--sentiwordnet FILE" in caplog.text


def test_an_untrained_encoder_is_no_classifier(command, encoder, treebank):
    assert "not a trained classifier" in command("evaluate", encoder(), "--file", treebank / "test.txt", fails=True)


def test_a_stock_classifier_has_no_explanations_to_measure(command, encoder, treebank):
    save_stock(encoder(), treebank / "stock")
    error = command("evaluate", treebank / "stock", "--file", treebank / "test.txt", "--explanations", fails=True)
    assert "needs a model of ours" in error
