"""Counts of opinions, with the best quotations for each side."""

from collections import Counter
from dataclasses import dataclass, field

from ..inference.phrase_tree import CLEAR
from ..tokenization_tree.markup import resolve_markup

QUOTES = 3
_LONGEST_QUOTE = 220
_BEST_QUOTE_WORDS = 8


def side_of_opinion(polarity: float) -> str:
    """A phrase's side; neutral unless its opinion is clear."""
    return "neutral" if abs(polarity) < CLEAR else "positive" if polarity > 0 else "negative"


@dataclass
class Tally:
    """What texts say about one thing.

    Attributes:
        counts: The number of texts on each side.
        quotes: For each side, a few phrases and their merits, best first.
    """

    counts: Counter[str] = field(default_factory=Counter)
    quotes: dict[str, list[tuple[float, str]]] = field(default_factory=dict)

    def add(self, polarity: float, quote: str) -> None:
        """Count one text's opinion. A good quotation is strong, and about as long as a short sentence."""
        side, words = side_of_opinion(polarity), resolve_markup(quote).text.split()
        self.counts[side] += 1
        quote = " ".join(words).strip(",;:- ")
        if side != "neutral" and len(quote) <= _LONGEST_QUOTE:
            known = self.quotes.setdefault(side, [])
            if not any(quote.lower() in other.lower() or other.lower() in quote.lower() for _, other in known):
                known.append((abs(polarity) - 0.02 * abs(len(words) - _BEST_QUOTE_WORDS), quote))
                known[:] = sorted(known, reverse=True)[:QUOTES]
