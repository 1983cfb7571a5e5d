"""Generates labelled trees of negation, contrast and clauses that disagree, bracketed as SST brackets them."""

import random
import tomllib
from dataclasses import dataclass
from pathlib import Path

VOCABULARY = tomllib.loads((Path(__file__).parent / "generated" / "vocabulary.toml").read_text(encoding="utf-8"))
DOMAINS = {"food": 4, "people": 3, "products": 4, "places": 2, "works": 1}
NEUTRAL = 2


@dataclass(frozen=True)
class Node:
    """A word or two children, with a class from 0 to 4, or None where a rule cannot tell."""

    label: int | None
    parts: "str | tuple[Node, Node]"

    def penn(self, opens_sentence: bool = True) -> str:
        """The tree in Penn format, with a capital first letter."""
        label = "_" if self.label is None else self.label
        if isinstance(self.parts, str):
            return f"({label} {self.parts[0].upper() + self.parts[1:] if opens_sentence else self.parts})"
        return f"({label} {self.parts[0].penn(opens_sentence)} {self.parts[1].penn(False)})"

    @property
    def side(self) -> int:
        """-1, 0 or 1."""
        return 0 if self.label is None else (self.label > NEUTRAL) - (self.label < NEUTRAL)


def words(text: str, label: int | None = NEUTRAL) -> Node:
    """A phrase of the vocabulary. Inside one that has an opinion, the nodes are left without labels."""
    first, _, rest = text.partition(" | " if "|" in text else " ")
    inner = NEUTRAL if label == NEUTRAL else None
    return Node(label, (words(first, inner), words(rest, inner))) if rest else Node(label, first)


def pair(left: Node | str, right: Node | str, label: int | None) -> Node:
    """Two nodes under one. A string stands for neutral words."""
    return Node(
        label, (words(left) if isinstance(left, str) else left, words(right) if isinstance(right, str) else right)
    )


def before(text: str, node: Node) -> Node:
    """`node` after words that leave its class as it is."""
    return pair(text, node, node.label)


def after(node: Node, text: str) -> Node:
    """`node` before words that leave its class as it is."""
    return pair(node, text, node.label)


class Grammar:
    """Draws sentences. A `side` is -1 or 1: the sentiment that the result must have."""

    def __init__(self, seed: int) -> None:
        self.draws = random.Random(seed)

    def choose(self, options: str) -> str:
        """One of the options between commas."""
        return self.draws.choice(options.split(", "))

    def topic(self) -> tuple[str, str]:
        """A domain, and one of its things."""
        (domain,) = self.draws.choices(list(DOMAINS), list(DOMAINS.values()))
        return domain, self.choose(VOCABULARY[domain])

    def opinion(self, table: dict[str, str], side: int) -> Node:
        """An entry of a table of opinions."""
        label = self.draws.choice([int(key) for key in table if (int(key) - NEUTRAL) * side > 0])
        return words(self.choose(table[str(label)]), label)

    def quality(self, domain: str, side: int) -> Node:
        """An adjective."""
        return self.opinion(VOCABULARY["qualities"][self.draws.choice([domain, domain, "any"])], side)

    def predicate(self, domain: str, side: int) -> Node:
        """What is said of a thing: an adjective, perhaps negated, or a deed."""
        kind, verb = self.draws.random(), self.choose("is, was")
        if kind < 0.2:
            return self.opinion(VOCABULARY["deeds"][domain], side)
        if kind < 0.45:
            label = 1 if side < 0 else 3
            denied = self.opinion(
                {
                    key: VOCABULARY["qualities"]["any"][key] + ", " + text
                    for key, text in VOCABULARY["qualities"][domain].items()
                    if key in "13"
                },
                -side,
            )
            return pair(pair(verb, words(self.choose("not, n't, n't, never"), None), None), denied, label)
        quality = self.quality(domain, side)
        if kind < 0.6 and isinstance(quality.parts, str):
            quality = pair(
                self.choose("really, very, so, quite"), quality, quality.label if quality.label in (0, 4) else None
            )
            return Node(quality.label if quality.label is not None else NEUTRAL + side, (words(verb), quality))
        return before(verb, quality)

    def clause(self, side: int) -> Node:
        """A clause or fragment about one thing. A `side` of 0 gives a plain fact."""
        (domain, thing), kind = self.topic(), self.draws.random()
        subject = f"{self.choose('the, the, the, their')} {thing}" if kind > 0.4 else f"the {thing}"
        if side == 0:
            return before(subject, words(f"{self.choose('is, was')} {self.choose(VOCABULARY['facts']['any'])}"))
        if kind < 0.1:
            return before("I", after(self.opinion(VOCABULARY["feelings"], side), subject))
        if kind < 0.15:
            denied = after(self.opinion(VOCABULARY["feelings"], -side), subject)
            return before("I", pair(words(self.choose("do n't, did n't, do not"), None), denied, NEUTRAL + side))
        if kind < 0.3:
            return after(self.quality(domain, side), thing)
        return before(thing if kind < 0.4 else subject, self.predicate(domain, side))

    def joined(self, first: Node, link: str, second: Node, label: int | None) -> Node:
        """Two clauses, with each word of the link attached to the first in turn."""
        for word in link.split():
            first = pair(first, word, first.label if word in ",;" else None)
        return pair(first, second, label)

    def superlatives(self, side: int) -> Node:
        """One superlative denied, and another granted."""
        denied, granted = (
            before(
                self.choose("the, the, their"),
                after(
                    words(self.choose(VOCABULARY["superlatives"]["good" if sign > 0 else "bad"]), NEUTRAL + 2 * sign),
                    self.topic()[1],
                ),
            )
            for sign in (self.draws.choice([-1, 1]), side)
        )
        first = pair(words("not", None), denied, 1 if denied.side > 0 else NEUTRAL)
        second = before(self.choose("certainly, definitely, surely, probably, clearly"), granted)
        return self.joined(first, ", but", second, NEUTRAL + side)

    def sentence(self) -> Node:
        """One clause, or two that agree, contrast or merely stand side by side."""
        kind, side = self.draws.random(), self.draws.choice([-1, 1])
        second = self.clause(side)
        if kind < 0.12:
            body = second
        elif kind < 0.18:
            body = self.superlatives(side)
        elif kind < 0.45:
            body = self.joined(
                self.clause(-side), self.draws.choice([", but", ", but", "but", ", yet"]), second, NEUTRAL + side
            )
        elif kind < 0.52:
            concession = before(self.choose("although, while, though"), self.clause(-side))
            body = pair(concession, before(",", second), NEUTRAL + side)
        elif kind < 0.78:
            body = self.joined(self.clause(-side), self.draws.choice([";", ";", ",", "and"]), second, None)
        else:
            first = self.clause(self.draws.choice([side, 0]))
            body = self.joined(first, self.draws.choice([";", ",", "and", ", and"]), second, second.label)
        return after(body, ".")


def generate_trees(count: int, seed: int) -> list[str]:
    """Trees in Penn format."""
    grammar = Grammar(seed)
    return [grammar.sentence().penn() for _ in range(count)]
