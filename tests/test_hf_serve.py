"""Runs the manual's command for hf-serve, the server that can run our handler on Inference Endpoints."""

import os
import re
import shlex
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest
import requests

import sentitrace

MANUAL = Path(__file__).parents[1] / "docs" / "hub.md"
pytestmark = pytest.mark.skipif(find_spec("hf_serve") is None, reason="needs hf-serve")


@contextmanager
def serving(folder):
    """The address of the server, started in `folder` on a free port."""
    setting, arguments = re.search(r"^(\S+) hf-serve (.+)$", MANUAL.read_text(encoding="utf-8"), re.MULTILINE).groups()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    start = "import sys; sys.modules['sentitrace'] = None; from hf_serve.cli import main; main()"
    command = [sys.executable, "-c", start, *shlex.split(arguments), "--port", str(port)]
    environment = os.environ | dict([setting.split("=")]) | {"HF_MODULES_CACHE": str(folder / "modules")}
    with subprocess.Popen(command, cwd=folder, env=environment) as server:
        try:
            while True:
                assert server.poll() is None, "hf-serve stopped"
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def test_hf_serve_runs_an_exported_model_without_the_package(command, checkpoints, tmp_path):
    command("export", checkpoints["sentibert"], tmp_path / "served")
    text = "The soup was good."
    expected = sentitrace.load(tmp_path / "served", device="cpu")(text)
    with serving(tmp_path) as address:
        assert requests.get(f"{address}/health").ok
        plain = requests.post(address, json={"inputs": text}).json()
        (whole,) = requests.post(address, json={"inputs": [text], "parameters": {"aspects": ["soup"]}}).json()
        refused = requests.post(address, json={"inputs": 1})
    assert plain == [{"label": expected.label, "score": pytest.approx(expected.score, abs=1e-4)}]
    assert (whole["label"], whole["aspects"][0]["term"]) == (expected.label, "soup")
    assert refused.status_code == 400 and "must be a text" in refused.text
