"""Finds a table's text and label columns."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from ..common.errors import InputError
from .prose import PLAIN_LEAD, count_words, is_side_heading, is_text_heading, likely_texts, measure_wording

_USUAL_NAMES = {
    "text": ("text", "sentence", "review", "reviewtext", "content", "comment", "tweet"),
    "label": ("label", "labels", "sentiment", "class", "rating", "stars"),
}
_USUAL_PAIRS = (
    ("sentence1", "sentence2"),
    ("text1", "text2"),
    ("texta", "textb"),
    ("question1", "question2"),
    ("premise", "hypothesis"),
    ("text", "textpair"),
    ("text", "aspect"),
    ("sentence", "aspect"),
)
# In words. A column of products or people with fewer is not the text, even if nothing else is.
_LONGEST_NAME = 3
_MOST_LISTED = 30
_LONGEST_LISTED = 1000


def _column_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name.casefold())


def spellings(names: Sequence[str], known: Iterable[str]) -> dict[str, str]:
    """Each of a table's columns, and the `known` one that differs from it only in case and spacing, or else itself."""
    earlier = list(known)
    own = set(names)
    unclaimed = {_column_key(name): name for name in reversed(earlier) if name not in own}
    spelled_alike = own.intersection(earlier)
    return {name: name if name in spelled_alike else unclaimed.pop(_column_key(name), name) for name in names}


def listed(names: Iterable[str]) -> str:
    """Names for a message, each on one line and whole, so that it can be given back as an option."""
    return ", ".join(repr(" ".join(name[:_LONGEST_LISTED].split())) for name in islice(names, _MOST_LISTED))


def _check_not_nested(chosen: Sequence[object], sample: Mapping[str, Sequence[object]], source: str) -> None:
    """Refuse to score a product's name, say, where its reviews are in a list beside it."""
    for name, cells in sample.items():
        nested = [cell for cell in cells if isinstance(cell, list | dict)]
        if count_words(nested) > PLAIN_LEAD * count_words(list(chosen)):
            raise InputError(
                f"{source}: the texts seem to be nested inside {name!r}. Give each a row of its own, or choose the "
                "text column."
            )


def free_name(name: str, taken: Container[str]) -> str:
    """The name for a column of ours, with the prefix `sentitrace_` as often as it takes to differ from the user's."""
    while name in taken:
        name = f"sentitrace_{name}"
    return name


@dataclass(frozen=True)
class Columns:
    """Where in a file the texts and the labels are, and how to read it. What is None is found out.

    Attributes:
        more_texts: Further text columns, for a caller that takes several.
        delimiter: What joins those, for a caller that makes one text of them.
        pair: The column of each text's second text.
        refuses_sheet_ties: Whether several likely sheets are an error. Otherwise the longest of them is read.
    """

    text: str | None = None
    label: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    has_header: bool | None = None
    more_texts: tuple[str, ...] = ()
    refuses_sheet_ties: bool = False
    delimiter: str = " "
    pair: str | None = None

    @property
    def texts(self) -> list[str]:
        """The text columns that were asked for."""
        return [self.text, *self.more_texts] if self.text else []

    def find(self, role: str, names: Sequence[str]) -> str | None:
        """Which of `names` is the "text", "label" or "pair" column, by name, regardless of case and spacing."""
        asked = getattr(self, role)
        if asked in names:
            return asked
        by_key = {_column_key(name): name for name in reversed(names)}
        wanted = [_column_key(asked)] if asked else _USUAL_NAMES[role]
        for key in wanted:
            if key in by_key:
                return by_key[key]
        return None

    def find_usual_pair(self, names: Sequence[str]) -> tuple[str, str] | None:
        """Two columns with the usual names of a pair of texts, unless one was chosen for something."""
        by_key = {_column_key(name): name for name in reversed(names) if name != self.find("label", names)}
        for first, second in _USUAL_PAIRS:
            if first in by_key and second in by_key and not (self.text or self.pair):
                return by_key[first], by_key[second]
        return None

    def count_known(self, names: Sequence[str]) -> int:
        """How many of the two columns are among `names`."""
        return sum(1 for role in _USUAL_NAMES if self.find(role, names) is not None)

    def require(self, role: str, names: Sequence[str], source: object, purpose: str | None = None) -> str:
        """As `find`, but a missing column is an error."""
        found = self.find(role, names)
        if found is None:
            raise InputError(
                f"{source}: there is no column {getattr(self, role) or role!r}, only {listed(names)}. Choose one as "
                f"the {purpose or role} column."
            )
        return found

    def choose_text(self, sample: Mapping[str, Sequence[object]], source: str) -> str:
        """The column of a usual name that has words, or else the one with the prose, given each one's filled cells."""
        names = list(sample)
        label_column = self.find("label", names)
        candidates = {}
        for name, cells in sample.items():
            wording = measure_wording(cells)
            holds_names = is_side_heading(name) and not wording.is_prose and wording.length < _LONGEST_NAME
            if wording.wordiness > 0 and name != label_column and not holds_names:
                candidates[name] = wording
        if named := self.find("text", list(candidates) or names):
            return named
        if not candidates:
            _check_not_nested([], sample, source)
            raise InputError(f"{source}: none of the columns {listed(names)} holds text. Choose the text column.")
        likely = likely_texts(candidates)
        if len(likely) > 1:
            raise InputError(f"{source}: the text could be in {listed(likely)}. Choose the text column.")
        if not is_text_heading(likely[0]):
            _check_not_nested(sample[likely[0]], sample, source)
        return likely[0]
