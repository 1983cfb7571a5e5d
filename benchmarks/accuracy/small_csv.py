"""What default settings make of a small labelled file: 800 review sentences of two classes, on MiniLM."""

import argparse
import csv
import json
import random
import tempfile
from pathlib import Path

from sentitrace.training.program import run_training

from ..arguments import add_data
from ..recording import record
from . import RESULTS

SEED = 42
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
TRAINING_ROWS = 800


def polar_sentences(data: Path) -> list[tuple[str, str]]:
    """VADER's product review sentences whose mean valence, from -4 to 4, is at least 1 either way."""
    valences = {}
    for line in (data / "domains" / "vader_amazon.tsv").read_text(encoding="utf-8").splitlines():
        _, valence, text = line.split("\t", 2)
        valences[text] = float(valence)
    polar = [text for text, valence in valences.items() if abs(valence) >= 1]
    return [(text, "positive" if valences[text] > 0 else "negative") for text in polar]


def _write_csv(path: Path, rows: list[tuple[str, str]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "label"), *rows])


def _train_and_test(model_type: str, folder: Path) -> dict[str, float]:
    output = folder / model_type
    model = ["--model_name_or_path", ENCODER, "--model_type", model_type]
    files = ["--train_file", str(folder / "train.csv"), "--test_file", str(folder / "test.csv")]
    run_training([*model, *files, "--do_train", "--do_predict", "--output_dir", str(output)])
    return json.loads((output / "test_results.json").read_text())


def main() -> None:
    """Train each model on a random 800 rows, and test it on the rest."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_data(parser)
    rows = polar_sentences(parser.parse_args().data)
    random.Random(SEED).shuffle(rows)
    with tempfile.TemporaryDirectory() as folder:
        _write_csv(Path(folder, "train.csv"), rows[:TRAINING_ROWS])
        _write_csv(Path(folder, "test.csv"), rows[TRAINING_ROWS:])
        results = {model_type: _train_and_test(model_type, Path(folder)) for model_type in ("sentibert", "tracenet")}
    record(RESULTS, "small-csv", SEED, results)


if __name__ == "__main__":
    main()
