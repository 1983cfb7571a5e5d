"""Finds a term in a text, however it is spelled: in any case or number, and across hyphens, spaces and accents."""

import re
import unicodedata
from dataclasses import dataclass

from ..tokenization_tree.trees import Span
from .plurals import number_forms

_GAP = r"[\s\-‐‑–]"
# The block of accents on Latin, Greek and Cyrillic letters. In other scripts, a combining mark is a letter.
_ACCENTS = re.compile("[\u0300-\u036f]")


def fold(text: str) -> str:
    """`text` in lower case, without accents, and with straight apostrophes."""
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text.lower())).replace("’", "'")


def term_words(term: str) -> list[str]:
    """A term's folded words."""
    return [word for word in re.split(f"{_GAP}+", fold(term)) if word]


def spellings(term: str) -> set[str]:
    """A term folded and closed up, in both numbers. Two terms name one thing if they share a spelling."""
    return number_forms("".join(term_words(term)))


@dataclass(frozen=True)
class FoldedText:
    """A folded text, and for each of its characters, and its end, the offset in the original."""

    text: str
    offsets: range | list[int]

    @classmethod
    def of(cls, original: str) -> "FoldedText":
        """Fold a text."""
        if original.isascii():
            return cls(original.lower(), range(len(original) + 1))
        pieces = [fold(character) for character in original]
        offsets = []
        for offset, piece in enumerate(pieces):
            offsets += [offset] * len(piece)
        return cls("".join(pieces), [*offsets, len(original)])


@dataclass(frozen=True)
class Mention:
    """Where a term stands. `is_split` says that the text has more spaces in it than the term does."""

    span: Span
    is_split: bool


class Term:
    """A term to search for."""

    def __init__(self, term: str) -> None:
        self.word_count = len(term_words(term))
        forms = sorted(spellings(term), key=lambda form: (-len(form), form))
        patterns = [f"{_GAP}*".join(map(re.escape, form)) for form in forms]
        self.pattern = re.compile(rf"(?<!\w)(?<!\w')(?:{'|'.join(patterns)})(?!\w)")

    def find(self, text: FoldedText) -> list[Mention]:
        """Each mention, with offsets in the original."""
        mentions = []
        for match in self.pattern.finditer(text.text):
            span = (text.offsets[match.start()], text.offsets[match.end()])
            mentions.append(Mention(span, is_split=len(match[0].split()) > self.word_count))
        return mentions
