"""Texts a second through `sentitrace serve` with 16 clients, beside the same texts explained in one call."""

import argparse
import gc
import json
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from statistics import fmean, median

import psutil

from sentitrace.apps.server.running import TOKEN_VARIABLE
from sentitrace.corpora.tasks import load_task
from sentitrace.inference.explainer import Explainer
from sentitrace.inference.explanation import Explanation
from sentitrace.loading.choice import ModelChoice
from sentitrace.loading.onnx.session import thread_count

from ..arguments import add_data, add_model
from ..recording import record
from ..yelp import RAW_FILE, read_reviews
from . import RESULTS

SEED = 42
CLIENTS = 16
# A text's polarity may move this far by rounding, in a batch with other neighbours.
LARGEST_GAP = 0.25
ROUND_SIZES = {"sentences": 256, "reviews": 48}


@dataclass(frozen=True)
class Server:
    """A server on loopback."""

    process: psutil.Process
    port: int

    def cpu_seconds(self) -> float:
        """Its processor time so far."""
        times = self.process.cpu_times()
        return times.user + times.system


@dataclass
class Exchange:
    """A request's text, and then its answer and the seconds that it took."""

    text: str
    answer: bytes = b""
    seconds: float = 0.0


@dataclass
class Tally:
    """What the rounds of one kind of text add up to."""

    batch_seconds: float = 0.0
    batch_cpu_seconds: float = 0.0
    served_seconds: float = 0.0
    served_cpu_seconds: float = 0.0
    latencies: list[float] = field(default_factory=list)
    polarity_gaps: list[float] = field(default_factory=list)

    def figures(self) -> dict[str, float]:
        """`cpu_share` compares processor times, so it leaves out the server's waits, and other jobs on the machine."""
        texts = len(self.latencies)
        return {
            "texts": texts,
            "batch_texts_per_second": texts / self.batch_seconds,
            "served_texts_per_second": texts / self.served_seconds,
            "share": self.batch_seconds / self.served_seconds,
            "cpu_share": self.batch_cpu_seconds / self.served_cpu_seconds,
            "median_seconds": median(self.latencies),
            "mean_polarity_gap": fmean(self.polarity_gaps),
            "largest_polarity_gap": max(self.polarity_gaps),
        }


@contextmanager
def serving(model: str) -> Iterator[Server]:
    """The command, in a process of its own, on a free port, without a token, and with as many threads as here."""
    command = [sys.executable, "-m", "sentitrace", "serve", "--model", model, "--backend", "onnx", "--port", "0"]
    environment = {name: value for name, value in os.environ.items() if name != TOKEN_VARIABLE}
    environment["OMP_NUM_THREADS"] = str(thread_count())
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            assert process.stdout
            address = re.search(r"http://127\.0\.0\.1:(\d+)", process.stdout.readline())
            if address is None:
                raise SystemExit("sentitrace serve failed.")
            yield Server(psutil.Process(process.pid), int(address[1]))
        finally:
            process.terminate()


def exchange_all(port: int, exchanges: Sequence[Exchange]) -> None:
    """Each client keeps one connection, and takes the next text as soon as it has its last answer."""
    remaining = iter(exchanges)

    def client() -> None:
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            for exchange in remaining:
                body = json.dumps({"inputs": exchange.text})
                start = time.perf_counter()
                connection.request("POST", "/explain", body.encode())
                response = connection.getresponse()
                exchange.answer = response.read()
                exchange.seconds = time.perf_counter() - start
                if response.status != 200:
                    raise SystemExit(f"The server answered {response.status}: {exchange.answer!r}")

    with ThreadPoolExecutor(CLIENTS) as pool:
        for running in [pool.submit(client) for _ in range(CLIENTS)]:
            running.result()


def _words(result: Explanation) -> tuple[str, list[str]]:
    return result.text, [word.text for word in result.words]


def run_round(explainer: Explainer, server: Server, texts: Sequence[str], tally: Tally) -> None:
    """Explain the texts in one call and then through the server, and hold each answer to the first result."""
    start, cpu_start = time.perf_counter(), time.process_time()
    results = explainer(texts)
    tally.batch_seconds += time.perf_counter() - start
    tally.batch_cpu_seconds += time.process_time() - cpu_start

    exchanges = [Exchange(text) for text in texts]
    start, cpu_start = time.perf_counter(), server.cpu_seconds()
    exchange_all(server.port, exchanges)
    tally.served_seconds += time.perf_counter() - start
    tally.served_cpu_seconds += server.cpu_seconds() - cpu_start

    for exchange, own in zip(exchanges, results, strict=True):
        (answer,) = map(Explanation.from_dict, json.loads(exchange.answer))
        gap = abs((answer.polarity or 0) - (own.polarity or 0))
        if _words(answer) != _words(own) or gap > LARGEST_GAP:
            raise SystemExit(f"This text got another request's answer: {exchange.text!r}")
        tally.latencies.append(exchange.seconds)
        tally.polarity_gaps.append(gap)


def _corpora(data: Path) -> dict[str, list[str]]:
    """Each kind's distinct texts, shuffled."""
    sentences = load_task("sst5", data / "sst", ["test"]).splits["test"]
    corpora = {
        "sentences": sorted({example.text for example in sentences}),
        "reviews": sorted({review.text for review in read_reviews(data, RAW_FILE)}),
    }
    for texts in corpora.values():
        random.Random(SEED).shuffle(texts)
    return corpora


def main() -> None:
    """Load the model here first, so that the server finds it converted."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_model(parser)
    add_data(parser)
    parser.add_argument("--rounds", type=int, default=2, choices=range(1, 9))
    arguments = parser.parse_args()
    # As the command line sets it, so that the batch pays no more for collecting garbage than the server does.
    gc.set_threshold(100_000)
    explainer = ModelChoice(arguments.model, "cpu", "onnx").load()
    results = {}
    with serving(arguments.model) as server:
        for kind, texts in _corpora(arguments.data).items():
            run_round(explainer, server, texts[-4:], Tally())
            tally = Tally()
            size = ROUND_SIZES[kind]
            for index in range(arguments.rounds):
                run_round(explainer, server, texts[index * size : (index + 1) * size], tally)
            results[kind] = tally.figures()
    record(RESULTS, f"serving-{Path(arguments.model).name}", SEED, results)


if __name__ == "__main__":
    main()
