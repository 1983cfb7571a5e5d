import json

import pytest
from tiny import TREES

import sentitrace
from sentitrace import SentiBertConfig, read_penn
from sentitrace.common.label_values import SENTIMENT_LABELS
from sentitrace.corpora.examples import Example
from sentitrace.evaluation.label_matching import match_labels
from sentitrace.evaluation.metrics import BracketF1, Classification

FIVE = SentiBertConfig(id2label=dict(enumerate(SENTIMENT_LABELS)))
# The best class is neutral, the heaviest side positive, and the polarity negative.
TORN = [0.29, 0.0, 0.35, 0.34, 0.02]


def test_accuracy_and_macro_f1():
    scores = Classification(keep_in_memory=True).compute(predictions=list("aabb"), references=list("abbb"))
    assert scores == pytest.approx({"accuracy": 3 / 4, "macro_f1": (2 / 3 + 4 / 5) / 2})


def test_bracket_f1_leaves_out_words_and_the_whole_sentence():
    trees = [[[0, 1], [0, 4], [0, 2], [2, 4], [0, 0]]], [[[0, 1], [0, 4], [1, 4], [2, 4]]]
    assert BracketF1(keep_in_memory=True).compute(predictions=trees[0], references=trees[1]) == {"bracket_f1": 0.5}


@pytest.mark.parametrize(
    ("given", "matched", "verdict"),
    [
        (["Very Positive", "neutral"], ["very positive", "neutral"], "neutral"),
        (list("54321"), list(SENTIMENT_LABELS[::-1]), "neutral"),
        (["negative", "Neutral", "positive"], ["negative", "neutral", "positive"], "positive"),
        (["pos", "neg"], ["positive", "negative"], "negative"),
        (["1", "0"], ["positive", "negative"], "negative"),
        (["Positive"], ["positive"], "negative"),
    ],
)
def test_numbered_and_coarse_labels_are_matched_with_the_models(given, matched, verdict):
    examples, judge = match_labels(FIVE, [Example("text", label, "here") for label in given])
    assert ([example.label for example in examples], judge(TORN)) == (matched, verdict)


@pytest.mark.parametrize("labels", [["3", "4", "5"], ["positive", "spam"]])
def test_labels_that_could_mean_anything_are_refused(labels):
    with pytest.raises(ValueError, match="here: unknown label"):
        match_labels(FIVE, [Example("text", label, "here") for label in labels])


def test_tree_scores_equal_a_count_by_hand(command, checkpoints, tmp_path):
    (tmp_path / "trees.txt").write_text("\n".join(TREES))
    scores = json.loads(command("evaluate", checkpoints["sentibert"], "--file", tmp_path / "trees.txt", "--json"))
    analyzer = sentitrace.load(checkpoints["sentibert"], device="cpu")
    phrases, nodes, roots = [], [], []
    for tree in map(read_penn, TREES):
        guesses = analyzer.model(**analyzer.processor(tree, return_tensors="pt")).node_logits[0].argmax(-1).tolist()
        right = [guess == int(label) for guess, label in zip(guesses, tree.labels, strict=True)]
        phrases, nodes = phrases + right[1::2], nodes + right
        roots.append(analyzer(Example.from_tree(tree, "").text).label == SENTIMENT_LABELS[int(tree.label)])
    for name, right in {"phrase_accuracy": phrases, "node_accuracy": nodes, "accuracy": roots}.items():
        assert scores[name] == pytest.approx(sum(right) / len(right))
