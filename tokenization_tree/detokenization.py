"""From a treebank's leaves back to text as people type it, so that training sees "don't" and not "do n't"."""

import re
from collections.abc import Sequence

from .trees import Span

_QUOTES = {"``": '"', "''": '"', "`": "'"}
_JOINS_NEXT = {"``", "`", "(", "[", "{", "$", "£", "€", "#"}
_JOINS_PREVIOUS = re.compile(r"[.!?]+|[,;:%)\]}]|''?|n't|'(?:s|re|ve|ll|d|m)", re.IGNORECASE)
_SPLIT_WORDS = {("can", "not"), ("gon", "na"), ("wan", "na"), ("got", "ta")}


def join_words(words: Sequence[str]) -> tuple[str, list[Span]]:
    """The typed text of a tree's words, and each word's character offsets in it."""
    text = ""
    offsets = []
    previous, joins_next, inside_quotes = "", True, False
    for word in words:
        if word == '"':
            inside_quotes = not inside_quotes
            word = "``" if inside_quotes else "''"
        if not (joins_next or _JOINS_PREVIOUS.fullmatch(word) or (previous.lower(), word) in _SPLIT_WORDS):
            text += " "
        typed = _QUOTES.get(word, word).replace("\xa0", " ")
        offsets.append((len(text), len(text) + len(typed)))
        text += typed
        previous, joins_next = word, word in _JOINS_NEXT
    return text, offsets
