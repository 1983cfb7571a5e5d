"""What the onnx backend's int8 changes, and how far a text's result depends on its batch."""

import argparse
import random
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from statistics import correlation, fmean

import sentitrace
from sentitrace.corpora.marked_texts import read_marked_texts
from sentitrace.corpora.tasks import load_task
from sentitrace.evaluation.opinions import as_mark, opinion_f1s
from sentitrace.inference.explanation import Explanation
from sentitrace.loading.choice import BACKENDS

from ..accuracy.opinions import BY_PEOPLE
from ..arguments import add_data, add_model
from ..recording import record
from ..yelp import RAW_FILE, read_reviews
from . import RESULTS

SEED = 42
SENTENCES, REVIEWS, MARKED, READ_ALONE = 800, 60, 800, 40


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


def main() -> None:
    """Measure both backends on samples of sentences, of reviews and of marked opinions, and compare them."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_model(parser)
    add_data(parser)
    arguments = parser.parse_args()
    data = arguments.data
    draws = random.Random(SEED)
    sentences = draws.sample(load_task("sst5", data / "sst", ["test"]).splits["test"], SENTENCES)
    reviews = draws.sample(read_reviews(data, RAW_FILE), REVIEWS)
    sets = [read_marked_texts(data / "opinions" / f"{name}.jsonl") for name in BY_PEOPLE["dev"]]
    marked = draws.sample(list(chain.from_iterable(sets)), MARKED)

    on_sentences, on_reviews = {}, {}
    results: dict[str, object] = {}
    for backend in BACKENDS:
        analyzer = sentitrace.load(arguments.model, "cpu", backend)
        on_sentences[backend] = batched = analyzer(example.text for example in sentences)
        on_reviews[backend] = analyzer(review.text for review in reviews)
        found = [list(map(as_mark, result.opinions)) for result in analyzer(one.text for one in marked)]
        alone = [analyzer(result.text) for result in batched[:READ_ALONE]]
        results[backend] = {
            "accuracy": fmean(result.label == one.label for result, one in zip(batched, sentences, strict=True)),
            "opinions": opinion_f1s(found, [one.marks for one in marked]),
            "alone_against_batched": compare(alone, batched[:READ_ALONE]),
        }
    results["onnx_against_torch"] = compare(on_sentences["torch"], on_sentences["onnx"])
    results["onnx_against_torch_on_reviews"] = compare(on_reviews["torch"], on_reviews["onnx"])
    record(RESULTS, f"int8-{Path(arguments.model).name}", SEED, results)


if __name__ == "__main__":
    main()
