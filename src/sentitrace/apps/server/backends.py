"""Backends that stand in front of the real one, and decide when and in what groups it gets its windows."""

import copy
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from ...common.errors import InputError
from ...inference.backend import Backend, ModelInfo, WindowOutput
from ...inference.explainer import Explainer
from ...tokenization_tree.windows import Window

# On a CPU, one more run of the network costs about as much as this many tokens.
_TOKENS_FOR_A_RUN = 32

Batch = Callable[[], list[WindowOutput]]


def with_backend(explainer: Explainer, backend: Backend) -> Explainer:
    """An explainer that reads texts as this one does, and runs them on another backend."""
    other = copy.copy(explainer)
    other.backend = backend
    return other


class LittlePadding:
    """Splits a batch where its padding would cost more than another run.

    A file has enough texts to fill each batch with those of one length. A few requests do not.
    """

    def __init__(self, backend: Backend, info: ModelInfo) -> None:
        self.info = info
        self._backend = backend

    def run(self, windows: Sequence[Window], *, effects: bool = False, opinions: bool = False) -> list[WindowOutput]:
        """Run a batch that is sorted by length. On a GPU, padding is cheap and runs are not, so it stays whole."""
        groups = [windows] if self.info.batch_tokens is None else _of_like_length(windows)
        outputs = []
        for group in groups:
            outputs += self._backend.run(group, effects=effects, opinions=opinions)
        return outputs


def _of_like_length(windows: Sequence[Window]) -> Iterator[Sequence[Window]]:
    group: list[Window] = []
    for window in windows:
        padding = sum(len(window.input_ids) - len(shorter.input_ids) for shorter in group)
        if padding > _TOKENS_FOR_A_RUN:
            yield group
            group = []
        group.append(window)
    yield group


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
