"""Groups words into sentences."""

from collections.abc import Container, Sequence

import regex

from .trees import Span

_STOP = regex.compile(r"[.。！？।؟]|[!?]+")
_ELLIPSIS = regex.compile(r"\.{2,}|…")
_FACE = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}].*|[:;=].+|</?3+")
# The "2." that opens an item of a list is no sentence of its own.
_ITEM_NUMBER = regex.compile(r"\d{1,2}\. ")
_CLOSERS = {'"', "'", "''", ")", "]", "}", "»"}
_CONTINUERS = {",", ";", ":", "--"}
_TITLES = {"mr.", "mrs.", "ms.", "dr.", "prof.", "vs.", "e.g.", "i.e."}
_STARTERS = {"A", "But", "He", "I", "It", "My", "Our", "She", "That", "The", "There", "They", "This", "We", "You"}


def _ends_sentence(mark: str, is_enclosed: bool, following: str) -> bool:
    if following in _CONTINUERS:
        return False
    if _STOP.fullmatch(mark):
        # People often start a sentence in lower case, but `"Wow!" he said` is one sentence.
        return not (is_enclosed and following[0].islower())
    if _ELLIPSIS.fullmatch(mark):
        return following[0].isupper() and following != "I"
    return mark.endswith(".") and mark.lower() not in _TITLES and following in _STARTERS


def number_sentences(text: str, words: Sequence[Span], paragraphs: Container[int] = ()) -> list[int]:
    """Each word's sentence, counted from 0. A word that starts at an offset in `paragraphs` starts a sentence."""
    numbers: list[int] = []
    sentence, previous_end = 0, -1
    mark, is_enclosed, has_content = "", False, False
    for start, end in words:
        word = text[start:end]
        is_closer = word in _CLOSERS and (start == previous_end or word in ")]}")
        is_mark = bool(_STOP.fullmatch(word) or _ELLIPSIS.fullmatch(word))
        is_trailing = is_closer or _FACE.fullmatch(word) is not None
        opens = has_content and not (is_mark or is_trailing) and _ends_sentence(mark, is_enclosed, word)
        if numbers and (opens or start in paragraphs):
            sentence += 1
            has_content = False
        if is_trailing:
            is_enclosed |= is_closer
        else:
            mark, is_enclosed = word, False
            is_item_number = not has_content and _ITEM_NUMBER.match(text, start) is not None
            has_content |= any(map(str.isalnum, word)) and not is_item_number
        numbers.append(sentence)
        previous_end = end
    return numbers
