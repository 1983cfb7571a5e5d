"""The collator: from processed rows to a batch."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import torch

from ..common.errors import InputError, InputTypeError
from .features import IGNORED, OPINION_MASK_WEIGHT, OTHER_MASK_WEIGHT, PADDING, Features, pad_texts
from .lexicon import load_opinion_words
from .processing_tree import TreeProcessor
from .windows import split_windows


def _plain(value: Any) -> Any:
    """A row of a data set in torch or numpy format, as Python's own values."""
    return value.tolist() if hasattr(value, "tolist") else value


def _label_tensor(labels: Sequence[object]) -> torch.Tensor:
    """Class numbers, with `IGNORED` for none; or else values or rows of them, with NaN for none."""
    given = [label for label in labels if label is not None]
    if all(isinstance(label, Integral) for label in given):
        return torch.tensor([IGNORED if label is None else label for label in labels], dtype=torch.long)
    if all(isinstance(label, Real) for label in given):
        return torch.tensor([math.nan if label is None else label for label in labels], dtype=torch.float)
    width = len(given[0]) if isinstance(given[0], list) else 0
    for label in given:
        if not (isinstance(label, list) and len(label) == width and all(isinstance(item, Real) for item in label)):
            raise InputError(
                f"A label must be a class number, a value, or a 0 or 1 for each class, but got {label!r}. Map names to "
                "numbers with model.config.label2id, or with dataset.class_encode_column('label')."
            )
    return torch.tensor([[math.nan] * width if label is None else label for label in labels], dtype=torch.float)


class TreeCollator:
    """Cuts the processor's rows into windows, pads them to the batch, and adds `labels` and `mask_weights`.

    Rows with and without trees may share a batch. It reads only `forward` arguments, so `Trainer` may drop the rest.

    Args:
        processor: The processor that made the rows.
        opinion_words: The words to mask at 20% rather than 15%, if the model has `masked_lm`: "sentiwordnet" for
            NLTK's copy, the path of a SentiWordNet file or a word list, or the words themselves.

    Example:
        >>> from sentitrace import TreeCollator, TreeProcessor
        >>> processor = TreeProcessor.from_pretrained("FacebookAI/roberta-base")
        >>> rows = [{**processor("Superb!"), "label": 1}, {**processor("Not my cup of tea."), "label": 0}]
        >>> batch = TreeCollator(processor)(rows)
        >>> batch["input_ids"].shape, batch["labels"]
        (torch.Size([2, 8]), tensor([1, 0]))
    """

    def __init__(
        self, processor: TreeProcessor, opinion_words: str | os.PathLike[str] | Iterable[str] | None = None
    ) -> None:
        if not hasattr(processor, "window_size"):
            raise InputTypeError(
                f"Expected a TreeProcessor, but got {type(processor).__name__}. Pass TreeProcessor(tokenizer)."
            )
        self.processor = processor
        # Trainer saves this attribute with each checkpoint, which makes the checkpoint complete.
        self.tokenizer = processor.tokenizer
        self.opinion_words = frozenset() if opinion_words is None else load_opinion_words(opinion_words)

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, torch.Tensor]:
        """Make a batch. A row's "label" or "labels" is its class, its value, or a 0 or 1 for each class."""
        return self._batch(rows, self.processor.window_size)

    def _batch(self, rows: Sequence[Mapping[str, Any]], window_size: int) -> dict[str, torch.Tensor]:
        texts = [split_windows(self._features(row), window_size) for row in rows]
        arrays = pad_texts(texts, self.tokenizer.pad_token_id or 0)
        batch = {name: torch.from_numpy(array) for name, array in arrays.items()}
        labels = [_plain(row.get("labels", row.get("label"))) for row in rows]
        if any(label is not None for label in labels):
            batch["labels"] = _label_tensor(labels)
        weights = [row.get("example_weights") for row in rows]
        if any(weight is not None for weight in weights):
            batch["example_weights"] = torch.tensor([1.0 if weight is None else float(weight) for weight in weights])
        given = [_plain(row.get("soft_targets")) for row in rows]
        if class_count := max(len(targets or ()) for targets in given):
            batch["soft_targets"] = torch.tensor([targets or [0.0] * class_count for targets in given])
        return batch

    def _features(self, row: Mapping[str, Any]) -> Features:
        features = {name: _plain(row[name]) for name in PADDING if row.get(name) is not None}
        if "input_ids" not in features or "word_spans" not in features:
            raise InputError(
                f"A row has only {sorted(row)}. Process it first: dataset.map(lambda row: processor(row['text']))."
            )
        features.setdefault("attention_mask", [1] * len(features["input_ids"]))
        features.setdefault("sentence_ids", [0] * len(features["word_spans"]))
        if "mask_weights" not in features:
            features["mask_weights"] = self._mask_weights(features["input_ids"], features["word_spans"])
        return features

    def _mask_weights(self, input_ids: list[int], word_spans: list[list[int]]) -> list[float]:
        weights = [0.0] * len(input_ids)
        for start, end in word_spans:
            word = self.tokenizer.decode(input_ids[start:end]).strip().lower() if self.opinion_words else None
            weight = OPINION_MASK_WEIGHT if word in self.opinion_words else OTHER_MASK_WEIGHT
            weights[start:end] = [max(weight, shared) for shared in weights[start:end]]
        return weights
