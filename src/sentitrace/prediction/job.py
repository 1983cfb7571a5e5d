"""One run of `sentitrace predict`: check everything, explain each row, and then write the results whole."""

import hashlib
import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import islice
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
from ..tables.added_columns import AddedColumns
from ..tables.cells import cell_text
from ..tables.chunks import in_chunks
from ..tables.columns import Columns, free_name
from ..tables.folders import read_file_or_folder
from ..tables.writers import HOLD_EXPLANATIONS, WRITERS, ScoredTable, check_fits_excel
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
from .summary import Summary

logger = logging.getLogger(__name__)

# For the formats that do not hold the whole explanation, which people read.
_DECIMALS = 4
# Raise it when a result gains a field, so that no run goes on from rows that lack it.
_PROGRESS_FORMAT = 2


def _rounded(cells: Iterable[object]) -> list[object]:
    return [round(cell, _DECIMALS) if isinstance(cell, float) else cell for cell in cells]


def _without_folders(model: str) -> str:
    """A model's name for results that are handed on, which should not tell where the user keeps things."""
    return Path(model).resolve().name if Path(model).is_dir() else model


@dataclass
class PredictionJob:
    """What to score, and where the results go. Making one reads and checks the input, before any model is loaded."""

    file: Path
    output: Path
    text_column: str | None = None
    aspects: Sequence[str] = ()
    report: Path | None = None
    group_by: Sequence[str] = ()
    opinions: Path | None = None
    themes: Path | None = None
    sheet: str | None = None
    model_name: str | None = None

    def __post_init__(self) -> None:
        self.suffix = self.output.suffix.lower()
        self._check_options()
        self.theme_rules = NO_RULES if self.themes is None else read_theme_rules(self.themes)
        found = read_file_or_folder(self.file, Columns(self.text_column, sheet=self.sheet))
        self.table = found.table
        self.column = found.text_column
        self.digest = found.digest
        self.count = sum(1 for _ in self.table.rows())
        if any(path.suffix.lower() == ".xlsx" for path in self._tables):
            check_fits_excel(self.table)
        self.group_columns = named_columns(self.table, self.group_by)
        logger.warning(
            "%s: %s rows, with the text in the column %r.", self.table.source, f"{self.count:,}", self.column
        )

    @property
    def destinations(self) -> list[Path]:
        """The files that the job writes."""
        return self._tables if self.report is None else [*self._tables, self.report]

    @property
    def _tables(self) -> list[Path]:
        return [self.output] if self.opinions is None else [self.output, self.opinions]

    def _check_options(self) -> None:
        for path in self._tables:
            check_table_name(path)
        if self.group_by and self.report is None:
            raise InputError("--group-by makes a comparison in the report, so it needs --report.")
        check_destinations(self.destinations, [self.file] if self.themes is None else [self.file, self.themes])

    def run(self, explainer: Explainer, engine: Engine | None = None) -> str:
        """Write the results, going on from where the same job stopped. Returns a summary.

        An `engine` explains the texts in the place of `explainer`, with the same model.
        """
        info = explainer.info
        terms = AspectFinder(self.aspects, info).terms
        if self.opinions is not None or self.themes is not None:
            check_has_opinions(info, "--opinions" if self.opinions else "--themes")
        for path in self.destinations:
            prepare_folder(path)
        with sole_writer(self.output):
            progress = ProgressFile(hidden_beside(self.output, "progress"), self._identity(info, terms))
            self._explain(engine or local_engine(explainer), progress, terms)
            summary = self._write(info, progress, terms)
            progress.path.unlink()
        return str(summary)

    def _identity(self, info: ModelInfo, terms: Sequence[str]) -> str:
        """A digest of what the explanations depend on."""
        parts = [__version__, self.digest, self.table.sheet, self.column, terms, info.identity, _PROGRESS_FORMAT]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    def _explain(self, engine: Engine, progress: ProgressFile, terms: Sequence[str]) -> None:
        if progress.done:
            logger.warning("Going on after row %s, where the last run stopped.", f"{progress.done:,}")
        remaining = islice(self.table.rows(), progress.done, None)
        texts = (cell_text(row.get(self.column)) for _, row in remaining)
        with (
            tqdm(total=self.count, initial=progress.done, unit=" rows") as bar,
            closing(engine(in_chunks(texts), terms)) as explained,
        ):
            for lines in explained:
                progress.add(lines)
                bar.update(progress.done - bar.n)

    def _subject(self, info: ModelInfo, terms: Sequence[str]) -> Subject:
        return Subject(
            file=Path(self.table.source).name,
            column=self.column,
            model=None if self.model_name is None else _without_folders(self.model_name),
            labels=info.labels if info.label_values is None else None,
            terms=terms,
            why_no_opinions=None if info.has_opinions else NO_OPINIONS,
        )

    def _write(self, info: ModelInfo, results: ProgressFile, terms: Sequence[str]) -> Summary:
        """Write the output, and gather the summary and the report in the same pass over the results."""
        themes = Themes(results.opinions(), info.topics, self.theme_rules)
        is_whole = self.suffix in HOLD_EXPLANATIONS
        added = AddedColumns(info, terms, taken=self.table.names, text_column=self.column, is_whole=is_whole)
        types = dict(added.types)
        if is_whole:
            types[free_name(provenance.COLUMN, self.table.names)] = provenance.TYPE
        summary = Summary()
        subject = self._subject(info, terms)
        report = Report(self.table, subject, themes, self.group_columns)

        def scored_rows() -> Iterator[list[object]]:
            for (_, row), result in zip(self.table.rows(), results, strict=True):
                summary.add(result)
                if self.report is not None:
                    report.add(result)
                original = [row.get(name) for name in self.table.names]
                cells = added.cells(result, themes.listed)
                if is_whole:
                    headings = themes.headings_behind(result.opinions) if info.has_opinions else None
                    yield [*original, *cells, provenance.cell(subject, headings)]
                else:
                    yield [*original, *_rounded(cells)]

        with ExitStack() as stack:
            drafts = {path: stack.enter_context(whole_or_not_at_all(path)) for path in self.destinations}
            WRITERS[self.suffix](drafts[self.output], ScoredTable(self.table, types, scored_rows()))
            if self.opinions is not None:
                write_opinion_table(self.opinions, drafts[self.opinions], self.table, results, themes)
            if self.report is not None:
                report.write(drafts[self.report], results.at)
        return summary
