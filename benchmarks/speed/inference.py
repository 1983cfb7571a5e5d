"""Texts a second, latency, cold start, memory and accuracy: ours and the peers, taking turns in one run.

Each round is a run of neighbours in a corpus sorted by length, so every contestant gets the batches that sorting a
large file would give it.
"""

import argparse
import gc
import json
import random
import subprocess
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from statistics import fmean, median

from ..arguments import add_data
from ..recording import record
from . import RESULTS, contestants
from .contestants import CLASSIFIERS, PEERS, Contestant
from .corpora import Sample, read_corpora, spaced_rounds

SEED = 42
ROUND_SIZES = {"sst": 32, "yelp": 4}
# A peer runs at each, and its best counts.
BATCH_SIZES = {"sst": (8, 32), "yelp": (1, 4)}
UNTRAINED = ("pipeline roberta-base", "pipeline minilm", "int8 roberta-base")
LATENCY_TEXTS = 15
COLD_START_TEXTS = 33

Contestants = Mapping[str, Contestant]


@dataclass
class Tally:
    """A contestant's seconds in each round, and whether it had the side of each polar text."""

    seconds: list[float] = field(default_factory=list)
    right: list[bool] = field(default_factory=list)

    def take_turn(self, contestant: Contestant, samples: list[Sample]) -> None:
        """Time one round."""
        texts = [sample.text for sample in samples]
        start = time.perf_counter()
        polarities = contestant(texts)
        self.seconds.append(time.perf_counter() - start)
        for polarity, sample in zip(polarities, samples, strict=True):
            if sample.side != 0:
                self.right.append(polarity * sample.side > 0)


def _race(entrants: Contestants, rounds: list[list[Sample]]) -> dict[str, Tally]:
    """Each round draws its order of turns."""
    tallies = {name: Tally() for name in entrants}
    draws = random.Random(SEED)
    for samples in rounds:
        for name in draws.sample(list(entrants), len(entrants)):
            tallies[name].take_turn(entrants[name], samples)
    return tallies


def _at_each_batch_size(classifiers: Contestants, corpus: str) -> Contestants:
    """The classifiers, with each peer entered once for each batch size, as "NAME/SIZE"."""
    entrants = {name: contestant for name, contestant in classifiers.items() if name not in PEERS}
    for name, make in PEERS.items():
        for batch_size in BATCH_SIZES[corpus]:
            entrants[f"{name}/{batch_size}"] = make(batch_size)
    return entrants


def _best_entry(name: str, tallies: Mapping[str, Tally], texts: int) -> dict[str, object]:
    """A classifier's figures at its fastest batch size."""
    entries = [entry for entry in tallies if entry.partition("/")[0] == name]
    fastest = min(entries, key=lambda entry: sum(tallies[entry].seconds))
    tally = tallies[fastest]
    batch_size = fastest.partition("/")[2]
    has_accuracy = name not in UNTRAINED and bool(tally.right)
    return {
        "texts_per_second": texts / sum(tally.seconds),
        "two_way_accuracy": fmean(tally.right) if has_accuracy else None,
        "batch_size": int(batch_size) if batch_size else None,
        "seconds_by_round": tally.seconds,
    }


def _throughput(classifiers: Contestants, corpus: str, samples: list[Sample], count: int) -> dict[str, object]:
    rounds = spaced_rounds(samples, ROUND_SIZES[corpus], count)
    tallies = _race(_at_each_batch_size(classifiers, corpus), rounds)
    timed = list(chain.from_iterable(rounds))
    polar = [sample for sample in timed if sample.side != 0]
    figures = {name: _best_entry(name, tallies, len(timed)) for name in classifiers}
    return {"texts": len(timed), "polar": len(polar), "by": figures}


def _cold_start(name: str, texts: list[str]) -> dict[str, float]:
    """In a new process, with the downloads and any conversion already cached."""
    program = [sys.executable, "-m", contestants.__name__, name]
    start = time.perf_counter()
    with subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdin and process.stdout
        json.dump(texts, process.stdin)
        process.stdin.close()
        process.stdout.readline()
        seconds = time.perf_counter() - start
        peak_kilobytes = process.stdout.readline()
    if process.returncode:
        raise SystemExit(f"{name} failed.")
    return {"seconds_to_first_answer": seconds, "peak_megabytes": int(peak_kilobytes) / 1024}


def _one_text(classifiers: Contestants, samples: list[Sample]) -> dict[str, dict[str, float]]:
    """Each classifier's latency, and its cold start on texts of middling length."""
    middle = len(samples) // 2
    texts = [sample.text for sample in samples[middle : middle + COLD_START_TEXTS]]
    cold_starts = {name: _cold_start(name, texts) for name in classifiers}
    chosen = random.Random(SEED).sample(samples, LATENCY_TEXTS)
    tallies = _race(classifiers, [[sample] for sample in chosen])
    return {name: {"median_seconds": median(tallies[name].seconds), **cold_starts[name]} for name in classifiers}


def main() -> None:
    """Load every contestant once before the cold starts, which fills the caches."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_data(parser)
    parser.add_argument("--rounds", type=int, default=6)
    arguments = parser.parse_args()
    corpora = read_corpora(arguments.data)
    classifiers = {name: make() for name, make in CLASSIFIERS.items()}
    for contestant in classifiers.values():
        contestant(["Warm up."])
    # The contestants' libraries hold millions of objects, which a full collection would search on one's time.
    gc.freeze()
    results = {
        "has_vnni": "vnni" in Path("/proc/cpuinfo").read_text(),
        "one_text": _one_text(classifiers, corpora["sst"]),
        "throughput": {name: _throughput(classifiers, name, corpora[name], arguments.rounds) for name in corpora},
    }
    record(RESULTS, "speed", SEED, results)


if __name__ == "__main__":
    main()
