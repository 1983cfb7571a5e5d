"""`evaluate --explanations` on four kinds of text that nothing was fitted on. Run recipes/prepare_data.py first."""

import argparse
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from sentitrace.corpora.labelled_files import read_rows
from sentitrace.corpora.rationales import read_rationales
from sentitrace.evaluation.explanations.faithfulness import SEED, choose_cases, score_explanations
from sentitrace.evaluation.explanations.rankings import available_methods
from sentitrace.inference.explainer import Explainer
from sentitrace.tables.columns import Columns

from ..arguments import add_data, add_model
from ..recording import record
from ..yelp import RAW_FILE, read_reviews
from . import RESULTS
from .precision import add_precision, load_explainer

TEXTS = 50
# Leave-one-out costs the square of a text's length, so whole reviews are fewer, and none of the longest.
REVIEWS = 25
REVIEW_WORDS = range(40, 101)
# The others are slow, so only the film sentences get them.
QUICK_METHODS = ("effects", "locator_3", "leave_one_out")


@dataclass(frozen=True)
class Source:
    """A file of texts, less the rows that have the value `left_out` in `column`."""

    path: Path
    column: str
    left_out: str
    gets_slow_methods: bool = False


def measure(explainer: Explainer, source: Source) -> Mapping[str, object]:
    """Score each method on a sample of the source's texts."""
    rows = [row for _, row in read_rows(source.path, Columns())]
    texts = [str(row["text"]) for row in rows if row[source.column] != source.left_out]
    cases = choose_cases(explainer, texts, TEXTS)
    methods = available_methods(explainer)
    if not source.gets_slow_methods:
        methods = {name: method for name, method in methods.items() if name in QUICK_METHODS}
    return score_explanations(explainer, cases, read_rationales(source.path, Columns()), methods)


def measure_reviews(explainer: Explainer, data: Path) -> Mapping[str, object]:
    """Score the quick methods on a sample of whole Yelp reviews."""
    texts = [review.text for review in read_reviews(data, RAW_FILE) if len(review.text.split()) in REVIEW_WORDS]
    methods = {name: method for name, method in available_methods(explainer).items() if name in QUICK_METHODS}
    return score_explanations(explainer, choose_cases(explainer, texts, REVIEWS), {}, methods)


def main() -> None:
    """Measure on SST sentences and tweets, whose words people have marked, and on restaurants and whole reviews."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_model(parser)
    add_data(parser)
    add_precision(parser)
    parser.add_argument("--reviews", action="store_true", help="Measure on whole reviews instead of sentences.")
    arguments = parser.parse_args()
    marked = arguments.data / "rationales"
    sources = {
        "films": Source(marked / "fair_rationales_sst.jsonl", "sst_split", "train", gets_slow_methods=True),
        "tweets": Source(marked / "tweet_sentiment_extraction_train.csv", "sentiment", "neutral"),
        "restaurants": Source(Path("runs", "data", "dynasent_r1_test.jsonl"), "label", "neutral"),
    }
    explainer = load_explainer(arguments.model, arguments.bf16)
    model = Path(arguments.model).name
    if arguments.reviews:
        record(RESULTS, f"explanations-reviews-{model}", SEED, {"reviews": measure_reviews(explainer, arguments.data)})
    else:
        results = {name: measure(explainer, source) for name, source in sources.items()}
        record(RESULTS, f"explanations-{model}", SEED, results)


if __name__ == "__main__":
    main()
