"""Tells the line breaks that end a sentence, as in a list, from those that only wrap prose."""

import re
from itertools import pairwise

import regex

from .scripts import is_unspaced

_LINE = re.compile(r"[^\r\n]+")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|\r\r")
_BULLET = re.compile(r"\s*(?:[-+*–—]+(?:\s|(?=[^\W\d]))|[•·・◦▪●‣✓✔✗✘]|\(?(?:\d{1,2}|[a-z])[.)]\s)")
_ENDS_IN_STOP = regex.compile(r"[\p{Sentence_Terminal}…][\p{Quotation_Mark}\p{Pe}]*\s*$")
# Nobody wraps prose narrower than this many characters.
_NARROWEST_WRAP = 40
# An editor that wraps by pixels, or a person who wraps by eye, leaves lines this far short of the longest.
_FULL_SHARE = 0.8


def line_starts(text: str) -> set[int]:
    """The offsets of the lines that start a sentence, whether or not the line before ends in a stop."""
    starts = set()
    for lines in _paragraphs(text):
        width = max(len(line[0].rstrip()) for line in lines)
        is_punctuated = _ENDS_IN_STOP.search(lines[-1][0][-8:]) is not None
        for line, following in pairwise(lines):
            if not _is_wrap(line[0].rstrip(), following[0], width, is_punctuated):
                starts.add(following.start())
    return starts


def _paragraphs(text: str) -> list[list[re.Match[str]]]:
    """The lines that are not blank, grouped by the blank ones between them."""
    paragraphs: list[list[re.Match[str]]] = []
    end = 0
    for line in _LINE.finditer(text):
        if line[0].isspace():
            continue
        if not paragraphs or _BLANK_LINE.search(text, end, line.start()):
            paragraphs.append([])
        paragraphs[-1].append(line)
        end = line.end()
    return paragraphs


def _is_wrap(line: str, following: str, width: int, is_punctuated: bool) -> bool:
    """Whether a sentence may go on from `line` into the following one."""
    if _BULLET.match(following) or line.endswith((":", "：")):
        return False
    if line.endswith((",", "，", "、", "،")):
        return True
    next_word = following.split(maxsplit=1)[0]
    if is_unspaced(next_word):
        next_word = next_word[0]
    is_full = width >= _NARROWEST_WRAP and len(line) + 1 + len(next_word) > _FULL_SHARE * width
    if next_word[0].islower():
        return is_full or is_punctuated
    return is_full and is_punctuated
