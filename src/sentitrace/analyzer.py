"""`sentitrace.load`, and the analyzer that it returns."""

import os
from collections.abc import Iterable
from typing import Any, overload

import torch

from .aspects import AspectFinder
from .effects.deletion import leave_one_out
from .modeling.explainer import Explainer
from .modeling.explanation import Explanation
from .modeling.window_reader import DEFAULT_BATCH_SIZE
from .models import DEFAULT_MODEL
from .models.backends import ModelChoice
from .tokenization_tree.processing_tree import TreeProcessor, is_one_text


class Analyzer:
    """Explains texts. `load` makes one, or wrap a model that you have just trained.

    Args:
        model: A TraceNet or SentiBERT model.
        processor: Its processor or tokenizer.

    Attributes:
        model: The model, an ordinary transformers one.
        processor: Its `TreeProcessor`.
    """

    def __init__(self, model: Any, processor: Any) -> None:
        self.model = model
        self.processor = TreeProcessor(getattr(processor, "tokenizer", processor), model.config.window_size)

    @overload
    def __call__(  # type: ignore[overload-overlap]
        self, texts: str, aspects: Iterable[str] | None = ..., *, exact: bool = ..., batch_size: int = ...
    ) -> Explanation: ...

    @overload
    def __call__(
        self, texts: Iterable[object], aspects: Iterable[str] | None = ..., *, exact: bool = ..., batch_size: int = ...
    ) -> list[Explanation]: ...

    def __call__(
        self,
        texts: Any,
        aspects: Iterable[str] | None = None,
        *,
        exact: bool = False,
        batch_size: int = DEFAULT_BATCH_SIZE,
    ) -> Explanation | list[Explanation]:
        """Explain one text, or many in the order given. None and NaN count as blank, and a number as its text.

        Args:
            texts: A text, or a list, generator, array or column of them.
            aspects: Terms to find, in any case, singular or plural, each with the sentiment of what is said about it.
            exact: Measure each word's effect by leaving it out, at an encoder pass a word. It needs no effect head.
            batch_size: The most windows that the encoder reads at once.
        """
        if batch_size < 1:
            raise ValueError(f"batch_size must be at least 1, but is {batch_size}.")
        if hasattr(texts, "columns") or hasattr(texts, "column_names"):
            raise TypeError('Expected texts, but got a whole table. Pass one column, as in table["text"].')
        add_aspects = AspectFinder(() if aspects is None else aspects, self.model.config)
        explain = Explainer(self.model, self.processor.tokenizer)
        results = explain([texts] if is_one_text(texts) else texts, batch_size, leave_one_out if exact else None)
        return add_aspects(results[0]) if is_one_text(texts) else list(map(add_aspects, results))


def load(
    model: str | os.PathLike[str] = DEFAULT_MODEL,
    device: str | int | torch.device | None = None,
    backend: str = "torch",
    revision: str | None = None,
) -> Analyzer:
    """Load a model for explaining texts. A shipped model downloads its base encoder on first use.

    Args:
        model: A shipped name, a folder or a Hub id.
        device: Such as "cpu" or "cuda:0". By default, a GPU if there is one. On CUDA the encoder runs in float16.
        backend: What runs the model. "torch", or "onnx" for the encoder in int8 on the CPU, which only predicts.
        revision: The branch, tag or commit of a Hub model.
    """
    return Analyzer(*ModelChoice(model, device, backend, revision).load())
