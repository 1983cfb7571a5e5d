"""Writes the files that the shipped models train on beside SST, and the test parts that they never see."""

import argparse
import csv
import json
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from grammar import generate_trees
from templates import generate_faces, generate_sentences

SEED = 42
GENERATED = Path(__file__).parent / "generated"
OUT = Path("runs", "data")
Row = tuple[str, str]


def shuffled(rows: Sequence[Row]) -> list[Row]:
    """One row for each distinct text, in a seeded order."""
    distinct = list(dict(rows).items())
    return random.Random(SEED).sample(distinct, len(distinct))


def write(name: str, rows: Sequence[Row]) -> None:
    """Save texts and labels as JSON Lines."""
    lines = (json.dumps({"text": text, "label": label}) + "\n" for text, label in rows)
    (OUT / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")


def dynasent(path: Path) -> list[Row]:
    """A DynaSent round."""
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return shuffled([(row["text"], row["label"]) for row in rows])


def vader(path: Path) -> list[tuple[str, float, str]]:
    """Ids, mean valences from -4 to 4, and texts."""
    rows = (line.split("\t", 2) for line in path.read_text(encoding="utf-8").split("\n") if line.strip())
    return [(name, float(valence), text.strip()) for name, valence, text in rows]


def sides(rows: Sequence[tuple[str, float, str]], polar: float, neutral: float = 0.2) -> list[Row]:
    """The short texts whose valence is at least `polar` either way, or within `neutral`. Those between are unclear."""
    labelled = []
    for _, valence, text in rows:
        if len(text) > 160:
            continue
        if abs(valence) <= neutral:
            labelled.append((text, "neutral"))
        elif abs(valence) >= polar:
            labelled.append((text, "positive" if valence > 0 else "negative"))
    return shuffled(labelled)


def short_film_reviews(path: Path) -> list[Row]:
    """Whole reviews that fit one window, each with its edited twin of the other label."""
    with path.open(encoding="utf-8", newline="") as file:
        pairs = defaultdict(list)
        for row in csv.DictReader(file, delimiter="\t"):
            pairs[row["batch_id"]].append((row["Text"], row["Sentiment"].lower()))
    rows = []
    for pair in pairs.values():
        if all(len(text) <= 420 for text, _ in pair):
            rows += pair
    return rows


def plain_restaurant_sentences(path: Path) -> list[Row]:
    """SemEval-2014's sentences in which every aspect is positive, or every one negative. For testing only."""
    lines = path.read_text(encoding="utf-8").splitlines()
    signs = defaultdict(set)
    for sentence, term, sign in zip(lines[::3], lines[1::3], lines[2::3], strict=True):
        signs[" ".join(sentence.replace("$T$", term).split())].add(int(sign))
    return shuffled(
        [(text, "positive" if 1 in found else "negative") for text, found in signs.items() if found in ({1}, {-1})]
    )


def prepare(data: Path) -> None:
    """Write every file into runs/data."""
    OUT.mkdir(parents=True, exist_ok=True)
    write_public(data)
    write_generated()


def write_public(data: Path) -> None:
    """Write the files that come from the public data sets."""
    domains = data / "domains"
    for name, held_out in {"dynasent_r1": 600, "dynasent_r2": 240}.items():
        rows = dynasent(domains / f"{name}_dev.jsonl")
        write(f"{name}_test", rows[:held_out])
        write(name, rows[held_out:])
    # A product review's sentences all go the same way. An id is the review's number and then the sentence's.
    products = vader(domains / "vader_amazon.tsv")
    is_test = {name: int(name.partition("_")[0]) % 5 == 0 for name, _, _ in products}
    write("products_test", sides([row for row in products if is_test[row[0]]], polar=1.5, neutral=-1))
    write("products", sides([row for row in products if not is_test[row[0]]], polar=0.8))
    write("tweets", sides(vader(domains / "vader_tweets.tsv"), polar=1.2)[:900])
    write("editorials", sides(vader(domains / "vader_nyt.tsv"), polar=1.3, neutral=0.1)[:400])
    write("film_reviews", short_film_reviews(domains / "cad_imdb_train_paired.tsv")[:240])
    write("restaurants_test", plain_restaurant_sentences(data / "aspects" / "absa14_restaurants_train.txt")[:600])


def write_generated() -> None:
    """Write the files that come from generated/."""
    written = {path.stem: path.read_text(encoding="utf-8").splitlines() for path in sorted(GENERATED.glob("*.txt"))}
    reviews = []
    for label, texts in written.items():
        reviews += [(text, label) for text in texts]
    write("generated_reviews", reviews)
    write("generated_patterns", generate_sentences(rounds=10, seed=SEED))
    write("generated_faces", generate_faces(written["neutral"], rounds=6, seed=SEED))
    (OUT / "generated_trees.txt").write_text("\n".join(generate_trees(1500, SEED)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder of the public data sets.")
    prepare(parser.parse_args().data)
