"""Finds a text's language, with CLD2.

Taking an English text for a foreign one is the worse error, since it is then left out of the counts. So a short text
in Latin letters must outweigh a hint that it is English, and one that does not is of no known language.
"""

import unicodedata
from functools import cache

import pycld2
import regex

from .inference.wording import without_markup

ENGLISH = "en"
# In distinct words. A short text must outweigh the hint and be in a widely written language, one of middle length
# must do either, and a long one neither.
_SHORT_WORDS = 6
_LONG_WORDS = 12
_SAMPLE = 2000
# Among its many languages, CLD2 finds some rare one in many a scrap of English, such as Nynorsk in "fast printing".
_WIDELY_WRITTEN = frozenset(["cs", "de", "es", "fr", "hu", "id", "it", "ms", "nl", "pl", "pt", "ro", "sv", "tr", "vi"])
# CLD2's name for English that is spelled as it is spoken is Scots, and it knows Pig Latin and Klingon.
_NOT_APART_FROM_ENGLISH = ("sco", "zzp", "tlh")
_UNKNOWN = ("un", "xx")
_ISO_CODES = {"iw": "he", "jw": "jv", "nn": "no"}

_NOT_WORDS = regex.compile(r"https?://\S+|www\.\S+|[@#]\w+")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:['’`]\p{L}+)?")
_LATIN = regex.compile(r"\p{Latin}+")
_ONLY_HAN = regex.compile(r"[\p{Han} ]+")
# A lone letter is more likely part of a face, as in ¯\_(ツ)_/¯, unless it is a Chinese word.
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}][[\p{L}\p{M}]--\p{Latin}]+|\p{Han}", regex.VERSION1)


def _guess(words: str, hint: str | None = None) -> str | None:
    hints = {} if hint is None else {"hintLanguage": hint}
    _, _, ((_, tag, _, _), *_) = pycld2.detect(words, isPlainText=True, bestEffort=True, **hints)
    code = tag.partition("-")[0]
    if code in _NOT_APART_FROM_ENGLISH:
        return ENGLISH
    return None if code in _UNKNOWN else _ISO_CODES.get(code, code)


def _in_other_scripts(words: str) -> str | None:
    """The words that are not in Latin letters, if they are the greater part. By bytes, a Chinese word counts fairly."""
    if words.isascii():
        return None
    others = _OTHER_SCRIPT.findall(words)
    is_most = sum(len(word.encode()) for word in others) >= sum(map(len, _LATIN.findall(words)))
    return " ".join(others) if others and is_most else None


def find_language(text: str) -> str | None:
    """The ISO 639 code of the language that most of a text's start is in; None if that cannot be told."""
    plain = unicodedata.normalize("NFKC", without_markup(text[:_SAMPLE]))
    words = _WORD.findall(_NOT_WORDS.sub(" ", plain))
    joined = " ".join(words)
    if others := _in_other_scripts(joined):
        # CLD2 often takes a few Chinese characters for Japanese, which is seldom written without kana.
        return "zh" if _ONLY_HAN.fullmatch(others) else _guess(others)
    guess = _guess(joined)
    length = len(set(words))
    if guess == ENGLISH or length >= _LONG_WORDS:
        return guess
    may_be_a_name = all(word.istitle() for word in words)
    if length < 2 or may_be_a_name:
        return None
    if length < _SHORT_WORDS:
        guess = _guess(joined, hint=ENGLISH)
        return guess if guess in _WIDELY_WRITTEN else None
    return guess if guess in _WIDELY_WRITTEN or guess == _guess(joined, hint=ENGLISH) else None


def is_foreign(text: str) -> bool:
    """Whether a text is in another language than English."""
    return find_language(text) not in (ENGLISH, None)


@cache
def language_name(code: str) -> str:
    """The name in English of a language that `find_language` gave."""
    names = [name for name, tag in pycld2.LANGUAGES if _ISO_CODES.get(tag, tag) == code]
    return names[0].replace("_", " ").title() if names else code
