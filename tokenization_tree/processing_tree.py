"""The processor: from a text or a tree to the models' arguments."""

import os
from collections.abc import Mapping
from typing import Any, Self

from transformers import AutoTokenizer, BatchEncoding, PreTrainedConfig, PreTrainedTokenizerBase, ProcessorMixin

from ..common.errors import InputError
from ..configuration.checkpoint_code import TravellingCode, write_checkpoint_code
from ..configuration.configuration_base import DEFAULT_WINDOW_SIZE, MIN_WINDOW_SIZE, PROCESSOR_AUTO_MAP, hub_options
from .features import PADDING, Features, pad_texts
from .text_reader import ReadText, TextReader
from .texts import as_list, as_text, is_one_text
from .trees import Tree
from .windows import split_windows


class TreeProcessor(TravellingCode, ProcessorMixin):
    """Splits text into words and sentences, and aligns them with a fast tokenizer's subwords.

    Args:
        tokenizer: The encoder's tokenizer.
        window_size: The most tokens in a window. Loaded from a model's folder, it is the model's.

    Example:
        >>> from sentitrace import TreeProcessor
        >>> processor = TreeProcessor.from_pretrained("FacebookAI/roberta-base")
        >>> processor("Not unwatchable.")["word_spans"]
        [[1, 2], [2, 5], [5, 6]]
    """

    def __init__(self, tokenizer: PreTrainedTokenizerBase, window_size: int = DEFAULT_WINDOW_SIZE) -> None:
        if not getattr(tokenizer, "is_fast", False):
            raise InputError(f"Words are aligned by offsets, which {type(tokenizer).__name__} lacks. Use a fast one.")
        if window_size < MIN_WINDOW_SIZE:
            raise InputError(f"window_size must be at least {MIN_WINDOW_SIZE}, but is {window_size}.")
        super().__init__(tokenizer)
        self.window_size = min(window_size, tokenizer.model_max_length)
        self.auto_map = dict(PROCESSOR_AUTO_MAP)

    def __call__(
        self,
        text: object,
        text_pair: object = None,
        *,
        label2id: Mapping[str, int] | None = None,
        return_tensors: str | None = None,
    ) -> BatchEncoding:
        """Turn a text or a `Tree`, or a list of them, into `forward` arguments. Nothing is truncated.

        Args:
            text: What to process.
            text_pair: A second text for each, such as an aspect. Every window of the first is read beside all of it.
            label2id: For trees, the class of each node label. Without it, labels are read as class numbers.
            return_tensors: "pt" gives a padded batch in windows, ready for the model. None gives plain lists for the
                whole text, which `TreeCollator` cuts and pads later.
        """
        if return_tensors not in (None, "pt"):
            raise InputError(f'return_tensors must be "pt" or None, but is {return_tensors!r}.')
        items = as_list(text)
        pairs = [None] * len(items) if text_pair is None else as_list(text_pair)
        if len(pairs) != len(items):
            raise InputError(f"There are {len(items)} texts, but text_pair has {len(pairs)}.")
        rows = [self._features(item, as_text(pair).strip(), label2id) for item, pair in zip(items, pairs, strict=True)]
        if return_tensors:
            texts = [split_windows(row, self.window_size) for row in rows]
            return BatchEncoding(pad_texts(texts, self.tokenizer.pad_token_id or 0), tensor_type="pt")
        if is_one_text(text):
            return BatchEncoding(rows[0])
        columns = {}
        for name in PADDING:
            if any(name in row for row in rows):
                columns[name] = [row.get(name) for row in rows]
        return BatchEncoding(columns)

    def read(self, text: str) -> ReadText:
        """Process one text, keeping its words' offsets."""
        return TextReader(self.tokenizer, self.window_size).read(text)

    def _features(self, item: object, pair: str, label2id: Mapping[str, int] | None) -> Features:
        reader = TextReader(self.tokenizer, self.window_size)
        if not isinstance(item, Tree):
            return reader.read(as_text(item), pair).features
        if pair:
            raise InputError("A tree cannot have a text_pair.")
        return reader.read_tree(item, label2id)

    @property
    def model_input_names(self) -> list[str]:
        """The `forward` arguments made from a text."""
        return [*self.tokenizer.model_input_names, "word_spans", "sentence_ids"]

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: str | os.PathLike[str], **kwargs: Any) -> Self:
        """Load from a model of ours, a saved processor or a plain encoder."""
        name = pretrained_model_name_or_path
        hub = hub_options(kwargs)
        stored, _ = PreTrainedConfig.get_config_dict(name, **hub)
        stored = stored or cls.get_processor_dict(name, **hub)[0]
        stored_size = stored.get("window_size") if "AutoProcessor" in stored.get("auto_map", {}) else None
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=bool(kwargs.get("trust_remote_code")), **hub)
        return cls(tokenizer, kwargs.get("window_size") or stored_size or DEFAULT_WINDOW_SIZE)

    def save_pretrained(self, save_directory: str | os.PathLike[str], *args: Any, **kwargs: Any) -> list[str]:
        """Save the tokenizer, the window size, and the code that `AutoProcessor` needs."""
        write_checkpoint_code(save_directory)
        return super().save_pretrained(save_directory, *args, **kwargs)
