"""A backend that stands in front of the real one, and decides when it gets its windows."""

import copy
from collections.abc import Callable, Sequence
from functools import partial

from ...common.errors import InputError
from ...inference.backend import Backend, ModelInfo, WindowOutput
from ...inference.explainer import Explainer
from ...tokenization_tree.windows import Window

Batch = Callable[[], list[WindowOutput]]


def with_backend(explainer: Explainer, backend: Backend) -> Explainer:
    """An explainer that reads texts as this one does, and runs them on another backend."""
    other = copy.copy(explainer)
    other.backend = backend
    return other


class TakingTurns:
    """Runs each batch when its turn comes, for as long as the answer is wanted."""

    def __init__(self, backend: Backend, info: ModelInfo, take_turn: Callable[[Batch], list[WindowOutput]]) -> None:
        self.info = info
        self.is_wanted = True
        self._backend = backend
        self._take_turn = take_turn

    def run(self, windows: Sequence[Window], *, effects: bool = False, opinions: bool = False) -> list[WindowOutput]:
        """Wait for a turn, and run a batch in it."""
        if not self.is_wanted:
            raise InputError("The request was given up.")
        return self._take_turn(partial(self._backend.run, windows, effects=effects, opinions=opinions))
