"""Reads Yelp's reviews, and CEBaB's, with their stars."""

import json
from dataclasses import dataclass
from pathlib import Path

TRAINING_FILE = "yelp_train_normalised.jsonl"
RAW_FILE = "yelp_valid_raw.jsonl"


@dataclass(frozen=True)
class Review:
    """A review, and its stars from 1 to 5."""

    text: str
    stars: int


def read_reviews(data: Path, name: str) -> list[Review]:
    """Those of a file's reviews that have stars."""
    lines = (data / "reviews" / name).read_text(encoding="utf-8").splitlines()
    return [Review(row["text"], row["stars"]) for row in map(json.loads, lines) if row["stars"]]
