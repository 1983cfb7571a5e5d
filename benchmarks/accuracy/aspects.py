"""How often an aspect gets the sign that people gave it, on SemEval-2014's restaurant sentences.

The sentences are split in two. Work on the rules in inference/phrase_tree.py with the dev half.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from sentitrace.inference.aspects import AspectFinder
from sentitrace.inference.explainer import Explainer

from ..arguments import add_data, add_model
from ..recording import record
from . import RESULTS
from .precision import add_precision, load_explainer

SEED = 42
SPLITS = ("dev", "test")


@dataclass(frozen=True)
class Mention:
    """A term, the offset at which it starts, and the sign that people gave it."""

    term: str
    start: int
    sign: int

    def agrees_with(self, polarity: float | None) -> bool:
        """Whether a polarity has its sign."""
        return polarity is not None and polarity * self.sign > 0


def _read_mentions(path: Path) -> dict[str, list[Mention]]:
    """Each takes three lines: its sentence with $T$ in place of the term, the term, and the sign."""
    lines = path.read_text(encoding="utf-8").splitlines()
    sentences = defaultdict(list)
    for template, term, sign in zip(lines[::3], lines[1::3], lines[2::3], strict=True):
        if int(sign) == 0:
            continue
        before, _, after = template.partition("$T$")
        opening = "".join(f"{word} " for word in before.split())
        term = " ".join(term.split())
        text = opening + " ".join([term, *after.split()])
        sentences[text].append(Mention(term, len(opening), int(sign)))
    return sentences


def read_half(data: Path, split: str) -> dict[str, list[Mention]]:
    """Each sentence's mentions that are positive or negative."""
    sentences = _read_mentions(data / "aspects" / "absa14_restaurants_train.txt")
    shuffled = random.Random(SEED).sample(list(sentences), len(sentences))
    return {text: sentences[text] for text in shuffled[SPLITS.index(split) :: 2]}


def score(explainer: Explainer, sentences: Mapping[str, Sequence[Mention]]) -> dict[str, dict[str, float]]:
    """The share of right signs, beside that of giving each aspect its text's sign. A mention not found is wrong."""
    by_aspect = defaultdict(list)
    by_text = defaultdict(list)
    for result in explainer(list(sentences)):
        mentions = sentences[result.text]
        add_aspects = AspectFinder([mention.term for mention in mentions], explainer.info)
        polarities = {(aspect.term, aspect.start): aspect.polarity for aspect in add_aspects(result).aspects}
        signs = {mention.sign for mention in mentions}
        kind = "disagreeing" if len(signs) > 1 else "others"
        for mention in mentions:
            by_aspect[kind].append(mention.agrees_with(polarities.get((mention.term, mention.start))))
            by_text[kind].append(mention.agrees_with(result.polarity))
    return {
        kind: {"aspects": len(by_aspect[kind]), "right": fmean(by_aspect[kind]), "by_text": fmean(by_text[kind])}
        for kind in sorted(by_aspect)
    }


def main() -> None:
    """Score one half."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_model(parser)
    add_data(parser)
    add_precision(parser)
    parser.add_argument("--split", choices=SPLITS, default="test")
    arguments = parser.parse_args()
    sentences = read_half(arguments.data, arguments.split)
    scores = score(load_explainer(arguments.model, arguments.bf16), sentences)
    record(RESULTS, f"aspects-{arguments.split}-{Path(arguments.model).name}", SEED, scores)


if __name__ == "__main__":
    main()
