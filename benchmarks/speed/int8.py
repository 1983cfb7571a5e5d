"""What the onnx backend's int8 changes on SST test, and how far a text's result depends on its batch."""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path
from statistics import correlation, fmean

from sentitrace.corpora.examples import Example
from sentitrace.corpora.tasks import load_task
from sentitrace.evaluation.label_matching import match_labels
from sentitrace.evaluation.scoring import score
from sentitrace.inference.explainer import Explainer
from sentitrace.inference.explanation import Explanation
from sentitrace.loading.choice import BACKENDS, ModelChoice

from ..arguments import add_data, add_model
from ..recording import record
from . import RESULTS

SEED = 42
READ_ALONE = 100


def _effects(results: Sequence[Explanation]) -> list[float]:
    effects = []
    for result in results:
        effects += [word.effect or 0 for word in result.words]
    return effects


def compare(first: Sequence[Explanation], second: Sequence[Explanation]) -> dict[str, float]:
    """How far two runs on the same texts agree."""
    pairs = list(zip(first, second, strict=True))
    gaps = [abs((left.polarity or 0) - (right.polarity or 0)) for left, right in pairs]
    return {
        "same_sentiment": fmean(left.sentiment == right.sentiment for left, right in pairs),
        "same_label": fmean(left.label == right.label for left, right in pairs),
        "mean_polarity_gap": fmean(gaps),
        "largest_polarity_gap": max(gaps),
        "effects_correlation": correlation(_effects(first), _effects(second)),
    }


def measure(explainer: Explainer, test: Sequence[Example], batched: Sequence[Explanation]) -> dict[str, object]:
    """Score a backend's results, and read a sample of the texts again, one at a time."""
    examples, matcher = match_labels(explainer.info, test)
    sample = random.Random(SEED).sample(batched, READ_ALONE)
    one_at_a_time = Explainer(explainer.backend, explainer.reader.tokenizer, batch_size=1)
    alone = one_at_a_time(result.text for result in sample)
    return {**score(explainer, examples, matcher, batched), "alone_against_batched": compare(alone, sample)}


def main() -> None:
    """Measure both backends, and compare them."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_model(parser)
    add_data(parser)
    arguments = parser.parse_args()
    test = load_task("sst5", arguments.data / "sst", ["test"]).splits["test"]
    explanations = {}
    results: dict[str, object] = {}
    for backend in BACKENDS:
        explainer = ModelChoice(arguments.model, "cpu", backend).load()
        explanations[backend] = explainer(example.text for example in test)
        results[backend] = measure(explainer, test, explanations[backend])
    results["onnx_against_torch"] = compare(explanations["torch"], explanations["onnx"])
    record(RESULTS, f"int8-{Path(arguments.model).name}", SEED, results)


if __name__ == "__main__":
    main()
