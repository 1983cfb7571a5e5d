"""How often the stock text-classification pipeline, without sentitrace, gives our label on SST dev.

They can differ because the stock tokenizer gives no words, so SentiBERT parses subwords instead.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from recording import record

import sentitrace
from sentitrace.corpora.tasks import load_task
from sentitrace.hub.exporting import export_model

STOCK = """
import json, sys
sys.modules["sentitrace"] = None
from transformers import pipeline
classify = pipeline("text-classification", sys.argv[1], trust_remote_code=True)
print(json.dumps([result["label"] for result in classify(json.load(sys.stdin), batch_size=32)]))
"""


def main() -> None:
    """Export each model, and compare the two ways of running it."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder of the public data sets.")
    parser.add_argument("models", nargs="+")
    arguments = parser.parse_args()
    texts = sorted((row.text for row in load_task("sst5", arguments.data, ["dev"]).splits["dev"]), key=len)
    agreement = {}
    for model in arguments.models:
        with tempfile.TemporaryDirectory() as folder:
            export_model(model, Path(folder))
            program = [sys.executable, "-c", STOCK, folder]
            stock = subprocess.run(program, input=json.dumps(texts), stdout=subprocess.PIPE, text=True, check=True)
        pairs = zip(json.loads(stock.stdout), sentitrace.load(model)(texts), strict=True)
        agreement[model] = sum(label == result.label for label, result in pairs) / len(texts)
    record("stock-pipeline", None, {"sentences": len(texts), "agreement": agreement})


if __name__ == "__main__":
    main()
