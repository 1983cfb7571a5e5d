"""The tables and plots of docs/replication.md, which set the recorded experiments beside the papers' figures."""

import tomllib
from collections.abc import Sequence
from functools import partial
from itertools import chain, product
from pathlib import Path
from statistics import fmean, stdev

from matplotlib import rc_context
from matplotlib.figure import Figure

from .. import accuracy
from ..cells import Rows, TableMaker, code, decimal, percent, spaced
from ..recorded import Recorded
from .designs import SWEEPS
from .replication import Replication
from .runs import SCALES
from .verdicts import verdict

PAPERS = tomllib.loads(Path(__file__).with_name("papers.toml").read_text(encoding="utf-8"))
_PLOT = "sweeps-{}.svg"
_ATTACKED_VARIANTS = ("plain", "tracenet-unmasked", "tracenet")
_ANALYSED_VARIANTS = ("mean", "gcn", "tree_lstm", "tokens_only", "sentibert")
_ANALYSED_MODEL = "sentibert-roberta"


def spread(values: Sequence[float]) -> str:
    """The mean in per cent, with the standard deviation over seeds and their number."""
    if not values:
        return "not run"
    if len(values) == 1:
        return f"{percent(values[0])} (1)"
    return f"{percent(fmean(values))} ± {percent(stdev(values))} ({len(values)})"


def _side_by_side(ours: Sequence[str], quoted: Sequence[str]) -> list[str]:
    return list(chain.from_iterable(zip(ours, quoted, strict=True)))


def _encoder(row: str) -> str:
    """Blank for a row that was run on none."""
    return row.partition(".")[0].strip("*")


def paper_table(replication: Replication, name: str) -> Rows:
    """One of the papers' tables, with ours beside each of its columns."""
    columns = PAPERS["tables"][name]["columns"]
    titles = [title for title, _, _ in columns]
    rows = [["Model", "Encoder", *_side_by_side(titles, ["Paper"] * len(titles))]]
    for title, pattern, *quoted in PAPERS["tables"][name]["rows"]:
        for row in replication.expand(pattern):
            ours = []
            for (_, task, measure), theirs in zip(columns, quoted, strict=True):
                values = replication.values(task, row, measure)
                # Where neither the paper nor we have a figure, there is nothing to compare.
                ours.append(spread(values) if values or theirs else "")
            rows.append([title, _encoder(row), *_side_by_side(ours, quoted)])
    return rows


def attacks(replication: Replication) -> Rows:
    """Accuracy under each attack."""
    rows = [["Attack", "Encoder", "Plain", "Paper", "Without masking", "Paper", "TraceNet", "Paper"]]
    for encoder in replication.scale.tracenet_encoders:
        compared = [f"{encoder}.{variant}" for variant in _ATTACKED_VARIANTS]
        for attack, quoted in PAPERS["attacks"].items():
            ours = [spread(replication.values("sst5", row, f"attacks/{attack}/accuracy")) for row in compared]
            rows.append([spaced(attack), encoder, *_side_by_side(ours, quoted)])
    return rows


def analyses(replication: Replication) -> Rows:
    """Each bin's accuracy, for each composition and for a shipped model, whose analysis also gives the counts."""
    shipped = Recorded.load(accuracy.RESULTS, f"accuracy-{_ANALYSED_MODEL}").part("analysis")
    pairs = product(replication.scale.sentibert_encoders, _ANALYSED_VARIANTS)
    compared = [f"{encoder}.{variant}" for encoder, variant in pairs]
    rows = [["Analysis", "Bin", "Count", *compared, code(_ANALYSED_MODEL)]]
    for analysis, bins in shipped.parts().items():
        for name, scores in bins.parts().items():
            measure = f"analysis/{analysis}/{name}/accuracy"
            ours = [spread(replication.values("sst-phrase", row, measure)) for row in compared]
            rows.append([spaced(analysis), name, decimal(scores["count"], 0), *ours, percent(scores["accuracy"])])
    return rows


def claims(replication: Replication, only_run: bool = False) -> Rows:
    """Each claim, or each that has results, with our difference in points and the verdict."""
    rows = [["Claim", "Encoder", "Difference", "Verdict"]]
    for claim, task, measure, first, second in PAPERS["claims"]["rows"]:
        for row in replication.expand(first):
            rival = second.replace("*", row.partition(".")[0])
            ahead = replication.values(task, row, measure)
            behind = replication.values(task, rival, measure)
            difference = f"{100 * (fmean(ahead) - fmean(behind)):+.1f}" if ahead and behind else ""
            examples = replication.examples(task, row, measure)
            outcome = verdict(ahead, behind, examples, is_correlation=measure == "mean_pearson")
            if difference or not only_run:
                rows.append([claim, _encoder(row), difference, outcome])
    return rows


def sweeps(replication: Replication, plot: str) -> Rows:
    """Each sweep's accuracy by setting, with a link to `plot`, which exists once any sweep has a result."""
    rows = [["Sweep", "Encoder and task", "Accuracy by setting"]]
    for sweep in SWEEPS:
        curves = replication.curves(sweep)
        if not curves:
            rows.append([spaced(sweep), "", "not run"])
        for name, points in curves.items():
            listed = ", ".join(f"{setting}: {value:.1f}" for setting, value in points.items())
            rows.append([f"[{spaced(sweep)}]({plot})", name, listed])
    return rows


def plot_sweeps(replication: Replication, path: Path) -> bool:
    """Draw a panel for each sweep that has results. Returns whether any has."""
    measured = [sweep for sweep in SWEEPS if replication.curves(sweep)]
    if not measured:
        return False
    figure = Figure(figsize=(3.2 * len(measured), 2.8), layout="constrained")
    # On a scale of its own, a flat sweep's noise would look like a trend.
    panels = figure.subplots(1, len(measured), squeeze=False, sharey=True)[0]
    for axes, sweep in zip(panels, measured, strict=True):
        for (name, points), marker in zip(replication.curves(sweep).items(), "os^v", strict=False):
            axes.plot(list(points), list(points.values()), marker=marker, label=name)
        axes.set(xlabel=spaced(sweep), ylabel="accuracy, %")
        axes.legend()
    with rc_context({"svg.hashsalt": "sweeps", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
    return True


def draw_plots(folder: Path) -> None:
    """Draw each scale's sweeps."""
    for name, scale in SCALES.items():
        plot_sweeps(Replication(scale), folder / _PLOT.format(name))


def table_makers() -> dict[str, TableMaker]:
    """Every table at every scale, named like "small-claims"."""
    makers: dict[str, TableMaker] = {}
    for scale in SCALES.values():
        replication = Replication(scale)
        for name in PAPERS["tables"]:
            makers[f"{scale.name}-{name}"] = partial(paper_table, replication, name)
        makers[f"{scale.name}-attacks"] = partial(attacks, replication)
        makers[f"{scale.name}-analyses"] = partial(analyses, replication)
        makers[f"{scale.name}-claims"] = partial(claims, replication, only_run=scale.name == "base")
        makers[f"{scale.name}-sweeps"] = partial(sweeps, replication, _PLOT.format(scale.name))
    return makers
