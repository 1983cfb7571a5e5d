import json

import datasets
import pytest

from sentitrace import InputError
from sentitrace.corpora.examples import Example
from sentitrace.corpora.tasks import load_task
from sentitrace.evaluation.metrics import average_recall, mean_pearson, micro_f1

SPLITS = ["train", "dev", "test"]
TWEETS = "".join(
    f"{number}\t{label}\ttweet {number}\n" for number, label in enumerate(["negative", "neutral", "positive"] * 4)
)
INTENSITIES = "ID\tTweet\tAffect Dimension\tIntensity Class\n" + "".join(
    f"2018-En-{emotion}{level}\tso {emotion} {level}\t{emotion}\t{level}: some amount of {emotion} can be inferred\n"
    for emotion in ("joy", "fear")
    for level in range(4)
)
DIALOGUES = "id\tturn1\tturn2\tturn3\tlabel\n" + "".join(
    f"{number}\tHi\tWhat's up?\tI feel {label}\t{label}\n"
    for number, label in enumerate(["sad", "others", "happy", "angry"])
)
REVIEWS = "".join(f'"{number % 5 + 1}","Soup {number}.\\nThe \\""best\\""."\n' for number in range(20))
FOLDERS = {
    "twitter": {"twitter-2013train-A.tsv": TWEETS, "SemEval2017-task4-test.subtask-A.english.txt": TWEETS},
    "emoint": {"EI-oc-En-train.txt": INTENSITIES, "2018-EI-oc-En-dev.txt": INTENSITIES, "test-gold.txt": INTENSITIES},
    "emocontext": dict.fromkeys(["train.txt", "dev.txt", "test.txt"], DIALOGUES),
    "yelp5": {"train.csv": REVIEWS, "test.csv": REVIEWS, "readme.txt": "About"},
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8")
    return folder


@pytest.mark.parametrize(
    ("task", "text", "label"),
    [
        ("twitter", "tweet 0", "negative"),
        ("emoint", "joy: so joy 0", "none"),
        ("emoint-fear", "so fear 0", "none"),
        ("emocontext", "Hi\n\nWhat's up?\n\nI feel sad", "sad"),
        ("yelp5", 'Soup 0.\nThe "best".', "1 star"),
    ],
)
def test_a_task_is_read_from_its_own_format(tmp_path, task, text, label):
    splits = load_task(task, write(tmp_path, FOLDERS[task.partition("-")[0]]), SPLITS).splits
    assert (splits["test"][0].text, splits["test"][0].label) == (text, label)


@pytest.mark.parametrize(
    ("task", "measure"),
    [("twitter", "average_recall"), ("emoint", "mean_pearson"), ("emocontext", "micro_f1"), ("yelp5", "accuracy")],
)
def test_a_task_is_trained_and_scored_by_its_own_measure(train, command, tmp_path, task, measure):
    write(tmp_path, FOLDERS[task])
    out = train("sentibert", "--task_name", task, "--data_dir", tmp_path, "--do_predict")
    state = json.loads((out / "trainer_state.json").read_text())
    assert state["best_metric"] == state["log_history"][0][f"eval_{measure}"]
    scores = json.loads(command("evaluate", out, "--task", task, "--data-dir", tmp_path, "--json"))
    assert scores[measure] == json.loads((out / "test_results.json").read_text())[f"test_{measure}"]


def test_tweets_lose_their_escapes_and_keep_their_quotes(tmp_path):
    write(tmp_path, {"semeval2017-test.tsv": '1\tneutral\t"Well\\u002c it\\u2019s \\ud83d\\ude00\t\n2\tneutral\tok"\n'})
    assert [row.text for row in load_task("twitter", tmp_path, ["test"]).splits["test"]] == ['"Well, it’s 😀', 'ok"']


def test_a_repeated_text_is_never_on_both_sides_of_the_held_out_split(tmp_path):
    write(tmp_path, {"twitter-2013train-A.tsv": TWEETS, "twitter-2016test-A.tsv": TWEETS})
    train, dev = load_task("twitter", tmp_path, ["train", "dev"]).splits.values()
    assert len(train) + len(dev) == 24
    assert not {row.text for row in train} & {row.text for row in dev}


def test_yelp_from_the_hub_has_the_papers_sizes(monkeypatch):
    features = datasets.Features({"text": datasets.Value("string"), "label": datasets.ClassLabel(names=list("abcde"))})

    def rows(count):
        return datasets.Dataset.from_dict({"text": [f"row {n}" for n in range(count)], "label": [4] * count}, features)

    monkeypatch.setattr(datasets, "load_dataset", lambda *_, **__: {"train": rows(36_000), "test": rows(3000)})
    splits = load_task("yelp5", None, SPLITS).splits
    assert [len(splits[split]) for split in SPLITS] == [32_500, 2500, 2500]
    assert splits["test"][0].label == "5 stars"


def test_emocontext_is_read_from_the_hubs_parquet_and_not_from_its_script(tmp_path, monkeypatch):
    """The library itself loads a folder that is laid out as each of the two branches is."""
    branches = {None: tmp_path / "main" / "emo", "refs/convert/parquet": tmp_path / "parquet" / "emo"}
    branches[None].mkdir(parents=True)
    (branches[None] / "emo.py").touch()
    classes = datasets.ClassLabel(names=["others", "happy", "sad", "angry"])
    features = datasets.Features(text=datasets.Value("string"), label=classes)
    for split, label in {"train": 1, "test": 3}.items():
        folder = branches["refs/convert/parquet"] / "emo2019" / split
        folder.mkdir(parents=True)
        rows = {"text": [f"{split} {number}" for number in range(10)], "label": [label] * 10}
        datasets.Dataset.from_dict(rows, features).to_parquet(folder / "0000.parquet")
    load_dataset = datasets.load_dataset

    def load_branch(name, config_name, revision=None):
        return load_dataset(str(branches[revision]), config_name, cache_dir=str(tmp_path / "cache"))

    monkeypatch.setattr(datasets, "load_dataset", load_branch)
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    train, dev, test = load_task("emocontext", None, SPLITS).splits.values()
    assert [example.label for example in train + dev + test] == ["happy"] * 10 + ["angry"] * 10


@pytest.mark.parametrize(
    ("task", "files", "message"),
    [
        ("twitter", {"2017-test.txt": "1\tneutral\n"}, "2017-test.txt, line 1: expected id, label, text"),
        ("twitter", {"2017-test.txt": "1\tneutral\ta\n2\tglad\tb\n"}, "line 2: unknown label 'glad'"),
        ("emoint", {"train.txt": INTENSITIES}, "no test data"),
        ("emocontext", {}, "no data file"),
    ],
)
def test_a_bad_task_folder_is_named(tmp_path, task, files, message):
    with pytest.raises(InputError, match=message):
        load_task(task, write(tmp_path, files), ["test"])


def test_the_public_files_are_read_whole(data_dir):
    for task, training, test in [("twitter", 50_334, 12_284), ("emoint", 7102, 4068)]:
        sizes = list(map(len, load_task(task, data_dir / task, SPLITS).splits.values()))
        assert (sizes[0] + sizes[1], sizes[2]) == (training, test)


def pairs(truths, guesses, group=""):
    return [
        (Example("", truth, "", group=group), guess)
        for truth, guess in zip(truths.split(), guesses.split(), strict=True)
    ]


def test_the_measures_match_worked_examples():
    assert average_recall(pairs("a a a a b c", "a a a b b a")) == pytest.approx((3 / 4 + 1 + 0) / 3)
    assert average_recall(pairs("a a", "a b")) == 1 / 2
    # Of three emotions predicted and four true, two are right.
    emotions = pairs("sad sad happy angry others others", "sad others happy others sad others")
    assert micro_f1(emotions) == pytest.approx(4 / 7)
    assert micro_f1(pairs("others", "others")) == 0
    joy = pairs("none low moderate", "none moderate low", "joy")
    fear = pairs("none high", "low low", "fear")
    assert mean_pearson(joy + fear) == pytest.approx((0.5 + 0) / 2)


def test_yelp_passes_over_other_reviews_in_its_folder(tmp_path):
    for name in ("cebab_train", "cebab_dev", "yelp_train", "yelp_valid"):
        (tmp_path / f"{name}.csv").write_text("text,stars\n" + "".join(f"{name} {row},5\n" for row in range(20)))
    splits = load_task("yelp5", tmp_path, ["train", "test"]).splits
    assert [examples[0].text.split()[0] for examples in splits.values()] == ["yelp_train", "yelp_valid"]
