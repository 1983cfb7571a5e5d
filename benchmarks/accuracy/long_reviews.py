"""Spearman's correlation of polarity with the stars of Yelp reviews.

With --choose, it compares window sizes and ways to combine windows on training reviews. Without, it measures the
model as it is on other reviews, as people wrote them.
"""

import argparse
import random
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from scipy.special import softmax
from scipy.stats import spearmanr

from sentitrace import Analyzer
from sentitrace.inference.backend import WindowOutput
from sentitrace.inference.predictor import text_probabilities, window_shares
from sentitrace.tokenization_tree.windows import Window

from ..arguments import add_data, add_model
from ..recording import record
from ..yelp import RAW_FILE, TRAINING_FILE, Review, read_reviews
from . import RESULTS
from .precision import load_analyzer

SEED = 42
CHOOSING_REVIEWS = 300
CHOOSING_BATCH_SIZE = 8
SIZES = (64, 128, 256, 512)


def _plain_mean(windows: Sequence[Window], outputs: Sequence[WindowOutput]) -> np.ndarray:
    return np.mean([output.probabilities for output in outputs], axis=0)


def _mean_of_logits(windows: Sequence[Window], outputs: Sequence[WindowOutput]) -> np.ndarray:
    # A window's log probabilities differ from its logits by a constant, which the softmax takes out.
    logits = np.log([output.probabilities for output in outputs])
    return softmax(np.array(window_shares(windows)) @ logits)


def _first_window(windows: Sequence[Window], outputs: Sequence[WindowOutput]) -> np.ndarray:
    return outputs[0].probabilities


# Each gives a text's probabilities from its windows'.
WAYS: dict[str, Callable[[Sequence[Window], Sequence[WindowOutput]], np.ndarray]] = {
    "mean_by_tokens": text_probabilities,
    "plain_mean": _plain_mean,
    "mean_of_logits": _mean_of_logits,
    "first_window": _first_window,
}


def compare(analyzer: Analyzer, reviews: Sequence[Review], size: int) -> dict[str, float]:
    """The correlation under each way to combine windows of one size."""
    analyzer.model.config.window_size = size
    explainer = analyzer._explainer(CHOOSING_BATCH_SIZE)
    texts = [explainer.reader.windows(review.text) for review in reviews]
    outputs = explainer.run_texts(texts)
    stars = [review.stars for review in reviews]
    correlations = {}
    for name, combine in WAYS.items():
        probabilities = np.array(list(map(combine, texts, outputs)))
        polarities = probabilities @ np.array(explainer.info.label_values)
        correlations[name] = spearmanr(polarities, stars).statistic
    return correlations


def choose(analyzer: Analyzer, data: Path) -> dict[str, object]:
    """Compare every size, on a sample of the training reviews."""
    reviews = [review for review in read_reviews(data, TRAINING_FILE) if review.text.strip()]
    sample = random.Random(SEED).sample(reviews, CHOOSING_REVIEWS)
    by_size = {size: compare(analyzer, sample, size) for size in SIZES}
    return {"reviews": len(sample), "spearman_by_window_size": by_size}


def measure(analyzer: Analyzer, data: Path) -> dict[str, object]:
    """The correlation that a user gets."""
    reviews = read_reviews(data, RAW_FILE)
    polarities = [result.polarity for result in analyzer(review.text for review in reviews)]
    stars = [review.stars for review in reviews]
    return {"reviews": len(reviews), "spearman": spearmanr(polarities, stars).statistic}


def main() -> None:
    """Choose, or measure."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_model(parser)
    add_data(parser)
    parser.add_argument("--choose", action="store_true")
    parser.add_argument("--bf16", action="store_true", help="Run the encoder under autocast.")
    arguments = parser.parse_args()
    analyzer = load_analyzer(arguments.model, arguments.bf16)
    name = Path(arguments.model).name
    if arguments.choose:
        record(RESULTS, f"windows-{name}", SEED, choose(analyzer, arguments.data))
    else:
        record(RESULTS, f"long-reviews-{name}", None, measure(analyzer, arguments.data))


if __name__ == "__main__":
    main()
