"""Explains a job's texts on Ray Data, with one model in each worker.

A worker gets the very chunks that the local engine would, so it makes the same batches and the same results.
"""

import json
import logging
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import torch

from ..analyzer import Analyzer
from ..common.errors import InputError
from ..extras import require
from ..loading.choice import ModelChoice
from ..loading.models import SHIPPED
from .progress_file import as_lines
from .ray_cluster import check_reachable, ray_cluster

# Ray holds this many chunks at a time, which is up to a million rows.
_CHUNKS_AT_ONCE = 2048
_WORKER_BYTES = 2 * 2**30
_FAILURE = "A Ray worker failed. Run the command again to go on. The cause: "


class _Worker:
    """Loads its model on its first chunk, so that Ray reports a failure to load instead of starting it again."""

    def __init__(self, choice: ModelChoice, terms: Sequence[str], batch_size: int) -> None:
        torch.set_num_threads(1)
        self.choice, self.terms, self.batch_size = choice, terms, batch_size
        self.analyzer: Analyzer | None = None

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        """A chunk's lines, or else the error, whose message Ray would bury."""
        try:
            self.analyzer = self.analyzer or Analyzer(*self.choice.load())
            results = self.analyzer(json.loads(row["texts"]), self.terms, batch_size=self.batch_size)
        except (ValueError, OSError, RuntimeError) as error:
            return {"lines": b"", "error": repr(error)}
        return {"lines": as_lines(results), "error": ""}


@dataclass(frozen=True)
class RayEngine:
    """An `Engine`.

    Attributes:
        address: The cluster to join. None starts a local one.
        workers: By default, one for each GPU, or else for each core that there is memory for.
    """

    choice: ModelChoice
    batch_size: int
    address: str | None = None
    workers: int | None = None

    def __post_init__(self) -> None:
        require("ray")
        if self.address is not None:
            check_reachable(self.address)

    def __call__(self, chunks: Iterable[list[str]], terms: Sequence[str]) -> Generator[bytes, None, None]:
        """Each chunk's lines, in order."""
        # JSON keeps a lone surrogate, which Arrow's strings cannot.
        rows = ({"texts": json.dumps(texts)} for texts in chunks)
        rounds = iter(lambda: list(islice(rows, _CHUNKS_AT_ONCE)), [])
        if (first := next(rounds, None)) is None:
            return
        with ray_cluster(self.address, self.workers):
            from ray.exceptions import RayError

            try:
                for own in chain([first], rounds):
                    yield from self._explain(own, terms)
            except RayError as error:
                cause = str(getattr(error, "cause", error)).strip().splitlines()[0]
                raise OSError(_FAILURE + cause) from error

    def _plan(self, resources: dict[str, float], chunks: int) -> tuple[int, bool]:
        """The number of workers, and whether each has a GPU."""
        device = str(
            self.choice.device or ("cuda" if resources.get("GPU") and self.choice.backend == "torch" else "cpu")
        )
        on_gpu, cores = device != "cpu", int(resources.get("CPU", 0))
        room = int(resources.get("GPU", 0)) if on_gpu else cores
        if (self.workers or 1) > room:
            raise InputError(f"Each worker needs a {'GPU' if on_gpu else 'core'}, but Ray has {room}.")
        fitting = room if on_gpu else min(room, max(1, int(resources.get("memory", 0) // _WORKER_BYTES)))
        return min(self.workers or fitting, chunks), on_gpu

    def _explain(self, rows: list[dict[str, str]], terms: Sequence[str]) -> Generator[bytes, None, None]:
        import ray.data

        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        count, on_gpu = self._plan(ray.cluster_resources(), len(rows))
        name = self.choice.name
        name = Path(name).resolve() if name not in SHIPPED and Path(name).is_dir() else name
        explained = ray.data.from_items(rows, override_num_blocks=len(rows)).map(
            _Worker,
            fn_constructor_args=(
                replace(self.choice, name=name, device="cuda" if on_gpu else "cpu"),
                terms,
                self.batch_size,
            ),
            compute=ray.data.ActorPoolStrategy(size=count),
            num_cpus=0 if on_gpu else 1,
            num_gpus=1 if on_gpu else None,
        )
        for row in explained.iter_rows():
            if row["error"]:
                raise OSError(_FAILURE + row["error"])
            yield row["lines"]
