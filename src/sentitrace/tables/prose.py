"""Tells which of a table's columns hold what people wrote, by their cells and their headings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

# A letter of a script without spaces counts as half a word.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{1,2}|[^\W\d_]{2,}")
_NOT_PROSE = re.compile(r"(?<!\S)(\S+://\S+|\S+@\S+|\S*\d\S*)", re.ASCII)
_MEASURED_CHARACTERS = 2000
# How many times another column's words a column needs, to be plainly ahead of it.
PLAIN_LEAD = 2
# A column of prose that repeats itself this many times more than the wordiest one is no rival to it.
_REPETITIVE = 4
_TEXT_HEADING = re.compile(r"\b(body|comments?|content|feedback|messages?|reviews?|sentences?|texts?|tweets?)$")
# What stands beside a review, or answers it.
_SIDE_HEADING = re.compile(
    r"\b(address|date|headline|name|product|item|reply|replies|subject|summary|time|title)$"
    r"|^(agent|company|developer|management|manager|owner|seller|staff|support) (\w+ )?(answer|notes?|response)\b"
    r"|^(reply|response) (from|text|content)\b"
)


def heading_words(name: str) -> str:
    """A column's name in lower-case words, as "star rating" for starRating or STAR_RATING."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower().strip()


def is_text_heading(name: str) -> bool:
    """Whether a name, such as "Customer feedback", says that texts stand under it."""
    return _TEXT_HEADING.search(heading_words(name)) is not None


def is_side_heading(name: str) -> bool:
    """Whether a name, such as "Agent reply" or "Title", is that of something beside the text. No question is."""
    return not name.endswith("?") and _SIDE_HEADING.search(heading_words(name)) is not None


def words_of(text: str) -> list[str]:
    """The words near a text's start, without links, addresses or codes."""
    return _WORD.findall(_NOT_PROSE.sub("", text[:_MEASURED_CHARACTERS]))


def count_words(value: object) -> int:
    """The words in a text, or in all the texts inside a list or an object."""
    count = 0
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            count += len(words_of(item))
        elif isinstance(item, dict):
            waiting += item.values()
        elif isinstance(item, list):
            waiting += item
    return count


@dataclass(frozen=True)
class Wording:
    """What a column's filled cells are like.

    Attributes:
        length: The mean number of words.
        variety: The share of the cells that are distinct.
        is_prose: Whether most are phrases, rather than single words, or names with a capital on each word.
    """

    length: float = 0
    variety: float = 0
    is_prose: bool = False

    @property
    def wordiness(self) -> float:
        """The length, less for a column that repeats itself."""
        return self.length * self.variety


def _is_phrase(text: str, words: Sequence[str]) -> bool:
    is_identifier = text.isascii() and " " not in text.strip()
    return len(words) > 1 and not is_identifier and not all(word[0].isupper() for word in words)


def measure_wording(cells: Sequence[object]) -> Wording:
    """The wording of those cells that are text."""
    texts = [cell for cell in cells if isinstance(cell, str) and cell.strip()]
    if not texts:
        return Wording()
    words = [words_of(text) for text in texts]
    phrases = sum(map(_is_phrase, texts, words))
    return Wording(fmean(map(len, words)), len(set(texts)) / len(texts), is_prose=phrases >= len(texts) / 2)


def likely_texts(wordings: Mapping[str, Wording]) -> list[str]:
    """Of some columns with words, those that could be the text, in the table's order. More than one is a tie."""
    best = max(wordings.values(), key=lambda wording: wording.wordiness)
    rivals = []
    for name, wording in wordings.items():
        is_close = PLAIN_LEAD * wording.wordiness > best.wordiness
        is_varied = _REPETITIVE * wording.variety >= best.variety
        if is_close or (is_varied and (wording.is_prose or is_text_heading(name))):
            rivals.append(name)
    rivals = [name for name in rivals if not is_side_heading(name)] or rivals
    first, *others = sorted(rivals, key=lambda name: -wordings[name].wordiness)
    has_lead = all(wordings[first].wordiness >= PLAIN_LEAD * wordings[name].wordiness for name in others)
    is_only_one_named = [name for name in rivals if is_text_heading(name) and not name.endswith("?")] == [first]
    return [first] if has_lead and is_only_one_named else rivals
