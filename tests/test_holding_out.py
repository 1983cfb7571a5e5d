from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentitrace
from sentitrace.corpora.examples import Example
from sentitrace.training.holding_out import hold_out


def examples_of(counts):
    labels = Counter(counts).elements()
    return [Example(f"text {number}", label, "here") for number, label in enumerate(labels)]


@pytest.mark.parametrize("seed", range(5))
def test_a_tenth_of_each_label_is_held_out(seed):
    validation, _ = hold_out(examples_of({"good": 150, "bad": 40, "odd": 10, "rare": 1}), seed)
    assert Counter(example.label for example in validation) == {"good": 15, "bad": 4, "odd": 1}


def test_the_seed_chooses_the_texts():
    examples = examples_of({"good": 50, "bad": 50})
    assert hold_out(examples, 0) == hold_out(examples, 0) != hold_out(examples, 1)


@given(st.lists(st.tuples(st.sampled_from(["a b", "A  b", "c", "d", "e", "f"]), st.sampled_from("xyz"))), st.integers())
def test_copies_stay_together_and_every_label_is_trained_on(rows, seed):
    rows = [*rows, ("one", "x"), ("two", "x")]
    examples = [Example(text, label, f"row {number}") for number, (text, label) in enumerate(rows)]
    validation, train = hold_out(examples, seed)
    assert validation and Counter(validation + train) == Counter(examples)
    assert {example.label for example in train} == {label for _, label in rows}
    assert {example.text[0].lower() for example in validation}.isdisjoint(example.text[0].lower() for example in train)


def test_a_text_that_fills_the_file_is_not_held_out():
    examples = examples_of({"good": 4, "bad": 36}) + [Example("N/A", "good", "here")] * 60
    for seed in range(20):
        assert len(hold_out(examples, seed)[0]) == 10


def test_texts_too_few_to_spare_are_all_trained_on(caplog):
    examples = examples_of({"good": 1, "bad": 1}) * 10
    assert hold_out(examples, 0) == (examples, examples)
    assert "validation scores the training texts" in caplog.text


@pytest.mark.parametrize("options", [[], ["--max_train_samples", 3]])
def test_a_label_with_one_example_is_a_class(train, tmp_path, options):
    rows = [f"it was good {number},kind{number}" for number in range(18)] + ["bad,common", "dull,common"]
    (tmp_path / "rare.csv").write_text("\n".join(["text,label", *rows]))
    out = train("tracenet", "--train_file", tmp_path / "rare.csv", *options)
    assert len(sentitrace.load(out)("good").probabilities) == 19
