"""The time and peak memory of `sentitrace predict` with a report, on a file and on one with ten times the rows."""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ..arguments import add_data, add_model
from ..recording import record
from . import RESULTS

SEED = 42


def measure(model: str, rows: list[list[str]], folder: Path) -> dict[str, float]:
    """Run the command in a process of its own."""
    source = folder / f"{len(rows)}.csv"
    with source.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["text", "product"], *rows])
    options = ["-o", str(folder / "scored.csv"), "--report", str(folder / "report.html"), "--group-by", "product"]
    command = [sys.executable, "-m", "sentitrace", "predict", str(source), "--model", model, "--aspect", "sound"]
    start = time.perf_counter()
    with subprocess.Popen([*command, *options]) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("sentitrace predict failed.")
    return {
        "rows": len(rows),
        "seconds": time.perf_counter() - start,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "peak_megabytes": usage.ru_maxrss / 1024,
        "report_megabytes": (folder / "report.html").stat().st_size / 2**20,
    }


def _read_reviews(data: Path) -> list[list[str]]:
    """Each Alexa review's text and product."""
    with (data / "exports" / "amazon_alexa.tsv").open(encoding="utf-8-sig", newline="") as file:
        return [[row["verified_reviews"], row["variation"]] for row in csv.DictReader(file, delimiter="\t")]


def main() -> None:
    """Draw the rows from the Alexa reviews. A run on one row measures the start, which the ratio leaves out."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_model(parser)
    add_data(parser)
    parser.add_argument("--rows", type=int, default=1000, help="The smaller file's.")
    arguments = parser.parse_args()
    reviews = _read_reviews(arguments.data)
    draws = random.Random(SEED)
    counts = (1, arguments.rows, 10 * arguments.rows)
    with tempfile.TemporaryDirectory() as folder:
        runs = [measure(arguments.model, draws.choices(reviews, k=count), Path(folder)) for count in counts]
    start, small, large = runs
    results = {
        "runs": runs,
        "time_ratio": (large["cpu_seconds"] - start["cpu_seconds"]) / (small["cpu_seconds"] - start["cpu_seconds"]),
        "memory_ratio": large["peak_megabytes"] / small["peak_megabytes"],
    }
    record(RESULTS, f"scaling-{Path(arguments.model).name}", SEED, results)


if __name__ == "__main__":
    main()
