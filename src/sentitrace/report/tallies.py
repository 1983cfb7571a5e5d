"""Counts of the texts that say something about a matter, with the best quotations for each side."""

from collections import Counter
from dataclasses import dataclass, field

from ..inference.phrase_tree import CLEAR
from ..tokenization_tree.markup import resolve_markup

QUOTES = 3
_LONGEST_QUOTE = 220
_BEST_QUOTE_WORDS = 10
# What each word more or fewer than that costs a quotation.
_WORD_COST = 0.01


def side_of_opinion(polarity: float) -> str:
    """A phrase's side; neutral unless its opinion is clear."""
    if abs(polarity) < CLEAR:
        return "neutral"
    return "positive" if polarity > 0 else "negative"


@dataclass
class Tally:
    """What texts say about one matter.

    Attributes:
        counts: The number of texts on each side.
        quotes: For each side, a few quotations and their merits, best first.
    """

    counts: Counter[str] = field(default_factory=Counter)
    quotes: dict[str, list[tuple[float, str]]] = field(default_factory=dict)

    def add(self, side: str, strength: float, quote: str) -> None:
        """Count one text. A good quotation is strong, and about as long as a short sentence."""
        self.counts[side] += 1
        words = resolve_markup(quote).text.split()
        quote = " ".join(words).strip(",;:- ")
        if side == "neutral" or len(quote) > _LONGEST_QUOTE:
            return
        known = self.quotes.get(side, [])
        if any(quote.lower() in other.lower() or other.lower() in quote.lower() for _, other in known):
            return
        merit = strength - _WORD_COST * abs(len(words) - _BEST_QUOTE_WORDS)
        self.quotes[side] = sorted([*known, (merit, quote)], reverse=True)[:QUOTES]
