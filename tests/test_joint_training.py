import json
import math
import random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny import TREES, make_model

import sentitrace
from sentitrace import TreeCollator, read_penn, write_penn
from sentitrace.common.label_values import SENTIMENT_LABELS
from sentitrace.corpora.examples import Example
from sentitrace.corpora.marked_texts import Mark, MarkedText
from sentitrace.modeling.losses import SIDE_TARGETS, class_losses
from sentitrace.training import augmentation
from sentitrace.training.augmentation import VaryingCollator, toggle_stop
from sentitrace.training.heads.opinions import mark_windows
from sentitrace.training.rows import RowMaker, with_opinions

VALUES = [-1, -0.5, 0, 0.5, 1]
NAMES = dict(zip("01234", SENTIMENT_LABELS, strict=True))


def test_a_side_is_supervised_by_its_classes_together():
    shares = torch.tensor([0.1, 0.2, 0.3, 0.15, 0.25])
    targets = torch.tensor([*SIDE_TARGETS.values(), 1, -100])
    expected = [-math.log(share) for share in (0.3, 0.3, 0.4, 0.2, 1)]
    assert class_losses(shares.log().expand(5, -1), targets, VALUES).tolist() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("label", [5, -1])
def test_a_label_that_is_no_class_is_refused(model, processor, label):
    with pytest.raises(ValueError, match=f"A label is {label}"):
        model(**processor("good", return_tensors="pt"), labels=torch.tensor([label]))


def test_a_weight_of_two_equals_a_repeated_example(model, processor):
    tree = {**processor(read_penn(TREES[1])), "label": 1}
    text = {**processor("good. " * 50), "label": -103}
    collate = TreeCollator(processor)
    weighted = model(**collate([tree | {"example_weights": 2}, text])).loss
    assert weighted.item() == pytest.approx(model(**collate([tree, tree, text])).loss.item(), abs=1e-5)


def test_tracenet_traces_each_phrase_over_its_own_tokens(encoder, processor):
    model = make_model("tracenet", encoder(), phrase_loss_weight=0.5)
    tree = read_penn(TREES[0])
    batch = TreeCollator(processor)([{**processor(tree), "label": 3}])
    plain = model(**batch, output_hidden_states=True)
    total = 0
    for (start, end), label in list(zip(tree.spans, tree.labels, strict=True))[1::2]:
        tokens = plain.hidden_states[-1][:, batch["word_spans"][0, start, 0] : batch["word_spans"][0, end - 1, 1]]
        states = model.tracer(tokens, torch.ones(tokens.shape[:2], dtype=torch.bool))[0]
        total -= model.classifier(states.mean(1)).log_softmax(-1)[0, int(label)]
    # Only the model's own flag, so that dropout and masking stay off.
    model.training = True
    assert model(**batch).loss.item() == pytest.approx((plain.loss + 0.5 * total / 6).item(), abs=1e-5)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("(4 (2 It) (3 (1 works) (2 .)))", "(4 (2 It) (3 works))"),
        ("(4 (1 (2 It) (3 works)) (2 .))", "(4 (2 It) (3 works))"),
        ("(4 (3 Works) (2 !))", "(4 (3 Works) (2 !))"),
    ],
)
def test_a_tree_loses_its_stop_and_keeps_its_label(before, after):
    assert write_penn(toggle_stop(Example.from_tree(read_penn(before), "")).tree) == after


def test_a_text_gains_or_loses_its_stop():
    texts = ["Fine", "Fine.", "Fine...", "Fine!", "."]
    assert [toggle_stop(Example(text, "a", "")).text for text in texts] == ["Fine.", "Fine", "Fine...", "Fine!", "."]


@pytest.fixture(scope="module")
def make_row(encoder, processor):
    return RowMaker(processor, make_model("sentibert", encoder()).config)


def test_a_text_that_is_labelled_and_marked_is_one_row_unless_it_has_several_windows(make_row):
    long = "good. " * 50
    rows = [make_row(Example(text, "positive", "")) for text in ("good film", "fun", long)]
    marks = (Mark(None, (0, 4), "positive"),)
    windows = mark_windows(make_row.reader, [MarkedText(text, marks) for text in ("good film", "good fun", long)], [])
    assert len(windows) > 3
    both, labelled, whole, *marked = with_opinions(rows, windows)
    assert (both["label"], both["opinion_targets"], both["example"]) == (3, [[0, 1, 0, 0, 2, -100]], None)
    assert [labelled, whole] == rows[1:]
    assert [row["label"] for row in marked] == [None] * (len(windows) - 1)


def test_joined_sentences_keep_their_own_labels(make_row, monkeypatch):
    monkeypatch.setattr(augmentation, "JOINED_BATCHES", 1)
    examples = [Example.from_tree(read_penn(tree).relabel(NAMES), "") for tree in TREES[:2]]
    examples += [Example("good", "positive", ""), Example("bad", "negative", ""), Example("fun", "very positive", "")]
    batch = VaryingCollator(make_row, None, 0)(list(map(make_row, examples)))
    assert batch["labels"].tolist() == [-100, SIDE_TARGETS["positive"], 1]
    targets = dict(zip(map(tuple, batch["node_spans"][0].tolist()), batch["node_targets"][0].tolist(), strict=True))
    assert [targets[0, 5], targets[5, 9], targets[0, 9]] == [3, 1, -100]
    assert batch["sentence_ids"][0].tolist() == [0] * 5 + [1] * 4


@given(st.lists(st.text(min_size=1, max_size=12).filter(str.strip), min_size=1, max_size=5), st.integers(0, 99))
def test_a_varied_batch_depends_on_its_contents_alone(make_row, texts, seed):
    rows = [make_row(Example(text, "positive", "")) for text in texts]
    first = VaryingCollator(make_row, None, seed)(rows)
    random.random()
    torch.testing.assert_close(VaryingCollator(make_row, None, seed)(rows), first)
    assert set(first["labels"].tolist()) <= {3, SIDE_TARGETS["positive"]}


def test_a_coarse_file_trains_beside_trees(train, kind, treebank):
    (treebank / "shop.csv").write_text("text,label\n" + "it is bad,NEG\nit is,neutral\nlove it,pos\n" * 20)
    options = ["--task_name", "sst5", "--data_dir", treebank, "--extra_files", treebank / "shop.csv", "--augment"]
    options += ["--learning_rate", 0.003, "--head_learning_rate", 0.001, "--per_device_train_batch_size", 4]
    out = train(kind, *options, "--num_train_epochs", 30, "--eval_strategy", "no", "--save_strategy", "no", "--do_eval")
    results = json.loads((out / "all_results.json").read_text())
    assert (results["train_examples"], results["eval_accuracy_on_shop"]) == (12 + 54, 1)
    assert results["eval_joint_accuracy"] == pytest.approx((results["eval_accuracy"] + 1) / 2)
    assert len(sentitrace.load(out)("love it").probabilities) == 5


@pytest.mark.parametrize(
    ("task", "labels", "weights", "message"),
    [
        ("sst5", ["positive", "spam"], [1], "extra.csv, line 3: unknown label 'spam'"),
        ("sst2", ["positive", "neutral", "negative"], [1], "some rows are neutral"),
        ("sst5", ["positive"], [1, 2], "for each of the 1 --extra_files"),
        ("sst5", ["positive"], [0], "a number above 0"),
    ],
)
def test_a_bad_extra_file_gives_one_message(train, treebank, task, labels, weights, message):
    (treebank / "extra.csv").write_text("text,label\n" + "".join(f"it,{label}\n" for label in labels))
    options = ["--task_name", task, "--data_dir", treebank, "--extra_files", treebank / "extra.csv"]
    assert message in train("tracenet", *options, "--extra_weights", *weights, fails=True)
