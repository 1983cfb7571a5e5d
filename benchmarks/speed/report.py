"""How long the report takes to open and to answer in Chromium, on a large file made from a small scored one."""

import argparse
import datetime
import os
import random
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from sentitrace.inference.explanation import Explanation
from sentitrace.prediction.scored_file import ScoredFile
from sentitrace.report.page import Report
from sentitrace.report.themes import Themes
from sentitrace.tables.grids import Row, Table

from ..recording import record
from . import RESULTS

SEED, ROUNDS = 42, 5
PRODUCTS, DAYS = 40, 730
# What is timed once the page is open, by the address that asks for it.
STEPS = {
    "open_a_count": "#?open.labelled=yes&open.sentiment=negative",
    "filter": "#?sentiment=positive",
    "search": "#?search=sound",
}
_PAINTED = """async () => {
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return document.querySelectorAll(".row").length;
}"""
_GO_TO = """(address) => new Promise((resolve) => {
  addEventListener("hashchange", () => resolve(), { once: true });
  location.hash = address;
})"""


def write_page(scored: ScoredFile, count: int, path: Path) -> None:
    """Draw `count` rows. Each gets a date, a product, a rating and an ending of its own, so that none is a repeat."""
    draws = random.Random(SEED)
    whole = dict(scored.whole_results(range(len(scored.results))))
    sources = draws.choices(range(len(whole)), k=count)
    results = []
    rows: list[Row] = []
    for number, source in enumerate(sources):
        results.append(replace(whole[source], text=f"{whole[source].text} {number}"))
        day = datetime.date(2024, 1, 1) + datetime.timedelta(days=draws.randrange(DAYS))
        rows.append(("", {"date": day, "product": f"Model {draws.randrange(PRODUCTS)}", "rating": draws.randint(1, 5)}))

    def results_at(indices: Container[int]) -> Iterator[tuple[int, Explanation]]:
        return ((index, result) for index, result in enumerate(results) if index in indices)

    themes = Themes(chain.from_iterable(result.opinions for result in results), sorted(scored.headings))
    report = Report(Table("large", ["date", "product", "rating"], rows.__iter__), scored.subject, themes)
    for result in results:
        report.add(result)
    report.write(path, results_at)


def time_page(browser: Browser, path: Path) -> Iterator[tuple[str, float]]:
    """The seconds until the page is painted in a new tab, and then likewise for each step.

    Each is given by the clock, and in the processor time of the page's own thread, which other work does not lengthen.
    """
    page = browser.new_page()
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    busy_before = 0.0
    for step, address in {"open": None, **STEPS}.items():
        start = time.perf_counter()
        if address is None:
            page.goto(path.as_uri())
        else:
            page.evaluate(_GO_TO, address)
        if not page.evaluate(_PAINTED):
            raise SystemExit("The page lists no rows.")
        yield f"{step}_seconds", time.perf_counter() - start
        metrics = {metric["name"]: metric["value"] for metric in tools.send("Performance.getMetrics")["metrics"]}
        yield f"{step}_cpu_seconds", metrics["TaskDuration"] - busy_before
        busy_before = metrics["TaskDuration"]
    page.close()


def main() -> None:
    """The median of some rounds counts."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scored", type=Path, help="The JSON Lines or Parquet that `sentitrace predict` wrote.")
    parser.add_argument("--rows", type=int, default=50_000, help="The large file's.")
    arguments = parser.parse_args()
    times = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "report.html")
        write_page(ScoredFile(arguments.scored), arguments.rows, path)
        megabytes = path.stat().st_size / 2**20
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(ROUNDS):
            for step, seconds in time_page(browser, path):
                times[step].append(seconds)
        version = browser.version
        load, _, _ = os.getloadavg()
    medians = {step: statistics.median(seconds) for step, seconds in times.items()}
    results = {"rows": arguments.rows, "megabytes": megabytes, "chromium": version, "load": load, **medians}
    record(RESULTS, "report", SEED, results)


if __name__ == "__main__":
    main()
