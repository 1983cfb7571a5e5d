"""Generates labelled sentences from patterns: changes of mind, questions and answers, negations, facts and emoji."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

from grammar import VOCABULARY, Grammar

TEMPLATES = tomllib.loads((Path(__file__).parent / "generated" / "templates.toml").read_text(encoding="utf-8"))
SIDES = {-1: "negative", 0: "neutral", 1: "positive"}


def _fill(grammar: Grammar, template: str, side: int) -> str:
    domain, thing = grammar.topic()

    def filler(slot: re.Match[str]) -> str:
        if slot[1] in ("yes", "no"):
            while not isinstance(word := grammar.quality(domain, side if slot[1] == "yes" else -side).parts, str):
                pass
            return word
        if slot[1] in ("feel", "unfeel"):
            return str(grammar.opinion(VOCABULARY["feelings"], side if slot[1] == "feel" else -side).parts)
        return grammar.choose({"thing": thing, "fact": VOCABULARY["facts"]["any"], **TEMPLATES["fillers"]}[slot[1]])

    return re.sub(r"\b([Aa]) (?=(?!us[ei])[aeiou])", r"\1n ", re.sub(r"\{(\w+)\}", filler, template))


def generate_sentences(rounds: int, seed: int) -> list[tuple[str, str]]:
    """Texts and labels: in each round, every polar pattern on both sides, and every neutral one."""
    grammar = Grammar(seed)
    plan = [(template, side) for template in TEMPLATES["polar"] for side in (-1, 1)]
    plan += [(template, 0) for template in TEMPLATES["neutral"] * 2]
    return [(_fill(grammar, template, side), SIDES[side]) for template, side in plan * rounds]


def generate_faces(facts: Sequence[str], rounds: int, seed: int) -> list[tuple[str, str]]:
    """Texts and labels: in each round, every emoji and emoticon beside words that have no opinion of their own."""
    grammar, rows = Grammar(seed), []
    short = [fact.rstrip(".") for fact in facts if len(fact) < 32 and not fact.endswith("?")]
    for label, faces in VOCABULARY["faces"].items():
        for face in faces.split() * rounds:
            thing = grammar.topic()[1]
            carrier = grammar.draws.choice([*grammar.draws.sample(short, 3), f"The {thing}", thing.capitalize()])
            pattern = grammar.draws.choice([*["{0} {1}"] * 5, "{0}. {1}", "{0}{1}", "{0} {1}{1}", "{1} {0}", "{1}"])
            rows.append((pattern.format(carrier, face), label))
    return rows
