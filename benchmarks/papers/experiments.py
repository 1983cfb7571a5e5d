"""Runs one of the papers' tables or sweeps over seeds. A run whose result is recorded is skipped."""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from designs import SCALES, SWEEPS, TABLES, Run, Scale, stand_in
from filelock import FileLock, Timeout
from recording import RESULTS, record
from static_baselines import train_and_test

from sentitrace.corpora.tasks import load_task

_FOLDERS = {"sst": "sst", "yel": "reviews", "twi": "twitter", "emoi": "emoint", "emoc": "emocontext"}


@dataclass
class Laboratory:
    """Trains and scores runs. Models are kept under `models`, since other runs may go on from them.

    Attributes:
        files: The paths that stand in the runs' options, by name.
        others: Further training options, such as --bf16.
    """

    scale: Scale
    data: Path
    files: dict[str, Path]
    others: list[str]
    models: Path = Path("runs", "experiments")

    def _folder(self, run: Run, seed: int) -> Path:
        return self.models / self.scale.name / run.name(seed)

    def _data_dir(self, task: str) -> Path | None:
        """The task's folder; None, for a download, if there is none."""
        folder = self.data / next(name for prefix, name in _FOLDERS.items() if task.startswith(prefix))
        return folder if folder.is_dir() else None

    def _command(self, command: str, options: str, *arguments: object) -> str:
        words = [*(word.format(**self.files) for word in shlex.split(options)), *map(str, arguments)]
        program = [sys.executable, "-m", "sentitrace", command, *words]
        return subprocess.run(program, check=True, stdout=subprocess.PIPE, text=True).stdout

    def trained(self, run: Run, seed: int) -> Path:
        """The folder of a run's model, which is trained, after those that it needs, if it is not there."""
        out, data = self._folder(run, seed), self._data_dir(run.task)
        out.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{out}.training"):
            if not (out / "train_results.json").exists():
                start = run.start.format(**self.files) if isinstance(run.start, str) else self.trained(run.start, seed)
                arguments = [
                    "--model_name_or_path",
                    start,
                    "--task_name",
                    run.task,
                    *(["--data_dir", data] if data else []),
                ]
                arguments += ["--parser", self.trained(run.parser, seed)] if run.parser else []
                self._command(
                    "train", run.options, *arguments, "--seed", seed, "--do_train", "--output_dir", out, *self.others
                )
                for checkpoint in out.glob("checkpoint-*"):
                    shutil.rmtree(checkpoint)
        return out

    def scores(self, run: Run, seed: int) -> dict[str, Any]:
        """The best validation score, and the test scores."""
        data = self._data_dir(run.task)
        if not run.options:
            corpus = load_task(run.task, data, ["train", "validation", "test"])
            return train_and_test(run.variant, self.files["vectors"], corpus, seed)
        model = self.trained(run, seed)
        arguments = [model, "--task", run.task, *(["--data-dir", data] if data else []), "--json"]
        test = json.loads(self._command("evaluate", run.scoring, *arguments))
        return {"dev": json.loads((model / "trainer_state.json").read_text())["best_metric"], "test": test}

    def finish(self, run: Run, seed: int) -> None:
        """Record a run, unless it is recorded or another process is at it."""
        name, folder = f"{self.scale.name}/{run.name(seed)}", self._folder(run, seed)
        folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(f"{folder}.running", timeout=0):
                if not (RESULTS / f"{name}.json").exists():
                    start = run.start if isinstance(run.start, str) else run.start.name(seed)
                    recipe = {"start": start, "options": run.options, "scoring": run.scoring}
                    record(name, seed, recipe | self.scores(run, seed))
        except Timeout:
            print(f"{name} is running elsewhere.", file=sys.stderr)


def main() -> None:
    """Go seed by seed, so that a table is whole, if rough, early on."""
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options, such as --bf16, go to the training.")
    parser.add_argument("name", choices=[*TABLES, *SWEEPS])
    parser.add_argument("data", type=Path, help="The folder of the public data sets.")
    parser.add_argument("--scale", choices=SCALES, default="small", help="paper: their encoders, settings and seeds.")
    parser.add_argument("--seeds", type=int, help="How many; by default, the scale's.")
    parser.add_argument("--vectors", type=Path, required=True, help="A text file of word vectors.")
    parser.add_argument("--sentiwordnet", type=Path, required=True, help="SentiWordNet 3.0's file.")
    arguments, others = parser.parse_known_args()
    scale, files = SCALES[arguments.scale], {"vectors": arguments.vectors, "sentiwordnet": arguments.sentiwordnet}
    if missing := [path for path in files.values() if not path.is_file()]:
        parser.error(f"there is no file {missing[0]}")
    laboratory = Laboratory(scale, arguments.data, files, others)
    for seed in range(1, 1 + (arguments.seeds or (scale.seeds if arguments.name in TABLES else scale.sweep_seeds))):
        for run in (TABLES | SWEEPS)[arguments.name](scale):
            laboratory.finish(stand_in(scale, run), seed)


if __name__ == "__main__":
    main()
