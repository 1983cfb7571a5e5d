"""What the onnx backend's int8 changes on SST test, and how far a text's result depends on its batch."""

import argparse
import random
from pathlib import Path
from statistics import correlation, fmean

from recording import record

from sentitrace.corpora.tasks import load_task
from sentitrace.evaluation.label_matching import match_labels
from sentitrace.evaluation.scoring import score
from sentitrace.inference.explainer import Explainer
from sentitrace.inference.explanation import Explanation
from sentitrace.loading.choice import BACKENDS, ModelChoice

SEED = 42
BATCH_SIZE = 32
READ_ALONE = 100


def compare(first: list[Explanation], second: list[Explanation]) -> dict[str, float]:
    """How far two runs on the same texts agree."""
    pairs = list(zip(first, second, strict=True))
    gaps = [abs((one.polarity or 0) - (other.polarity or 0)) for one, other in pairs]
    effects = ([word.effect or 0 for result in run for word in result.words] for run in (first, second))
    return {
        "same_sentiment": fmean(one.sentiment == other.sentiment for one, other in pairs),
        "same_label": fmean(one.label == other.label for one, other in pairs),
        "mean_polarity_gap": fmean(gaps),
        "largest_polarity_gap": max(gaps),
        "effects_correlation": correlation(*effects),
    }


def main() -> None:
    """Score both backends, and read a sample of the texts again, one at a time."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data", type=Path, help="The folder of the public data sets.")
    arguments = parser.parse_args()
    test = load_task("sst5", arguments.data / "sst", ["test"]).splits["test"]
    sample, runs, results = random.Random(SEED).sample(range(len(test)), READ_ALONE), [], {}
    for backend in BACKENDS:
        explainer = Explainer(*ModelChoice(arguments.model, "cpu", backend).load())
        examples, judge = match_labels(explainer.model.config, test)
        runs.append(batched := explainer([example.text for example in examples], BATCH_SIZE))
        alone = explainer([examples[index].text for index in sample], 1)
        results[backend] = score(explainer, examples, judge, BATCH_SIZE, batched)
        results[backend]["alone_against_batched"] = compare(alone, [batched[index] for index in sample])
    record(f"int8-{Path(arguments.model).name}", SEED, results | {"onnx_against_torch": compare(*runs)})


if __name__ == "__main__":
    main()
