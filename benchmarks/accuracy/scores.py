"""A model's accuracy on text that it was neither trained nor chosen on. Run recipes/prepare_data.py first."""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from sentitrace.corpora.labelled_files import read_examples, read_rows
from sentitrace.corpora.tasks import load_task
from sentitrace.evaluation.label_matching import LabelMatcher
from sentitrace.evaluation.papers.analyses import analyse
from sentitrace.evaluation.scoring import score
from sentitrace.inference.explainer import Explainer
from sentitrace.inference.explanation import Explanation
from sentitrace.loading.choice import ModelChoice
from sentitrace.tables.columns import Columns

from ..arguments import add_data, add_model
from ..recording import record
from . import RESULTS

SETS = ("dynasent_r1", "dynasent_r2", "products", "restaurants")
PROBES = Path(__file__).with_name("probes.tsv")


def _sign(result: Explanation) -> str:
    return "positive" if (result.polarity or 0) > 0 else "negative"


def score_sides(explainer: Explainer, path: Path) -> dict[str, float]:
    """Accuracy by `sentiment`; and by the sign of `polarity` too, if no example is neutral."""
    examples = read_examples(path)
    labels = [example.label for example in examples]
    results = explainer(example.text for example in examples)
    pairs = list(zip(results, labels, strict=True))
    scores = {"examples": len(pairs), "three_way": fmean(result.sentiment == label for result, label in pairs)}
    if "neutral" not in labels:
        scores["two_way"] = fmean(_sign(result) == label for result, label in pairs)
    return scores


def score_probes(explainer: Explainer) -> dict[str, dict[str, float]]:
    """Accuracy by `sentiment`, on all the probes and on each kind."""
    probes = [row for _, row in read_rows(PROBES, Columns())]
    results = explainer(probe["text"] for probe in probes)
    outcomes = defaultdict(list)
    for probe, result in zip(probes, results, strict=True):
        for kind in ("all", str(probe["kind"])):
            outcomes[kind].append(result.sentiment == probe["label"])
    return {kind: {"examples": len(right), "three_way": fmean(right)} for kind, right in outcomes.items()}


def main() -> None:
    """Score SST test in five classes, and everything else by `sentiment`, so that a neutral answer can be wrong."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_model(parser)
    add_data(parser)
    arguments = parser.parse_args()
    explainer = ModelChoice(arguments.model).load()
    results: dict[str, object] = {}
    for name in SETS:
        results[name] = score_sides(explainer, Path("runs", "data", f"{name}_test.jsonl"))
    results["probes"] = score_probes(explainer)
    trees = load_task("sst5", arguments.data, ["test"]).splits["test"]
    matcher = LabelMatcher(explainer.info)
    results["sst"] = score(explainer, trees, matcher)
    if explainer.info.has_trees:
        results["analysis"] = analyse(explainer, trees, matcher)
    record(RESULTS, f"accuracy-{Path(arguments.model).name}", None, results)


if __name__ == "__main__":
    main()
