"""One run of `sentitrace predict`: check everything, explain each row, and then write the results whole."""

import hashlib
import json
import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from tqdm.auto import tqdm

from .. import __version__
from ..analyzer import Analyzer
from ..common.errors import InputError
from ..inference.aspects import AspectFinder
from ..inference.explanation import Explanation
from ..modeling.effect_head import fingerprint
from ..report.groups import Grouping
from ..report.page import Report
from ..tables.added_columns import AddedColumns
from ..tables.cells import cell_text
from ..tables.columns import Columns
from ..tables.decoding import STDIN, read_bytes
from ..tables.folders import read_folder
from ..tables.reading import read_table
from ..tables.writers import HOLD_EXPLANATIONS, WRITERS, check_fits_excel
from .engines import Engine, local_engine
from .progress_file import ProgressFile

logger = logging.getLogger(__name__)

# Rows are explained in chunks: large enough to batch by length, and small enough to lose little if interrupted.
CHUNK_ROWS, CHUNK_CHARACTERS = 512, 60_000


def _is_same_file(first: Path, second: Path) -> bool:
    return first.resolve() == second.resolve() or (first.exists() and second.exists() and first.samefile(second))


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(f".{path.name}.{suffix}")


@contextmanager
def _whole_or_not_at_all(path: Path) -> Iterator[Path]:
    """A draft, which takes the place of `path` once it is complete."""
    draft = _beside(path, "draft")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _chunks(texts: Iterable[str]) -> Iterator[list[str]]:
    chunk, size = [], 0
    for text in texts:
        chunk.append(text)
        if len(chunk) >= CHUNK_ROWS or (size := size + len(text)) >= CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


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
        self._check_paths()
        columns = Columns(self.text_column)
        if self.file.is_dir():
            self.table, self.column, self.digest = read_folder(self.file, columns)
        else:
            data = read_bytes(self.file)
            self.table, self.digest = read_table(self.file, data, columns), hashlib.sha256(data).hexdigest()
            self.column = self.table.text_column(columns)
        self.count = sum(1 for _ in self.table.rows())
        if self.suffix == ".xlsx":
            check_fits_excel(self.table)
        self.grouping = None if self.group_by is None else Grouping(self.table, self.group_by)
        logger.warning(
            "%s: %s rows, with the text in the column %r.", self.table.source, f"{self.count:,}", self.column
        )

    def _check_paths(self) -> None:
        if self.suffix not in WRITERS:
            raise InputError(f"{self.output}: the output's name must end in one of {', '.join(WRITERS)}.")
        if self.group_by is not None and self.report is None:
            raise InputError("--group-by makes a comparison in the report, so it needs --report.")
        if self.report and _is_same_file(self.report, self.output):
            raise InputError(f"{self.report}: the report and the output need different names.")
        for path in filter(None, (self.output, self.report)):
            if self.file != STDIN and _is_same_file(path, self.file):
                raise InputError(f"{path}: this is the input, which is never overwritten. Choose another name.")
            if self.file.is_dir() and self.file.resolve() in path.resolve().parents:
                raise InputError(f"{path}: this is inside the input folder. Write the results elsewhere.")
            if path.exists() and not path.is_file():
                raise IsADirectoryError(f"{path}: the result must be a file, but this is not one.")

    def run(self, analyzer: Analyzer, batch_size: int, engine: Engine | None = None) -> str:
        """Write the results, going on from where the same job stopped. Returns a summary.

        An `engine` explains the texts in the place of `analyzer`, with the same model.
        """
        terms = AspectFinder(self.aspects, analyzer.model.config).terms
        for path in filter(None, (self.output, self.report)):
            path.parent.mkdir(parents=True, exist_ok=True)
            if not os.access(path.parent, os.W_OK):
                raise PermissionError(f"{path}: its folder cannot be written to.")
        lock = _beside(self.output, "lock")
        try:
            with FileLock(lock, timeout=0):
                try:
                    progress = ProgressFile(_beside(self.output, "progress"), self._identity(analyzer, terms))
                    self._explain(engine or local_engine(analyzer, batch_size), progress, terms)
                    verdicts = self._write(analyzer.model.config, progress, terms)
                    progress.path.unlink()
                finally:
                    lock.unlink(missing_ok=True)
        except Timeout:
            raise OSError(f"{self.output}: another run is writing this file.") from None
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.most_common())
        return f"{self.count:,} rows; {counts}"

    def _identity(self, analyzer: Analyzer, terms: Sequence[str]) -> str:
        """What the explanations depend on."""
        model = analyzer.model
        effects = model.effect_head is not None and model.effect_head.output.weight.flatten()[:8].tolist()
        parts = [
            __version__,
            self.digest,
            self.column,
            terms,
            model.config.to_dict(),
            fingerprint(model).tolist(),
            getattr(model.encoder, "digest", None),
            effects,
        ]
        return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()

    def _explain(self, engine: Engine, progress: ProgressFile, terms: Sequence[str]) -> None:
        if progress.done:
            logger.warning("Going on after row %s, where the last run stopped.", f"{progress.done:,}")
        texts = (cell_text(row.get(self.column)) for _, row in islice(self.table.rows(), progress.done, None))
        with (
            tqdm(total=self.count, initial=progress.done, unit=" rows") as bar,
            closing(engine(_chunks(texts), terms)) as explained,
        ):
            for lines in explained:
                progress.add(lines)
                bar.update(progress.done - bar.n)

    def _write(self, config: Any, results: Iterable[Explanation], terms: Sequence[str]) -> Counter[str]:
        table, verdicts = self.table, Counter[str]()
        added = AddedColumns(table.names, self.column, config, terms, self.suffix in HOLD_EXPLANATIONS)
        report = self.report and Report(Path(table.source).name, self.column, config, terms, self.grouping)

        def rows() -> Iterator[list[Any]]:
            for (_, row), result in zip(table.rows(), results, strict=True):
                verdicts[result.sentiment or result.label or "without a label"] += 1
                verdicts["with warnings"] += bool(result.warnings and result.label)
                if report:
                    report.add(row, result)
                yield [*map(row.get, table.names), *added.cells(result)]

        with ExitStack() as drafts:
            WRITERS[self.suffix](drafts.enter_context(_whole_or_not_at_all(self.output)), table, added.types, rows())
            if self.report and report:
                with drafts.enter_context(_whole_or_not_at_all(self.report)).open("w", encoding="utf-8") as page:
                    page.writelines(report.render())
        return +verdicts
