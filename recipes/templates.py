"""Generates labelled sentences from patterns: changes of mind, questions and answers, negations, facts and emoji."""

import re
import tomllib
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from grammar import VOCABULARY, Grammar

TEMPLATES = tomllib.loads((Path(__file__).parent / "generated" / "templates.toml").read_text(encoding="utf-8"))
SIDES = {-1: "negative", 0: "neutral", 1: "positive"}
_A_BEFORE_VOWEL = re.compile(r"\b([Aa]) (?=(?!us[ei])[aeiou])")


def _one_word_quality(grammar: Grammar, domain: str, side: int) -> str:
    while True:
        quality = grammar.quality(domain, side)
        if isinstance(quality.parts, str):
            return quality.parts


def _fill(grammar: Grammar, template: str, side: int) -> str:
    domain, thing = grammar.topic()
    quality_sides = {"yes": side, "no": -side}
    feeling_sides = {"feel": side, "unfeel": -side}
    options = {"thing": thing, "fact": VOCABULARY["facts"]["any"], **TEMPLATES["fillers"]}

    def filler(slot: re.Match[str]) -> str:
        name = slot[1]
        if name in quality_sides:
            return _one_word_quality(grammar, domain, quality_sides[name])
        if name in feeling_sides:
            return str(grammar.opinion(VOCABULARY["feelings"], feeling_sides[name]).parts)
        return grammar.choose(options[name])

    return _A_BEFORE_VOWEL.sub(r"\1n ", re.sub(r"\{(\w+)\}", filler, template))


def generate_sentences(rounds: int, seed: int) -> list[tuple[str, str]]:
    """Texts and labels: in each round, every polar pattern on both sides, and every neutral one."""
    grammar = Grammar(seed)
    plan = list(product(TEMPLATES["polar"], (-1, 1)))
    plan += [(template, 0) for template in TEMPLATES["neutral"] * 2]
    return [(_fill(grammar, template, side), SIDES[side]) for template, side in plan * rounds]


def generate_faces(facts: Sequence[str], rounds: int, seed: int) -> list[tuple[str, str]]:
    """Texts and labels: in each round, every emoji and emoticon beside words that have no opinion of their own."""
    grammar = Grammar(seed)
    rows = []
    short = [fact.rstrip(".") for fact in facts if len(fact) < 32 and not fact.endswith("?")]
    for label, faces in VOCABULARY["faces"].items():
        for face in faces.split() * rounds:
            _, thing = grammar.topic()
            carrier = grammar.draws.choice([*grammar.draws.sample(short, 3), f"The {thing}", thing.capitalize()])
            pattern = grammar.draws.choice([*["{0} {1}"] * 5, "{0}. {1}", "{0}{1}", "{0} {1}{1}", "{1} {0}", "{1}"])
            rows.append((pattern.format(carrier, face), label))
    return rows
