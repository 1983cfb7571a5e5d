"""Trains a model on SST alone, chooses its weights on dev, and scores it once on test."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from recording import record

SEED = 42
TASKS = {"sentibert": "sst-phrase", "tracenet": "sst5"}
OPTIONS = {
    "sentibert": "--average_checkpoints --num_train_epochs 4 --config_overrides root_loss_weight=6",
    "tracenet": "--average_checkpoints",
}
ROBERTA = "--model_name_or_path FacebookAI/roberta-base --model_revision e2da8e2f811d1448a5b465c236feacd80ffbac7b"


def main() -> None:
    """Train unless runs/ already holds the model, and then measure it in the form in which models ship."""
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options, such as --bf16, go to the training.")
    parser.add_argument("model_type", choices=TASKS)
    parser.add_argument("data", type=Path, help="The folder of the public data sets.")
    arguments, others = parser.parse_known_args()
    kind, sst = arguments.model_type, str(arguments.data / "sst")
    out, program = Path("runs", f"sst-only-{kind}"), [sys.executable, "-m", "sentitrace"]

    recipe = f"--model_type {kind} {ROBERTA} --task_name {TASKS[kind]} --lora_rank 8 --seed {SEED}"
    recipe = " ".join([recipe, *OPTIONS[kind].split(), *others])
    if not (out / "train_results.json").exists():
        subprocess.run(
            [*program, "train", *recipe.split(), "--data_dir", sst, "--do_train", "--output_dir", out], check=True
        )
    scoring = ["evaluate", str(out / "adapter"), "--task", TASKS[kind], "--data-dir", sst, "--split", "test", "--json"]
    test = json.loads(subprocess.run([*program, *scoring], check=True, stdout=subprocess.PIPE).stdout)
    history = json.loads((out / "trainer_state.json").read_text())["log_history"]
    dev = [row for row in history if {"eval_accuracy", "average_accuracy"} & set(row)]
    record(f"sst-only-{kind}", SEED, {"recipe": recipe, "dev": dev, "test": test})


if __name__ == "__main__":
    main()
