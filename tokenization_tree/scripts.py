"""What sets the world's scripts apart: spaces between words, and the direction of writing."""

import regex

# Han, kana, Thai, Lao, Khmer and Myanmar, for use in patterns. Unicode gives the last three signs to no one script.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}ーｰ〆]"
# What belongs to the character before it: accents, vowel signs, joiners and skin tones.
ATTACHED = r"[\p{M}\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=ZWJ}]"

_UNSPACED = regex.compile(UNSPACED)


def is_unspaced(text: str, offset: int = 0) -> bool:
    """Whether the character at an offset is of a script written without spaces between its words."""
    return _UNSPACED.match(text, offset) is not None
