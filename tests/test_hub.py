import re
import shutil
import socket
import subprocess
import sys
from functools import partial

import pytest
from huggingface_hub import HfApi, ModelCard, RepoCard
from stand_in_hub import NARROW, READER, WRITER, Repository, serve_hub
from without_sentitrace import run_without_sentitrace

import sentitrace
from sentitrace.configuration.checkpoint_code import TRAVELLING_PACKAGES
from sentitrace.hub.cards import WIDGET_TEXTS
from sentitrace.hub.handler import EndpointHandler
from sentitrace.training.run_card import shareable_command

USE_BY_NAME = """
import contextlib, io, math, re
from huggingface_hub import ModelCard, snapshot_download
from transformers import AutoProcessor, Trainer, TrainingArguments
with contextlib.redirect_stdout(io.StringIO()):
    exec(re.search("```python(.*?)```", ModelCard.load(data).text, re.DOTALL)[1])
assert name == data

folder = snapshot_download(name)
sys.path.insert(0, folder)
from handler import EndpointHandler
handler = EndpointHandler(folder)
result = {
    "stock": pipeline("text-classification", name, trust_remote_code=True)(text)[0]["label"],
    "explanation": explanation,
    "handled": handler({"inputs": text}),
    "handled_whole": handler({"inputs": text, "parameters": {"explain": True}}),
}

processor = AutoProcessor.from_pretrained(name, trust_remote_code=True)
rows = [{**processor.tokenizer(words), "label": label} for words, label in [("dull", 0), ("lovely soup", 4)]]
before = model.classifier.weight.clone()
options = TrainingArguments("tuned", max_steps=3, use_cpu=True, save_strategy="no")
with contextlib.redirect_stdout(io.StringIO()):
    loss = Trainer(model, options, train_dataset=rows, processing_class=processor.tokenizer).train().training_loss
assert math.isfinite(loss) and not model.classifier.weight.equal(before)
"""
ASK_THE_HANDLER = """
sys.path.insert(0, data["folder"])
from handler import EndpointHandler
handler = EndpointHandler(data["folder"])
result = [handler(request) for request in data["requests"]]
"""


@pytest.fixture
def hub(monkeypatch):
    """The stand-in, which takes the place of the Hub for uploads alone."""
    with serve_hub() as server:
        monkeypatch.setattr("sentitrace.hub.pushing.HfApi", partial(HfApi, endpoint=server.url))
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_XET", True)
        monkeypatch.setenv("HF_TOKEN", WRITER)
        yield server


@pytest.mark.parametrize(
    "source",
    [
        "tracenet",
        "sentibert",
        pytest.param("sentibert-roberta", marks=pytest.mark.shipped),
    ],
)
def test_a_pushed_model_works_by_name_without_the_package(command, hub, checkpoints, source, tmp_path, monkeypatch):
    model, name = checkpoints.get(source, source), f"org/{source}"
    assert "private repository" in command("push", model, name)
    assert (hub.repositories[name].private, hub.repositories[name].commits) == (True, 1)
    expected = sentitrace.load(model, device="cpu")(WIDGET_TEXTS[0])
    for variable, value in {
        "HF_ENDPOINT": hub.url,
        "HF_HUB_CACHE": tmp_path / "cache",
        "HF_HUB_DISABLE_XET": 1,
    }.items():
        monkeypatch.setenv(variable, str(value))
    found = run_without_sentitrace(USE_BY_NAME, name, tmp_path)
    assert found["stock"] in expected.probabilities
    assert found["explanation"]["probabilities"] == pytest.approx(expected.probabilities, abs=1e-4)
    assert [word["effect"] for word in found["explanation"]["words"]] == pytest.approx(
        [word.effect for word in expected.words], abs=1e-4
    )
    assert found["handled"] == [{"label": expected.label, "score": pytest.approx(expected.score, abs=1e-4)}]
    assert found["handled_whole"] == [found["explanation"]]


def test_a_dry_run_lists_what_a_push_uploads(command, hub, checkpoints):
    listed = command("push", checkpoints["tracenet"], "org/a", "--dry-run").splitlines()[1:]
    assert not hub.repositories
    command("push", checkpoints["tracenet"], "org/a")
    assert [line.split()[1] for line in listed] == sorted(hub.repositories["org/a"].files)
    assert {"README.md", "explanation.svg", "handler.py", "requirements.txt"} <= set(hub.repositories["org/a"].files)


def test_a_model_is_public_only_when_asked(command, hub, checkpoints):
    push = partial(command, "push", checkpoints["tracenet"], "mine")
    push("--public")
    assert not hub.repositories["me/mine"].private
    assert "is public" in push(fails=True)
    assert hub.repositories["me/mine"].commits == 1


def test_a_private_repositorys_history_is_opened_only_by_its_owner(command, hub, checkpoints):
    push = partial(command, "push", checkpoints["tracenet"], "org/a")
    push()
    repository = hub.repositories["org/a"]
    assert "would also open its history" in push("--public", fails=True)
    assert (repository.private, repository.commits) == (True, 1)
    HfApi(endpoint=hub.url).update_repo_settings("org/a", private=False)
    push("--public")
    assert repository.commits == 2


def test_a_push_removes_our_stale_files_and_keeps_the_users(command, hub, checkpoints):
    push = partial(command, "push", checkpoints["tracenet"], "org/a")
    push()
    files = hub.repositories["org/a"].files
    current = set(files)
    stale = ["onnx/encoder_int8.onnx", "padding.py", "vocab.txt", "model-00001-of-00002.safetensors"]
    users = [".gitattributes", "LICENSE", "my_script.py", "data/vocab.txt", "onnx/mine.onnx"]
    files |= dict.fromkeys(stale + users, b"old")
    files["auto_sentitrace.py"] += b"from .padding import pad_texts\n"
    assert push().endswith(f"{', '.join(sorted(stale))}\n")
    assert set(files) == current | set(users)
    assert hub.repositories["org/a"].commits == 2


def test_a_first_push_removes_nothing_of_another_model(command, hub, checkpoints):
    hub.repositories["org/a"] = Repository(private=True, files={"vocab.txt": b"theirs"})
    command("push", checkpoints["tracenet"], "org/a")
    assert hub.repositories["org/a"].files["vocab.txt"] == b"theirs"


def test_a_space_with_a_models_weights_is_public_only_when_asked(command, hub, checkpoints, tmp_path, monkeypatch):
    # The shipped weights would only make this slow.
    (tmp_path / "__init__.py").touch()
    monkeypatch.setattr("sentitrace.hub.space._copy_package", partial(shutil.copytree, tmp_path))
    push = partial(command, "push", checkpoints["tracenet"], "org/demo", "--space")
    assert "private Space" in push()
    space = hub.repositories["spaces/org/demo"]
    assert space.private and {"app.py", "model/model.safetensors", "sentitrace/__init__.py"} <= set(space.files)

    space.private = False
    assert "is public" in push(fails=True)
    assert space.commits == 1

    space.files |= {"sentitrace/old.py": b"", "notes.md": b""}
    command("push", "sentibert-mini", "org/demo", "--space", "--public")
    assert set(space.files) == {"README.md", "app.py", "requirements.txt", "notes.md", "sentitrace/__init__.py"}


@pytest.mark.parametrize(
    ("token", "message"), [(None, "needs a Hub token"), ("hf_old", "refused the token"), (READER, "may not write")]
)
def test_a_token_that_will_not_do_is_explained(command, hub, checkpoints, monkeypatch, token, message):
    monkeypatch.setenv("HF_TOKEN", token or "")
    if token is None:
        monkeypatch.setattr("sentitrace.hub.pushing.get_token", lambda: None)
    assert message in command("push", checkpoints["tracenet"], "org/a", fails=True)


def test_a_hub_that_cannot_be_reached_is_named(command, hub, checkpoints, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setattr("sentitrace.hub.pushing.HfApi", partial(HfApi, endpoint=endpoint))
        assert f"Cannot reach the Hub at {endpoint}" in command("push", checkpoints["tracenet"], "org/a", fails=True)


def test_training_pushes_the_same_repository_with_its_card(command, train, hub, treebank):
    options = ["--task_name", "sst5", "--data_dir", treebank, "--do_predict", "--hub_token", WRITER]
    out = train("sentibert", *options, "--push_to_hub", "--hub_model_id", "org/trained")
    command("push", out, "org/pushed")
    trained, pushed = (hub.repositories[f"org/{name}"] for name in ("trained", "pushed"))
    content = trained.files.pop("README.md").decode()
    assert pushed.files.pop("README.md").decode() == content.replace('"org/trained"', '"org/pushed"')
    assert (trained.files, trained.private, trained.commits) == (pushed.files, True, 1)
    assert WRITER not in content and str(treebank) not in content
    card = ModelCard(content).data
    assert {result.dataset_split for result in card.eval_results} == {"validation", "test"}
    for example in card.widget:
        probabilities = sentitrace.load(out)(example["text"]).probabilities
        assert {item["label"]: item["score"] for item in example["output"]} == pytest.approx(probabilities, abs=1e-3)


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize(
    ("token", "message"), [("hf_old", "refused"), (READER, "may not write"), (NARROW, "may not write")]
)
def test_a_push_that_would_fail_stops_training_before_it_starts(train, hub, treebank, token, message, exists):
    if exists:
        hub.repositories["me/out"] = Repository(private=True)
    options = ["--task_name", "sst5", "--data_dir", treebank, "--push_to_hub", "--hub_token", token]
    assert message in train("tracenet", *options, fails=True)
    assert not (treebank / "out").exists()


@pytest.mark.parametrize("secret", [["--hub_token", "s"], ["--hub-token=s"], ["--hub_tok", "s"]])
def test_a_cards_command_keeps_no_secret_or_private_path(secret):
    argv = ["--train_file=/home/me/a b.csv", *secret, "--do_train"]
    assert shareable_command(argv) == "sentitrace train --train_file 'a b.csv' --do_train"


def test_an_edited_card_survives_an_export(command, checkpoints, tmp_path):
    command("export", checkpoints["tracenet"], tmp_path / "first")
    with (tmp_path / "first" / "README.md").open("a") as card:
        card.write("Made for soup.")
    command("export", tmp_path / "first", tmp_path / "second")
    assert re.search('name = "second".*Made for soup', (tmp_path / "second" / "README.md").read_text(), re.DOTALL)


def test_the_handler_answers_in_the_shapes_of_text_classification(checkpoints, tmp_path, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path.parent))
    handler = EndpointHandler(str(checkpoints["tracenet"]))
    classify = sys.modules["transformers"].pipeline("text-classification", str(checkpoints["tracenet"]))

    def labels(answer):
        return [labels(item) for item in answer] if isinstance(answer, list) else answer["label"]

    for inputs in ("dull", ["dull", "good soup"]):
        for parameters in ({}, {"top_k": 2}, {"top_k": None}):
            assert labels(handler({"inputs": inputs, "parameters": parameters})) == labels(
                classify(inputs, **parameters)
            )
    assert labels(handler({"inputs": ["", "It is good. " * 200]}))[0] is None
    for bad in ({}, {"inputs": [1]}, {"inputs": ["a"] * 1001}, {"inputs": "a", "parameters": ["top_k"]}):
        with pytest.raises(ValueError, match="must be"):
            handler(bad)
    for name, value in [("top_k", 0), ("aspects", "soup"), ("aspects", [1]), ("exact", "false"), ("exact", 1)]:
        with pytest.raises(ValueError, match=f'"{name}"'):
            handler({"inputs": "a", "parameters": {name: value}})


def test_the_handler_takes_aspects_and_exact_without_the_package(command, checkpoints, tmp_path):
    folder = tmp_path / "model"
    command("export", checkpoints["sentibert"], folder)
    texts = ["The soup was good, and the film was dull.", "Bad soup."]
    requests = [
        {"inputs": texts, "parameters": {"aspects": ["soup", "film"]}},
        {"inputs": texts[0], "parameters": {"exact": True, "explain": True}},
        {"inputs": texts[0], "parameters": {"exact": False, "explain": True}},
    ]
    answers = run_without_sentitrace(ASK_THE_HANDLER, {"folder": str(folder), "requests": requests}, tmp_path)
    with_aspects, (exact,), (plain,) = answers

    analyzer = sentitrace.load(folder, device="cpu")
    assert [len(answer["aspects"]) for answer in with_aspects] == [2, 1]
    for answer, expected in zip(with_aspects, analyzer(texts, ["soup", "film"]), strict=True):
        for found, aspect in zip(answer["aspects"], expected.to_dict()["aspects"], strict=True):
            assert (found["term"], found["label"]) == (aspect["term"], aspect["label"])
    effects = [word.effect for word in analyzer(texts[0], exact=True).words]
    assert None not in effects
    assert [word["effect"] for word in exact["words"]] == pytest.approx(effects, abs=1e-5)
    assert {word["effect"] for word in plain["words"]} == {None}
    assert plain["aspects"] == []


def test_a_space_runs_on_its_own_copy_of_the_package(command, checkpoints, tmp_path):
    assert "holds the model's weights" in command("export", checkpoints["sentibert"], tmp_path / "space", "--space")
    assert RepoCard.load(tmp_path / "space" / "README.md").data["sdk"] == "gradio"
    assert "transformers" in (tmp_path / "space" / "requirements.txt").read_text()
    for package in TRAVELLING_PACKAGES:
        assert (tmp_path / "space" / "sentitrace" / package / "__init__.py").is_file()
    code = (
        "import runpy, sentitrace.apps.demo, sentitrace.modeling.cky as cky\n"
        "def serve(models, load, *_): print(cky.__file__, len(load(models[0])(['a b'])[0].words))\n"
        "sentitrace.apps.demo.serve = serve\n"
        "runpy.run_path('app.py')"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path / "space", capture_output=True, text=True)
    assert done.stdout.split() == [str(tmp_path / "space" / "sentitrace" / "modeling" / "cky.py"), "2"], done.stderr
