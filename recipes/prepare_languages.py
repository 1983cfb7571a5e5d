"""Writes the files in other languages that sentibert-multilingual learns from.

languages/ holds model-written texts, a file for each language. A line is a review as in reviews/, or a post with its
side in place of the stars. Its opinions are marked as in opinions/written/.

    2 | + Die [a Lage] ist {a+ top|location}. | - Nachts {- kann man nicht schlafen|noise}.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from prepare_data import OUT, SEED
from prepare_opinions import parse_markup, without_markup, write_marked
from prepare_reviews import RECIPES, SIDES, Text, parse_sided, write, write_sample

from sentitrace.common.label_values import SENTIMENT_LABELS
from sentitrace.corpora.marked_texts import MarkedText

MARKED = OUT / "languages_opinions.jsonl"
FOR_EFFECTS = {"for_effects": 1000, "languages_reviews": 800, "languages_posts": 400}
_WITHOUT_SPACES = ("zh", "ja")
# This share is kept out of training, to choose by. Many texts have a near-translation in another file, so a model
# that has learned the rest scores too well on it.
_DEV_SHARE = 0.08


@dataclass(frozen=True)
class Written:
    """One line: its text with the labels, and the same text with the opinions."""

    labelled: Text
    marked: MarkedText
    has_stars: bool


def parse_line(line: str, language: str) -> Written:
    """A written review or post."""
    label, *fields = line.split(" | ")
    sided = list(map(parse_sided, fields))
    space = "" if language in _WITHOUT_SPACES else " "
    marked = parse_markup(space.join(markup for markup, _ in sided))
    sentences = tuple((without_markup(markup), side) for markup, side in sided)
    name = SENTIMENT_LABELS[int(label) - 1] if label.isdigit() else SIDES[label]
    return Written(Text(marked.text, name, sentences), marked, has_stars=label.isdigit())


def written_texts() -> Iterator[Written]:
    """The texts of every language."""
    for path in sorted((RECIPES / "languages").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            yield parse_line(line, path.stem)


def prepare_languages() -> None:
    """Write every file into runs/data, after `prepare_reviews` has."""
    train: list[Written] = []
    dev: list[Written] = []
    for item in written_texts():
        is_dev = random.Random(f"{SEED} dev {item.marked.text}").random() < _DEV_SHARE
        (dev if is_dev else train).append(item)
    write("languages_reviews", [item.labelled for item in train if item.has_stars])
    write("languages_posts", [item.labelled for item in train if not item.has_stars])
    write("languages_dev", [item.labelled for item in dev])
    write_marked([item.marked for item in train], MARKED)
    write_marked([item.marked for item in dev], OUT / "languages_opinions_dev.jsonl")
    write_sample("languages_for_effects", {OUT / f"{name}.jsonl": count for name, count in FOR_EFFECTS.items()})


if __name__ == "__main__":
    prepare_languages()
