import json

import pytest
from tiny import TREES

import sentitrace
from sentitrace import InputError, read_penn
from sentitrace.common.label_values import SENTIMENT_LABELS, SIDES, evenly_spaced
from sentitrace.corpora.examples import Example
from sentitrace.evaluation.label_matching import LabelMatcher, match_labels
from sentitrace.evaluation.metrics import accuracy, bracket_f1, macro_f1
from sentitrace.evaluation.scoring import score_texts
from sentitrace.inference.backend import ModelInfo

FIVE = ModelInfo(labels=SENTIMENT_LABELS, label_values=tuple(evenly_spaced(5)), window_size=64)
# The best class is neutral, the heaviest side positive, and the polarity negative.
TORN = [0.29, 0.0, 0.35, 0.34, 0.02]


def test_accuracy_and_macro_f1():
    pairs = [(Example("text", truth, "here"), guess) for truth, guess in zip("abbb", "aabb", strict=True)]
    assert accuracy(pairs) == 3 / 4
    assert macro_f1(pairs) == pytest.approx((2 / 3 + 4 / 5) / 2)


def test_bracket_f1_leaves_out_words_and_the_whole_sentence():
    parse = [[0, 1], [0, 4], [0, 2], [2, 4], [0, 0]]
    reference = [[0, 1], [0, 4], [1, 4], [2, 4]]
    assert bracket_f1([parse], [reference]) == 0.5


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
    examples, matcher = match_labels(FIVE, [Example("text", label, "here") for label in given])
    assert ([example.label for example in examples], matcher(TORN)) == (matched, verdict)


@pytest.mark.parametrize("labels", [["3", "4", "5"], ["positive", "spam"]])
def test_labels_that_could_mean_anything_are_refused(labels):
    with pytest.raises(InputError, match="here: unknown label"):
        match_labels(FIVE, [Example("text", label, "here") for label in labels])


def model_of(labels):
    return ModelInfo(labels=tuple(labels), label_values=tuple(evenly_spaced(len(labels))), window_size=64)


def examples_of(labels):
    return [Example("text", label, "here") for label in labels]


@pytest.mark.parametrize(
    ("classes", "given", "matched"),
    [
        (["no", "yes"], ["neutral", "positive"], ["neutral", "positive"]),
        (["no", "yes"], ["4 stars", "5 stars"], ["positive", "positive"]),
        (["no", "yes"], ["very bad", "bad"], ["negative", "negative"]),
        (["no", "yes"], "12345", ["negative", "negative", "neutral", "positive", "positive"]),
        (["no", "yes"], "01", ["no", "yes"]),
        (["no", "yes"], "04", ["no", "yes"]),
        (SIDES, "012", SIDES),
        (SIDES, ["3 stars", "4 stars", "5 stars"], ["neutral", "positive", "positive"]),
        (SIDES, ["neu", "pos", "very positive"], ["neutral", "positive", "positive"]),
        (SENTIMENT_LABELS, "1245", ["very negative", "negative", "positive", "very positive"]),
        (SENTIMENT_LABELS, ["1", "7", "8", "9", "10"], ["negative", "positive", "positive", "positive", "positive"]),
        (SENTIMENT_LABELS, ["-2", "-1", "0", "1", "2"], SENTIMENT_LABELS),
        ("01234", "12345", "01234"),
        ("01234", ["3 stars", "2 stars", "1 star"], "210"),
        ("12345", "45", "45"),
    ],
)
def test_no_label_changes_its_side_to_suit_the_model(classes, given, matched):
    examples, _ = match_labels(model_of(classes), examples_of(given))
    assert [example.label for example in examples] == list(matched)


@pytest.mark.parametrize(
    ("classes", "given"), [(["no", "yes"], "45"), (["no", "yes"], "12"), (SIDES, "345"), (SIDES, "123"), ("012", "01")]
)
def test_numbers_that_may_be_part_of_a_scale_are_refused(classes, given):
    with pytest.raises(InputError, match=r"could mean more than one thing.*'4 stars'"):
        match_labels(model_of(classes), examples_of(given))


def test_a_side_that_the_model_lacks_is_named():
    _, matcher = match_labels(model_of(["no", "yes"]), examples_of("12345"))
    assert matcher.describe() == (
        "Reading the labels as sides, to compare with the model's sentiment: '1', '2' as 'negative'; '3' as 'neutral'; "
        "'4', '5' as 'positive'. The model has no neutral class, so it gets every neutral text wrong."
    )


def test_evaluate_says_how_it_reads_the_labels(command, checkpoints, tmp_path, caplog):
    (tmp_path / "stars.csv").write_text("text,label\n" + "".join(f"it was good,{stars}\n" for stars in "12345"))
    scores = json.loads(command("evaluate", checkpoints["tracenet"], "--file", tmp_path / "stars.csv", "--json"))
    assert scores["accuracy"] == 1 / 5
    assert "'1' as 'very negative'; '2' as 'negative'; '3' as 'neutral'; '4' as 'positive'" in caplog.text


def test_a_text_of_only_markup_is_wrong_but_is_no_class():
    answers = [{"no": 1, "yes": 0}, {"no": 0, "yes": 1}, {}]
    results = [sentitrace.Explanation(text="text", probabilities=answer) for answer in answers]
    matcher = LabelMatcher(model_of(["no", "yes"]), measure="micro_f1")
    scores = score_texts(examples_of(["no", "yes", "yes"]), results, matcher)
    assert scores == pytest.approx({"accuracy": 2 / 3, "macro_f1": (1 + 2 / 3) / 2, "micro_f1": 4 / 5})


def test_tree_scores_equal_a_count_by_hand(command, checkpoints, tmp_path):
    (tmp_path / "trees.txt").write_text("\n".join(TREES))
    scores = json.loads(command("evaluate", checkpoints["sentibert"], "--file", tmp_path / "trees.txt", "--json"))
    analyzer = sentitrace.load(checkpoints["sentibert"], device="cpu")
    phrases, nodes, roots = [], [], []
    for tree in map(read_penn, TREES):
        guesses = analyzer.model(**analyzer.processor(tree, return_tensors="pt")).node_logits[0].argmax(-1).tolist()
        right = [guess == int(label) for guess, label in zip(guesses, tree.labels, strict=True)]
        phrases += right[1::2]
        nodes += right
        roots.append(analyzer(Example.from_tree(tree, "").text).label == SENTIMENT_LABELS[int(tree.label)])
    for name, right in {"phrase_accuracy": phrases, "node_accuracy": nodes, "accuracy": roots}.items():
        assert scores[name] == pytest.approx(sum(right) / len(right))


def test_bracket_f1_scores_the_parser_and_not_the_given_trees(command, checkpoints, tmp_path):
    """These two trees over the same words share no bracket, so no one parse can match both."""
    trees = ["(2 (2 (2 (2 it) (2 is)) (2 good)) (2 soup))", "(2 (2 it) (2 (2 is) (2 (2 good) (2 soup))))"]
    (tmp_path / "trees.txt").write_text("\n".join(trees))
    scores = json.loads(command("evaluate", checkpoints["sentibert"], "--file", tmp_path / "trees.txt", "--json"))
    analyzer = sentitrace.load(checkpoints["sentibert"], device="cpu")
    parse = analyzer.model(**analyzer.processor("it is good soup", return_tensors="pt")).node_spans[0].tolist()
    assert scores["bracket_f1"] == bracket_f1([parse, parse], [read_penn(tree).spans for tree in trees]) <= 0.5
