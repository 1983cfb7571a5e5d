"""How well a model's opinions match marked ones, and how well its themes match the marked complaints.

alexa_marks.jsonl has model-labelled opinions for 800 rows of the Alexa reviews: every distinct text with one to three
stars, and a sample of the rest. No training text is about smart speakers. Its rows are split in two.

Work on the head, its thresholds and the themes with --split dev, which shares no text with the test.
"""

import argparse
import csv
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import TypedDict

from sentitrace.corpora.marked_texts import Mark, MarkedText, read_marked_texts
from sentitrace.evaluation.opinions import as_mark, opinion_f1s
from sentitrace.inference.opinions import GENERAL_TOPIC
from sentitrace.inference.parts import Opinion
from sentitrace.report.themes import Themes

from ..arguments import add_data, add_model
from ..recording import record
from . import RESULTS
from .precision import add_precision, load_explainer

# The sets that people marked, whose mean is the headline. No model trains on any of them.
BY_PEOPLE = {
    "dev": ("aste_14lap_train", "aste_14res_train"),
    "test": (
        "aste_14lap_dev",
        "aste_14res_dev",
        "memd_books_dev",
        "memd_clothing_dev",
        "memd_restaurant_dev",
        "oats_food_dev",
    ),
}
MAIN_COMPLAINTS = 5


class ThemeMatch(TypedDict):
    """The number of a marked complaint's rows, the theme that matches them best, and how well it does."""

    rows: int
    theme: str
    f1: float


def read_alexa(data: Path, split: str) -> list[MarkedText]:
    """One half of the marked Alexa reviews."""
    with (data / "exports" / "amazon_alexa.tsv").open(encoding="utf-8-sig", newline="") as file:
        texts = [row["verified_reviews"] for row in csv.DictReader(file, delimiter="\t")]
    lines = Path(__file__).with_name("alexa_marks.jsonl").read_text(encoding="utf-8").splitlines()
    marked = []
    for row in map(json.loads, lines[list(BY_PEOPLE).index(split) :: 2]):
        marks = []
        for target, expression, side, topic in row["opinions"]:
            marks.append(Mark(None if target is None else tuple(target), tuple(expression), side, topic))
        marked.append(MarkedText(texts[row["row"] - 1], tuple(marks)))
    return marked


def read_sets(data: Path, split: str) -> dict[str, list[MarkedText]]:
    """A split's marked texts, by set."""
    names = [*BY_PEOPLE[split], "model_labelled_dev"] if split == "dev" else BY_PEOPLE[split]
    sets = {name: read_marked_texts(data / "opinions" / f"{name}.jsonl") for name in names}
    return sets | {"alexa": read_alexa(data, split)}


def _rows_by_name(names: Iterable[Iterable[str]]) -> dict[str, set[int]]:
    rows = defaultdict(set)
    for row, row_names in enumerate(names):
        for name in row_names:
            rows[name].add(row)
    return rows


def _marked_complaints(marked: MarkedText) -> list[str]:
    topics = [mark.topic for mark in marked.marks if mark.side == "negative"]
    return [topic for topic in topics if topic and topic != GENERAL_TOPIC]


def _f1(first: set[int], second: set[int]) -> float:
    return 2 * len(first & second) / (len(first) + len(second))


def score_themes(
    found: Sequence[Sequence[Opinion]], texts: Sequence[MarkedText], headings: Sequence[str]
) -> dict[str, ThemeMatch]:
    """For each of the largest marked complaints, the theme whose criticising rows match its rows best."""
    themes = Themes(chain.from_iterable(found), headings)
    theme_rows = _rows_by_name(themes.listed(opinions, "negative") for opinions in found)
    complaint_rows = _rows_by_name(map(_marked_complaints, texts))
    largest = sorted(complaint_rows, key=lambda name: (-len(complaint_rows[name]), name))[:MAIN_COMPLAINTS]
    scores: dict[str, ThemeMatch] = {}
    for complaint in largest:
        f1s = {theme: _f1(rows, complaint_rows[complaint]) for theme, rows in theme_rows.items()}
        best = max(f1s, key=f1s.__getitem__)
        scores[complaint] = {"rows": len(complaint_rows[complaint]), "theme": best, "f1": f1s[best]}
    return scores


def main() -> None:
    """Score one split."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_model(parser)
    add_data(parser)
    add_precision(parser)
    parser.add_argument("--split", choices=BY_PEOPLE, default="test")
    arguments = parser.parse_args()
    explainer = load_explainer(arguments.model, arguments.bf16)
    sets = read_sets(arguments.data, arguments.split)
    found = {}
    f1s = {}
    for name, texts in sets.items():
        found[name] = [result.opinions for result in explainer(marked.text for marked in texts)]
        found_marks = [list(map(as_mark, opinions)) for opinions in found[name]]
        f1s[name] = opinion_f1s(found_marks, [marked.marks for marked in texts])
    by_people = [f1s[name] for name in BY_PEOPLE[arguments.split]]
    mean = {
        "target_f1": fmean(scores["target_f1"] for scores in by_people),
        "expression_f1": fmean(scores["expression_f1"] for scores in by_people),
        "triplet_f1": fmean(scores["triplet_f1"] for scores in by_people),
    }
    themes = score_themes(found["alexa"], sets["alexa"], explainer.info.topics)
    results = {
        "sets": f1s,
        "mean": mean,
        "themes": themes,
        "mean_theme_f1": fmean(match["f1"] for match in themes.values()),
    }
    record(RESULTS, f"opinions-{arguments.split}-{Path(arguments.model).name}", None, results)


if __name__ == "__main__":
    main()
