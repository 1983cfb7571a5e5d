"""One run of `sentitrace predict`: check everything, explain each row, and then write the results whole."""

import hashlib
import json
import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path

from tqdm.auto import tqdm

from .. import __version__
from ..common.errors import InputError
from ..inference.aspects import AspectFinder
from ..inference.backend import ModelInfo
from ..inference.explainer import Explainer
from ..inference.opinions import check_has_opinions
from ..report.column_roles import named_columns
from ..report.page import NO_OPINIONS, Report, Subject
from ..report.theme_rules import NO_RULES, read_theme_rules
from ..report.themes import Themes
from ..tables.added_columns import AddedColumns, prefix_of
from ..tables.cells import cell_text
from ..tables.chunks import by_row, in_chunks
from ..tables.columns import Columns, free_name, listed
from ..tables.folders import expand_wildcards, read_inputs
from ..tables.other_languages import counted_opinions
from ..tables.result_types import Kind
from ..tables.writers import (
    HOLD_EXPLANATIONS,
    WRITERS,
    ScoredTable,
    check_excel_width,
    check_fits_excel,
    original_cells,
)
from ..tokenization_tree.texts import Passage
from . import provenance
from .destinations import (
    check_destinations,
    check_table_name,
    hidden_beside,
    prepare_folder,
    sole_writer,
    whole_or_not_at_all,
)
from .engines import Engine, local_engine
from .opinion_table import write_opinion_table
from .progress_file import ProgressFile
from .repeats import Repeats
from .summary import Summary

logger = logging.getLogger(__name__)

# For the formats that do not hold the whole explanation, which people read.
_DECIMALS = 4
# Raise it when a result gains a field, so that no run goes on from rows that lack it.
_PROGRESS_FORMAT = 3
# A run is long if, at its pace so far, so many seconds of it are left.
LONG_RUN_SECONDS = 60
_ONNX_ADVICE = "On a CPU, --backend onnx would be about two to three times as fast. It needs sentitrace[onnx]."


def _rounded(cells: Iterable[object]) -> list[object]:
    return [round(cell, _DECIMALS) if isinstance(cell, float) else cell for cell in cells]


def _without_folders(model: str) -> str:
    """A model's name for results that are handed on, which should not tell where the user keeps things."""
    return Path(model).resolve().name if Path(model).is_dir() else model


@dataclass
class PredictionJob:
    """What to score, and where the results go. Making one reads and checks the input, before any model is loaded.

    `file` and `text_column` may each be one or several.

    Attributes:
        done: How many of the `text_count` texts are scored.
        summary: The counts of the results that are written.
    """

    file: Path | Sequence[Path]
    output: Path
    text_column: str | Sequence[str] | None = None
    aspects: Sequence[str] = ()
    report: Path | None = None
    group_by: Sequence[str] = ()
    opinions: Path | None = None
    themes: Path | None = None
    sheet: str | None = None
    model_name: str | None = None
    encoding: str | None = None
    has_header: bool | None = None
    pair_column: str | None = None

    def __post_init__(self) -> None:
        self.suffix = self.output.suffix.lower()
        self.files = expand_wildcards([self.file] if isinstance(self.file, Path) else self.file)
        self._check_options()
        self.theme_rules = NO_RULES if self.themes is None else read_theme_rules(self.themes)
        wanted = self._wanted_columns()
        found = read_inputs(self.files, wanted)
        self.table = found.table
        self.columns = found.text_columns
        self.pair_column = self.table.pair_column(wanted)
        self.digest = found.digest
        self.count = sum(1 for _ in self.table.rows())
        if any(path.suffix.lower() == ".xlsx" for path in self._tables):
            check_fits_excel(self.table)
        self.group_columns = named_columns(self.table, self.group_by)
        self.text_count = self.count * len(self.columns)
        self.done = 0
        self.summary = Summary(len(self.columns))
        place = f"columns {listed(self.columns)}" if len(self.columns) > 1 else f"column {self.columns[0]!r}"
        logger.warning("%s: %s rows, with the text in the %s.", self.table.source, f"{self.count:,}", place)

    def _wanted_columns(self) -> Columns:
        asked = [self.text_column] if isinstance(self.text_column, str) else list(self.text_column or [])
        return Columns(
            text=asked[0] if asked else None,
            more_texts=tuple(asked[1:]),
            sheet=self.sheet,
            encoding=self.encoding,
            has_header=self.has_header,
            refuses_sheet_ties=True,
            pair=self.pair_column,
        )

    @property
    def destinations(self) -> list[Path]:
        """The files that the job writes."""
        return self._tables if self.report is None else [*self._tables, self.report]

    @property
    def _tables(self) -> list[Path]:
        return [self.output] if self.opinions is None else [self.output, self.opinions]

    @property
    def _is_brief(self) -> bool:
        """Whether nothing that is written shows a tree."""
        return self.report is None and self.suffix not in HOLD_EXPLANATIONS

    def _check_options(self) -> None:
        for path in self._tables:
            check_table_name(path)
        if self.group_by and self.report is None:
            raise InputError("--group-by makes a comparison in the report, so it needs --report.")
        check_destinations(self.destinations, self.files if self.themes is None else [*self.files, self.themes])

    def run(self, explainer: Explainer, engine: Engine | None = None, *, advises_onnx: bool = False) -> str:
        """Write the results, going on from where the same job stopped. Returns a summary.

        An `engine` explains the texts in the place of `explainer`, with the same model. With `advises_onnx`, a long
        run says once that the ONNX backend would be faster.
        """
        info = explainer.info
        terms = AspectFinder(self.aspects, info).terms
        self._settle_pairs(info)
        if self.opinions is not None or self.themes is not None:
            check_has_opinions(info, "--opinions" if self.opinions else "--themes")
        if self.suffix == ".xlsx":
            check_excel_width(self.table, len(self._added_types(self._added_columns(info, terms))))
        for path in self.destinations:
            prepare_folder(path)
        with sole_writer(self.output):
            progress = ProgressFile(hidden_beside(self.output, "progress"), self._identity(info, terms))
            self._explain(engine or local_engine(explainer), progress, terms, advises_onnx)
            self._write(info, progress, terms)
            progress.path.unlink()
        self.summary.advise()
        return str(self.summary)

    def _settle_pairs(self, info: ModelInfo) -> None:
        """Only the model tells whether a column such as "aspect" holds second texts, or is just one more column."""
        if self.pair_column and not info.reads_pairs:
            raise InputError("This model was not trained on pairs of texts, so it cannot take --pair-column.")
        if self.pair_column or not info.reads_pairs:
            return
        usual = Columns().find_usual_pair(self.table.names)
        if usual and len(self.columns) == 1 and (not self.text_column or self.columns[0] == usual[0]):
            logger.warning("%s: reading %r and %r as a pair.", self.table.source, *usual)
            self.columns = [usual[0]]
            self.pair_column = usual[1]
        else:
            logger.warning("This model was trained on pairs of texts. Name the second texts with --pair-column.")

    def _identity(self, info: ModelInfo, terms: Sequence[str]) -> str:
        """A digest of what the explanations depend on."""
        reading = [self.digest, self.table.sheet, self.encoding, self.has_header, self.columns]
        if self.pair_column:
            reading.append(self.pair_column)
        parts = [__version__, *reading, terms, info.identity, self._is_brief, _PROGRESS_FORMAT]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    def _texts(self) -> Iterator[Passage]:
        for _, row in self.table.rows():
            pair = cell_text(row.get(self.pair_column)).strip() if self.pair_column else ""
            for column in self.columns:
                yield Passage(cell_text(row.get(column)), pair)

    def _explain(self, engine: Engine, progress: ProgressFile, terms: Sequence[str], advises_onnx: bool) -> None:
        if rows_done := progress.done // len(self.columns):
            logger.warning("Going on after row %s, where the last run stopped.", f"{rows_done:,}")
        self.done = done_before = progress.done
        repeats = Repeats(progress)
        chunks = in_chunks(repeats.new_texts(self._texts()))
        started = time.monotonic()
        unit = " texts" if len(self.columns) > 1 else " rows"
        with (
            tqdm(total=self.text_count, initial=progress.done, unit=unit) as bar,
            closing(engine(chunks, terms, self._is_brief)) as explained,
        ):
            for lines in explained:
                repeats.store(lines)
                self.done = progress.done
                bar.update(self.done - bar.n)
                pace = (time.monotonic() - started) / (self.done - done_before)
                if advises_onnx and pace * (self.text_count - self.done) > LONG_RUN_SECONDS:
                    bar.clear()
                    logger.warning(_ONNX_ADVICE)
                    advises_onnx = False
            # The file may end in repeats.
            repeats.store(b"")
            self.done = progress.done
            bar.update(self.done - bar.n)

    def _subject(self, info: ModelInfo, terms: Sequence[str]) -> Subject:
        return Subject(
            file=Path(self.table.source).name,
            columns=self.columns,
            model=None if self.model_name is None else _without_folders(self.model_name),
            labels=info.labels if info.label_values is None else None,
            terms=terms,
            why_no_opinions=None if info.has_opinions else NO_OPINIONS,
        )

    def _added_columns(self, info: ModelInfo, terms: Sequence[str]) -> list[AddedColumns]:
        """Ours, for each text column."""
        is_whole = self.suffix in HOLD_EXPLANATIONS
        taken = list(self.table.names)
        added = []
        for column in self.columns:
            prefix = prefix_of(column, self.columns)
            added.append(AddedColumns(info, terms, taken=taken, text_column=column, is_whole=is_whole, prefix=prefix))
            taken += added[-1].types
        return added

    def _added_types(self, added: Sequence[AddedColumns]) -> dict[str, Kind]:
        types: dict[str, Kind] = {}
        for columns in added:
            types |= columns.types
        if self.suffix in HOLD_EXPLANATIONS:
            types[free_name(provenance.COLUMN, self.table.names)] = provenance.kind(self.columns)
        return types

    def _write(self, info: ModelInfo, results: ProgressFile, terms: Sequence[str]) -> None:
        """Write the output, and gather the summary and the report in the same pass over the results."""
        themes = Themes(results.opinions(), info.topics, self.theme_rules)
        added = self._added_columns(info, terms)
        types = self._added_types(added)
        self.summary = Summary(len(self.columns))
        subject = self._subject(info, terms)
        report = Report(self.table, subject, themes, self.group_columns)

        def scored_rows() -> Iterator[list[object]]:
            originals = original_cells(self.table, self.suffix)
            wholes = results.as_dicts() if self.suffix in HOLD_EXPLANATIONS else repeat(None)
            for original, own_results in zip(originals, by_row(results.briefs(), len(added)), strict=True):
                cells = []
                for columns, result in zip(added, own_results, strict=True):
                    self.summary.add(result)
                    if self.report is not None:
                        report.add(result)
                    cells += columns.cells(result, themes.listed, next(wholes))
                if self.suffix in HOLD_EXPLANATIONS:
                    opinions = list(chain.from_iterable(map(counted_opinions, own_results)))
                    headings = themes.headings_behind(opinions) if info.has_opinions else None
                    yield [*original, *cells, provenance.cell(subject, headings)]
                else:
                    yield [*original, *_rounded(cells)]

        with ExitStack() as stack:
            drafts = {path: stack.enter_context(whole_or_not_at_all(path)) for path in self.destinations}
            WRITERS[self.suffix](drafts[self.output], ScoredTable(self.table, types, scored_rows()))
            if self.opinions is not None:
                draft = drafts[self.opinions]
                write_opinion_table(self.opinions, draft, self.table, self.columns, results.briefs(), themes)
            if self.report is not None:
                report.write(drafts[self.report], results.at)
