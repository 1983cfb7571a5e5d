"""Where the onnx backend's time goes: to the encoder, to the heads' graphs, or to our own code around them.

It runs on one thread, so that nothing overlaps, and counts processor time.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch

import sentitrace
from sentitrace.loading.onnx import STATES
from sentitrace.loading.onnx.session import Session

from ..arguments import add_data, add_model
from ..recording import record
from . import RESULTS
from .corpora import read_corpora

TEXTS = {"sst": 200, "yelp": 24}


def time_shares(analyzer: sentitrace.Analyzer, texts: list[str]) -> dict[str, float]:
    """Each part's share of one call."""
    seconds: dict[str, float] = defaultdict(float)
    run = Session.__call__

    def timed(session: Session, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        start = time.process_time()
        outputs = run(session, arrays)
        seconds["encoder" if STATES[0] in outputs else "heads"] += time.process_time() - start
        return outputs

    with patch.object(Session, "__call__", timed):
        start = time.process_time()
        analyzer(texts)
        total = time.process_time() - start
    seconds["own_code"] = total - sum(seconds.values())
    return {part: spent / total for part, spent in seconds.items()}


def main() -> None:
    """Time texts of all lengths."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_model(parser)
    add_data(parser)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    analyzer = sentitrace.load(arguments.model, backend="onnx")
    analyzer("Warm up.")
    results = {}
    for corpus, samples in read_corpora(arguments.data).items():
        step = len(samples) // TEXTS[corpus]
        results[corpus] = time_shares(analyzer, [sample.text for sample in samples[step // 2 :: step]])
    record(RESULTS, f"shares-{Path(arguments.model).name}", None, results)


if __name__ == "__main__":
    main()
