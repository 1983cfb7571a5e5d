import json
import socket
import subprocess
import sys
import time
from itertools import product

import psutil
import pytest
import torch
from nearly import nearly
from tiny import TEXTS

from sentitrace import InputError
from sentitrace.loading.choice import ModelChoice
from sentitrace.prediction.ray_engine import RayEngine

# Small chunks make many of them, so that there is a middle to interrupt.
PROGRAM = "from sentitrace.tables import chunks; from sentitrace.cli import main; chunks.CHUNK_ROWS = 64; main()"


def rows(path):
    return list(map(json.loads, path.read_text().splitlines()))


def workers(process):
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        try:
            if "MapWorker" in " ".join(child.cmdline()):
                found.append(child)
        except psutil.NoSuchProcess:
            continue
    return found


def test_ray_gives_the_local_rows_though_a_worker_is_killed(command, checkpoints, tmp_path):
    (folder := tmp_path / "in").mkdir()
    for part in range(2):
        texts = [f"{text} {part} {index}" for index, text in product(range(250), TEXTS)] + ["", "half \ud83d a face"]
        (folder / f"{part}.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    options = ["predict", folder, "--model", checkpoints["sentibert"], "--aspect", "soup", "--device", "cpu"]
    on_ray = [sys.executable, "-c", PROGRAM, *options, "-o", tmp_path / "ray.jsonl", "--engine", "ray", "--workers", 2]
    progress = tmp_path / ".ray.jsonl.progress"
    with (tmp_path / "log").open("w") as log, subprocess.Popen(list(map(str, on_ray)), stderr=log) as process:
        while process.poll() is None and not (progress.exists() and progress.stat().st_size > 1000):
            time.sleep(0.02)
        assert process.poll() is None, (tmp_path / "log").read_text()
        next(worker for worker in workers(process) if "submit" in " ".join(worker.cmdline())).kill()
        done_by_then = progress.read_bytes().count(b"\n")
        family = psutil.Process(process.pid).children(recursive=True)
        ours = {process.pid, *(child.pid for child in family)}
        sockets = [connection for connection in psutil.net_connections("tcp") if connection.pid in ours]
        listening = {connection.laddr.ip for connection in sockets if connection.status == "LISTEN"}
    assert process.returncode == 0, (tmp_path / "log").read_text()
    assert listening and listening <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    command(*options, "-o", tmp_path / "local.jsonl")
    local = rows(tmp_path / "local.jsonl")
    assert done_by_then < len(local) / 2
    assert rows(tmp_path / "ray.jsonl") == nearly(local)


def test_a_bad_address_is_refused_at_once(command, checkpoints, tmp_path):
    (tmp_path / "in.txt").write_text("good\n")
    options = ["predict", tmp_path / "in.txt", "-o", tmp_path / "out.csv", "--model", checkpoints["tracenet"]]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert "No Ray cluster answers" in command(*options, "--engine", "ray", "--ray-address", address, fails=True)
    assert "HOST:PORT" in command(*options, "--engine", "ray", "--ray-address", "ray://127.0.0.1:1", fails=True)
    assert "go with --engine ray" in command(*options, "--workers", 2, fails=True)


@pytest.mark.parametrize(
    ("choice", "resources", "plan"),
    [
        ({}, {"CPU": 8, "memory": 2**40}, (8, False)),
        ({}, {"CPU": 64, "memory": 6 * 2**30}, (3, False)),
        ({}, {"CPU": 64, "memory": 2**40}, (20, False)),
        ({}, {"CPU": 8, "GPU": 2}, (2, True)),
        ({"backend": "onnx"}, {"CPU": 8, "GPU": 2, "memory": 2**40}, (8, False)),
    ],
)
def test_workers_fit_the_cluster_and_the_job(choice, resources, plan):
    assert RayEngine(ModelChoice("any", **choice), 32, "auto")._plan(resources, chunks=20) == plan


@pytest.mark.parametrize(("usable", "plan"), [(None, (8, False)), (torch.device("mps"), (1, True))], ids=str)
def test_a_local_ray_counts_only_gpus_that_torch_can_use(monkeypatch, usable, plan):
    monkeypatch.setattr("torch.accelerator.current_accelerator", lambda check_available: usable)
    assert RayEngine(ModelChoice("any"), 32)._plan({"CPU": 8, "GPU": 1, "memory": 2**40}, chunks=20) == plan


@pytest.mark.parametrize(("asked", "given"), [(None, None), ("mps", "mps"), ("cuda:1", "cuda"), ("cpu:0", "cpu")])
def test_a_worker_gets_the_kind_of_device_that_was_asked_for(asked, given):
    engine = RayEngine(ModelChoice("any", asked), 32, "auto")
    _, on_gpu = engine._plan({"CPU": 8, "GPU": 2}, chunks=20)
    assert engine._worker_choice(on_gpu).device == given


def test_workers_that_could_never_start_are_refused():
    with pytest.raises(InputError, match="needs a GPU, but Ray has 0"):
        RayEngine(ModelChoice("any", "cuda"), 32)._plan({"CPU": 8}, chunks=20)
