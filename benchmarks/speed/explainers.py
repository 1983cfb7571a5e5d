"""Seconds to explain one text: our whole explanation, and the peers' word attributions at their defaults."""

import argparse
import time
from statistics import fmean

from ..arguments import add_data
from ..recording import record
from . import RESULTS
from .contestants import CLASSIFIERS, EXPLAINERS, Contestant
from .corpora import read_corpora

REFERENCE = "sentibert-roberta torch"
# They are slow, so they get one text from each of these places in the order of length.
PLACES = {"sst": (0.25, 0.5), "yelp": (0.15,)}


def _seconds(explainer: Contestant, text: str) -> float:
    start = time.perf_counter()
    explainer([text])
    return time.perf_counter() - start


def main() -> None:
    """Time each on each text, alone."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_data(parser)
    corpora = read_corpora(parser.parse_args().data)
    explainers = {name: make() for name, make in (EXPLAINERS | {REFERENCE: CLASSIFIERS[REFERENCE]}).items()}
    for explainer in explainers.values():
        explainer(["Warm up."])
    results = {}
    for corpus, samples in corpora.items():
        texts = [samples[int(place * len(samples))].text for place in PLACES[corpus]]
        results[corpus] = {name: fmean(_seconds(one, text) for text in texts) for name, one in explainers.items()}
    record(RESULTS, "explainers", None, results)


if __name__ == "__main__":
    main()
