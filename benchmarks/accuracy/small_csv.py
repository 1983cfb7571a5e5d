"""What default settings make of a small labelled file: 800 review sentences of two classes, on MiniLM."""

import argparse
import csv
import json
import random
import tempfile
from pathlib import Path

from recording import record

from sentitrace.training.program import run_training

SEED = 42
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
TRAINING_ROWS = 800


def polar_sentences(data: Path) -> list[tuple[str, str]]:
    """VADER's product review sentences whose mean valence, from -4 to 4, is at least 1 either way."""
    lines = (data / "domains" / "vader_amazon.tsv").read_text(encoding="utf-8").splitlines()
    rated = {text: float(valence) for _, valence, text in (line.split("\t", 2) for line in lines)}
    return [(text, "positive" if valence > 0 else "negative") for text, valence in rated.items() if abs(valence) >= 1]


def main() -> None:
    """Train each model on a random 800 rows, and test it on the rest."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder of the public data sets.")
    rows = polar_sentences(parser.parse_args().data)
    random.Random(SEED).shuffle(rows)
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        options = ["--model_name_or_path", ENCODER, "--do_train", "--do_predict"]
        for split, part in {"train": rows[:TRAINING_ROWS], "test": rows[TRAINING_ROWS:]}.items():
            with Path(folder, f"{split}.csv").open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([("text", "label"), *part])
            options += [f"--{split}_file", file.name]
        for kind in ("sentibert", "tracenet"):
            run_training([*options, "--model_type", kind, "--output_dir", str(Path(folder, kind))])
            results[kind] = json.loads(Path(folder, kind, "test_results.json").read_text())
    record("small-csv", SEED, results)


if __name__ == "__main__":
    main()
