"""Explains a job's texts on Ray Data, with one model in each worker.

A worker gets the very chunks that the local engine would, so it makes the same batches and the same results.
"""

import json
import logging
import os
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from ..common.errors import InputError
from ..extras import require
from ..inference.explainer import Explainer
from ..loading.choice import ModelChoice, find_device
from ..loading.places import SHIPPED
from ..tokenization_tree.texts import Passage
from .progress_file import as_lines
from .ray_cluster import check_reachable, ray_cluster

# Ray holds this many chunks at a time, which is up to a million rows.
_CHUNKS_AT_ONCE = 2048
_WORKER_BYTES = 2 * 2**30
_FAILURE = "A Ray worker failed. Run the command again to go on. The cause: "


class _Worker:
    """Loads its model on its first chunk, so that Ray reports a failure to load instead of starting it again."""

    def __init__(self, choice: ModelChoice, terms: Sequence[str], brief: bool, batch_size: int) -> None:
        self.users_errors: tuple[type[Exception], ...] = (InputError, OSError)
        # The onnx backend reads this, and must not import torch.
        os.environ["OMP_NUM_THREADS"] = "1"
        if choice.backend == "torch":
            import torch

            torch.set_num_threads(1)
            self.users_errors += (torch.OutOfMemoryError,)
        self.choice = choice
        self.terms = terms
        self.brief = brief
        self.batch_size = batch_size
        self.explainer: Explainer | None = None

    def __call__(self, row: Mapping[str, str]) -> dict[str, bytes | str]:
        """A chunk's lines, or else an error that the user can mend, whose message Ray would bury."""
        try:
            if self.explainer is None:
                self.explainer = self.choice.load(self.batch_size)
            passages = [Passage(text, pair) for text, pair in json.loads(row["texts"])]
            results = self.explainer(passages, self.terms, brief=self.brief)
        except self.users_errors as error:
            return {"lines": b"", "error": repr(error)}
        return {"lines": as_lines(results), "error": ""}


def _type_of(device: object) -> str:
    """A bare index means the machine's accelerator, which only torch can name."""
    if isinstance(device, int):
        return find_device(device).type
    return str(device).partition(":")[0]


def _rounds(chunks: Iterable[list[Passage]]) -> Iterator[list[dict[str, str]]]:
    """The chunks as Ray's rows, as many at a time as it is to hold."""
    # JSON keeps a lone surrogate, which Arrow's strings cannot.
    rows = ({"texts": json.dumps(texts)} for texts in chunks)
    while held := list(islice(rows, _CHUNKS_AT_ONCE)):
        yield held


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

    def __call__(
        self, chunks: Iterable[list[Passage]], terms: Sequence[str], brief: bool
    ) -> Generator[bytes, None, None]:
        """Each chunk's lines, in order."""
        rounds = _rounds(chunks)
        first = next(rounds, None)
        if first is None:
            return
        with ray_cluster(self.address, self.workers):
            from ray.exceptions import RayError, RayTaskError

            try:
                for rows in chain([first], rounds):
                    yield from self._explain(rows, terms, brief)
            except RayTaskError:
                # A worker returns the user's mistakes, so what it raises is a bug, and keeps its traceback.
                raise
            except RayError as error:
                cause = str(error).strip().partition("\n")[0]
                raise OSError(_FAILURE + cause) from error

    @property
    def _device_type(self) -> str | None:
        """The device that was asked for, without its index: Ray gives each worker a GPU of its own."""
        return None if self.choice.device is None else _type_of(self.choice.device)

    def _uses_gpus(self, resources: Mapping[str, float]) -> bool:
        if self.choice.backend != "torch":
            return False
        if self._device_type is not None:
            return self._device_type != "cpu"
        # Ray counts GPUs that torch may not be built for. Only this machine's torch can be asked.
        is_usable = self.address is not None or find_device(None).type != "cpu"
        return resources.get("GPU", 0) > 0 and is_usable

    def _plan(self, resources: Mapping[str, float], chunks: int) -> tuple[int, bool]:
        """The number of workers, and whether each has a GPU."""
        on_gpu = self._uses_gpus(resources)
        room = int(resources.get("GPU" if on_gpu else "CPU", 0))
        if (self.workers or 1) > room:
            raise InputError(f"Each worker needs a {'GPU' if on_gpu else 'core'}, but Ray has {room}.")
        if self.workers:
            workers = self.workers
        elif on_gpu:
            workers = room
        else:
            room_in_memory = int(resources.get("memory", 0) // _WORKER_BYTES)
            workers = min(room, max(1, room_in_memory))
        return min(workers, chunks), on_gpu

    def _worker_choice(self, on_gpu: bool) -> ModelChoice:
        """The model as a worker must ask for it, from another working directory. Left open, it finds its device."""
        name = self.choice.name
        if name not in SHIPPED and Path(name).is_dir():
            name = Path(name).resolve()
        return replace(self.choice, name=name, device=self._device_type if on_gpu else "cpu")

    def _explain(self, rows: list[dict[str, str]], terms: Sequence[str], brief: bool) -> Generator[bytes, None, None]:
        import ray.data

        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = False
        context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        count, on_gpu = self._plan(ray.cluster_resources(), len(rows))
        explained = ray.data.from_items(rows, override_num_blocks=len(rows)).map(
            _Worker,
            fn_constructor_args=(self._worker_choice(on_gpu), terms, brief, self.batch_size),
            compute=ray.data.ActorPoolStrategy(size=count),
            num_cpus=0 if on_gpu else 1,
            num_gpus=1 if on_gpu else None,
        )
        for row in explained.iter_rows():
            if row["error"]:
                raise OSError(_FAILURE + row["error"])
            yield row["lines"]
