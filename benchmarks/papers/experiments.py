"""Runs one of the papers' tables or sweeps over seeds. A run whose result is recorded is skipped."""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from filelock import FileLock, Timeout

from sentitrace.corpora.examples import Corpus
from sentitrace.corpora.tasks import load_task
from sentitrace.training.corpus import divide

from ..arguments import PASSES_OPTIONS_ON, add_data
from ..recording import record
from . import RESULTS
from .designs import SWEEPS, TABLES, stand_in
from .runs import SCALES, Run, Scale
from .static_baselines import train_and_test
from .tree_baselines import TREE_NETWORKS, train_and_test_on_trees

# The folder of data, by the start of a task's name.
_FOLDERS = {"sst": "sst", "yelp": "reviews", "twitter": "twitter", "emoint": "emoint", "emocontext": "emocontext"}


@dataclass
class Laboratory:
    """Trains and scores runs.

    Attributes:
        files: The paths that stand in the runs' options, by name.
        training_options: Further ones for every run, such as --bf16.
        models: Where models are kept, since other runs may go on from them.
        results: Where scores are recorded.
    """

    scale: Scale
    data: Path
    files: dict[str, Path]
    training_options: list[str]
    models: Path = Path("runs", "experiments")
    results: Path = RESULTS

    def finish(self, run: Run, seed: int) -> None:
        """Record a run, unless it is recorded or another process is at it."""
        name = run.name(seed)
        results = self.results / self.scale.name
        try:
            with self._lock(run, seed, "running", timeout=0):
                if not (results / f"{name}.json").exists():
                    start = run.start if isinstance(run.start, str) else run.start.name(seed)
                    recipe = {"start": start, "options": run.options, "scoring": run.scoring}
                    record(results, name, seed, recipe | self.scores(run, seed))
        except Timeout:
            print(f"{self.scale.name}/{name} is running elsewhere.", file=sys.stderr)

    def scores(self, run: Run, seed: int) -> dict[str, object]:
        """The best validation score, and the test scores."""
        data = self._data_dir(run.task)
        if not run.options:
            baseline = train_and_test_on_trees if run.variant in TREE_NETWORKS else train_and_test
            return baseline(run.variant, self.files["vectors"], self._corpus(run.task, seed), seed)
        model = self.trained(run, seed)
        arguments: list[object] = [model, "--task", run.task, "--json"]
        if data:
            arguments += ["--data-dir", data]
        test = json.loads(self._command("evaluate", run.scoring, arguments))
        state = json.loads((model / "trainer_state.json").read_text())
        return {"dev": state["best_metric"], "test": test}

    def trained(self, run: Run, seed: int) -> Path:
        """The folder of a run's model, which is trained, after those that it needs, if it is not there."""
        folder = self._folder(run, seed)
        with self._lock(run, seed, "training"):
            if not (folder / "train_results.json").exists():
                self._train(run, seed, folder)
        return folder

    def _train(self, run: Run, seed: int, folder: Path) -> None:
        start = run.start.format(**self.files) if isinstance(run.start, str) else self.trained(run.start, seed)
        arguments: list[object] = ["--model_name_or_path", start, "--task_name", run.task]
        if data := self._data_dir(run.task):
            arguments += ["--data_dir", data]
        if run.parser:
            arguments += ["--parser", self.trained(run.parser, seed)]
        arguments += ["--seed", seed, "--do_train", "--output_dir", folder, *self.training_options]
        self._command("train", run.options, arguments)
        for checkpoint in folder.glob("checkpoint-*"):
            shutil.rmtree(checkpoint)

    def _corpus(self, task: str, seed: int) -> Corpus:
        """The examples that the training program would take."""
        corpus = load_task(task, self._data_dir(task), ["train", "validation", "test"])
        for split, count in zip(("train", "validation"), self.scale.samples.get(task, ()), strict=False):
            corpus.splits[split], _ = divide(corpus.splits[split], count, seed)
        return corpus

    def _folder(self, run: Run, seed: int) -> Path:
        return self.models / self.scale.name / run.name(seed)

    def _lock(self, run: Run, seed: int, activity: str, timeout: float = -1) -> FileLock:
        folder = self._folder(run, seed)
        folder.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(f"{folder}.{activity}", timeout=timeout)

    def _data_dir(self, task: str) -> Path | None:
        """The task's folder; None, for a download, if there is none."""
        folder = self.data / next(name for prefix, name in _FOLDERS.items() if task.startswith(prefix))
        return folder if folder.is_dir() else None

    def _command(self, command: str, options: str, arguments: Sequence[object]) -> str:
        """Run a sentitrace command, and return what it prints."""
        filled_options = [word.format(**self.files) for word in shlex.split(options)]
        is_rounded = command == "evaluate" and "--bf16" in self.training_options
        module = f"{__package__}.rounded" if is_rounded else "sentitrace"
        program = [sys.executable, "-m", module, command, *filled_options, *map(str, arguments)]
        return subprocess.run(program, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    """Go seed by seed, so that a table is whole, if rough, early on."""
    designs = TABLES | SWEEPS
    parser = argparse.ArgumentParser(description=__doc__, epilog=PASSES_OPTIONS_ON)
    parser.add_argument("name", choices=designs)
    add_data(parser)
    parser.add_argument("--scale", choices=SCALES, default="small", help="base: roberta-base. paper: as they ran it.")
    parser.add_argument("--seeds", type=int, help="How many; by default, the scale's.")
    parser.add_argument("--only", default="*", help="A pattern for the runs' names, such as 'yelp5.*'.")
    parser.add_argument("--vectors", type=Path, required=True, help="A text file of word vectors.")
    parser.add_argument("--sentiwordnet", type=Path, required=True, help="SentiWordNet 3.0's file.")
    arguments, training_options = parser.parse_known_args()
    files = {"vectors": arguments.vectors, "sentiwordnet": arguments.sentiwordnet}
    for path in files.values():
        if not path.is_file():
            parser.error(f"there is no file {path}")

    scale = SCALES[arguments.scale]
    default_seeds = scale.seeds if arguments.name in TABLES else scale.sweep_seeds
    seeds = arguments.seeds or default_seeds
    laboratory = Laboratory(scale, arguments.data, files, training_options)
    for seed in range(1, seeds + 1):
        for run in designs[arguments.name](scale):
            if fnmatch(run.name(seed), arguments.only):
                laboratory.finish(stand_in(scale, run), seed)


if __name__ == "__main__":
    main()
