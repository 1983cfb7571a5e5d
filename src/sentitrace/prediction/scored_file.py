"""Reads back the JSON Lines or Parquet that `predict` wrote, in this release or an earlier one.

Such a file is about a hundred times the size of its texts, so it is streamed. Only a little of each row is kept.
"""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from pathlib import Path

from ..common.errors import InputError
from ..inference.explanation import Explanation
from ..inference.notices import NOT_ENGLISH
from ..inference.parts import Opinion
from ..inference.terms import closed_up
from ..languages import is_foreign
from ..report.page import NO_OPINIONS, Subject
from ..tables.added_columns import THEME_SIDES, prefix_of
from ..tables.cells import cell_text
from ..tables.grids import Row, Table
from ..tables.other_languages import LANGUAGE_COLUMN, is_set_apart
from . import provenance
from .damage import find_damage

EARLIER_RELEASE = (
    "These results are from an earlier release, which stored no opinions and not the model's name. So there are no "
    "complaints, praises or themes. Score the file again with `sentitrace predict` to get them."
)
_ADVICE = "Give the .jsonl or .parquet file that `sentitrace predict -o` wrote; other formats lack the reasons."
_OUR_NAMES = {
    *(field.name for field in fields(Explanation)),
    *("key_words", "most_positive_phrase", "most_negative_phrase", *THEME_SIDES, LANGUAGE_COLUMN, provenance.COLUMN),
}
_HEAVY = ("words", "phrases", "layers", "attention_to_children")
_PREFIXES = re.compile("^(sentitrace_)+")


@dataclass(frozen=True)
class _Layout:
    """Whose each column is.

    Attributes:
        results: For each text column, the name in the file of each of our columns, by its name without any prefix.
        theirs: The user's columns.
        terms: The aspects that have a column.
    """

    results: list[dict[str, str]]
    theirs: list[str]
    terms: list[str]


def _result_columns(names: Sequence[str], prefix: str) -> dict[str, str]:
    """The user's columns come first, and may have any name. Ours begin with `sentiment`, four before `key_words`."""
    bare = [_PREFIXES.sub("", name) for name in names]
    prefix = _PREFIXES.sub("", prefix)
    opening = (f"{prefix}sentiment", f"{prefix}key_words")
    starts = [index for index in range(len(bare) - 4) if (bare[index], bare[index + 4]) == opening]
    ours: dict[str, str] = {}
    for index in range(max(starts, default=0), len(names)):
        own = bare[index].removeprefix(prefix)
        if bare[index].startswith(prefix) and (own in _OUR_NAMES or own.startswith("aspect_")):
            ours[own] = names[index]
    return ours


@lru_cache(64)
def _layout(names: tuple[str, ...], text_columns: tuple[str, ...]) -> _Layout:
    """`text_columns` is empty unless there are several."""
    prefixes = [prefix_of(column, text_columns) for column in text_columns] or [""]
    results: list[dict[str, str]] = []
    end = len(names)
    for prefix in reversed(prefixes):
        results.insert(0, _result_columns(names[:end], prefix))
        end = min(map(names.index, results[0].values()), default=0)
    ours = {_provenance_name(names)} if text_columns else set()
    for columns in results:
        ours.update(columns.values())
    terms = [own.removeprefix("aspect_") for own in results[0] if own.startswith("aspect_")]
    return _Layout(results, [name for name in names if name not in ours], terms)


@lru_cache(64)
def _provenance_name(names: tuple[str, ...]) -> str | None:
    return next((name for name in reversed(names) if _PREFIXES.sub("", name) == provenance.COLUMN), None)


def _provenance(row: Mapping[str, object]) -> dict[str, object] | None:
    made = row.get(_provenance_name(tuple(row)) or provenance.COLUMN)
    return made if isinstance(made, dict) and "model" in made else None


def _several_columns(row: Mapping[str, object]) -> tuple[str, ...]:
    """A row's text columns, if it has several."""
    columns = (_provenance(row) or {}).get("columns")
    return tuple(map(cell_text, columns)) if isinstance(columns, list) and len(columns) > 1 else ()


def _heavy_columns(row: Mapping[str, object]) -> list[str]:
    names = []
    for ours in _layout(tuple(row), _several_columns(row)).results:
        names += [ours[own] for own in _HEAVY if own in ours]
    return names


def _restore(origin: str, row: Mapping[str, object], ours: Mapping[str, str], *, is_whole: bool) -> Explanation:
    stored = {own: row[name] for own, name in ours.items()}
    if not {"words", "phrases", "sentences"} <= stored.keys():
        raise InputError(f"{origin}: this is not a scored row. {_ADVICE}")
    # A text column that is called "text" is not written twice.
    stored["text"] = cell_text(stored.get("text", row.get("text")))
    if not is_whole:
        stored |= dict.fromkeys(_HEAVY)
    try:
        result = Explanation.from_dict(stored)
        fault = find_damage(result)
    except (ValueError, TypeError) as error:
        raise InputError(f"{origin}: the result is damaged ({error.__cause__ or error}). Score it again.") from error
    if fault is not None:
        raise InputError(f"{origin}: the result is damaged: {fault}. Score it again.")
    return result


def _is_own_words(opinion: Opinion) -> bool:
    """Whether a topic may be just its target's last words, rather than one of the model's headings."""
    return opinion.target is not None and closed_up(opinion.target.text).endswith(closed_up(opinion.topic))


class ScoredFile:
    """Reads and checks a file of results.

    Attributes:
        table: The user's columns.
        results: Each text's result, row by row, without its words and phrases.
        headings: The model's topics, as far as the file's themes need them.
        subject: What a report on it is about.
    """

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise FileNotFoundError(f"{path}: there is no such file. {_ADVICE}")
        self.path = path
        with path.open("rb") as file:
            self._is_parquet = file.read(4) == b"PAR1"
        self.results: list[Explanation] = []
        self.headings: set[str] = set()
        self._rows: list[Row] = []
        self._names: dict[str, None] = {}
        self._terms: dict[str, None] = {}
        self._sources: dict[str, dict[str, None]] = {"file": {}, "column": {}, "model": {}}
        self._several: tuple[str, ...] = ()
        self._has_opinions = False
        self._is_earlier_release = True
        self._has_languages = True
        for _, origin, row in self._stored_rows():
            self._add(origin, row)
        if not self.results:
            raise InputError(f"{path}: there are no rows.")
        if not self._has_languages:
            self._set_other_languages_apart()
        self.table = self._table()
        self.subject = self._subject()

    def whole_results(self, indices: Container[int]) -> Iterator[tuple[int, Explanation]]:
        """Some of `results` with their words and phrases, read again from the file."""
        per_row = self.subject.texts_per_row
        rows = {index // per_row for index in range(len(self.results)) if index in indices}
        for row_index, origin, row in self._stored_rows(rows):
            for index, ours in enumerate(_layout(tuple(row), self._several).results, start=row_index * per_row):
                if index in indices:
                    yield index, _restore(origin, row, ours, is_whole=True)

    def _stored_rows(self, indices: Container[int] | None = None) -> Iterator[tuple[int, str, dict[str, object]]]:
        """Every row, or those at `indices`, with its index and its place in the file."""
        if not self._is_parquet:
            return self._json_rows(indices)
        from .scored_parquet import light_rows, whole_rows

        return light_rows(self.path, _heavy_columns) if indices is None else whole_rows(self.path, indices)

    def _json_rows(self, indices: Container[int] | None) -> Iterator[tuple[int, str, dict[str, object]]]:
        with self.path.open("rb") as file:
            lines = ((number, line) for number, line in enumerate(file, start=1) if not line.isspace())
            for index, (number, line) in enumerate(lines):
                if indices is not None and index not in indices:
                    continue
                if index == 0 and not line.removeprefix(BOM_UTF8).lstrip().startswith(b"{"):
                    raise InputError(f"{self.path}: this is neither JSON Lines nor Parquet. {_ADVICE}")
                origin = f"{self.path}, line {number}"
                try:
                    row = json.loads(line)
                except (ValueError, RecursionError):
                    row = None
                if not isinstance(row, dict):
                    raise InputError(f"{origin}: this is not a whole JSON object. {_ADVICE}")
                yield index, origin, row

    def _add(self, origin: str, row: Mapping[str, object]) -> None:
        if not self._rows:
            self._several = _several_columns(row)
        if _several_columns(row) != self._several:
            raise InputError(f"{origin}: this row has other text columns than the first. Report on each file apart.")
        layout = _layout(tuple(row), self._several)
        self._rows.append((origin, {name: row[name] for name in layout.theirs}))
        self._names |= dict.fromkeys(layout.theirs)
        self._terms |= dict.fromkeys(layout.terms)
        opinions = []
        for ours in layout.results:
            result = _restore(origin, row, ours, is_whole=False)
            self.results.append(result)
            self._terms |= dict.fromkeys(aspect.term for aspect in result.aspects)
            self._is_earlier_release &= "opinions" not in ours
            self._has_languages &= LANGUAGE_COLUMN in ours
            opinions += result.opinions
        self._has_opinions |= bool(opinions)

        made = _provenance(row)
        if made is None:
            self.headings.update(opinion.topic for opinion in opinions if not _is_own_words(opinion))
            return
        for key, found in self._sources.items():
            if made.get(key):
                found[cell_text(made[key])] = None
        if isinstance(headings := made.get("headings"), list):
            self._has_opinions = True
            self.headings.update(map(cell_text, headings))

    def _set_other_languages_apart(self) -> None:
        """An earlier release missed many texts in other languages. One warning shows that its model was English."""
        if not any(map(is_set_apart, self.results)):
            return
        for index, result in enumerate(self.results):
            if result.label is not None and not is_set_apart(result) and is_foreign(result.text):
                warnings = [*result.warnings, NOT_ENGLISH.text]
                codes = [*result.warning_codes, NOT_ENGLISH.code]
                self.results[index] = replace(result, warnings=warnings, warning_codes=codes)

    def _table(self) -> Table:
        schema = None
        if self._is_parquet:
            from .scored_parquet import schema_of

            schema = schema_of(self.path, self._names)
        return Table(str(self.path), list(self._names), self._rows.__iter__, schema=schema)

    def _text_columns(self) -> list[str]:
        """Those that were recorded, or else the one that holds every text."""
        if self._several:
            return list(self._several)
        for name in [*self._sources["column"], *self._names]:
            pairs = zip(self._rows, self.results, strict=True)
            if all(cell_text(row.get(name)) == result.text for (_, row), result in pairs):
                return [name]
        return list(self._sources["column"])[:1]

    def _subject(self) -> Subject:
        why_no_opinions = None
        if not self._has_opinions:
            why_no_opinions = EARLIER_RELEASE if self._is_earlier_release else NO_OPINIONS
        return Subject(
            file=", ".join(self._sources["file"]) or self.path.name,
            columns=self._text_columns(),
            model=", ".join(self._sources["model"]) or None,
            labels=_unordered_labels(self.results),
            terms=list(self._terms),
            why_no_opinions=why_no_opinions,
        )


def _unordered_labels(results: Sequence[Explanation]) -> list[str] | None:
    """The classes, if they have no order."""
    if all(result.sentiment is not None or result.label is None for result in results):
        return None
    labels: dict[str, None] = {}
    for result in results:
        if result.label is not None:
            labels |= dict.fromkeys([*result.probabilities, result.sentiment or result.label])
    return list(labels)
