"""Sets the recorded experiments beside the papers' figures, and judges the papers' claims."""

import json
import math
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from designs import SWEEPS, Scale
from matplotlib import rc_context
from matplotlib.figure import Figure
from recording import RESULTS
from scipy.stats import norm, ttest_ind

from sentitrace.corpora.tasks import EMOTIONS

PAPERS = tomllib.loads(Path(__file__).with_name("papers.toml").read_text(encoding="utf-8"))
Rows = list[list[str]]
SIGNIFICANT = 0.05


def _measure(scores: Any, path: str) -> float | None:
    """The score at a path such as "analysis/negation/2+/accuracy". "attacked" is the mean over the attacks."""
    if path == "attacked":
        return fmean(own["accuracy"] for own in scores["attacks"].values()) if "attacks" in scores else None
    for key in path.split("/"):
        scores = scores.get(key) if scores else None
    return scores


def spread(values: Sequence[float]) -> str:
    """The mean in per cent, with the standard deviation over seeds and their number."""
    if len(values) < 2:
        return f"{100 * values[0]:.1f} (1)" if values else "not run"
    return f"{100 * fmean(values):.1f} ± {100 * stdev(values):.1f} ({len(values)})"


def _sampling_error(score: float, examples: float, is_correlation: bool) -> float:
    return (1 - score**2 if is_correlation else math.sqrt(score * (1 - score))) / math.sqrt(examples)


def verdict(ahead: Sequence[float], behind: Sequence[float], examples: float, is_correlation: bool = False) -> str:
    """Whether the first set of runs is ahead.

    The test is Welch's over seeds. With one seed, it is a z-test against the sampling error of so many test examples.
    """
    if not ahead or not behind:
        return "not run"
    difference, has_seeds = fmean(ahead) - fmean(behind), min(len(ahead), len(behind)) > 1
    if has_seeds:
        is_clear = ttest_ind(ahead, behind, equal_var=False).pvalue < SIGNIFICANT
    else:
        errors = (_sampling_error(fmean(own), examples, is_correlation) for own in (ahead, behind))
        is_clear = abs(difference) > norm.isf(SIGNIFICANT / 2) * math.hypot(*errors)
    outcome = ("held" if difference > 0 else "did not hold") if is_clear else "within noise"
    return outcome if has_seeds else f"{outcome} (one seed)"


class Replication:
    """The recorded runs of one scale."""

    def __init__(self, scale: Scale, folder: Path = RESULTS) -> None:
        self.scale = scale
        self.runs: dict[tuple[str, str], dict[str, Any]] = defaultdict(dict)
        for path in sorted((folder / scale.name).glob("*.json")):
            task, _, rest = path.stem.partition(".")
            row, _, seed = rest.rpartition(".")
            self.runs[task, row][seed] = json.loads(path.read_text())["results"]["test"]
        for (task, row), seeds in list(self.runs.items()):
            encoder, _, variant = row.partition(".")
            for shared in (name for name, own in scale.shared.items() if own == variant):
                first = {seed: scores for seed, scores in seeds.items() if int(seed) <= scale.sweep_seeds}
                self.runs[task, f"{encoder}.{shared}"] = first

    def values(self, task: str, row: str, measure: str) -> list[float]:
        """A measure for each seed. EmoInt's is the mean over its emotions' models."""
        parts = [
            self.runs.get((own, row), {})
            for own in ([f"emoint-{one}" for one in EMOTIONS] if task == "emoint" else [task])
        ]
        seeds = ([_measure(part.get(seed, {}), measure) for part in parts] for seed in parts[0])
        return [fmean(value or 0 for value in values) for values in seeds if None not in values]

    def _examples(self, task: str, row: str, measure: str) -> float:
        """How many test examples a measure rests on. 0 if there is no run."""
        path = f"{measure.rpartition('/')[0]}/count" if measure.startswith("analysis/") else "examples"
        return max(self.values(task, row, path), default=0) * (len(EMOTIONS) if task == "emoint" else 1)

    def _expand(self, row: str) -> list[str]:
        """A row with each encoder on which it was run in place of "*"."""
        found = {own for _, own in self.runs if row.startswith("*.") and own.partition(".")[2] == row[2:]}
        return sorted(own for own in found if not own.startswith("vectors.")) or [row]

    def table(self, name: str) -> Rows:
        """One of the papers' tables, with ours beside each of its columns."""
        table = PAPERS["tables"][name]
        rows = [["Model", "Encoder", *(cell for title, *_ in table["columns"] for cell in (title, "Paper"))]]
        for title, pattern, *quoted in table["rows"]:
            for row in self._expand(pattern):
                ours = [
                    spread(self.values(task, row, measure)) if row else "quoted only"
                    for _, task, measure in table["columns"]
                ]
                rows.append(
                    [
                        title,
                        row.partition(".")[0].strip("*"),
                        *(cell for pair in zip(ours, quoted, strict=True) for cell in pair),
                    ]
                )
        return rows

    def attacks(self) -> Rows:
        """Accuracy under each attack."""
        rows = [["Attack", "Encoder", "Plain", "Paper", "Without masking", "Paper", "TraceNet", "Paper"]]
        for encoder in self.scale.tracenet_encoders:
            for attack, quoted in PAPERS["attacks"].items():
                variants = (f"{encoder}.{variant}" for variant in ("plain", "tracenet-unmasked", "tracenet"))
                ours = [spread(self.values("sst5", row, f"attacks/{attack}/accuracy")) for row in variants]
                rows.append(
                    [
                        attack.replace("_", " "),
                        encoder,
                        *(cell for pair in zip(ours, quoted, strict=True) for cell in pair),
                    ]
                )
        return rows

    def analyses(self, shipped: dict[str, Any]) -> Rows:
        """Each bin's accuracy, for each composition and for a shipped model's analysis, which also gives the counts."""
        variants = [
            f"{encoder}.{variant}"
            for encoder in self.scale.sentibert_encoders
            for variant in ("mean", "gcn", "tree_lstm", "tokens_only", "sentibert")
        ]
        rows = [["Analysis", "Bin", "Count", *variants, "`sentibert-roberta`"]]
        for analysis, bins in shipped.items():
            for name, own in bins.items():
                ours = [
                    spread(self.values("sst-phrase", row, f"analysis/{analysis}/{name}/accuracy")) for row in variants
                ]
                rows.append(
                    [analysis.replace("_", " "), name, f"{own['count']:,}", *ours, f"{100 * own['accuracy']:.1f}"]
                )
        return rows

    def claims(self) -> Rows:
        """Each claim, our difference in points, and the verdict."""
        rows = [["Claim", "Encoder", "Difference", "Verdict"]]
        for claim, task, measure, first, second in PAPERS["claims"]["rows"]:
            for row in self._expand(first):
                encoder = row.partition(".")[0]
                ahead, behind = (
                    self.values(task, row, measure),
                    self.values(task, second.replace("*", encoder), measure),
                )
                difference = f"{100 * (fmean(ahead) - fmean(behind)):+.1f}" if ahead and behind else ""
                outcome = verdict(ahead, behind, self._examples(task, row, measure), measure == "mean_pearson")
                rows.append([claim, encoder.strip("*"), difference, outcome])
        return rows

    def _curves(self, sweep: str) -> Iterator[tuple[str, dict[str, float]]]:
        curves: dict[str, dict[str, float]] = defaultdict(dict)
        for run in SWEEPS[sweep](self.scale):
            if values := self.values(run.task, f"{run.encoder}.{run.variant}", "accuracy"):
                curves[f"{run.encoder}, {run.task}"][run.variant.partition("-")[2]] = 100 * fmean(values)
        yield from curves.items()

    def sweeps(self, plot: str) -> Rows:
        """Each sweep's accuracy by setting, with a link to `plot`, which exists once any sweep has a result."""
        rows = [["Sweep", "Encoder and task", "Accuracy by setting"]]
        for sweep in SWEEPS:
            title = sweep.replace("_", " ")
            rows += [
                [f"[{title}]({plot})", name, ", ".join(f"{setting}: {value:.1f}" for setting, value in points.items())]
                for name, points in self._curves(sweep)
            ] or [[title, "", "not run"]]
        return rows

    def plot_sweeps(self, path: Path) -> bool:
        """Draw a panel for each sweep that has results. Returns whether any has."""
        if not (sweeps := {sweep: curves for sweep in SWEEPS if (curves := dict(self._curves(sweep)))}):
            return False
        figure = Figure(figsize=(3.2 * len(sweeps), 2.8), layout="constrained")
        # On a scale of its own, a flat sweep's noise would look like a trend.
        panels = figure.subplots(1, len(sweeps), squeeze=False, sharey=True)[0]
        for axes, (sweep, curves) in zip(panels, sweeps.items(), strict=True):
            for (name, points), marker in zip(curves.items(), "os^v", strict=False):
                axes.plot(list(points), list(points.values()), marker=marker, label=name)
            axes.set(xlabel=sweep.replace("_", " "), ylabel="accuracy, %")
            axes.legend()
        with rc_context({"svg.hashsalt": "sweeps", "svg.fonttype": "none"}):
            figure.savefig(path, metadata={"Date": None})
        return True
