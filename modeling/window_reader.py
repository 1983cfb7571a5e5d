"""Cuts texts into windows, and runs a model over windows in batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from ..tokenization_tree.padding import pad_texts
from ..tokenization_tree.processing_tree import TreeProcessor
from ..tokenization_tree.trees import Span
from ..tokenization_tree.windows import Features, split_windows
from .spans import span_mask
from .window_batch import WindowBatch, combine_windows

DEFAULT_BATCH_SIZE = 32
# A core is at full speed with this many tokens. More only adds padding, and leaves its cache.
_TOKENS_PER_THREAD = 512
# More outputs for a batch, from its hidden states and its logits.
Extras = Callable[[WindowBatch, Sequence[torch.Tensor], torch.Tensor], dict[str, torch.Tensor]]


@dataclass
class Window:
    """A window's features, its words' offsets in the text, and its row of the model's output, padding included."""

    features: Features
    words: list[Span]
    output: dict[str, torch.Tensor] = field(default_factory=dict)

    @property
    def size(self) -> int:
        """The number of the text's own tokens."""
        return self.features["word_spans"][-1][1] - self.features["word_spans"][0][0]

    def offsets(self, start: int, end: int) -> dict[str, Any]:
        """The character offsets of a range of words."""
        return {"start": self.words[start][0], "end": self.words[end - 1][1]}

    def by_word(self, values: torch.Tensor) -> torch.Tensor:
        """Sum ... × tokens into ... × words. Words that share a subword share its value equally."""
        covered = span_mask(torch.tensor(self.features["word_spans"]), values.shape[-1])
        return values.float() @ (covered / covered.sum(0).clamp(min=1)).T


def window_shares(windows: Sequence[Window]) -> list[float]:
    """Each window's part in its text's prediction."""
    total = sum(window.size for window in windows)
    return [window.size / total for window in windows]


def text_probabilities(windows: Sequence[Window]) -> torch.Tensor:
    """A text's probabilities, from its windows' outputs."""
    if len(windows) == 1:
        return windows[0].output["logits"].float().softmax(-1)
    sizes = torch.tensor([window.size for window in windows])
    logits = torch.stack([window.output["logits"] for window in windows])
    return combine_windows(logits, sizes, torch.zeros_like(sizes), 1)[0].exp()


def batch_windows(windows: Iterable[Window], batch_size: int, budget: float) -> Iterator[list[Window]]:
    """Windows of similar length together: at most `batch_size` and, but for a lone one, `budget` padded tokens."""
    batch: list[Window] = []
    for window in sorted(windows, key=lambda window: (len(window.features["input_ids"]), len(window.words))):
        if batch and (len(batch) == batch_size or (len(batch) + 1) * len(window.features["input_ids"]) > budget):
            yield batch
            batch = []
        batch.append(window)
    if batch:
        yield batch


class WindowReader:
    """Reads texts with a model of either kind."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model = model
        self.processor = TreeProcessor(tokenizer, model.config.window_size)

    def windows(self, text: str) -> list[Window]:
        """The windows of a text; none if it is blank."""
        read = self.processor.read(text)
        if not read.words:
            return []
        windows, end = [], 0
        for features in split_windows(read.features, self.processor.window_size):
            start, end = end, end + len(features["word_spans"])
            windows.append(Window(features, read.words[start:end]))
        return windows

    def inputs(self, windows: Sequence[Window]) -> dict[str, torch.Tensor]:
        """The `forward` arguments for a batch of windows, on the model's device."""
        batch = pad_texts([[window.features] for window in windows], self.processor.tokenizer.pad_token_id or 0)
        return {name: tensor.to(self.model.device) for name, tensor in batch.items()}

    @torch.no_grad()
    def run(self, windows: Iterable[Window], batch_size: int, extras: Extras | None = None) -> None:
        """Fill in each window's output, batching windows of similar length."""
        budget = _TOKENS_PER_THREAD * torch.get_num_threads() if self.model.device.type == "cpu" else torch.inf
        was_training = self.model.training
        self.model.eval()
        try:
            for chunk in batch_windows(windows, batch_size, budget):
                inputs = self.inputs(chunk)
                options = {"output_attentions": True, "output_hidden_states": extras is not None, "return_dict": True}
                output = dict(self.model(**inputs, **options))
                output.pop("attention_to_tokens", None)
                if extras is not None:
                    batch = WindowBatch.build(self.model.config, **inputs)
                    output |= extras(batch, output.pop("hidden_states"), output["logits"])
                output = {name: tensor.cpu() for name, tensor in output.items()}
                for row, window in enumerate(chunk):
                    window.output = {name: tensor[row] for name, tensor in output.items()}
        finally:
            self.model.train(was_training)
