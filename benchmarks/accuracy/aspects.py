"""How often an aspect gets the sign that people gave it, on SemEval-2014's restaurant sentences.

The sentences are split in two. Work on the rules in opinions.py with the dev half.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from recording import record

import sentitrace
from sentitrace.inference.aspects import AspectFinder

SEED = 42
# A term, where it starts, and its sign.
Mention = tuple[str, int, int]


def read_half(data: Path, split: str) -> dict[str, list[Mention]]:
    """Each sentence's mentions that are positive or negative."""
    lines = (data / "aspects" / "absa14_restaurants_train.txt").read_text(encoding="utf-8").splitlines()
    sentences = defaultdict(list)
    for sentence, term, sign in zip(lines[::3], lines[1::3], lines[2::3], strict=True):
        before, after, term = *(part.split() for part in sentence.split("$T$", 1)), " ".join(term.split())
        if int(sign):
            sentences[" ".join([*before, term, *after])].append((term, len(" ".join([*before, ""])), int(sign)))
    chosen = random.Random(SEED).sample(list(sentences), len(sentences))[split == "test" :: 2]
    return {text: sentences[text] for text in chosen}


def score(results: Sequence[sentitrace.Explanation], gold: dict[str, list[Mention]], config: Any) -> dict[str, Any]:
    """The share of right signs, beside that of giving each aspect its text's sign. A mention not found is wrong."""
    right = defaultdict(list)
    for result in results:
        mentions = gold[result.text]
        found = AspectFinder([term for term, _, _ in mentions], config)(result).aspects
        polarities = {(aspect.term, aspect.start): aspect.polarity or 0 for aspect in found}
        kind = "disagreeing" if len({sign for _, _, sign in mentions}) > 1 else "others"
        for term, start, sign in mentions:
            right[kind].append((polarities.get((term, start), 0) * sign > 0, (result.polarity or 0) * sign > 0))
    return {
        kind: {"aspects": len(rows), "right": fmean(row[0] for row in rows), "by_text": fmean(row[1] for row in rows)}
        for kind, rows in sorted(right.items())
    }


def main() -> None:
    """Score one half."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data", type=Path, help="The folder of the public data sets.")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    arguments = parser.parse_args()
    analyzer, gold = sentitrace.load(arguments.model), read_half(arguments.data, arguments.split)
    scores = score(analyzer(list(gold)), gold, analyzer.model.config)
    record(f"aspects-{arguments.split}-{Path(arguments.model).name}", SEED, scores)


if __name__ == "__main__":
    main()
