"""Exact-match triplet F1 of a new opinion head that learns from one of the ASTE training sets alone.

The head is fitted on a frozen model, as --fit_opinions does, and scored on that set's dev split.
"""

import argparse
from pathlib import Path

from sentitrace.corpora.marked_texts import read_marked_texts
from sentitrace.evaluation.opinions import score_opinions
from sentitrace.inference.explainer import Explainer
from sentitrace.inference.predictor import DEFAULT_BATCH_SIZE
from sentitrace.loading.models import load_model
from sentitrace.modeling.torch_backend import TorchBackend
from sentitrace.training.heads.opinions import fit_opinions

from ..arguments import add_data, add_model
from ..recording import record
from . import RESULTS

SEED = 42
SETS = ("aste_14res", "aste_14lap")


def main() -> None:
    """Fit and score a head for each set."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_model(parser)
    add_data(parser)
    parser.add_argument("--bf16", action="store_true", help="Fit in bfloat16, which is faster on some processors.")
    arguments = parser.parse_args()
    folder = arguments.data / "opinions"
    model, tokenizer = load_model(arguments.model)
    results = {}
    for name in SETS:
        model._remove_opinion_head()
        training = read_marked_texts(folder / f"{name}_train.jsonl")
        fit_opinions(model, tokenizer, training, DEFAULT_BATCH_SIZE, SEED, arguments.bf16)
        explainer = Explainer(TorchBackend(model), tokenizer)
        results[name] = score_opinions(explainer, read_marked_texts(folder / f"{name}_dev.jsonl"))
    record(RESULTS, f"aste-{Path(arguments.model).name}", SEED, results)


if __name__ == "__main__":
    main()
