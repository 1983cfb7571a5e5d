"""Rebuilds a shipped model under runs/. Its adapter/ folder is what the package carries."""

import argparse
import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from prepare_data import OUT, SEED, prepare
from prepare_opinions import prepare_opinions

from sentitrace.loading.adapters import read_lora, save_adapter
from sentitrace.loading.models import SHIPPED, load_model

ROBERTA = "--model_name_or_path FacebookAI/roberta-base --model_revision e2da8e2f811d1448a5b465c236feacd80ffbac7b"
MINILM = (
    "--model_name_or_path sentence-transformers/all-MiniLM-L6-v2 "
    "--model_revision 1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
)
RECIPES = {
    "sentibert-roberta": f"--model_type sentibert {ROBERTA} --lora_rank 8 --config_overrides language=en",
    "tracenet-roberta": (
        f"--model_type tracenet {ROBERTA} --lora_rank 8 --config_overrides language=en,phrase_loss_weight=1"
    ),
    "sentibert-mini": (
        f"--model_type sentibert {MINILM} --lora_rank 32 --config_overrides language=en "
        "--learning_rate 1e-3 --num_train_epochs 4"
    ),
}
# Training keeps the default window. In use, whole reviews do better in this one: see docs/results.md.
WINDOW_SIZE = 256
# SST's weight is 1. A text's label weighs as much as a tree's root does, and the tree's phrases come on top.
WEIGHTS = {
    "dynasent_r1.jsonl": 1.5,
    "dynasent_r2.jsonl": 2,
    "products.jsonl": 1,
    "tweets.jsonl": 1,
    "editorials.jsonl": 1,
    "film_reviews.jsonl": 2,
    "generated_reviews.jsonl": 1.5,
    "generated_patterns.jsonl": 1.5,
    "generated_faces.jsonl": 1.5,
    "generated_trees.txt": 0.7,
}


def _run(*options: object) -> None:
    subprocess.run([sys.executable, "-m", "sentitrace", "train", *map(str, options)], check=True)


def train(name: str, data: Path, out: Path, shared: Sequence[object]) -> None:
    """Train the model, and fit its word effects. A stage that has finished is not run again."""
    prepare(data)
    weights = dict(WEIGHTS)
    if "mini" in name:
        # MiniLM's vocabulary has no emoji, so to it those examples are noise.
        del weights["generated_faces.jsonl"]
    texts = [
        *("--task_name", "sst5", "--data_dir", data / "sst"),
        *("--extra_files", *(OUT / file for file in weights), "--extra_weights", *weights.values()),
    ]
    if not (out / "train_results.json").exists():
        _run(
            *RECIPES[name].split(),
            "--augment",
            "--eval_delay",
            2,
            "--average_checkpoints",
            "--do_train",
            *texts,
            *shared,
        )
    if not (out / "effects_results.json").exists():
        # Fitting on the adapter means fitting on the weights as they ship, in half precision.
        _run(
            "--model_name_or_path",
            out / "adapter",
            "--fit_effects",
            "--per_device_eval_batch_size",
            128,
            *texts,
            *shared,
        )
    config = out / "adapter" / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"window_size": WINDOW_SIZE}, indent=2) + "\n")


def copy_without_opinions(name: str, out: Path) -> None:
    """Put the shipped adapter where training would have left it, so that a new head starts from nothing."""
    model, _ = load_model(name)
    model._remove_opinion_head()
    save_adapter(model, read_lora(SHIPPED[name]), out / "adapter")


def main() -> None:
    """Train a model, and then fit its opinions."""
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options, such as --bf16, go to the training.")
    parser.add_argument("name", choices=RECIPES)
    parser.add_argument("data", type=Path, help="The folder of the public data sets.")
    parser.add_argument(
        "--only-opinions", action="store_true", help="Keep the shipped model, and fit only its opinions."
    )
    arguments, others = parser.parse_known_args()
    out = Path("runs", arguments.name)
    shared = ["--seed", SEED, "--output_dir", out, *others]
    if (out / "opinions_results.json").exists():
        parser.exit(message=f"{out} is finished. Remove it to start again.\n")
    if arguments.only_opinions:
        copy_without_opinions(arguments.name, out)
    else:
        train(arguments.name, arguments.data, out, shared)
    marked = out / "opinions.jsonl"
    prepare_opinions(arguments.data, marked)
    _run("--model_name_or_path", out / "adapter", "--fit_opinions", "--opinion_files", marked, *shared)


if __name__ == "__main__":
    main()
