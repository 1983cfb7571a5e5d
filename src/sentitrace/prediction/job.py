"""One run of `sentitrace predict`: check everything, explain each row, and then write the results whole."""

import hashlib
import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from tqdm.auto import tqdm

from .. import __version__
from ..common.errors import InputError
from ..inference.aspects import AspectFinder
from ..inference.backend import ModelInfo
from ..inference.explainer import Explainer
from ..inference.explanation import Explanation
from ..report.groups import Grouping
from ..report.page import Report
from ..tables.added_columns import AddedColumns
from ..tables.cells import cell_text
from ..tables.chunks import in_chunks
from ..tables.columns import Columns
from ..tables.folders import read_file_or_folder
from ..tables.writers import HOLD_EXPLANATIONS, WRITERS, ScoredTable, check_fits_excel
from .destinations import (
    check_destination,
    hidden_beside,
    is_same_file,
    prepare_folder,
    sole_writer,
    whole_or_not_at_all,
)
from .engines import Engine, local_engine
from .progress_file import ProgressFile

logger = logging.getLogger(__name__)

# For the formats that do not hold the whole explanation, which people read.
_DECIMALS = 4


def _rounded(cells: Iterable[object]) -> list[object]:
    return [round(cell, _DECIMALS) if isinstance(cell, float) else cell for cell in cells]


class _Summary:
    """The counts with which a run ends."""

    def __init__(self) -> None:
        self.rows = 0
        self.counts = Counter[str]()

    def add(self, result: Explanation) -> None:
        self.rows += 1
        self.counts[result.sentiment or result.label or "without a label"] += 1
        if result.label and result.warnings:
            self.counts["with warnings"] += 1

    def __str__(self) -> str:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in self.counts.most_common())
        return f"{self.rows:,} rows; {counts}"


@dataclass
class PredictionJob:
    """What to score, and where the results go. Making one reads and checks the input, before any model is loaded."""

    file: Path
    output: Path
    text_column: str | None = None
    aspects: Sequence[str] = ()
    report: Path | None = None
    group_by: str | None = None

    def __post_init__(self) -> None:
        self.suffix = self.output.suffix.lower()
        self._check_options()
        found = read_file_or_folder(self.file, Columns(self.text_column))
        self.table = found.table
        self.column = found.text_column
        self.digest = found.digest
        self.count = sum(1 for _ in self.table.rows())
        if self.suffix == ".xlsx":
            check_fits_excel(self.table)
        self.grouping = None if self.group_by is None else Grouping(self.table, self.group_by)
        logger.warning(
            "%s: %s rows, with the text in the column %r.", self.table.source, f"{self.count:,}", self.column
        )

    @property
    def destinations(self) -> list[Path]:
        """The files that the job writes."""
        return [self.output] if self.report is None else [self.output, self.report]

    def _check_options(self) -> None:
        if self.suffix not in WRITERS:
            raise InputError(f"{self.output}: the output's name must end in one of {', '.join(WRITERS)}.")
        if self.group_by is not None and self.report is None:
            raise InputError("--group-by makes a comparison in the report, so it needs --report.")
        if self.report is not None and is_same_file(self.report, self.output):
            raise InputError(f"{self.report}: the report and the output need different names.")
        for path in self.destinations:
            check_destination(path, self.file)

    def run(self, explainer: Explainer, engine: Engine | None = None) -> str:
        """Write the results, going on from where the same job stopped. Returns a summary.

        An `engine` explains the texts in the place of `explainer`, with the same model.
        """
        info = explainer.info
        terms = AspectFinder(self.aspects, info).terms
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
        parts = [__version__, self.digest, self.column, terms, info.identity, info.label_values]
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

    def _write(self, info: ModelInfo, results: Iterable[Explanation], terms: Sequence[str]) -> _Summary:
        """Write the output, and gather the summary and the report in the same pass over the results."""
        is_whole = self.suffix in HOLD_EXPLANATIONS
        added = AddedColumns(info, terms, taken=self.table.names, text_column=self.column, is_whole=is_whole)
        summary = _Summary()
        report = Report(Path(self.table.source).name, self.column, info, terms, self.grouping)

        def scored_rows() -> Iterator[list[object]]:
            for (_, row), result in zip(self.table.rows(), results, strict=True):
                summary.add(result)
                if self.report is not None:
                    report.add(row, result)
                original = [row.get(name) for name in self.table.names]
                cells = added.cells(result)
                yield original + (cells if is_whole else _rounded(cells))

        with whole_or_not_at_all(self.output) as draft:
            write = WRITERS[self.suffix]
            write(draft, ScoredTable(self.table, added.types, scored_rows()))
            if self.report is not None:
                with whole_or_not_at_all(self.report) as report_draft, report_draft.open("w", encoding="utf-8") as page:
                    page.writelines(report.render())
        return summary
