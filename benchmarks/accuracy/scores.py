"""A model's accuracy on text that it was neither trained nor chosen on. Run recipes/prepare_data.py first."""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

from recording import record

import sentitrace
from sentitrace.corpora.labelled_files import read_examples, read_rows
from sentitrace.corpora.tasks import load_task
from sentitrace.evaluation.analyses import analyse
from sentitrace.evaluation.label_matching import Judge
from sentitrace.evaluation.scoring import score
from sentitrace.inference.explainer import Explainer
from sentitrace.tables.columns import Columns

SETS = ("dynasent_r1", "dynasent_r2", "products", "restaurants")


def main() -> None:
    """Score SST test in five classes, and everything else by `sentiment`, so that a neutral answer can be wrong."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data", type=Path, help="The folder of the public data sets.")
    arguments = parser.parse_args()
    analyzer = sentitrace.load(arguments.model)
    results: dict[str, Any] = {}

    for name in SETS:
        examples = read_examples(Path("runs", "data", f"{name}_test.jsonl"))
        pairs = list(zip(analyzer([example.text for example in examples]), examples, strict=True))
        results[name] = {"examples": len(pairs), "three_way": fmean(ours.sentiment == row.label for ours, row in pairs)}
        if all(example.label != "neutral" for example in examples):
            results[name]["two_way"] = fmean(
                ((ours.polarity or 0) > 0) == (row.label == "positive") for ours, row in pairs
            )

    probes = [row for _, row in read_rows(Path(__file__).with_name("probes.tsv"), Columns())]
    right = defaultdict(list)
    for probe, result in zip(probes, analyzer([probe["text"] for probe in probes]), strict=True):
        for kind in ("all", probe["kind"]):
            right[kind].append(result.sentiment == probe["label"])
    results["probes"] = {kind: {"examples": len(own), "three_way": fmean(own)} for kind, own in right.items()}

    trees = load_task("sst5", arguments.data, ["test"]).splits["test"]
    explainer = Explainer(analyzer.model, analyzer.processor.tokenizer)
    results["sst"] = score(explainer, trees, Judge(analyzer.model.config), batch_size=32)
    if analyzer.model.config.model_type == "sentibert":
        results["analysis"] = analyse(explainer, trees, Judge(analyzer.model.config), batch_size=32)
    record(f"accuracy-{Path(arguments.model).name}", None, results)


if __name__ == "__main__":
    main()
