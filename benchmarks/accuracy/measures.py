"""The sets and measures on which our models and their peers are compared. Run recipes/prepare_reviews.py first."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.stats import spearmanr

from sentitrace.common.label_values import SENTIMENT_LABELS, SIDES
from sentitrace.corpora.labelled_files import read_examples, read_rows
from sentitrace.evaluation.metrics import calibration_error
from sentitrace.tables.columns import Columns

from ..yelp import RAW_FILE, Review, read_reviews

SEED = 42
PREPARED = Path("runs", "data")
SIDED_SETS = ("dynasent_r1", "dynasent_r2", "products", "restaurants")
WRITTEN_SETS = ("probes", "turning_reviews", "hard_kinds")
ALEXA_REVIEWS = 600
# Past this polarity, a reader expects the effects to lean the same way.
CLEAR_POLARITY = 0.3


@dataclass(frozen=True)
class Answer:
    """What a contestant says of a text.

    Attributes:
        sides: The probability of each of `SIDES`, if it gives any.
        effects: The sum of the words' effects, likewise.
    """

    polarity: float
    sentiment: str
    sides: Sequence[float] | None = None
    effects: float | None = None


Contestant = Callable[[Sequence[str]], list[Answer]]


def score_sides(contestant: Contestant, path: Path) -> dict[str, float]:
    """Accuracy by `sentiment`, and its calibration; and by the sign of `polarity` too, if no example is neutral."""
    examples = read_examples(path)
    labels = [str(example.label) for example in examples]
    answers = contestant([example.text for example in examples])
    pairs = list(zip(answers, labels, strict=True))
    scores = {"examples": len(pairs), "three_way": fmean(answer.sentiment == label for answer, label in pairs)}
    if "neutral" not in labels:
        scores["two_way"] = fmean((answer.polarity > 0) == (label == "positive") for answer, label in pairs)
    if answers[0].sides is not None:
        right = np.array([SIDES.index(label) for label in labels])
        scores["calibration_error"] = calibration_error(np.array([answer.sides for answer in answers]), right)
    return scores


def score_kinds(contestant: Contestant, path: Path) -> dict[str, dict[str, float]]:
    """Accuracy by `sentiment`, on all of a file's texts and on each kind."""
    rows = [row for _, row in read_rows(path, Columns())]
    outcomes = defaultdict(list)
    for row, answer in zip(rows, contestant([str(row["text"]) for row in rows]), strict=True):
        for kind in ("all", str(row["kind"])):
            outcomes[kind].append(answer.sentiment == row["label"])
    return {kind: {"examples": len(right), "three_way": fmean(right)} for kind, right in outcomes.items()}


def score_stars(contestant: Contestant, reviews: Sequence[Review]) -> dict[str, float]:
    """The correlation with the stars, the reversals among reviews without three, and how the effects add up."""
    answers = contestant([review.text for review in reviews])
    is_reversed = []
    for review, answer in zip(reviews, answers, strict=True):
        if review.stars != 3:
            is_reversed.append(answer.sentiment == ("positive" if review.stars < 3 else "negative"))
    correlation = spearmanr([answer.polarity for answer in answers], [review.stars for review in reviews])
    scores = {"reviews": len(reviews), "spearman": correlation.statistic, "reversals": fmean(is_reversed)}
    leanings = []
    for answer in answers:
        if answer.effects is not None and abs(answer.polarity) > CLEAR_POLARITY:
            leanings.append(answer.effects * answer.polarity > 0)
    if leanings:
        scores["effects_agree"] = fmean(leanings)
    return scores


def _starred_sets(data: Path) -> dict[str, list[Review]]:
    survey = []
    for example in read_examples(PREPARED / "survey_test.jsonl"):
        survey.append(Review(example.text, SENTIMENT_LABELS.index(str(example.label)) + 1))
    alexa = {}
    for _, row in read_rows(data / "exports" / "amazon_alexa.tsv", Columns()):
        if text := str(row["verified_reviews"] or "").strip():
            alexa[text] = Review(text, int(str(row["rating"])))
    return {
        "yelp": read_reviews(data, RAW_FILE),
        "cebab": read_reviews(data, "cebab_dev.jsonl"),
        "survey": [review for review in survey if review.text.strip()],
        "alexa": random.Random(SEED).sample(list(alexa.values()), ALEXA_REVIEWS),
    }


def score_all(contestant: Contestant, data: Path) -> dict[str, object]:
    """Every measure that needs only sides and polarity."""
    results: dict[str, object] = {}
    for name in SIDED_SETS:
        results[name] = score_sides(contestant, PREPARED / f"{name}_test.jsonl")
    for name in WRITTEN_SETS:
        results[name] = score_kinds(contestant, Path(__file__).with_name(f"{name}.tsv"))
    for name, reviews in _starred_sets(data).items():
        results[name] = score_stars(contestant, reviews)
    return results
