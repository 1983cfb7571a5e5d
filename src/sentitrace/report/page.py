"""Gathers a file's results into the report: one page, which holds its data, its script and its style."""

import base64
import hashlib
import json
import logging
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

import jinja2

from .. import __version__
from ..common.label_values import SIDES
from ..inference.explanation import Explanation
from ..inference.notices import MULTILINGUAL_MODEL, is_remark
from ..inference.wording import visible
from ..tables.grids import Table
from ..tables.other_languages import LANGUAGE_COLUMN, is_set_apart
from .column_roles import ColumnRoles, find_roles
from .details import choose_detailed, detail_of
from .language_groups import Languages, language_column
from .records import Numbering, Recorder
from .shown_text import ShownText
from .themes import Themes

logger = logging.getLogger(__name__)

NO_OPINIONS = "The model that scored this file gave no opinions, so there are no complaints or praises to list."
COMFORTABLE_ROWS = 250_000
# They share one scope, in this order.
SCRIPTS = (
    *("data", "statistics", "search", "periods", "slices", "address", "elements", "quotes"),
    *("filters", "summary", "themes", "groups", "changes", "reader", "download", "texts", "main"),
)
# A browser limits the length of one string, so the records stand in blocks.
_BLOCK_ROWS = 5000

# Gives the whole results at some indices, each with its index.
WholeResults = Callable[[Container[int]], Iterable[tuple[int, Explanation]]]


@dataclass(frozen=True, kw_only=True)
class Subject:
    """What a report is about.

    Attributes:
        file: The name of the file that was scored.
        columns: Its text columns, if those are known.
        model: The model's name, likewise.
        labels: The classes, if they have no order. Otherwise the report counts by side.
        terms: The user's aspects.
        why_no_opinions: None if the results have opinions.
    """

    file: str
    columns: Sequence[str]
    model: str | None
    labels: Sequence[str] | None = None
    terms: Sequence[str] = ()
    why_no_opinions: str | None = None

    @property
    def texts_per_row(self) -> int:
        """One, unless there are several text columns."""
        return max(1, len(self.columns))


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")


def _embedded(value: object) -> str:
    """JSON that cannot end the element that holds it."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.replace("<", "\\u003c").encode(errors="backslashreplace").decode()


def _shown(text: str | None) -> str | None:
    return None if text is None else visible(text)


def _numbered(values: Iterable[str | None]) -> dict[str, object]:
    """A column as its distinct values, and each row's index into those."""
    numbers = Numbering[str | None]()
    indices = [numbers[value] for value in values]
    return {"values": list(numbers), "indices": indices}


def _columns(roles: ColumnRoles) -> dict[str, object]:
    groupings = []
    for name, groups in roles.groupings.items():
        groupings.append({"name": visible(name), **_numbered(ShownText(group).text for group in groups)})
    return {
        "dateColumn": _shown(roles.date_column),
        "dates": _numbered(date.isoformat() if date else None for date in roles.dates),
        "ratingColumn": _shown(roles.rating_column),
        "ratings": roles.ratings,
        "groupings": groupings,
        "notes": [visible(note) for note in roles.notes],
    }


class Report:
    """The report on one table. `add` each text's result in turn, row by row, and then `write`.

    Args:
        table: The user's columns.
        subject: What the page says that it is about.
        themes: Those of all the results.
        group_by: The columns to compare by. If there are none, likely ones are found.
    """

    def __init__(self, table: Table, subject: Subject, themes: Themes, group_by: Sequence[str] = ()) -> None:
        self._table = table
        self._subject = subject
        self._group_by = group_by
        self._recorder = Recorder(themes, list(subject.terms))
        self._languages = Languages()
        self._records: list[str] = []
        self._polarities: list[float | None] = []
        self._lengths: list[int] = []

    def add(self, result: Explanation) -> None:
        """Take in the next text's result, which needs no words or phrases."""
        row = len(self._records) // self._subject.texts_per_row + 1
        language = self._languages.add(result)
        if is_set_apart(result):
            record = self._recorder.record_apart(row, result, language)
        else:
            record = self._recorder.record(row, result)
        self._records.append(_embedded(record))
        self._polarities.append(None if record.verdict is None else result.polarity)
        self._lengths.append(0 if record.verdict is None else len(result.text))

    def write(self, path: Path, whole_results: WholeResults) -> None:
        """Write the page. Its policy lets only its own script run, and lets that fetch nothing."""
        if len(self._records) > COMFORTABLE_ROWS:
            logger.warning("The report holds all %s rows, so it will be slow to open.", f"{len(self._records):,}")
        detailed = choose_detailed(self._lengths)
        details = {index: detail_of(result) for index, result in whole_results(detailed)}
        script = "\n".join(_asset(f"{name}.js") for name in SCRIPTS)
        environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
        pieces = environment.from_string(_asset("page.html")).generate(
            file=visible(self._subject.file),
            about=_embedded(self._about(len(detailed))),
            blocks=self._blocks(),
            details=_embedded(details),
            style=_asset("page.css"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
        with path.open("w", encoding="utf-8", newline="\n") as page:
            page.writelines(pieces)

    def _blocks(self) -> Iterator[str]:
        for start in range(0, len(self._records), _BLOCK_ROWS):
            yield f"[{','.join(self._records[start : start + _BLOCK_ROWS])}]"

    def _roles(self) -> ColumnRoles:
        """The user's columns, and the grouping by language if it was asked for or the file mixes them."""
        ours = language_column(self._table)
        theirs = [name for name in self._group_by if name != ours]
        roles = find_roles(self._table, self._subject.columns, theirs, self._polarities)
        has_their_own = any(name.casefold() == LANGUAGE_COLUMN for name in roles.groupings)
        is_offered = self._languages.are_mixed and not has_their_own
        if ours not in self._group_by and not is_offered:
            return roles
        groupings = roles.groupings | {ours: self._languages.names}
        return replace(roles, groupings={name: groupings[name] for name in [*self._group_by, *groupings]})

    def _about(self, detailed: int) -> dict[str, object]:
        """All that the script needs besides the records and the details."""
        subject = self._subject
        warnings = self._recorder.warning_numbers
        themes = []
        for name, is_general in self._recorder.theme_numbers:
            themes.append({"name": visible(name), "isGeneral": is_general})
        return {
            "file": visible(subject.file),
            "columns": [visible(column) for column in subject.columns],
            "model": _shown(subject.model),
            "version": __version__,
            "isOrdered": subject.labels is None,
            "classes": list(subject.labels or SIDES),
            "whyNoOpinions": subject.why_no_opinions,
            "themes": themes,
            "aspects": [visible(term) for term in subject.terms],
            "warnings": [visible(warning) for warning in warnings],
            "remarks": [number for warning, number in warnings.items() if is_remark(warning)],
            "multilingualModel": MULTILINGUAL_MODEL,
            "detailed": detailed,
            **_columns(self._roles()),
        }
