"""Scores visitors' files in the background, one at a time, so that a run can be watched and cancelled."""

import secrets
import shutil
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from threading import Event, Lock

from ...inference.explainer import Explainer
from ...prediction.job import PredictionJob
from ...prediction.progress_file import as_lines
from ...tables.chunks import in_chunks
from ...tokenization_tree.texts import Passage
from .messages import Messages
from .models import Models, terms_in

# About a second's work for roberta-base. Between steps, a run can be cancelled and another visitor's text explained.
STEP_CHARACTERS = 4000


@dataclass(frozen=True)
class Choices:
    """What the page's controls say about how to score a file, in their order."""

    model: str
    aspects: str
    sheet: str | None
    text_column: str | None
    more_text_columns: list[str]
    group_by: list[str]
    suffix: str
    with_opinions: bool


class _CancelledError(Exception):
    """Ends a run between two steps."""


class Run:
    """One scoring of a file. Its worker writes the attributes, and the page reads them.

    Attributes:
        stage: What it is doing, for people.
        done: The texts that are scored, out of `total`.
        results: The files that it wrote, once they are whole.
    """

    def __init__(self, models: Models, file: Path, choices: Choices, folder: Path) -> None:
        self.models = models
        self.file = file
        self.choices = choices
        self.folder = folder
        self.messages = Messages([file.parent, folder])
        self.stage = "Waiting for another file to be scored"
        self.done = 0
        self.total = 0
        self.results: list[Path] = []
        self.is_discarded = False
        self.ended = Event()

    def work(self) -> None:
        """Score the file, and leave the outcome in `messages` and `results`."""
        with self.messages.gathering(), suppress(_CancelledError):
            self._score()

    def _enter(self, stage: str) -> None:
        if self.is_discarded:
            raise _CancelledError
        self.stage = stage

    def _score(self) -> None:
        choices = self.choices
        self._enter("Loading the model")
        explainer = self.models.load(choices.model)
        terms = terms_in(choices.aspects, explainer.info)
        with_opinions = choices.with_opinions and explainer.info.has_opinions
        self._enter("Reading the file")
        job = PredictionJob(
            file=self.file,
            output=self.folder / f"scored{choices.suffix}",
            text_column=[name for name in [choices.text_column, *choices.more_text_columns] if name],
            sheet=choices.sheet,
            aspects=terms,
            report=self.folder / "report.html",
            group_by=choices.group_by,
            model_name=choices.model,
            opinions=self.folder / f"opinions{choices.suffix}" if with_opinions else None,
        )
        self.total = job.text_count
        summary = job.run(explainer, partial(self._explain, job, explainer))
        self._enter("Done")
        self.messages.add("result", f"Scored {self.file.name}: {summary}.")
        for term in terms:
            if term not in job.summary.mentioned:
                self.messages.add("notice", f"“{term}” is not mentioned in any row.")
        for warning, count in job.summary.warnings.most_common():
            self.messages.add("notice", f"{job.summary.counted(count)}: {warning}")
        self.results = job.destinations

    def _explain(
        self,
        job: PredictionJob,
        explainer: Explainer,
        chunks: Iterable[list[Passage]],
        terms: Sequence[str],
        brief: bool,
    ) -> Generator[bytes, None, None]:
        """The job's engine. The job writes a report, so it never asks for briefs."""
        for texts in in_chunks(chain.from_iterable(chunks), STEP_CHARACTERS):
            self.done = job.done
            self._enter(f"Scored {self.done:,} of {job.summary.counted(self.total)}")
            yield as_lines(self.models.explain(explainer, texts, terms))
        self.done = self.total
        self._enter("Writing the results")


class Runs:
    """Each visitor's latest run. Results lie under `folder`, at addresses that no other visitor can guess."""

    def __init__(self, models: Models, folder: Path) -> None:
        self.models = models
        self.folder = folder
        self._latest: dict[str, tuple[Run, Future[None]]] = {}
        self._lock = Lock()
        self._worker = ThreadPoolExecutor(max_workers=1)

    def latest(self, visitor: str) -> Run | None:
        """The visitor's run, unless it was discarded."""
        run, _ = self._latest.get(visitor, (None, None))
        return run

    def start(self, visitor: str, file: Path, choices: Choices) -> Run:
        """Start a run in the place of the visitor's last. If that is the same and still going, it is the run."""
        with self._lock:
            last = self.latest(visitor)
            if last is not None and not last.ended.is_set() and (last.file, last.choices) == (file, choices):
                return last
            self.discard(visitor)
            run = Run(self.models, file, choices, self.folder / secrets.token_hex(16))
            future = self._worker.submit(run.work)
            future.add_done_callback(lambda _: run.ended.set())
            self._latest[visitor] = run, future
            return run

    def discard(self, visitor: str) -> None:
        """Stop the visitor's run, and remove what it wrote as soon as it has stopped."""
        if (latest := self._latest.pop(visitor, None)) is None:
            return
        run, future = latest
        run.is_discarded = True
        future.cancel()
        future.add_done_callback(lambda _: shutil.rmtree(run.folder, ignore_errors=True))

    def close(self) -> None:
        """Discard every run, and wait until none is writing."""
        for visitor in list(self._latest):
            self.discard(visitor)
        self._worker.shutdown()
