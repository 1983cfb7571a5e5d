"""The recorded runs of the papers' experiments, by task, row and seed. A row is "encoder.variant"."""

from collections import defaultdict
from pathlib import Path
from statistics import fmean

from sentitrace.corpora.tasks import EMOTIONS

from ..recorded import Recorded
from . import RESULTS
from .designs import SWEEPS
from .runs import Scale

# A sweep's accuracy in per cent, by "encoder, task" and then by setting.
Curves = dict[str, dict[str, float]]


def _measure(scores: Recorded, path: str) -> float | None:
    """The score at a path such as "analysis/negation/2+/accuracy". "attacked" is the mean over the attacks."""
    if path != "attacked":
        return scores.get(path)
    attacks = scores.part("attacks").parts().values()
    return fmean(attack["accuracy"] for attack in attacks) if attacks else None


def _subtasks(task: str) -> list[str]:
    """EmoInt has a model for each emotion."""
    return [f"emoint-{emotion}" for emotion in EMOTIONS] if task == "emoint" else [task]


class Replication:
    """The recorded runs of one scale."""

    def __init__(self, scale: Scale, results: Path = RESULTS) -> None:
        self.scale = scale
        self._runs: dict[tuple[str, str], dict[int, Recorded]] = defaultdict(dict)
        for path in sorted((results / scale.name).glob("*.json")):
            task, _, rest = path.stem.partition(".")
            row, _, seed = rest.rpartition(".")
            self._add(task, row, int(seed), Recorded.load(path.parent, path.stem).part("test"))

    def _add(self, task: str, row: str, seed: int, scores: Recorded) -> None:
        """File a run under its row, and under those of the sweeps that it stands in for."""
        self._runs[task, row][seed] = scores
        encoder, _, variant = row.partition(".")
        for sweep_variant, stand_in in self.scale.shared.items():
            if stand_in == variant and seed <= self.scale.sweep_seeds:
                self._runs[task, f"{encoder}.{sweep_variant}"][seed] = scores

    def values(self, task: str, row: str, measure: str) -> list[float]:
        """A measure for each seed. EmoInt's is the mean over its emotions' models, for the seeds that have them all."""
        subtasks = _subtasks(task)
        by_seed = defaultdict(list)
        for subtask in subtasks:
            for seed, scores in self._runs.get((subtask, row), {}).items():
                if (value := _measure(scores, measure)) is not None:
                    by_seed[seed].append(value)
        return [fmean(values) for values in by_seed.values() if len(values) == len(subtasks)]

    def examples(self, task: str, row: str, measure: str) -> float:
        """How many test examples a measure rests on. 0 if there is no run."""
        path = f"{measure.rpartition('/')[0]}/count" if measure.startswith("analysis/") else "examples"
        return max(self.values(task, row, path), default=0) * len(_subtasks(task))

    def expand(self, pattern: str) -> list[str]:
        """A row with each encoder on which it was run in place of "*"; as it is, if there is none."""
        rows = set()
        for _, row in self._runs:
            encoder, _, variant = row.partition(".")
            if pattern == f"*.{variant}" and encoder != "vectors":
                rows.add(row)
        return sorted(rows) or [pattern]

    def curves(self, sweep: str) -> Curves:
        """The points of a sweep that have results."""
        curves: Curves = defaultdict(dict)
        for run in SWEEPS[sweep](self.scale):
            if values := self.values(run.task, f"{run.encoder}.{run.variant}", "accuracy"):
                setting = run.variant.partition("-")[2]
                curves[f"{run.encoder}, {run.task}"][setting] = 100 * fmean(values)
        return curves
