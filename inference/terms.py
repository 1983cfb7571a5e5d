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
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text.casefold())).replace("’", "'")


def term_words(term: str) -> list[str]:
    """A term's folded words."""
    return [word for word in re.split(f"{_GAP}+", fold(term)) if word]


def closed_up(term: str) -> str:
    """A term folded, and without its hyphens and spaces."""
    return "".join(term_words(term))


def spellings(term: str) -> set[str]:
    """A term closed up, with its last word in both numbers."""
    *leading, last = term_words(term) or [""]
    return {"".join([*leading, form]) for form in number_forms(last)}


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


def _pattern(words: list[str]) -> str:
    """Allows a gap anywhere, except that digits stay together or apart as they are: "24" is not "2-4"."""
    pattern = ""
    previous = ""
    for word in words:
        for index, character in enumerate(word):
            if previous.isdigit() and character.isdigit():
                pattern += f"{_GAP}+" if index == 0 else ""
            elif previous:
                pattern += f"{_GAP}*"
            pattern += re.escape(character)
            previous = character
    return pattern


class Term:
    """A term to search for."""

    def __init__(self, term: str) -> None:
        *leading, last = term_words(term)
        self.word_count = len(leading) + 1
        forms = sorted(number_forms(last), key=lambda form: (-len(form), form))
        patterns = [_pattern([*leading, form]) for form in forms]
        self.pattern = re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)")

    def find(self, text: FoldedText) -> list[Mention]:
        """Each mention, with offsets in the original."""
        mentions = []
        for match in self.pattern.finditer(text.text):
            span = (text.offsets[match.start()], text.offsets[match.end()])
            mentions.append(Mention(span, is_split=len(match[0].split()) > self.word_count))
        return mentions
