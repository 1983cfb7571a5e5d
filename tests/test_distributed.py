import os
import socket
import subprocess
import sys
from itertools import product
from pathlib import Path

import torch
from safetensors.torch import load_file
from tiny import TREES, make_model

import sentitrace

# Of how far training moves the weights. docs/scaling.md states these.
TOLERANCES = {"tracenet": 0.0001, "sentibert": 0.01}
SPY = """
import json, os, sys
from sentitrace import TreeCollator
from sentitrace.training.program import run_training

collate = TreeCollator.__call__

def spy(self, rows):
    with open(f"seen-{os.environ['RANK']}", "a") as file:
        file.writelines(row["example"].text + "\\n" for row in rows)
    return collate(self, rows)

TreeCollator.__call__ = spy
run_training(sys.argv[1:])
"""


def torchrun(program, *arguments, cwd):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc_per_node", 2]
    launcher += ["--master_addr", "127.0.0.1", "--master_port", port]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo"}
    done = subprocess.run(
        list(map(str, [*launcher, program, *arguments])), cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]


def weights(folder):
    return torch.cat([tensor.flatten() for _, tensor in sorted(load_file(folder / "model.safetensors").items())])


def test_two_processes_match_one(command, kind, encoder, processor, tmp_path):
    no_masking = {"masking_probability": 0.0} if kind == "tracenet" else {}
    model = make_model(kind, encoder(), head_dropout=0.0, **no_masking)
    model.config.text_config.update({"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0})
    model.save_pretrained(tmp_path / "start")
    processor.save_pretrained(tmp_path / "start")
    words = ["good", "bad", "dull", "soup", "film", "it", "and", "not"]
    trees = [
        tree.replace("(2 soup)", f"(2 {word})").replace("(2 very)", f"(2 {word})")
        for tree, word in product(TREES[:2], words)
    ]
    for split in ("train", "dev"):
        (tmp_path / f"{split}.txt").write_text("\n".join(trees * 4))
    options = ["--model_name_or_path", tmp_path / "start", "--task_name", "sst5", "--data_dir", tmp_path, "--use_cpu"]
    options += ["--do_train", "--do_eval", "--num_train_epochs", 2, "--optim", "sgd", "--learning_rate", 0.01]
    options += ["--load_best_model_at_end", "false"]
    command("train", *options, "--per_device_train_batch_size", 8, "--output_dir", tmp_path / "one")
    script = Path(__file__).parents[1] / "run_glue_style.py"
    torchrun(script, *options, "--per_device_train_batch_size", 4, "--output_dir", "two", cwd=tmp_path)
    start, alone, shared = (weights(tmp_path / name) for name in ("start", "one", "two"))
    assert (shared - alone).norm() < TOLERANCES[kind] * (alone - start).norm()


def test_with_dropout_two_processes_see_each_example_once_an_epoch(encoder, tmp_path):
    texts = [f"{'it is ' * (index % 7)}good {index}" for index in range(32)]
    (tmp_path / "rows.csv").write_text("text,label\n" + "".join(f"{t},{i % 2}\n" for i, t in enumerate(texts)))
    (tmp_path / "spy.py").write_text(SPY)
    options = ["--model_type", "sentibert", "--model_name_or_path", encoder(), "--config_overrides", "head_size=8"]
    options += ["--train_file", "rows.csv", "--validation_file", "rows.csv", "--per_device_train_batch_size", 2]
    options += ["--lora_rank", 2, "--average_checkpoints", "--fit_effects", "--do_train", "--num_train_epochs", 3]
    torchrun("spy.py", *options, "--use_cpu", "--output_dir", "out", cwd=tmp_path)
    seen = "".join((tmp_path / f"seen-{rank}").read_text() for rank in (0, 1)).splitlines()
    assert sorted(seen) == sorted(texts * 3)
    assert sentitrace.load(tmp_path / "out" / "adapter")("good").words[0].effect is not None
