"""Loading from the cache, where every connection is refused."""

import shutil
import socket

import huggingface_hub
import pytest
from nearly import nearly
from tiny import make_model, save_encoder
from transformers import AutoModelForSequenceClassification

import sentitrace
from sentitrace.loading.adapters import save_adapter
from sentitrace.loading.choice import ModelChoice
from sentitrace.loading.models import stored_file

COMMIT = "0123456789" * 4


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    def refuse(*arguments, **options):
        raise ConnectionRefusedError

    huggingface_hub.close_session()
    monkeypatch.setattr(socket, "create_connection", refuse)
    monkeypatch.setattr("time.sleep", lambda seconds: pytest.fail("Loading waits to try the network again."))


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Puts a folder in an empty Hub cache, as the main branch of org/cached."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    repository = tmp_path / "hub" / "models--org--cached"

    def put(folder):
        (repository / "refs").mkdir(parents=True)
        (repository / "refs" / "main").write_text(COMMIT)
        return shutil.copytree(folder, repository / "snapshots" / COMMIT)

    return put


@pytest.fixture
def adapter(encoder, tmp_path):
    """An adapter of org/cached, as a shipped model is one of a Hub encoder."""
    model = make_model("tracenet", encoder())
    model.config.encoder_name, model.config.encoder_revision = "org/cached", COMMIT
    save_adapter(model, {}, tmp_path / "adapter")
    return tmp_path / "adapter"


def test_an_adapter_loads_its_cached_encoder_at_once(cache, encoder, adapter):
    cache(encoder())
    assert [word.text for word in sentitrace.load(adapter)("good soup").words] == ["good", "soup"]


def test_an_encoder_cached_without_its_tokenizer_is_refused(cache, encoder, adapter):
    for file in cache(encoder()).glob("tokenizer*"):
        file.unlink()
    with pytest.raises(sentitrace.InputError, match="'org/cached' has no tokenizer"):
        sentitrace.load(adapter)


@pytest.mark.parametrize("revision", [None, COMMIT])
def test_a_cached_hub_model_loads_at_once(cache, checkpoints, revision):
    cache(checkpoints["sentibert"])
    expected = sentitrace.load(checkpoints["sentibert"])("good soup").to_dict()
    assert sentitrace.load("org/cached", revision=revision)("good soup").to_dict() == nearly(expected)
    assert stored_file("org/cached", "absent.onnx", revision) is None


def test_a_cached_stock_classifier_loads_at_once(cache, tmp_path):
    cache(save_encoder("bert", tmp_path / "stock", AutoModelForSequenceClassification))
    assert ModelChoice("org/cached").load_any_classifier().info.labels == ("0", "1")
