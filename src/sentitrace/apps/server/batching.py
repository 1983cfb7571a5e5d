"""Shares one model between concurrent requests, off the event loop.

The network has a lane for each batch that it can run at once. Small requests wait together, and go to it as one round.
A large request has a thread of its own, and takes a lane for one batch of windows at a time, so a round never waits for
more than one such batch.
"""

import asyncio
import logging
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from ...common.errors import InputError
from ...inference.aspects import AspectFinder
from ...inference.backend import WindowOutput
from ...inference.explainer import Explainer
from ...inference.explanation import Explanation
from ...tables.chunks import in_chunks
from ...tokenization_tree.texts import Passage
from .backends import Batch, TakingTurns, with_backend
from .refusals import RefusalError

logger = logging.getLogger(__name__)

MAX_OPEN_REQUESTS = 256
# These are sizes, as `Job.size` counts them.
SMALL_REQUEST = 4000
MAX_LARGE_REQUESTS_SIZE = 5_000_000
_ROUND_SIZE_PER_WINDOW = 500
_SIZE_OF_A_BLANK = 20
# How long the next round may wait for the last one's clients: as a share of that round's time, and at most.
_GATHERING_SHARE = 0.2
_GATHERING_SECONDS = 0.05


@dataclass(frozen=True)
class Job:
    """A request's texts and aspects, and what writes each of its results as JSON."""

    texts: Sequence[Passage]
    aspects: Sequence[str]
    write: Callable[[Explanation], bytes]

    @cached_property
    def size(self) -> int:
        """A measure of its work: the characters of its texts and aspects, and a few more for each."""
        lengths = [len(text) + len(pair) for text, pair in self.texts] + [len(term) for term in self.aspects]
        return sum(lengths) + _SIZE_OF_A_BLANK * len(lengths)


# A job's JSON, or why it has none.
_Outcome = bytes | RefusalError


class Batcher:
    """Answers jobs, for the requests of one event loop."""

    def __init__(self, explainer: Explainer) -> None:
        self._explainer = explainer
        lanes = explainer.info.batches_at_once
        self._lanes = ThreadPoolExecutor(lanes, "model")
        self._large_threads = ThreadPoolExecutor(MAX_OPEN_REQUESTS, "large-request")
        # Large requests' batches line up here, so that none is ever ahead of a round in the queue for a lane.
        self._turnstile = ThreadPoolExecutor(lanes, "turnstile")
        self._waiting: deque[tuple[Job, asyncio.Future[_Outcome]]] = deque()
        self._arrival = asyncio.Event()
        self._rounds: asyncio.Task[None] | None = None
        self.open_requests = 0
        self._large_requests_size = 0
        # A tokenizer changes its settings on its first call, and only after that may threads share it.
        self._lanes.submit(explainer, ["It is ready."]).result()

    async def answer(self, job: Job) -> bytes:
        """The JSON list of a job's results. Cancelling this drops whatever work the job has left."""
        is_large = job.size > SMALL_REQUEST
        large_size = job.size if is_large else 0
        is_crowded = self._large_requests_size > 0 and self._large_requests_size + large_size > MAX_LARGE_REQUESTS_SIZE
        if self.open_requests >= MAX_OPEN_REQUESTS or (is_large and is_crowded):
            raise RefusalError(503, "The server's queue is full. Try again shortly.", {"Retry-After": "1"})
        self.open_requests += 1
        self._large_requests_size += large_size
        try:
            outcome = await (self._answer_large(job) if is_large else self._answer_small(job))
        finally:
            self.open_requests -= 1
            self._large_requests_size -= large_size
        if isinstance(outcome, RefusalError):
            raise outcome
        return outcome

    async def _answer_small(self, job: Job) -> _Outcome:
        answered: asyncio.Future[_Outcome] = asyncio.get_running_loop().create_future()
        self._waiting.append((job, answered))
        self._arrival.set()
        if self._rounds is None or self._rounds.done():
            self._rounds = asyncio.create_task(self._run_rounds())
        return await answered

    async def _run_rounds(self) -> None:
        while taken := self._take_round():
            start = time.perf_counter()
            jobs = [job for job, _ in taken]
            outcomes = await asyncio.wrap_future(self._lanes.submit(self._explain_together, jobs))
            for (_, answered), outcome in zip(taken, outcomes, strict=True):
                if not answered.cancelled():
                    answered.set_result(outcome)
            patience = min(_GATHERING_SHARE * (time.perf_counter() - start), _GATHERING_SECONDS)
            await self._gather(len(taken) + len(self._waiting), patience)

    def _take_round(self) -> list[tuple[Job, asyncio.Future[_Outcome]]]:
        taken = []
        room = _ROUND_SIZE_PER_WINDOW * self._explainer.batch_size
        while self._waiting and room > 0:
            job, answered = self._waiting.popleft()
            if not answered.cancelled():
                taken.append((job, answered))
                room -= job.size
        return taken

    async def _gather(self, expected: int, seconds: float) -> None:
        """Wait briefly for the clients that were just answered. Else the first one back would get a round to itself."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while len(self._waiting) < min(expected, self._explainer.batch_size):
                    self._arrival.clear()
                    await self._arrival.wait()

    def _explain_together(self, jobs: Sequence[Job]) -> list[_Outcome]:
        """If the model fails, each job is tried alone, so that the failure stays with the one that caused it."""
        try:
            results = iter(self._explainer([text for job in jobs for text in job.texts]))
        except BaseException as error:  # A panic in the tokenizer is not an Exception.
            if len(jobs) == 1:
                return [_refusal(error)]
            return [self._explain_together([job])[0] for job in jobs]
        return [self._finish(job, list(islice(results, len(job.texts)))) for job in jobs]

    def _finish(self, job: Job, results: Iterable[Explanation]) -> _Outcome:
        try:
            add_aspects = AspectFinder(job.aspects, self._explainer.info)
            return b"[%b]" % b",".join(job.write(add_aspects(result)) for result in results)
        except BaseException as error:
            return _refusal(error)

    async def _answer_large(self, job: Job) -> _Outcome:
        backend = TakingTurns(self._explainer.backend, self._explainer.info, self._take_turn)
        explainer = with_backend(self._explainer, backend)
        # This runs as `_finish` reads it, so only one chunk's explanations are held at a time.
        results = (result for chunk in in_chunks(job.texts) for result in explainer(chunk))
        try:
            return await asyncio.wrap_future(self._large_threads.submit(self._finish, job, results))
        finally:
            backend.is_wanted = False

    def _take_turn(self, run: Batch) -> list[WindowOutput]:
        return self._turnstile.submit(lambda: self._lanes.submit(run).result()).result()


def _refusal(error: BaseException) -> RefusalError:
    if isinstance(error, InputError):
        return RefusalError(422, str(error))
    # An error's message may quote a text, so the log gets only its type and where it was raised.
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("A request failed with %s:\n%s", type(error).__name__, frames)
    return RefusalError(500, f"The model failed on this request, with {type(error).__name__}.")
