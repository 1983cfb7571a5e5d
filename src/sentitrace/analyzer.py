"""`sentitrace.load`, and the analyzer that it returns."""

import os
from collections.abc import Iterable
from typing import overload

import torch
from transformers import PreTrainedTokenizerBase

from .inference.explainer import Explainer
from .inference.explanation import Explanation
from .inference.predictor import DEFAULT_BATCH_SIZE
from .loading import DEFAULT_MODEL
from .loading.choice import ModelChoice
from .modeling.modeling_base import SentiTracePreTrainedModel
from .modeling.torch_backend import TorchBackend
from .tokenization_tree.processing_tree import TreeProcessor
from .tokenization_tree.texts import as_list, is_one_text


class Analyzer:
    """Explains texts. `load` makes one, or wrap a model that you have just trained.

    Args:
        model: A TraceNet or SentiBERT model.
        processor: Its processor or tokenizer.

    Attributes:
        model: The model, an ordinary transformers one.
        processor: Its `TreeProcessor`.

    Example:
        >>> import sentitrace
        >>> analyzer = sentitrace.load("sentibert-mini")
        >>> [result.sentiment for result in analyzer(["A lovely room.", "A filthy room.", None])]
        ['positive', 'negative', None]
    """

    def __init__(self, model: SentiTracePreTrainedModel, processor: TreeProcessor | PreTrainedTokenizerBase) -> None:
        self.model = model
        self.processor = TreeProcessor(getattr(processor, "tokenizer", processor), model.config.window_size)
        self._backend = TorchBackend(model)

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
        texts: object,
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
        results = self._explainer(batch_size)(as_list(texts), aspects, exact=exact)
        return results[0] if is_one_text(texts) else results

    def _explainer(self, batch_size: int = DEFAULT_BATCH_SIZE) -> Explainer:
        """An explainer for the model as it is now: the caller may have trained it, or put another in its place."""
        if self._backend.model is not self.model:
            self._backend = TorchBackend(self.model)
        return Explainer(self._backend, self.processor.tokenizer, batch_size)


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

    Example:
        >>> import sentitrace
        >>> analyzer = sentitrace.load("sentibert-mini", device="cpu")
        >>> analyzer("The cast is wonderful.").sentiment
        'positive'
    """
    loaded, tokenizer = ModelChoice(model, device, backend, revision).load_backend()
    analyzer = Analyzer(loaded.model, tokenizer)
    analyzer._backend = loaded
    return analyzer
