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
            word = self.parts
            if opens_sentence:
                word = word[0].upper() + word[1:]
            return f"({label} {word})"
        left, right = self.parts
        return f"({label} {left.penn(opens_sentence)} {right.penn(opens_sentence=False)})"

    @property
    def side(self) -> int:
        """-1, 0 or 1."""
        if self.label is None or self.label == NEUTRAL:
            return 0
        return 1 if self.label > NEUTRAL else -1


def words(text: str, label: int | None = NEUTRAL) -> Node:
    """A phrase of the vocabulary. Inside one that has an opinion, the nodes are left without labels."""
    first, _, rest = text.partition(" | " if "|" in text else " ")
    inner = NEUTRAL if label == NEUTRAL else None
    return Node(label, (words(first, inner), words(rest, inner))) if rest else Node(label, first)


def pair(left: Node | str, right: Node | str, label: int | None) -> Node:
    """Two nodes under one. A string stands for neutral words."""
    if isinstance(left, str):
        left = words(left)
    if isinstance(right, str):
        right = words(right)
    return Node(label, (left, right))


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
        kind = self.draws.random()
        verb = self.choose("is, was")
        if kind < 0.2:
            return self.opinion(VOCABULARY["deeds"][domain], side)
        if kind < 0.45:
            denied = self.mild_quality(domain, -side)
            negation = words(self.choose("not, n't, n't, never"), None)
            return pair(pair(verb, negation, None), denied, NEUTRAL + side)
        quality = self.quality(domain, side)
        if kind < 0.6 and isinstance(quality.parts, str):
            adverb = self.choose("really, very, so, quite")
            if quality.label in (0, 4):
                return before(verb, before(adverb, quality))
            return pair(verb, pair(adverb, quality, None), NEUTRAL + side)
        return before(verb, quality)

    def mild_quality(self, domain: str, side: int) -> Node:
        """An adjective of class 1 or 3, whose negation is on the other side."""
        qualities = VOCABULARY["qualities"]
        table = {}
        for key, options in qualities[domain].items():
            if key in ("1", "3"):
                table[key] = f"{qualities['any'][key]}, {options}"
        return self.opinion(table, side)

    def clause(self, side: int) -> Node:
        """A clause or fragment about one thing. A `side` of 0 gives a plain fact."""
        domain, thing = self.topic()
        kind = self.draws.random()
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

    def superlative(self, side: int) -> Node:
        """Such as "the best soup"."""
        article = self.choose("the, the, their")
        adjective = self.choose(VOCABULARY["superlatives"]["good" if side > 0 else "bad"])
        _, thing = self.topic()
        return before(article, after(words(adjective, NEUTRAL + 2 * side), thing))

    def superlatives(self, side: int) -> Node:
        """One superlative denied, and another granted."""
        denied = self.superlative(self.draws.choice([-1, 1]))
        granted = self.superlative(side)
        first = pair(words("not", None), denied, 1 if denied.side > 0 else NEUTRAL)
        second = before(self.choose("certainly, definitely, surely, probably, clearly"), granted)
        return self.joined(first, ", but", second, NEUTRAL + side)

    def sentence(self) -> Node:
        """One clause, or two that agree, contrast or merely stand side by side."""
        kind = self.draws.random()
        side = self.draws.choice([-1, 1])
        second = self.clause(side)
        if kind < 0.12:
            body = second
        elif kind < 0.18:
            body = self.superlatives(side)
        elif kind < 0.45:
            first = self.clause(-side)
            body = self.joined(first, self.draws.choice([", but", ", but", "but", ", yet"]), second, NEUTRAL + side)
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
