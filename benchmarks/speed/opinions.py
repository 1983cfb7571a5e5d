"""What opinions add to the time of a whole explanation, on sentences and on whole reviews."""

import argparse
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sentitrace.corpora.marked_texts import read_marked_texts
from sentitrace.inference.explainer import Explainer
from sentitrace.loading.choice import ModelChoice

from ..arguments import add_data, add_model
from ..recording import record
from ..yelp import read_reviews
from . import RESULTS

SENTENCES, REVIEWS, ROUNDS = 100, 12, 5


def added_share(explainer: Explainer, texts: Sequence[str]) -> float:
    """Runs with and without opinions take turns, and the best time of each counts."""
    whole = explainer.info
    times: dict[bool, list[float]] = {True: [], False: []}
    for _ in range(ROUNDS):
        for has_opinions, seconds in times.items():
            explainer.info = replace(whole, has_opinions=has_opinions)
            start = time.perf_counter()
            explainer(texts)
            seconds.append(time.perf_counter() - start)
    explainer.info = whole
    return min(times[True]) / min(times[False]) - 1


def main() -> None:
    """Time a model on torch. On ONNX, one graph holds both the opinion head and the effect head."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_model(parser)
    add_data(parser)
    arguments = parser.parse_args()
    marked = read_marked_texts(arguments.data / "opinions" / "aste_14res_train.jsonl")
    reviews = read_reviews(arguments.data, "yelp_valid_raw.jsonl")
    kinds = {
        "sentences": [sentence.text for sentence in marked[:SENTENCES]],
        "reviews": [review.text for review in reviews[:REVIEWS]],
    }
    explainer = ModelChoice(arguments.model, "cpu").load()
    results = {"torch": {kind: added_share(explainer, texts) for kind, texts in kinds.items()}}
    record(RESULTS, f"opinions-{Path(arguments.model).name}", None, results)


if __name__ == "__main__":
    main()
