"""How often the stock text-classification pipeline, without sentitrace, gives our label on SST dev.

They can differ because the stock tokenizer gives no words, so SentiBERT parses subwords instead.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean

import sentitrace
from sentitrace.corpora.tasks import load_task
from sentitrace.hub.exporting import export_model

from ..arguments import add_data
from ..recording import record
from . import RESULTS

STOCK = """
import json, sys
sys.modules["sentitrace"] = None
from transformers import pipeline
classify = pipeline("text-classification", sys.argv[1], trust_remote_code=True)
print(json.dumps([result["label"] for result in classify(json.load(sys.stdin), batch_size=32)]))
"""


def _stock_labels(model: str, texts: list[str]) -> list[str]:
    """From an export of the model, in a process that cannot import sentitrace."""
    with tempfile.TemporaryDirectory() as folder:
        export_model(model, Path(folder))
        program = [sys.executable, "-c", STOCK, folder]
        process = subprocess.run(program, input=json.dumps(texts), stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(process.stdout)


def _agreement(model: str, texts: list[str]) -> float:
    stock_labels = _stock_labels(model, texts)
    results = sentitrace.load(model)(texts)
    return fmean(result.label == label for result, label in zip(results, stock_labels, strict=True))


def main() -> None:
    """Export each model, and compare the two ways of running it."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_data(parser)
    parser.add_argument("models", nargs="+")
    arguments = parser.parse_args()
    examples = load_task("sst5", arguments.data, ["dev"]).splits["dev"]
    texts = sorted((example.text for example in examples), key=len)
    agreement = {model: _agreement(model, texts) for model in arguments.models}
    record(RESULTS, "stock-pipeline", None, {"sentences": len(texts), "agreement": agreement})


if __name__ == "__main__":
    main()
