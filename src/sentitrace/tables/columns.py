"""Finds a table's text and label columns."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from ..common.errors import InputError

_USUAL_NAMES = {
    "text": ("text", "sentence", "review", "reviewtext", "content", "comment", "tweet"),
    "label": ("label", "labels", "sentiment", "class", "rating", "stars"),
}
# A letter of a script without spaces counts as half a word.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{1,2}|[^\W\d_]{2,}")
_NOT_PROSE = re.compile(r"\S+://\S+|\S+@\S+|\S*\d\S*", re.ASCII)
# How many times the runner-up's words a column needs, to be plainly the text.
_PLAIN_LEAD = 2


def _column_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name.casefold())


def _count_words(text: str) -> int:
    return len(_WORD.findall(_NOT_PROSE.sub("", text)))


def _wordiness(cells: Sequence[object]) -> float:
    """The mean number of words in the cells that are filled, less for a column that repeats itself."""
    texts = [cell[:2000] for cell in cells if isinstance(cell, str) and cell.strip()]
    if not texts:
        return 0
    return fmean(map(_count_words, texts)) * len(set(texts)) / len(texts)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:30])


def free_name(name: str, taken: Container[str]) -> str:
    """The name for a column of ours, with the prefix `sentitrace_` as often as it takes to differ from the user's."""
    while name in taken:
        name = f"sentitrace_{name}"
    return name


@dataclass(frozen=True)
class Columns:
    """The columns that hold the text and the label, and the sheet that they are on. None finds one."""

    text: str | None = None
    label: str | None = None
    sheet: str | None = None

    def find(self, role: str, names: Sequence[str]) -> str | None:
        """Which of `names` is the "text" or the "label" column, by name, regardless of case and spacing."""
        asked = getattr(self, role)
        if asked in names:
            return asked
        by_key = {_column_key(name): name for name in reversed(names)}
        wanted = [_column_key(asked)] if asked else _USUAL_NAMES[role]
        for key in wanted:
            if key in by_key:
                return by_key[key]
        return None

    def count_known(self, names: Sequence[str]) -> int:
        """How many of the two columns are among `names`."""
        return sum(1 for role in _USUAL_NAMES if self.find(role, names) is not None)

    def require(self, role: str, names: Sequence[str], source: object, purpose: str | None = None) -> str:
        """As `find`, but a missing column is an error."""
        found = self.find(role, names)
        if found is None:
            raise InputError(
                f"{source}: there is no column {getattr(self, role) or role!r}, only {_listed(names)}. Choose one as "
                f"the {purpose or role} column."
            )
        return found

    def choose_text(self, names: Sequence[str], sample: Sequence[Mapping[str, object]], source: str) -> str:
        """The column that was asked for; or else one of a usual name that has words; or else the one with prose."""
        if self.text:
            return self.require("text", names, source)
        if len(names) == 1:
            return names[0]
        wordiness = {}
        for name in names:
            wordiness[name] = _wordiness([row.get(name) for row in sample])
        label_column = self.find("label", names)
        candidates = [name for name in names if wordiness[name] > 0 and name != label_column]
        candidates.sort(key=lambda name: -wordiness[name])
        if named := self.find("text", candidates or names):
            return named
        if not candidates:
            raise InputError(f"{source}: none of the columns {_listed(names)} holds text. Choose the text column.")
        best, *others = candidates
        rivals = [name for name in others if _PLAIN_LEAD * wordiness[name] > wordiness[best]]
        if rivals:
            raise InputError(f"{source}: the text could be in {_listed([best, *rivals])}. Choose the text column.")
        return best
