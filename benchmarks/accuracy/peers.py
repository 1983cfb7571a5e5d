"""The stock sentiment pipeline and VADER, on the sets of `benchmarks.accuracy.scores`."""

import argparse
from collections.abc import Sequence

import torch
from transformers import pipeline
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from ..arguments import add_data
from ..recording import record
from . import RESULTS
from .measures import SEED, Answer, score_all
from .precision import add_precision

STOCK_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
# VADER's authors call a compound score within this of 0 neutral.
_NEUTRAL = 0.05


def ask_stock(texts: Sequence[str]) -> list[Answer]:
    """The pipeline's default model. It has no neutral class, and reads the first 512 tokens."""
    classify = pipeline("text-classification", STOCK_MODEL)
    by_length = sorted(set(texts), key=len)
    answers = {}
    for text, best in zip(by_length, classify(by_length, batch_size=8, truncation=True), strict=True):
        side = best["label"].lower()
        positive = best["score"] if side == "positive" else 1 - best["score"]
        answers[text] = Answer(2 * positive - 1, side, [1 - positive, 0, positive])
    return [answers[text] for text in texts]


def ask_vader(texts: Sequence[str]) -> list[Answer]:
    """VADER's compound score."""
    vader = SentimentIntensityAnalyzer()
    answers = []
    for text in texts:
        compound = vader.polarity_scores(text)["compound"]
        side = "positive" if compound > 0 else "negative"
        answers.append(Answer(compound, side if abs(compound) >= _NEUTRAL else "neutral"))
    return answers


def main() -> None:
    """Score both."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_data(parser)
    add_precision(parser)
    arguments = parser.parse_args()
    record(RESULTS, "accuracy-vader", SEED, score_all(ask_vader, arguments.data))
    with torch.autocast("cpu", torch.bfloat16, enabled=arguments.bf16):
        record(RESULTS, "accuracy-stock", SEED, score_all(ask_stock, arguments.data))


if __name__ == "__main__":
    main()
