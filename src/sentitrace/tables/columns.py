"""Finds a table's text and label columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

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


def _wordiness(cells: Sequence[Any]) -> float:
    """The mean number of words in the cells that are filled, less for a column that repeats itself."""
    texts = [cell[:2000] for cell in cells if isinstance(cell, str) and cell.strip()]
    if not texts:
        return 0
    return fmean(len(_WORD.findall(_NOT_PROSE.sub("", text))) for text in texts) * len(set(texts)) / len(texts)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:30])


@dataclass(frozen=True)
class Columns:
    """The columns that hold the text and the label. None finds one."""

    text: str | None = None
    label: str | None = None

    def find(self, role: str, names: Sequence[str]) -> str | None:
        """Which of `names` is the "text" or the "label" column, by name, regardless of case and spacing."""
        asked = getattr(self, role)
        if asked in names:
            return asked
        keys = {_column_key(name): name for name in reversed(names)}
        return next((keys[key] for key in ([_column_key(asked)] if asked else _USUAL_NAMES[role]) if key in keys), None)

    def count_known(self, names: Sequence[str]) -> int:
        """How many of the two columns are among `names`."""
        return sum(self.find(role, names) is not None for role in _USUAL_NAMES)

    def require(self, role: str, names: Sequence[str], source: object, purpose: str | None = None) -> str:
        """As `find`, but a missing column is an error."""
        if (found := self.find(role, names)) is None:
            raise InputError(
                f"{source}: there is no column {getattr(self, role) or role!r}, only {_listed(names)}. Choose one as "
                f"the {purpose or role} column."
            )
        return found

    def choose_text(self, names: Sequence[str], sample: Sequence[Mapping[str, Any]], source: object) -> str:
        """The column that was asked for; or else one of a usual name that has words; or else the one with prose."""
        if self.text or len(names) == 1:
            return self.require("text", names, source) if self.text else names[0]
        words = {name: _wordiness([row.get(name) for row in sample]) for name in names}
        wordy = sorted((name for name in names if words[name] > 0), key=lambda name: -words[name])
        others = [name for name in wordy if name != self.find("label", names)]
        if named := self.find("text", others) or (not others and self.find("text", names)):
            return named
        if not others:
            raise InputError(f"{source}: none of the columns {_listed(names)} holds text. Choose the text column.")
        if rivals := [name for name in others[1:] if _PLAIN_LEAD * words[name] > words[others[0]]]:
            raise InputError(f"{source}: the text could be in {_listed([others[0], *rivals])}. Choose the text column.")
        return others[0]
