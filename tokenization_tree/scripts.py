"""What sets the world's scripts apart: spaces between words, and marks that belong to a letter."""

import regex

# Han, kana, Thai, Lao, Khmer and Myanmar, for use in patterns. Unicode gives the last three signs to no one script.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}ーｰ〆]"
# What belongs to the character before it: accents, vowel signs, joiners and skin tones.
ATTACHED = r"[\p{M}\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=ZWJ}]"
# Thai and Lao write some vowels before the consonant that they belong to.
LEADING_VOWEL = r"\p{Logical_Order_Exception}"

_UNSPACED = regex.compile(UNSPACED)
_GRAPHEME = regex.compile(r"\X")


def is_unspaced(text: str, offset: int = 0) -> bool:
    """Whether the character at an offset is of a script written without spaces between its words."""
    return _UNSPACED.match(text, offset) is not None


def graphemes(text: str) -> list[str]:
    """The characters as a reader sees them: each letter with its marks, and each emoji whole."""
    return _GRAPHEME.findall(text)
