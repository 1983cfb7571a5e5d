"""Texts a second, latency, cold start, memory and accuracy: ours and the peers, taking turns in one run.

Each round is a run of neighbours in a corpus sorted by length, so every contestant gets the batches that sorting a
large file would give it.
"""

import argparse
import json
import random
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median
from typing import Any

import contestants
from contestants import CLASSIFIERS, EXPLAINERS, ROBERTA, STOCK, Contestant, stock
from recording import record
from transformers import AutoTokenizer

from sentitrace.corpora.tasks import load_task

SEED = 42
# A text, and its side: -1, 0 or 1.
Round = list[tuple[str, int]]
ROUND_SIZES = {"sst": 32, "yelp": 4}
# The stock pipeline runs at each, and its best counts.
BATCH_SIZES = {"sst": (8, 32), "yelp": (1, 4)}
# The slow explainers get one text from each of these places in the order of length.
EXPLAINED = {"sst": (0.25, 0.5), "yelp": (0.15,)}
REFERENCE = "sentibert-roberta torch"
LATENCY_TEXTS = 15


def _corpora(data: Path) -> dict[str, Round]:
    """Each corpus, shortest text first."""
    sides = {"very negative": -1, "negative": -1, "neutral": 0, "positive": 1, "very positive": 1}
    reviews = map(json.loads, (data / "reviews" / "yelp_valid_raw.jsonl").read_text(encoding="utf-8").splitlines())
    corpora = {
        "sst": [(row.text, sides[str(row.label)]) for row in load_task("sst5", data / "sst", ["test"]).splits["test"]],
        "yelp": [(row["text"], (row["stars"] > 3) - (row["stars"] < 3)) for row in reviews],
    }
    tokenizer = AutoTokenizer.from_pretrained(ROBERTA)
    return {name: sorted(rows, key=lambda row: len(tokenizer.tokenize(row[0]))) for name, rows in corpora.items()}


def _timed(contestant: Contestant, texts: list[str]) -> tuple[float, list[float]]:
    start = time.perf_counter()
    polarities = contestant(texts)
    return time.perf_counter() - start, polarities


def _race(field: dict[str, Contestant], rounds: list[Round]) -> tuple[dict[str, list[float]], dict[str, float]]:
    """Each contestant's seconds in each round, and its two-way accuracy. Each round draws its order of turns."""
    seconds, hits, draws = defaultdict(list), defaultdict[str, list[bool]](list), random.Random(SEED)
    for rows in rounds:
        for name in draws.sample(list(field), len(field)):
            spent, polarities = _timed(field[name], [text for text, _ in rows])
            seconds[name].append(spent)
            hits[name] += [polarity * side > 0 for polarity, (_, side) in zip(polarities, rows, strict=True) if side]
    return seconds, {name: fmean(own or [0]) for name, own in hits.items()}


def _throughput(field: dict[str, Contestant], corpus: str, rows: Round, count: int) -> dict[str, Any]:
    size = ROUND_SIZES[corpus]
    starts = [int((index + 0.5) * len(rows) / count - size / 2) for index in range(count)]
    rounds = [rows[start : start + size] for start in starts]
    batched = {
        f"pipeline {short}/{batch}": stock(name, batch)
        for short, name in STOCK.items()
        for batch in BATCH_SIZES[corpus]
    }
    seconds, accuracy = _race({name: one for name, one in field.items() if "pipeline" not in name} | batched, rounds)
    results = {}
    for name in field:
        best = min((key for key in seconds if key.partition("/")[0] == name), key=lambda key: sum(seconds[key]))
        is_trained = name not in ("pipeline roberta-base", "pipeline minilm")
        results[name] = {
            "texts_per_second": size * count / sum(seconds[best]),
            "two_way_accuracy": accuracy[best] if is_trained else None,
            "batch_size": int(best.partition("/")[2] or 0) or None,
            "seconds_by_round": seconds[best],
        }
    return {"texts": size * count, "polar": sum(side != 0 for own in rounds for _, side in own), "by": results}


def _explainers(field: dict[str, Contestant], corpus: str, rows: Round) -> dict[str, float]:
    """Seconds for one text, alone."""
    seconds, _ = _race(field, [[rows[int(place * len(rows))]] for place in EXPLAINED[corpus]])
    return {name: fmean(own) for name, own in seconds.items()}


def _cold_start(name: str, texts: list[str]) -> dict[str, float]:
    """In a new process, with the downloads and any conversion already cached."""
    start, program = time.perf_counter(), [sys.executable, contestants.__file__, name]
    with subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdin and process.stdout
        json.dump(texts, process.stdin)
        process.stdin.close()
        process.stdout.readline()
        first = time.perf_counter() - start
        peak = process.stdout.readline()
    if process.returncode:
        raise SystemExit(f"{name} failed.")
    return {"seconds_to_first_answer": first, "peak_megabytes": int(peak) / 1024}


def main() -> None:
    """Load every contestant once before the cold starts, which fills the caches."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder of the public data sets.")
    parser.add_argument("--rounds", type=int, default=10)
    arguments = parser.parse_args()
    corpora = _corpora(arguments.data)
    middle = [text for text, _ in corpora["sst"][len(corpora["sst"]) // 2 :][:33]]
    field = {name: make() for name, make in CLASSIFIERS.items()}
    slow = {name: make() for name, make in EXPLAINERS.items()}
    for contestant in [*field.values(), *slow.values()]:
        contestant(["Warm up."])
    cold = {name: _cold_start(name, middle) for name in CLASSIFIERS}
    latencies, _ = _race(field, [[row] for row in random.Random(SEED).sample(corpora["sst"], LATENCY_TEXTS)])
    results = {
        "one_text": {name: {"median_seconds": median(latencies[name])} | cold[name] for name in field},
        "throughput": {name: _throughput(field, name, rows, arguments.rounds) for name, rows in corpora.items()},
        "explainers": {
            name: _explainers(slow | {REFERENCE: field[REFERENCE]}, name, rows) for name, rows in corpora.items()
        },
    }
    record("speed", SEED, results)


if __name__ == "__main__":
    main()
