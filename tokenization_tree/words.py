"""Splits plain text into words as SST does, and keeps emoji, emoticons and addresses whole."""

import regex

from .trees import Span

_ABBREVIATIONS = (
    "mr|mrs|ms|dr|prof|st|mt|jr|sr|vs|etc|inc|corp|co|ltd|bros|dept|approx|ave|blvd|rd|"
    "jan|feb|aug|sept|oct|nov|dec|capt|col|gen|gov|lt|sen|sgt"
)
# After a number, such a unit keeps its stop unless a capital follows, so that "40 min. for" ends no sentence.
_UNITS = "mins?|hrs?|secs?|mos?|yrs?|wks?|oz|fl|lbs?|ft|yds?|mi|sq|gal|qt|pt|tsp|tbsp|pcs?|ea"
# Scripts written without spaces are left to the last alternative, one character a word.
_LETTER = r"[[\p{L}\p{N}_]--[\p{Han}\p{Hiragana}\p{Katakana}]]"
_RUN = rf"{_LETTER}[{_LETTER}\p{{M}}\u00ad\u200c]*+"
_END = r"(?![\p{L}\p{N}])"
_WORD = regex.compile(
    rf"""
      (?i:https?://|www\.)[^\s<>"]*[^\s<>".,;:!?')\]]
    | [\w.+-]{{1,64}}@[\w-]{{1,63}}(?:\.[\w-]{{1,63}})+
    | [\w-]{{1,63}}\.(?:com|org|net|edu|gov){_END}
    | [@\#]\p{{L}}\w*
    | (?:[:;=][-']?(?:\)+|\(+|[DPp/|]) | </?3+ | \^_*\^ | -_+-){_END}
    | (?:\p{{L}}\.){{2,}}+(?!\p{{Ll}}) | \p{{L}}(?:\.\p{{L}})+{_END}
    | (?i:{_ABBREVIATIONS})\.(?!\.) | [Nn]o\.(?=\ ?\d) | [A-HJ-Z]\.(?=\ \p{{Lu}})
    | (?<=\d\ ?(?:(?i:fl|sq)\.?\ )?)(?i:{_UNITS})\.(?=\ [^\p{{Lu}}]) | \d+(?:\.\d+)?(?i:{_UNITS})\.(?=\ [^\p{{Lu}}])
    | '(?i:\d\ds|em|til|n'|s|re|ve|ll|d|m){_END}
    | (?P<compound>{_RUN}(?:(?:[-/'] | (?<=\p{{Lu}})&(?=\p{{Lu}}) | (?<=\d)[.,:](?=\d)){_RUN})*+)
    | \.{{2,}} | [!?]+ | -{{2,}} | \*+ | `` | ''
    | \p{{GCB=Prepend}} | (?!\ )\X
    """,
    regex.VERBOSE | regex.VERSION1,
)
_CLITIC = regex.compile(r"(?:n't|'(?:s|re|ve|ll|d|m))$", regex.IGNORECASE | regex.REVERSE)
_TWO_WORDS = {"cannot", "gonna", "wanna", "gotta"}


def _split_clitics(text: str, start: int, end: int) -> list[Span]:
    """Split "shouldn't've" into "should", "n't" and "'ve"."""
    if text[start:end].lower() in _TWO_WORDS:
        return [(start, start + 3), (start + 3, end)]
    clitics = []
    while clitic := _CLITIC.match(text, start + 1, end):
        clitics.append(clitic.span())
        end = clitic.start()
    return [(start, end), *reversed(clitics)]


def split_words(text: str) -> list[Span]:
    """The offsets of the words of a `PlainText.text`. They cover every character but the spaces."""
    words = []
    for match in _WORD.finditer(text):
        words.extend(_split_clitics(text, *match.span()) if match["compound"] else [match.span()])
    return words
