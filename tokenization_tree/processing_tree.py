"""The processor: from a text or a tree to the models' arguments."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Number
from typing import Any, Self

from transformers import AutoTokenizer, BatchEncoding, PreTrainedConfig, PreTrainedTokenizerBase, ProcessorMixin

from ..configuration.checkpoint_code import TravellingCode, write_checkpoint_code
from ..configuration.configuration_base import DEFAULT_WINDOW_SIZE, MIN_WINDOW_SIZE, PROCESSOR_AUTO_MAP
from .alignment import align_within, align_words
from .detokenization import join_words
from .markup import resolve_markup
from .padding import IGNORED, PADDING, pad_texts
from .sentences import number_sentences
from .trees import Span, Tree
from .windows import Features, split_windows
from .words import split_words

MAX_TEXT_LENGTH = 1_000_000
HUB_ARGUMENTS = ("cache_dir", "force_download", "local_files_only", "proxies", "revision", "subfolder", "token")


def as_text(value: object) -> str:
    """A table cell as text: a missing value is blank, and a number is read as it is written."""
    if isinstance(value, str):
        return str(value)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, Number):
        return "" if math.isnan(abs(value)) else str(value)  # type: ignore[arg-type]
    raise TypeError(f"Expected a text, but got {type(value).__name__}. Pass a string, or a list of strings.")


def is_one_text(value: object) -> bool:
    """Whether `value` stands for one text rather than a collection of them."""
    return isinstance(value, str | bytes | Mapping | Tree) or not isinstance(value, Iterable)


@dataclass(frozen=True)
class ReadText:
    """A text's `forward` arguments, and the offsets of its words in the original. A blank text has no words."""

    features: Features
    words: list[Span]


class TreeProcessor(TravellingCode, ProcessorMixin):
    """Splits text into words and sentences, and aligns them with a fast tokenizer's subwords.

    Args:
        tokenizer: The encoder's tokenizer.
        window_size: The most tokens in a window. Loaded from a model's folder, it is the model's.
    """

    def __init__(self, tokenizer: PreTrainedTokenizerBase, window_size: int = DEFAULT_WINDOW_SIZE) -> None:
        if not getattr(tokenizer, "is_fast", False):
            raise ValueError(f"Words are aligned by offsets, which {type(tokenizer).__name__} lacks. Use a fast one.")
        if window_size < MIN_WINDOW_SIZE:
            raise ValueError(f"window_size must be at least {MIN_WINDOW_SIZE}, but is {window_size}.")
        super().__init__(tokenizer)
        self.window_size = min(window_size, tokenizer.model_max_length)
        self.auto_map = dict(PROCESSOR_AUTO_MAP)

    def __call__(
        self, text: Any, *, label2id: Mapping[str, int] | None = None, return_tensors: str | None = None
    ) -> BatchEncoding:
        """Turn a text or a `Tree`, or a list of them, into `forward` arguments. Nothing is truncated.

        Args:
            text: What to process.
            label2id: For trees, the class of each node label. Without it, labels are read as class numbers.
            return_tensors: "pt" gives a padded batch in windows, ready for the model. None gives plain lists for the
                whole text, which `TreeCollator` cuts and pads later.
        """
        if return_tensors not in (None, "pt"):
            raise ValueError(f'return_tensors must be "pt" or None, but is {return_tensors!r}.')
        rows = [
            self._read_tree(item, label2id) if isinstance(item, Tree) else self.read(as_text(item)).features
            for item in ([text] if is_one_text(text) else text)
        ]
        if return_tensors:
            texts = [split_windows(row, self.window_size) for row in rows]
            return BatchEncoding(pad_texts(texts, self.tokenizer.pad_token_id or 0))
        if is_one_text(text):
            return BatchEncoding(rows[0])
        names = [name for name in PADDING if any(name in row for row in rows)]
        return BatchEncoding({name: [row.get(name) for row in rows] for name in names})

    def read(self, text: str) -> ReadText:
        """Process one text, keeping its words' offsets."""
        if len(text) > MAX_TEXT_LENGTH:
            raise ValueError(f"The text has {len(text):,} characters; the limit is {MAX_TEXT_LENGTH:,}. Split it.")
        plain = resolve_markup(text)
        features, opening, subwords = self._tokenize(plain.text)
        limit = self.window_size - (len(features["input_ids"]) - len(subwords))
        words, aligned = align_within(split_words(plain.text), subwords, limit)
        # A blank text gets the placeholder as its word, so that every row has a root.
        aligned = aligned or [(0, len(subwords))]
        features["word_spans"] = [[opening + first, opening + last] for first, last in aligned]
        features["sentence_ids"] = number_sentences(plain.text, words, plain.paragraphs) or [0]
        return ReadText(features, [plain.original(word) for word in words])

    def _read_tree(self, tree: Tree, label2id: Mapping[str, int] | None) -> Features:
        text, words = join_words(tree.words)
        features, opening, subwords = self._tokenize(text)
        features["word_spans"] = [[opening + first, opening + last] for first, last in align_words(words, subwords)]
        features["sentence_ids"] = [0] * len(words)
        features["node_spans"] = [list(span) for span in tree.spans]
        features["node_children"] = [list(pair) for pair in tree.children]
        if label2id is None:
            label2id = {label: int(label) for label in tree.labels if label is not None and label.isdecimal()}
        if unknown := set(tree.labels) - {None, *label2id}:
            raise ValueError(f"The tree has unknown labels {sorted(map(str, unknown))}. Name them all in label2id.")
        features["node_targets"] = [IGNORED if label is None else label2id[label] for label in tree.labels]
        return features

    def _tokenize(self, text: str) -> tuple[Features, int, list[Span]]:
        """The token features, the number of special tokens before the text, and its own subwords' offsets."""
        # With split_special_tokens, a "[SEP]" that the user typed stays text.
        encoding = self.tokenizer(text, return_offsets_mapping=True, split_special_tokens=True, verbose=False)
        own = [index for index, sequence in enumerate(encoding.sequence_ids()) if sequence is not None]
        if not own:
            # The tokenizer kept nothing, so a placeholder stands for the whole text.
            features, opening, _ = self._tokenize("?")
            count = len(features["input_ids"]) - self.tokenizer.num_special_tokens_to_add()
            return features, opening, [(0, len(text))] * count
        features = {name: list(encoding[name]) for name in PADDING if name in encoding}
        features.setdefault("attention_mask", [1] * len(features["input_ids"]))
        return features, own[0], encoding["offset_mapping"][own[0] : own[-1] + 1]

    @property
    def model_input_names(self) -> list[str]:
        """The `forward` arguments made from a text."""
        return [*self.tokenizer.model_input_names, "word_spans", "sentence_ids"]

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: str | os.PathLike[str], **kwargs: Any) -> Self:
        """Load from a model of ours, a saved processor or a plain encoder."""
        name = pretrained_model_name_or_path
        hub = {key: kwargs[key] for key in HUB_ARGUMENTS if key in kwargs}
        stored, _ = PreTrainedConfig.get_config_dict(name, **hub)
        stored = stored or cls.get_processor_dict(name, **hub)[0]
        stored_size = stored.get("window_size") if "AutoProcessor" in stored.get("auto_map", {}) else None
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=bool(kwargs.get("trust_remote_code")), **hub)
        return cls(tokenizer, kwargs.get("window_size") or stored_size or DEFAULT_WINDOW_SIZE)

    def save_pretrained(self, save_directory: str | os.PathLike[str], *args: Any, **kwargs: Any) -> list[str]:
        """Save the tokenizer, the window size, and the code that `AutoProcessor` needs."""
        write_checkpoint_code(save_directory)
        return super().save_pretrained(save_directory, *args, **kwargs)
