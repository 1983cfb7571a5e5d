"""`evaluate --explanations` on three kinds of text that nothing was fitted on. Run recipes/prepare_data.py first."""

import argparse
from pathlib import Path

import torch
from recording import record

import sentitrace
from sentitrace.corpora.labelled_files import read_rows
from sentitrace.corpora.rationales import read_rationales
from sentitrace.evaluation.faithfulness import SEED, choose_cases, score_explanations
from sentitrace.evaluation.rankings import available_methods
from sentitrace.inference.explainer import Explainer
from sentitrace.tables.columns import Columns

TEXTS = 50
BATCH_SIZE = 32
# The others are slow, so only the film sentences get them.
QUICK_METHODS = ("effects", "locator_3", "leave_one_out")


def main() -> None:
    """Measure on SST sentences and tweets, whose words people have marked, and on restaurant sentences."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data", type=Path, help="The folder of the public data sets.")
    parser.add_argument("--bf16", action="store_true", help="Run the encoder under autocast, for every method.")
    arguments = parser.parse_args()
    marked = arguments.data / "rationales"
    sets = {
        "films": (marked / "fair_rationales_sst.jsonl", lambda row: row["sst_split"] != "train"),
        "tweets": (marked / "tweet_sentiment_extraction_train.csv", lambda row: row["sentiment"] != "neutral"),
        "restaurants": (Path("runs", "data", "dynasent_r1_test.jsonl"), lambda row: row["label"] != "neutral"),
    }
    analyzer = sentitrace.load(arguments.model)
    autocast = torch.autocast(analyzer.model.device.type, torch.bfloat16, enabled=arguments.bf16)
    analyzer.model.encoder.forward = autocast(analyzer.model.encoder.forward)
    explainer, methods = Explainer(analyzer.model, analyzer.processor.tokenizer), available_methods(analyzer.model)
    results = {}
    for name, (path, is_wanted) in sets.items():
        texts = [row["text"] for _, row in read_rows(path, Columns()) if is_wanted(row)]
        cases = choose_cases(explainer, texts, TEXTS, BATCH_SIZE)
        chosen = {key: method for key, method in methods.items() if name == "films" or key in QUICK_METHODS}
        results[name] = score_explanations(explainer, cases, read_rationales(path, Columns()), BATCH_SIZE, chosen)
    record(f"explanations-{Path(arguments.model).name}", SEED, results)


if __name__ == "__main__":
    main()
