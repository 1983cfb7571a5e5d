"""`sentitrace.load`, and the analyzer that it returns."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, overload

from .inference.aspects import AspectFinder
from .inference.explainer import Explainer
from .inference.explanation import Explanation
from .inference.predictor import DEFAULT_BATCH_SIZE
from .languages import is_foreign
from .loading import DEFAULT_MODEL
from .loading.choice import ModelChoice
from .tokenization_tree.texts import as_list, as_passage, is_one_text

# The onnx backend runs without torch and transformers, so they are imported where they are needed.
if TYPE_CHECKING:
    import datasets
    import pandas
    import torch
    from transformers import PreTrainedTokenizerBase

    from .modeling.modeling_base import SentiTracePreTrainedModel
    from .tokenization_tree.processing_tree import TreeProcessor


class Analyzer:
    """Explains texts. `load` makes one, or wrap a model that you have just trained.

    Args:
        model: A TraceNet or SentiBERT model.
        processor: Its processor or tokenizer.

    Attributes:
        model: The model, an ordinary transformers one. On the onnx backend, it is loaded on first use.
        processor: Its `TreeProcessor`.

    Example:
        >>> import sentitrace
        >>> analyzer = sentitrace.load("sentibert-mini")
        >>> [result.sentiment for result in analyzer(["A lovely room.", "A filthy room.", None])]
        ['positive', 'negative', None]
    """

    def __init__(
        self, model: "SentiTracePreTrainedModel", processor: "TreeProcessor | PreTrainedTokenizerBase"
    ) -> None:
        from .tokenization_tree.processing_tree import TreeProcessor

        self.model = model
        self.processor = TreeProcessor(getattr(processor, "tokenizer", processor), model.config.window_size)

    @overload
    def __call__(  # type: ignore[overload-overlap]
        self,
        texts: str | Mapping[str, str],
        aspects: Iterable[str] | None = ...,
        *,
        exact: bool = ...,
        batch_size: int = ...,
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
            texts: A text, or a list, generator, array or column of them. For a model of pairs, each is
                `{"text": ..., "text_pair": ...}`, and the first text is explained in the light of the second.
            aspects: Terms to find, however they are spelled, each with the sentiment of what is said about it.
            exact: Measure each word's effect by leaving it out, at an encoder pass a word. It needs no effect head.
            batch_size: The most windows that the encoder reads at once.
        """
        results = self._explainer(batch_size)(as_list(texts), aspects, exact=exact)
        return results[0] if is_one_text(texts) else results

    def table(
        self,
        texts: Iterable[object],
        aspects: Iterable[str] | None = None,
        *,
        exact: bool = False,
        batch_size: int = DEFAULT_BATCH_SIZE,
    ) -> "pandas.DataFrame":
        """The columns that `sentitrace predict` adds to a CSV file, with a row for each text and no rounding.

        The arguments are those of a call, and a Series keeps its index. Each column is `str` or `float64` whatever
        the texts are, with NaN where there is no value. Only a few hundred explanations are held at a time.

        Example:
            >>> import pandas, sentitrace
            >>> reviews = pandas.Series(["A lovely room.", None, "A filthy room."], index=[7, 8, 9])
            >>> sentitrace.load("sentibert-mini").table(reviews)[["sentiment", "warning_codes"]]
              sentiment warning_codes
            7  positive           NaN
            8       NaN    blank_text
            9  negative           NaN
        """
        import pandas

        from .report.frames import as_frame
        from .tables.chunks import in_chunks

        explainer = self._explainer(batch_size)
        terms = AspectFinder(() if aspects is None else aspects, explainer.info).terms
        chunks = in_chunks(map(as_passage, as_list(texts)))
        explained = (explainer(chunk, terms, exact=exact, brief=True) for chunk in chunks)
        frame = as_frame(explained, explainer.info, terms)
        if isinstance(texts, pandas.Series):
            frame.index = texts.index
        return frame

    @property
    def features(self) -> "datasets.Features":
        """The types of what `Explanation.to_dict` gives, for `Dataset.map`.

        Without them, datasets takes the types from the first 1,000 rows, and fails at a later row that fills a field
        which was empty in all of those, such as the warnings of a blank text.

        Example:
            >>> import datasets, sentitrace
            >>> analyzer = sentitrace.load("sentibert-mini")
            >>> reviews = datasets.Dataset.from_dict({"id": [1, 2], "text": ["A lovely room.", ""]})
            >>> features = datasets.Features(reviews.features | analyzer.features)
            >>> scored = reviews.map(lambda row: analyzer(row["text"]).to_dict(), features=features)
            >>> list(scored["warning_codes"])
            [[], ['blank_text']]
        """
        import datasets

        from .tables.result_types import explanation_schema

        return datasets.Features.from_arrow_schema(explanation_schema(self._explainer().info.labels))

    def _explainer(self, batch_size: int = DEFAULT_BATCH_SIZE) -> Explainer:
        """An explainer for the model as it is now: the caller may have trained it, or put another in its place."""
        from .modeling.torch_backend import TorchBackend

        return Explainer(TorchBackend(self.model), self.processor.tokenizer, batch_size, is_foreign)


class _ConvertedAnalyzer(Analyzer):
    """Runs a model's graphs. The torch model and its processor are loaded only if the caller asks for them."""

    def __init__(self, choice: ModelChoice) -> None:
        self._backend, self._tokenizer = choice.load_backend()
        self._choice = replace(choice, device="cpu")
        self._replacement: SentiTracePreTrainedModel | None = None

    @cached_property
    def _original(self) -> Analyzer:
        return Analyzer(*self._choice.load_torch_model())

    @property
    def model(self) -> "SentiTracePreTrainedModel":
        return self._original.model if self._replacement is None else self._replacement

    @model.setter
    def model(self, model: "SentiTracePreTrainedModel") -> None:
        self._replacement = model

    @cached_property
    def processor(self) -> "TreeProcessor":  # type: ignore[override]
        return self._original.processor

    def _explainer(self, batch_size: int = DEFAULT_BATCH_SIZE) -> Explainer:
        if self._replacement is not None:
            return super()._explainer(batch_size)
        return Explainer(self._backend, self._tokenizer, batch_size, is_foreign)


def load(
    model: str | os.PathLike[str] = DEFAULT_MODEL,
    device: "str | int | torch.device | None" = None,
    backend: str = "torch",
    revision: str | None = None,
) -> Analyzer:
    """Load a model for explaining texts. A shipped model downloads its base encoder on first use.

    Args:
        model: A shipped name, a folder or a Hub id.
        device: Such as "cpu" or "cuda:0". By default, a GPU if there is one. On CUDA the encoder runs in float16.
        backend: What runs the model. "torch", or "onnx" for the model in int8 on the CPU, which only predicts.
        revision: The branch, tag or commit of a Hub model.

    Example:
        >>> import sentitrace
        >>> analyzer = sentitrace.load("sentibert-mini", device="cpu")
        >>> analyzer("The cast is wonderful.").sentiment
        'positive'
    """
    choice = ModelChoice(model, device, backend, revision)
    if backend == "torch":
        return Analyzer(*choice.load_torch_model())
    return _ConvertedAnalyzer(choice)
