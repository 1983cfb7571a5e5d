"""Rebuilds a shipped model under runs/. Its adapter/ folder is what the package carries."""

import argparse
import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from prepare_data import OUT, SEED, prepare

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


def main() -> None:
    """Prepare the data, train, and fit the word effects. A stage that has finished is not run again."""
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options, such as --bf16, go to the training.")
    parser.add_argument("name", choices=RECIPES)
    parser.add_argument("data", type=Path, help="The folder of the public data sets.")
    arguments, others = parser.parse_known_args()
    prepare(arguments.data)
    weights = dict(WEIGHTS)
    if "mini" in arguments.name:
        # MiniLM's vocabulary has no emoji, so to it those examples are noise.
        del weights["generated_faces.jsonl"]
    out = Path("runs", arguments.name)
    shared = [
        *("--task_name", "sst5", "--data_dir", arguments.data / "sst"),
        *("--extra_files", *(OUT / file for file in weights), "--extra_weights", *weights.values()),
        *("--seed", SEED, "--output_dir", out, *others),
    ]
    stages: dict[str, Sequence[object]] = {
        "train": f"{RECIPES[arguments.name]} --augment --eval_delay 2 --average_checkpoints --do_train".split(),
        # Fitting on the adapter means fitting on the weights as they ship, in half precision.
        "effects": ["--model_name_or_path", out / "adapter", "--fit_effects", "--per_device_eval_batch_size", 128],
    }
    for stage, options in stages.items():
        if not (out / f"{stage}_results.json").exists():
            subprocess.run([sys.executable, "-m", "sentitrace", "train", *map(str, [*options, *shared])], check=True)
    config = out / "adapter" / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"window_size": WINDOW_SIZE}, indent=2) + "\n")


if __name__ == "__main__":
    main()
