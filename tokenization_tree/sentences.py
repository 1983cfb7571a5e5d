"""Groups words into sentences."""

from collections.abc import Container, Sequence

import regex

from .scripts import is_unspaced
from .trees import Span

_STOP = regex.compile(r"\.|[\p{Sentence_Terminal}--[.\p{Extended_Pictographic}]]+", regex.VERSION1)
_ELLIPSIS = regex.compile(r"\.{2,}|…")
_FACE = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}].*|[:;=].+|</?3+")
# The "2." that opens an item of a list is no sentence of its own.
_ITEM_NUMBER = regex.compile(r"\d{1,2}\. ")
_CONTINUER = regex.compile(r"--|[\p{Terminal_Punctuation}--\p{Sentence_Terminal}]", regex.VERSION1)
# A bracket always closes. Which way a quotation mark faces depends on the language, so its neighbours decide.
_CLOSER = regex.compile(r"""\p{Pe} | (?<=\S)["'] | (?<=\S)[\p{Pi}\p{Pf}](?!\w) | \p{Pf}(?!\w)""", regex.VERBOSE)
_QUOTES = {'"', "„"}
_TITLES = {"mr.", "mrs.", "ms.", "dr.", "prof.", "vs.", "e.g.", "i.e."}
_STARTERS = {"A", "But", "He", "I", "It", "My", "Our", "She", "That", "The", "There", "They", "This", "We", "You"}
# The stops of "im 2. Stock", "z. B." and "ca. 5", and any after a Thai letter, which marks an abbreviation.
_INNER_STOP = regex.compile(
    r"""
    (?<= \b(?<!\b[Ii]\ )(?i:[ai]m|vom|zu[mr]|beim|ins|de[mnrs]|die|das|bis|seit|(?:[dms]?ein|jed|unser)e[mnrs]?)\ \d\d?
       | \b\p{Ll}\.\ \p{L} | \b(?:[Cc]a|bzw|[Ee]vtl|[Gg]gf|[Ii]nkl|zzgl|Nr|Sra|Mme) | \p{Thai}
    )\.
    | (?<=(?<!\S)\p{Ll})\.(?=\ \p{L}\.)
    """,
    regex.VERBOSE,
)
# Hindi is often typed with a bar for its stop.
_TYPED_DANDA = regex.compile(r"(?<=\p{Devanagari} ?)\|")
# What goes on with a sentence after a quotation: `"Wow!" he said`, or a Japanese particle.
_GOES_ON = regex.compile(r"[\p{Lowercase}\p{Hiragana}]")
# Thai has no stop, and a space ends a phrase or a sentence alike. It ends one that has this many characters.
_THAI_SENTENCE_LENGTH = 40
_AFTER_THAI_SPACE = regex.compile(r"(?<=\p{Thai}\.? )(?![ๆฯ\d])\p{Thai}")


def _ends_sentence(text: str, mark: Span, is_enclosed: bool, following: str) -> bool:
    """Whether a sentence ends at `mark`, which is its last word but for closers and faces."""
    last = text[mark[0] : mark[1]]
    if last.isalnum() or _CONTINUER.fullmatch(following):
        return False
    if last.endswith(".") and (last != "." or _INNER_STOP.match(text, mark[0])) and not _ELLIPSIS.fullmatch(last):
        return last.lower() not in _TITLES and following in _STARTERS
    if _STOP.fullmatch(last) or _TYPED_DANDA.match(text, mark[0]):
        # People often start a sentence in lower case, so case counts only after a quotation or a bracket.
        return not (is_enclosed and _GOES_ON.match(following))
    if _ELLIPSIS.fullmatch(last):
        return (following[0].isupper() and following != "I") or following in ("¿", "¡")
    return False


def _is_closer(text: str, word: Span, is_quoting: bool) -> bool:
    start, end = word
    is_unparted = is_unspaced(text, end) or (not text[start - 1].isascii() and text[end : end + 1].isalnum())
    if text[start:end] == '"' and is_unparted:
        # With no space on either side, as in Chinese, only the count of quotation marks tells.
        return is_quoting
    return (end - start == 1 or text[start:end] == "''") and _CLOSER.match(text, start) is not None


def number_sentences(text: str, words: Sequence[Span], paragraphs: Container[int] = ()) -> list[int]:
    """Each word's sentence, counted from 0. A word that starts at an offset in `paragraphs` starts a sentence."""
    numbers: list[int] = []
    sentence = sentence_start = 0
    mark = (0, 0)
    is_enclosed = has_content = is_quoting = False
    may_be_thai = not text.isascii()
    for start, end in words:
        word = text[start:end]
        is_closer = is_mark = is_trailing = False
        if not word.isalnum():
            is_closer = _is_closer(text, (start, end), is_quoting)
            is_mark = bool(_STOP.fullmatch(word) or _ELLIPSIS.fullmatch(word) or _TYPED_DANDA.match(text, start))
            is_trailing = is_closer or _FACE.fullmatch(word) is not None
            if word in _QUOTES:
                is_quoting = not is_closer
        opens = has_content and not (is_mark or is_trailing) and _ends_sentence(text, mark, is_enclosed, word)
        if may_be_thai and start - sentence_start > _THAI_SENTENCE_LENGTH and _AFTER_THAI_SPACE.match(text, start):
            opens = True
        if numbers and (opens or start in paragraphs):
            sentence += 1
            sentence_start = start
            has_content = False
        if is_trailing:
            is_enclosed |= is_closer
        else:
            mark, is_enclosed = (start, end), False
            if not has_content:
                has_content = any(map(str.isalnum, word)) and not _ITEM_NUMBER.match(text, start)
        numbers.append(sentence)
    return numbers
