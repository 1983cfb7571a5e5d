import functools
import os
import shutil
from pathlib import Path

import pytest
import torch
from deciding_word import fitted, runs  # noqa: F401
from hypothesis import settings
from playwright.sync_api import sync_playwright
from tiny import MODELS, TREES, make_model, save_encoder

from sentitrace import TreeProcessor
from sentitrace.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")
# The models are so small that a second thread only waits.
torch.set_num_threads(1)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("cuda") and not torch.cuda.is_available():
            item.add_marker(pytest.mark.skip(reason="there is no CUDA device"))


@pytest.fixture(scope="session")
def data_dir():
    folder = Path(os.environ.get("SENTITRACE_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not (folder / "sst").is_dir():
        pytest.skip("needs the public data sets; set SENTITRACE_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The folder of a tiny encoder, by architecture."""
    return functools.cache(lambda name="bert": save_encoder(name, tmp_path_factory.mktemp(name)))


@pytest.fixture(scope="session")
def processor(encoder):
    return TreeProcessor.from_pretrained(encoder(), window_size=64)


@pytest.fixture(params=MODELS)
def kind(request):
    return request.param


@pytest.fixture
def model(kind, encoder):
    return make_model(kind, encoder())


@pytest.fixture(scope="session")
def checkpoints(encoder, processor, tmp_path_factory):
    """A saved tiny model of each kind."""
    folders = {kind: tmp_path_factory.mktemp(kind) for kind in MODELS}
    for kind, folder in folders.items():
        make_model(kind, encoder()).save_pretrained(folder)
        processor.save_pretrained(folder)
    return folders


@pytest.fixture
def checkpoint(kind, checkpoints):
    return checkpoints[kind]


@pytest.fixture
def command(capsys):
    """Runs the command line, checks its exit status, and returns stdout, or stderr if it should fail."""

    def run(*arguments, fails=False):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        output = capsys.readouterr()
        assert bool(stop.value.code) == fails, output.err
        return output.err if fails else output.out

    return run


@pytest.fixture
def treebank(tmp_path):
    for split in ("train", "dev", "test"):
        (tmp_path / f"{split}.txt").write_text("\n".join(TREES * 4))
    return tmp_path


@pytest.fixture
def train(command, encoder, tmp_path):
    def run(kind, *arguments, start=None, out="out", fails=False):
        options = ["--model_type", kind, "--model_name_or_path", start or encoder(), "--output_dir", tmp_path / out]
        options += [] if start else ["--config_overrides", "head_size=64"]
        output = command("train", *options, "--do_train", "--use_cpu", "--num_train_epochs", 1, *arguments, fails=fails)
        return output if fails else tmp_path / out

    return run


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A page that may reach only files and loopback. It notes other requests, and its scripts' errors."""
    page = browser.new_page()
    page.errors = []
    page.outside = []
    page.on("pageerror", lambda error: page.errors.append(error))

    def refuse(route):
        page.outside.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(("file:", "http://127.0.0.1:")), refuse)
    yield page
    page.close()
