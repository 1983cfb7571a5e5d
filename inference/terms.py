"""Finds a term in a text, however it is spelled: in any case or number, and across hyphens, spaces and accents."""

import re
import unicodedata
from dataclasses import dataclass

import regex

from ..tokenization_tree.scripts import LEADING_VOWEL, UNSPACED, is_unspaced
from ..tokenization_tree.trees import Span
from .plurals import number_forms

# With the zero-width space, and the non-joiner that Persian puts between the parts of a word.
_GAP = r"[\s\-‐‑–\u200b\u200c]"
# What a writer may leave out. Other combining marks, such as the vowels of Hindi and Thai, are letters.
_OPTIONAL = re.compile(
    "["
    "\u0300-\u036f"  # Accents on Latin, Greek and Cyrillic letters.
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7"  # Hebrew's points.
    "\u0640\u064b-\u065f\u0670"  # Arabic's stretching line, short vowels and hamza on a letter.
    "\u093c"  # Hindi's nukta.
    "\u061c\u200d-\u200f\u202a-\u202e\u2066-\u2069"  # The joiner, and marks of direction.
    "\ufe00-\ufe0f\U000e0100-\U000e01ef"  # Choices of a glyph.
    "]"
)
# Full and half widths, and Arabic's ligatures. Unicode's other such forms would join "™" to the word before it.
_OTHER_FORMS = re.compile("[\ufb50-\ufdff\ufe70-\ufefc\uff01-\uffef]+")
# Arabic's last letters are often typed with or without their dots.
_SAME_LETTERS = str.maketrans("’ةى", "'هي")

# Folding sets these marks apart from their kana.
_VOICING = "\u3099\u309a"
_SPACED_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}_]--[{UNSPACED}{_VOICING}]]"
# "And", and the article with the prepositions that join it, are written as part of an Arabic noun.
_ARABIC_PREFIX = "(?:و|[وف]?(?:[بك]?ال|لل))"
# A folded Korean syllable is two or three letters.
_INSIDE_A_CHARACTER = r"[\p{M}\p{GCB=SpacingMark}\p{GCB=V}\p{GCB=T}]"
# Korean joins its particles to a noun, so more Hangul may follow a term.
_MORE_OF_THE_WORD = rf"[{_SPACED_LETTER}--\p{{Hangul}}]"


def fold(text: str) -> str:
    """`text` in lower case and usual widths, without accents and other optional marks, with straight apostrophes."""
    usual = _OTHER_FORMS.sub(lambda match: unicodedata.normalize("NFKD", match[0]), text)
    return _OPTIONAL.sub("", unicodedata.normalize("NFD", usual.casefold())).translate(_SAME_LETTERS)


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


def _opening(first: str) -> str:
    """Where a term with this first character may start. Without spaces, that is at any character."""
    if is_unspaced(first):
        return f"(?<!{LEADING_VOWEL})"
    if unicodedata.bidirectional(first) == "AL":
        return f"(?<=(?<!{_SPACED_LETTER}){_ARABIC_PREFIX}?)"
    return f"(?<!{_SPACED_LETTER})"


def _closing(last: str) -> str:
    """Where a term with this last character may end."""
    if is_unspaced(last) or last in _VOICING:
        return f"(?!{_INSIDE_A_CHARACTER})"
    return f"(?!{_INSIDE_A_CHARACTER}|{_MORE_OF_THE_WORD})"


class Term:
    """A term to search for."""

    def __init__(self, term: str) -> None:
        *leading, last = term_words(term)
        self.word_count = len(leading) + 1
        # Only a word in Latin letters or digits takes an English plural.
        numbers = number_forms(last) if last[-1].isascii() else {last}
        forms = sorted(numbers, key=lambda form: (-len(form), form))
        body = "|".join(_pattern([*leading, form]) for form in forms)
        # The edges are checked apart, as Unicode's classes are slow to compile into each of a thousand terms.
        # Refusing a letter here lets "bed sheets" fall back from "bed s" to "bed".
        self.pattern = re.compile(f"(?:{body})(?![a-z])" if last[-1].isascii() else body)
        self.opening = regex.compile(_opening([*leading, last][0][0]), regex.VERSION1)
        self.closing = regex.compile(_closing(last[-1]), regex.VERSION1)

    def find(self, text: FoldedText) -> list[Mention]:
        """Each mention, with offsets in the original."""
        mentions = []
        position = 0
        while match := self.pattern.search(text.text, position):
            if not (self.opening.match(text.text, match.start()) and self.closing.match(text.text, match.end())):
                position = match.start() + 1
                continue
            position = match.end()
            span = (text.offsets[match.start()], text.offsets[match.end()])
            mentions.append(Mention(span, is_split=len(match[0].split()) > self.word_count))
        return mentions
