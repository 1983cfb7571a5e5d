"""Trains a model on SST alone, chooses its weights on dev, and scores it once on test."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from ..arguments import PASSES_OPTIONS_ON, add_data
from ..recording import record
from . import RESULTS

SEED = 42
TASKS = {"sentibert": "sst-phrase", "tracenet": "sst5"}
OPTIONS = {
    "sentibert": "--average_checkpoints --num_train_epochs 4 --config_overrides root_loss_weight=6",
    "tracenet": "--average_checkpoints",
}
ROBERTA = "--model_name_or_path FacebookAI/roberta-base --model_revision e2da8e2f811d1448a5b465c236feacd80ffbac7b"
_PROGRAM = (sys.executable, "-m", "sentitrace")


def _recipe(model_type: str) -> list[str]:
    common = f"--model_type {model_type} {ROBERTA} --task_name {TASKS[model_type]} --lora_rank 8 --seed {SEED}"
    return [*common.split(), *OPTIONS[model_type].split()]


def _dev_scores(output: Path) -> list[dict[str, float]]:
    history = json.loads((output / "trainer_state.json").read_text())["log_history"]
    return [row for row in history if "eval_accuracy" in row or "average_accuracy" in row]


def _test_scores(model: Path, task: str, sst: Path) -> dict[str, float]:
    command = [*_PROGRAM, "evaluate", str(model), "--task", task, "--data-dir", str(sst), "--split", "test", "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main() -> None:
    """Train unless runs/ already holds the model, and then measure it in the form in which models ship."""
    parser = argparse.ArgumentParser(description=__doc__, epilog=PASSES_OPTIONS_ON)
    parser.add_argument("model_type", choices=TASKS)
    add_data(parser)
    arguments, training_options = parser.parse_known_args()
    name = f"sst-only-{arguments.model_type}"
    output = Path("runs", name)
    sst = arguments.data / "sst"
    recipe = [*_recipe(arguments.model_type), *training_options]
    if not (output / "train_results.json").exists():
        command = [*_PROGRAM, "train", *recipe, "--data_dir", sst, "--do_train", "--output_dir", output]
        subprocess.run(command, check=True)
    test = _test_scores(output / "adapter", TASKS[arguments.model_type], sst)
    record(RESULTS, name, SEED, {"recipe": " ".join(recipe), "dev": _dev_scores(output), "test": test})


if __name__ == "__main__":
    main()
