"""Splits plain text into words as SST does, and keeps emoji, emoticons and addresses whole."""

from collections.abc import Sequence

import regex

from .scripts import ATTACHED, UNSPACED, is_unspaced
from .trees import Span

_ABBREVIATIONS = (
    "mr|mrs|ms|dr|prof|st|mt|jr|sr|vs|etc|inc|corp|co|ltd|bros|dept|approx|ave|blvd|rd|"
    "jan|feb|aug|sept|oct|nov|dec|capt|col|gen|gov|lt|sen|sgt"
)
# After a number, such a unit keeps its stop unless a capital follows, so that "40 min. for" ends no sentence.
_UNITS = "mins?|hrs?|secs?|mos?|yrs?|wks?|oz|fl|lbs?|ft|yds?|mi|sq|gal|qt|pt|tsp|tbsp|pcs?|ea"
_TWO_WORDS = ("cannot", "gonna", "wanna", "gotta")
# No address, name or compound runs on into a script written without spaces, where nothing would end it.
_LETTER = rf"[\p{{L}}--{UNSPACED}]"
_ALPHANUMERIC = rf"[[\p{{L}}\p{{N}}_]--{UNSPACED}]"
_NAME = rf"[\w--{UNSPACED}]"
_ADDRESS = rf"""[^\s<>"{UNSPACED}\u3000-\u303f\uff00-\uff65،؛؟।]"""
_RUN = rf"{_ALPHANUMERIC}[{_ALPHANUMERIC}{ATTACHED}\u00ad]*+"
_END = rf"(?![{_ALPHANUMERIC}--_])"
# The first alternative changes no result. It settles most words before the others are tried.
_WORD = regex.compile(
    rf"""
    (?!\ ) (?:
      (?!(?i:{"|".join(_TWO_WORDS)}))[A-Za-z]++(?=[ ,!?]) | ,
    | (?i:https?://|www\.){_ADDRESS}*[{_ADDRESS}--[.,;:!?')\]]]
    | [{_NAME}.+-]{{1,64}}@[{_NAME}-]{{1,63}}(?:\.[{_NAME}-]{{1,63}})+
    | [{_NAME}-]{{1,63}}\.(?:com|org|net|edu|gov){_END}
    | [@\#]{_LETTER}{_NAME}*
    | (?:[:;=][-']?(?:\)+|\(+|[DPp/|]) | </?3+ | \^_*\^ | -_+-){_END}
    | (?:{_LETTER}\.){{2,}}+(?!\p{{Ll}}) | {_LETTER}(?:\.{_LETTER})+(?!\p{{M}}){_END}
    | (?i:{_ABBREVIATIONS})\.(?!\.) | [Nn]o\.(?=\ ?\d) | [A-HJ-Z]\.(?=\ \p{{Lu}})
    | (?<=\d\ ?(?:(?i:fl|sq)\.?\ )?)(?i:{_UNITS})\.(?=\ [^\p{{Lu}}]) | \d+(?:\.\d+)?(?i:{_UNITS})\.(?=\ [^\p{{Lu}}])
    | '(?i:\d\ds|em|til|n'|s|re|ve|ll|d|m){_END}
    | (?P<compound>{_RUN}(?:(?:[-/'] | (?<=\p{{Lu}})&(?=\p{{Lu}}) | (?<=\d)[.,:．٫٬](?=\d)){_RUN})*+)
    | \.{{2,}} | [\p{{Sentence_Terminal}}--[.\p{{Extended_Pictographic}}]]+ | -{{2,}} | \*+ | `` | ''
    | \p{{Logical_Order_Exception}}(?={UNSPACED})\X
    | \p{{GCB=Prepend}} | \X
    ) {ATTACHED}*+
    """,
    regex.VERBOSE | regex.VERSION1,
)
_CLITIC = regex.compile(r"(?:n't|'(?:s|re|ve|ll|d|m))$", regex.IGNORECASE | regex.REVERSE)
_VOWEL = "[aeiouàâäæéèêëíìîïóòôöœúùûü]"
# French, Italian and Catalan drop a vowel between a consonant and another vowel, as English does not: "o'clock",
# "y'all" and "ma'am" have a vowel before the apostrophe, and "c'mon" a consonant after it. After a longer word, a
# whole word must follow, and not the ending of "get'em". Two capitals, as in "D'Angelo", make a name.
_ELISION = regex.compile(
    rf"""
    (?!\p{{Lu}}'\p{{Lu}}\p{{Ll}})
    (?i:
      (?:[cçdjlmnst]|\p{{L}}*qu)'(?={_VOWEL}|h|y\b)
    | \p{{L}}+[b-df-hj-np-tv-xz]'(?={_VOWEL}\p{{L}}{{2}}|h\p{{L}}{{3}}|è)
    )
    """,
    regex.VERBOSE,
)


def _split_compound(text: str, start: int, end: int) -> list[Span]:
    """Split "shouldn't've" into "should", "n't" and "'ve", and "l'hôtel" into "l'" and "hôtel"."""
    word = text[start:end]
    if word.lower() in _TWO_WORDS:
        return [(start, start + 3), (start + 3, end)]
    if "'" not in word:
        return [(start, end)]
    clitics = []
    while clitic := _CLITIC.match(text, start + 1, end):
        clitics.append(clitic.span())
        end = clitic.start()
    elisions = []
    while elision := _ELISION.match(text, start, end):
        elisions.append(elision.span())
        start = elision.end()
    return [*elisions, (start, end), *reversed(clitics)]


def split_words(text: str) -> list[Span]:
    """The offsets of the words of a `PlainText.text`. They cover every character but the spaces.

    In a script written without spaces, each character with its marks is a word, until `join_characters` joins them.
    """
    words = []
    for match in _WORD.finditer(text):
        if match.lastgroup == "compound":
            words.extend(_split_compound(text, *match.span()))
        else:
            words.append(match.span())
    return words


def join_characters(text: str, words: Sequence[Span], subwords: Sequence[Span]) -> Sequence[Span]:
    """In scripts written without spaces, make a word of each of the tokenizer's pieces, as no dictionary is at hand.

    Only where the subwords start counts, since a lone space marker claims the first character of the next piece.
    A run that the tokenizer does not know is one token to the model, and so one word.
    """
    if text.isascii():
        return words
    cuts = {start for start, _ in subwords}
    joined: list[Span] = []
    for start, end in words:
        is_inside_piece = joined and joined[-1][1] == start and start not in cuts
        if is_inside_piece and is_unspaced(text, start) and is_unspaced(text, joined[-1][0]):
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((start, end))
    return joined
