"""Reads opinions off a phrase tree: what is said about a stretch of text, and the strongest phrases."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

from .explanation import Explanation
from .nodes import Nodes
from .parts import TextSpan

# The polarity from which a phrase has an opinion. It is halfway between the places of neutral and positive.
CLEAR = 0.25
_NEGATOR = re.compile(
    r"\b(?:not|no|never|nothing|none|hardly|barely|without|cannot|lacks?|wish)\b|n['’]t\b", re.IGNORECASE
)
_NEGATOR_WORDS = 4
_LONGEST_QUOTE = 14
# What each word costs a phrase, so that one does not win by carrying words that add nothing.
_WORD_COST = 0.01


class PhraseTree:
    """The tree of an explanation whose classes have an order. `nodes` are its phrases, if they are at hand."""

    def __init__(self, result: Explanation, nodes: Nodes | None = None) -> None:
        self.result = result
        self.nodes = nodes or Nodes.of_phrases(result.phrases)
        self.starts = [word.start for word in result.words]

    @cached_property
    def leaves(self) -> list[int]:
        """Each word's node."""
        return [index for index, children in enumerate(self.nodes.children) if not children]

    @cached_property
    def parents(self) -> dict[int, int]:
        """The parent of each node inside a sentence."""
        roots = {sentence.root for sentence in self.result.sentences}
        families = enumerate(self.nodes.children)
        return {child: parent for parent, children in families for child in children if child not in roots}

    def polarity(self, node: int) -> float:
        """A node's polarity; 0 if the classes have no order."""
        return self.nodes.polarities[node] or 0.0

    def length(self, node: int) -> int:
        """A node's number of words."""
        return bisect_left(self.starts, self.nodes.ends[node]) - bisect_left(self.starts, self.nodes.starts[node])

    def quote(self, node: int) -> str:
        """A node's text."""
        return self.result.text[self.nodes.starts[node] : self.nodes.ends[node]]

    def word_at(self, offset: int) -> int | None:
        """The index of the word that holds a character; None for white space and markup."""
        index = bisect_right(self.starts, offset) - 1
        return index if index >= 0 and offset < self.result.words[index].end else None

    def upward(self, node: int) -> Iterator[int]:
        """A node and its ancestors, up to its sentence."""
        yield node
        while node in self.parents:
            node = self.parents[node]
            yield node

    def _negated_by(self, node: int) -> int | None:
        """The ancestor in which a few words with a negation turn the node's opinion, if there is one."""
        for child in self.upward(node):
            if (parent := self.parents.get(child)) is None:
                break
            (sibling,) = (other for other in self.nodes.children[parent] if other != child)
            if self.polarity(parent) * self.polarity(node) <= 0:
                negates = self.length(sibling) <= _NEGATOR_WORDS and _NEGATOR.search(self.quote(sibling))
                return parent if negates else None
        return None

    def about(self, start: int, end: int) -> int:
        """The phrase that says something about a stretch of the text.

        That is the smallest one around it with a clear opinion, along with any negation of that opinion; or, if
        there is none, its sentence.
        """
        chain = list(self.upward(self.leaves[self.word_at(start) or 0]))
        around = [node for node in chain if self._says_more(node, start, end)]
        node = next((node for node in around if abs(self.polarity(node)) >= CLEAR), chain[-1])
        while (turned := self._negated_by(node)) is not None:
            node = turned
        return node

    def around(self, start: int, end: int, others: Sequence[TextSpan]) -> int:
        """The smallest phrase that holds a stretch of the text and some others, or else the stretch's sentence."""
        first = min(start, *(span.start for span in others))
        last = max(end, *(span.end for span in others))
        for node in self.upward(self.leaves[self.word_at(start) or 0]):
            if self.nodes.starts[node] <= first and last <= self.nodes.ends[node]:
                break
        return node

    def _says_more(self, node: int, start: int, end: int) -> bool:
        return self.nodes.ends[node] >= end and self.nodes.ends[node] - self.nodes.starts[node] > end - start

    def strongest(self, side: int) -> str | None:
        """The short phrase most clearly on a side, 1 or -1, that is not negated. A lone word is a last resort."""
        merits = {}
        for node, polarity in enumerate(self.nodes.polarities):
            strength = side * (polarity or 0.0)
            if strength < CLEAR or (length := self.length(node)) > _LONGEST_QUOTE:
                continue
            merits[node] = strength - _WORD_COST * length
            if length == 1:
                merits[node] -= 1
        ranked = sorted(merits, key=lambda node: -merits[node])
        return next((self.quote(node) for node in ranked if self._negated_by(node) is None), None)
