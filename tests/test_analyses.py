import json

from sentitrace import read_penn
from sentitrace.corpora.tasks import load_task
from sentitrace.evaluation.papers.analyses import analyse_sides, contrast, local_difficulties

CONTRAST = read_penn("(n (p (p (p fine) (o cast)) (o but)) (n (o no) (o (o n't) (o plot))))")


def test_only_phrase_children_make_a_node_difficult():
    assert local_difficulties(CONTRAST) == {1: 0, 3: 0, 5: 1, 7: 1, 9: 0}


def test_a_contrast_needs_two_phrases_that_differ():
    assert contrast(CONTRAST) == (1, 7, 5)
    assert contrast(CONTRAST.relabel({"n": "p", "p": "p", "o": "o"})) is None
    assert contrast(read_penn("(n (p (p fine) (o but)) (n (o no) (o plot)))")) is None
    assert contrast(read_penn("(o but)")) is None


def test_bins_pool_their_phrases_and_a_contrast_needs_all_three():
    wrong = [label if node != 7 else "p" for node, label in enumerate(CONTRAST.labels)]
    assert analyse_sides([CONTRAST] * 2, [CONTRAST.labels, wrong]) == {
        "local_difficulty": {"0": {"count": 6, "accuracy": 1}, "1": {"count": 4, "accuracy": 0.75}},
        "global_difficulty": {"0-4": {"count": 2, "accuracy": 0.9}},
        "negation": {"2+": {"count": 2, "accuracy": 0.9}},
        "contrast": {"all": {"count": 2, "accuracy": 0.5}},
    }


def test_the_bins_of_sst_test_have_their_known_sizes(data_dir):
    trees = [example.tree for example in load_task("sst3", data_dir, ["test"]).splits["test"]]
    found = analyse_sides(trees, [tree.labels for tree in trees])
    sizes = {
        "local_difficulty": [28523, 10317, 1355],
        "global_difficulty": [939, 873, 330, 60, 8],
        "negation": [1849, 327, 34],
        "contrast": [160],
    }
    assert list(found) == list(sizes)
    for analysis, bins in found.items():
        assert [scores["count"] for scores in bins.values()] == sizes[analysis]


def test_the_command_analyses_sentibert_alone(command, checkpoints, treebank):
    options = ["--task", "sst5", "--data-dir", treebank, "--analysis"]
    scores = json.loads(command("evaluate", checkpoints["sentibert"], *options, "--json"))
    assert sum(found["count"] for found in scores["analysis"]["negation"].values()) == scores["examples"]
    assert "local_difficulty" in command("evaluate", checkpoints["sentibert"], *options)
    assert "needs a SentiBERT" in command("evaluate", checkpoints["tracenet"], *options, fails=True)
