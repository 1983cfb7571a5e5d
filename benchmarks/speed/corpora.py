"""The sentences and the whole reviews that are timed."""

from dataclasses import dataclass
from pathlib import Path

from transformers import AutoTokenizer

from sentitrace.corpora.tasks import load_task

from ..yelp import RAW_FILE, read_reviews
from .contestants import ROBERTA

_SIDES_OF_LABELS = {"very negative": -1, "negative": -1, "neutral": 0, "positive": 1, "very positive": 1}
_SIDES_OF_STARS = {1: -1, 2: -1, 3: 0, 4: 1, 5: 1}


@dataclass(frozen=True)
class Sample:
    """A text, and its side: -1, 0 or 1."""

    text: str
    side: int


def read_corpora(data: Path) -> dict[str, list[Sample]]:
    """SST's test sentences and raw Yelp reviews, each shortest first."""
    sentences = load_task("sst5", data / "sst", ["test"]).splits["test"]
    corpora = {
        "sst": [Sample(example.text, _SIDES_OF_LABELS[str(example.label)]) for example in sentences],
        "yelp": [Sample(review.text, _SIDES_OF_STARS[review.stars]) for review in read_reviews(data, RAW_FILE)],
    }
    tokenizer = AutoTokenizer.from_pretrained(ROBERTA)
    for samples in corpora.values():
        samples.sort(key=lambda sample: len(tokenizer.tokenize(sample.text, verbose=False)))
    return corpora


def spaced_rounds(samples: list[Sample], size: int, count: int) -> list[list[Sample]]:
    """So many runs of neighbours, spread evenly through the samples."""
    starts = [int((index + 0.5) * len(samples) / count - size / 2) for index in range(count)]
    return [samples[start : start + size] for start in starts]
