"""Writes the files of the second stage of training, and their test parts. docs/models.md describes the sources.

reviews/ holds model-written reviews, one a line: the stars, and then each sentence after its own side.

    2 | + The room is lovely. | - It has mice. | = We stayed in May.

sentences/ holds model-written short texts, one a line, each after its side.
"""

import argparse
import csv
import json
import random
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from prepare_data import OUT, SEED, dynasent

from sentitrace.common.label_values import SENTIMENT_LABELS

RECIPES = Path(__file__).parent
SIDES = {"+": "positive", "-": "negative", "=": "neutral"}
# This share of the written reviews is typed as lines without full stops.
LINES_SHARE = 0.08
# A shorter survey answer, such as "Nothing", has its stars from the question, which the model never sees.
FEWEST_SURVEY_WORDS = 5
FOR_TEACHER = {
    "domains/dynasent_r1_unlabelled.jsonl": 12_000,
    "domains/pros_cons.jsonl": 1000,
    "opinions/dmaste_train.jsonl": 600,
    "reviews/clothing.jsonl": 300,
}
FOR_EFFECTS = {
    "written_reviews": 330,
    "cebab": 300,
    "clothing": 110,
    "survey": 150,
    "long_film_reviews": 6,
    "dynasent_r1": 800,
    "written_sentences": 500,
    "products": 400,
    "tweets": 400,
    "generated_patterns": 200,
}


@dataclass(frozen=True)
class Text:
    """A text, with its label and its sentences' sides if it has them."""

    text: str
    label: str
    sentences: tuple[tuple[str, str], ...] = ()


def write(name: str, texts: Iterable[Text]) -> None:
    """Save as the JSON Lines that training reads."""
    with (OUT / f"{name}.jsonl").open("w", encoding="utf-8") as file:
        for item in texts:
            sentences = [{"text": text, "label": side} for text, side in item.sentences]
            file.write(json.dumps({"text": item.text, "label": item.label, "sentence_labels": sentences}) + "\n")


def balanced(texts: Sequence[Text], each: int) -> list[Text]:
    """A seeded sample with at most `each` distinct texts of any label."""
    distinct = list({item.text: item for item in texts}.values())
    counts = Counter[str]()
    chosen = []
    for item in random.Random(SEED).sample(distinct, len(distinct)):
        counts[item.label] += 1
        if counts[item.label] <= each:
            chosen.append(item)
    return chosen


def _rows(path: Path) -> list[Mapping[str, str]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def by_stars(path: Path) -> list[Text]:
    """The reviews that have stars, with one of the five classes for each number."""
    return [Text(row["text"], SENTIMENT_LABELS[int(row["stars"]) - 1]) for row in _rows(path) if row["stars"]]


def by_side(path: Path) -> list[Text]:
    """The texts of a file whose labels are sides."""
    return [Text(row["text"], row["label"]) for row in _rows(path)]


def parse_sided(field: str) -> tuple[str, str]:
    """The text and the side of a field such as "+ Lovely."."""
    sign, text = field.strip().split(" ", 1)
    return text, SIDES[sign]


def parse_review(line: str) -> Text:
    """A written review."""
    stars, *fields = line.split(" | ")
    sentences = tuple(map(parse_sided, fields))
    return Text(" ".join(text for text, _ in sentences), SENTIMENT_LABELS[int(stars) - 1], sentences)


def written_lines(folder: str) -> list[str]:
    """The lines of every file in a folder of the recipes."""
    lines = []
    for path in sorted((RECIPES / folder).glob("*.txt")):
        lines += path.read_text(encoding="utf-8").splitlines()
    return lines


def as_lines(review: Text, draws: random.Random) -> Text:
    """The review with a sentence on each line, or in each item of a list."""
    bullet = draws.choice(["", "", "- ", "* ", "• "])
    return replace(review, text="\n".join(bullet + text.rstrip(".") for text, _ in review.sentences))


def pros_and_cons(fragments: Sequence[Text], count: int) -> list[Text]:
    """Lists of real pros and cons. With as many of each, a list is mixed."""
    draws = random.Random(SEED)
    short = [item for item in fragments if 2 <= len(item.text.split()) <= 5 and item.text.replace(" ", "").isalpha()]
    pools = {side: [item.text for item in short if item.label == side] for side in ("positive", "negative")}
    lists = []
    for _ in range(count):
        size = draws.randint(1, 3)
        bullet = draws.choice(["- ", "- ", "* ", "• "])
        headings = draws.choice([("Pros:", "Cons:"), ("PROS", "CONS"), ("Plus points:", "Minus points:")])
        lines = []
        for heading, side in zip(headings, pools, strict=True):
            lines.append((heading, "neutral"))
            lines += [(bullet + text, side) for text in draws.sample(pools[side], size)]
        lists.append(Text("\n".join(text for text, _ in lines), "neutral", tuple(lines)))
    return lists


def long_film_reviews(path: Path) -> list[Text]:
    """Reviews of about one window to two."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return [Text(row["Text"], row["Sentiment"].lower()) for row in rows if 700 <= len(row["Text"]) <= 1400]


def is_held_out(text: str) -> bool:
    """Whether a survey answer is in the quarter that is kept for testing."""
    return zlib.crc32(text.strip().casefold().encode()) % 4 == 0


def write_written(data: Path) -> None:
    """Write the model-written sources."""
    draws = random.Random(SEED)
    reviews = []
    for review in map(parse_review, written_lines("reviews")):
        reviews.append(as_lines(review, draws) if draws.random() < LINES_SHARE else review)
    write("written_reviews", reviews)
    write("written_sentences", (Text(*parse_sided(line)) for line in written_lines("sentences")))
    write("lists", pros_and_cons(by_side(data / "domains" / "pros_cons.jsonl"), 250))


def write_public(data: Path) -> None:
    """Write the public sources."""
    domains = data / "domains"
    write("dynasent_r1_train", (Text(*row) for row in dynasent(domains / "dynasent_r1_train.jsonl")))
    write("dynasent_r2_train", (Text(*row) for row in dynasent(domains / "dynasent_r2_train.jsonl")))
    write("dynasent_model_labelled", balanced(by_side(domains / "dynasent_r1_model_labelled.jsonl"), 3400))
    cebab_test = {item.text for item in by_stars(data / "reviews" / "cebab_dev.jsonl")}
    cebab = [item for item in by_stars(data / "reviews" / "cebab_train.jsonl") if item.text not in cebab_test]
    write("cebab", balanced(cebab, 1100))
    write("clothing", balanced(by_stars(data / "reviews" / "clothing.jsonl"), 350))
    write("long_film_reviews", balanced(long_film_reviews(domains / "cad_imdb_train_paired.tsv"), 60))
    answers = by_stars(domains / "nhs_phase2.jsonl")
    write("survey_test", [item for item in answers if is_held_out(item.text)])
    telling = [item for item in answers if len(item.text.split()) >= FEWEST_SURVEY_WORDS]
    write("survey", balanced([item for item in telling if not is_held_out(item.text)], 550))


def write_sample(name: str, counts: Mapping[Path, int]) -> None:
    """Write a seeded sample of each file's texts, without their labels."""
    draws = random.Random(SEED)
    with (OUT / f"{name}.jsonl").open("w", encoding="utf-8") as file:
        for path, count in counts.items():
            for row in draws.sample(_rows(path), count):
                file.write(json.dumps({"text": row["text"]}) + "\n")


def prepare_reviews(data: Path) -> None:
    """Write every file into runs/data, after those of `prepare_data`."""
    OUT.mkdir(parents=True, exist_ok=True)
    write_public(data)
    write_written(data)
    write_sample("for_teacher", {data / file: count for file, count in FOR_TEACHER.items()})
    write_sample("for_effects", {OUT / f"{name}.jsonl": count for name, count in FOR_EFFECTS.items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="The folder of the public data sets.")
    prepare_reviews(parser.parse_args().data)
