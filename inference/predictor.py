"""Runs a backend over any number of windows, and combines the windows of a text."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice

import numpy as np

from ..common.errors import InputError
from ..common.problems import MULTI_LABEL, REGRESSION, blank_probability
from ..tokenization_tree.text_reader import TextReader, Tokenizer
from ..tokenization_tree.windows import Window
from .backend import Backend, ModelInfo, WindowOutput

DEFAULT_BATCH_SIZE = 32
_TEXTS_AT_ONCE = 2048
# On a CPU, one more batch costs about as much as this many tokens. On a GPU, padding is cheap and batches are not.
_TOKENS_FOR_A_BATCH = 32
_NEARLY_ZERO = np.finfo(np.float32).tiny


def plan_batches(
    windows: Sequence[Window], batch_size: int, batch_tokens: int | None, most_padding: float = math.inf
) -> Iterator[list[int]]:
    """Indices of windows of similar length.

    A batch has at most `batch_size` windows and, but for a lone one, `batch_tokens` tokens once it is padded. At most
    `most_padding` of those are padding.
    """
    lengths = [(len(window.input_ids), len(window.words)) for window in windows]
    batch: list[int] = []
    real_tokens = 0
    for index in sorted(range(len(windows)), key=lengths.__getitem__):
        length = len(windows[index].input_ids)
        is_too_large = batch_tokens is not None and (len(batch) + 1) * length > batch_tokens
        is_too_uneven = len(batch) * length - real_tokens > most_padding
        if batch and (len(batch) == batch_size or is_too_large or is_too_uneven):
            yield batch
            batch = []
            real_tokens = 0
        batch.append(index)
        real_tokens += length
    if batch:
        yield batch


def _run_ahead(
    run: Callable[[list[int]], list[WindowOutput]], batches: Sequence[list[int]], lanes: int
) -> Iterator[list[WindowOutput]]:
    """Each batch's outputs, in order, from so many threads. Only a few are queued, so an interruption is quick."""
    if min(lanes, len(batches)) <= 1:
        yield from map(run, batches)
        return
    with ThreadPoolExecutor(lanes) as threads:
        queued: deque[Future[list[WindowOutput]]] = deque()
        for batch in batches:
            queued.append(threads.submit(run, batch))
            if len(queued) > 2 * lanes:
                yield queued.popleft().result()
        while queued:
            yield queued.popleft().result()


def _softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max())
    return powers / powers.sum()


def window_shares(windows: Sequence[Window], outputs: Sequence[WindowOutput]) -> list[float]:
    """Each window's part in its text's prediction: as the model weighs it, or else by its size."""
    if outputs[0].log_weight is not None:
        return _softmax(np.array([output.log_weight for output in outputs])).tolist()
    total = sum(window.size for window in windows)
    return [window.size / total for window in windows]


def text_probabilities(info: ModelInfo, windows: Sequence[Window], outputs: Sequence[WindowOutput]) -> np.ndarray:
    """A text's probabilities, from the mean of its windows' logits or else of their probabilities."""
    shares = np.array(window_shares(windows, outputs))
    probabilities = np.array([output.probabilities for output in outputs])
    if not meet_as_logits(info, outputs):
        return shares @ probabilities
    if info.problem == MULTI_LABEL:
        kept = probabilities.astype(float).clip(_NEARLY_ZERO, 1 - np.finfo(np.float32).epsneg)
        return 1 / (1 + np.exp(shares @ np.log(1 / kept - 1)))
    return _softmax(shares @ np.log(probabilities.clip(min=_NEARLY_ZERO)))


def meet_as_logits(info: ModelInfo, outputs: Sequence[WindowOutput]) -> bool:
    """Whether a text's probabilities are other than a mean of its windows'."""
    if len(outputs) == 1 or info.problem == REGRESSION:
        return False
    return info.problem == MULTI_LABEL or outputs[0].log_weight is not None


class Predictor:
    """A backend, with the reader that makes its windows.

    Attributes:
        info: The backend's, as it was when this was made. Make a new predictor once the model has been trained.
    """

    def __init__(self, backend: Backend, tokenizer: Tokenizer, batch_size: int = DEFAULT_BATCH_SIZE) -> None:
        if batch_size < 1:
            raise InputError(f"batch_size must be at least 1, but is {batch_size}.")
        self.backend = backend
        self.info = backend.info
        self.reader = TextReader(tokenizer, self.info.window_size)
        self.batch_size = batch_size

    def run(self, windows: Sequence[Window], *, effects: bool = False, opinions: bool = False) -> list[WindowOutput]:
        """Each window's output, in the order given."""
        outputs = dict(self._finished_windows(windows, effects, opinions))
        return [outputs[index] for index in range(len(windows))]

    def run_texts(
        self, texts: Sequence[Sequence[Window]], *, effects: bool = False, opinions: bool = False
    ) -> list[list[WindowOutput]]:
        """The outputs of each text's windows. Windows of different texts share batches."""
        outputs = dict(self.finished_texts(texts, effects=effects, opinions=opinions))
        return [outputs[index] for index in range(len(texts))]

    def finished_texts(
        self, texts: Sequence[Sequence[Window]], *, effects: bool = False, opinions: bool = False
    ) -> Iterator[tuple[int, list[WindowOutput]]]:
        """Each text's index and outputs, as soon as all its windows have run. Later batches may run meanwhile."""
        owners = []
        for text, windows in enumerate(texts):
            owners += [text] * len(windows)
            if not windows:
                yield text, []
        waiting: dict[int, dict[int, WindowOutput]] = defaultdict(dict)
        for index, output in self._finished_windows(list(chain.from_iterable(texts)), effects, opinions):
            text = owners[index]
            waiting[text][index] = output
            if len(waiting[text]) == len(texts[text]):
                outputs = waiting.pop(text)
                yield text, [outputs[window] for window in sorted(outputs)]

    def _finished_windows(
        self, windows: Sequence[Window], effects: bool, opinions: bool
    ) -> Iterator[tuple[int, WindowOutput]]:
        def run_batch(indices: list[int]) -> list[WindowOutput]:
            return self.backend.run([windows[index] for index in indices], effects=effects, opinions=opinions)

        lanes = self.info.batches_at_once
        # Even a few windows make a batch for each lane.
        batch_size = min(self.batch_size, math.ceil(len(windows) / lanes))
        most_padding = math.inf if self.info.batch_tokens is None else _TOKENS_FOR_A_BATCH
        batches = list(plan_batches(windows, batch_size, self.info.batch_tokens, most_padding))
        for indices, outputs in zip(batches, _run_ahead(run_batch, batches, lanes), strict=True):
            yield from zip(indices, outputs, strict=True)

    def probabilities(self, texts: Iterable[Sequence[Window]]) -> np.ndarray:
        """Each text's probabilities, texts × classes. For one without windows, all classes are equally likely."""
        classes = len(self.info.labels)
        blank = np.full(classes, blank_probability(classes))
        rows = []
        remaining = iter(texts)
        while chunk := list(islice(remaining, _TEXTS_AT_ONCE)):
            for windows, outputs in zip(chunk, self.run_texts(chunk), strict=True):
                rows.append(text_probabilities(self.info, windows, outputs) if windows else blank)
        return np.array(rows).reshape(-1, classes)
