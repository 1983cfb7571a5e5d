"""Reads a text or a tree: its words, sentences and subwords, cut into windows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from ..common.errors import InputError
from .alignment import align_within, align_words
from .detokenization import join_words
from .features import IGNORED, PADDING, Features
from .markup import resolve_markup
from .sentences import number_sentences
from .texts import MAX_TEXT_LENGTH
from .trees import Span, Tree
from .windows import Window, room_for_text, split_windows
from .words import join_characters, split_words


class Encoding(Protocol):
    """What a tokenizer makes of one text."""

    def __contains__(self, name: str) -> bool: ...

    def __getitem__(self, name: str) -> list: ...

    def sequence_ids(self) -> list[int | None]:
        """For each token: 0 if it is the text's, 1 if it is a second text's, and None if it is a special one."""


class Tokenizer(Protocol):
    """The part of a fast transformers tokenizer that reading needs."""

    model_max_length: int

    def __call__(self, text: str, text_pair: str | None = None, **options: bool) -> Encoding:
        """Give "input_ids" and "offset_mapping", and "token_type_ids" if the encoder takes them."""


@dataclass(frozen=True)
class ReadText:
    """A whole text's `forward` arguments, and the offsets of its words in the original. A blank text has no words."""

    features: Features
    words: list[Span]


@dataclass(frozen=True)
class _Tokens:
    """A text's token features, the number of special tokens before it, and its subwords' character offsets."""

    features: Features
    opening: int
    subwords: list[Span]

    def with_words(self, aligned: list[Span]) -> Features:
        word_spans = [[self.opening + first, self.opening + last] for first, last in aligned]
        return self.features | {"word_spans": word_spans}


class TextReader:
    """Splits text into words and sentences, and aligns them with a tokenizer's subwords. Nothing is truncated."""

    def __init__(self, tokenizer: Tokenizer, window_size: int) -> None:
        self.tokenizer = tokenizer
        self.window_size = min(window_size, tokenizer.model_max_length)

    def windows(self, text: str, pair: str = "") -> list[Window]:
        """The windows of a text, each with any second text; none if it is blank."""
        whole = self.read(text, pair)
        if not whole.words:
            return []
        windows = []
        end = 0
        for features in split_windows(whole.features, self.window_size):
            start, end = end, end + len(features["word_spans"])
            windows.append(Window.from_features(text, whole.words[start:end], features, pair=pair))
        return windows

    def tree_window(self, tree: Tree) -> Window:
        """A tree's words as one window, however long, which a model with trees composes along that tree."""
        text, words = join_words(tree.words)
        return Window.from_features(text, words, self.read_tree(tree.relabel({})), tree)

    def read(self, text: str, pair: str = "") -> ReadText:
        """Read a text whole."""
        if (length := max(len(text), len(pair))) > MAX_TEXT_LENGTH:
            raise InputError(f"The text has {length:,} characters; the limit is {MAX_TEXT_LENGTH:,}. Split it.")
        plain = resolve_markup(text)
        tokens = self._tokenize(plain.text, resolve_markup(pair).text if pair else None)
        room = room_for_text(self.window_size, len(tokens.features["input_ids"]) - len(tokens.subwords))
        whole_words = join_characters(plain.text, split_words(plain.text), tokens.subwords)
        words, aligned = align_within(whole_words, tokens.subwords, room)
        if not words:
            # The placeholder stands as the word, so that every row of a batch has a root.
            return ReadText(tokens.with_words([(0, len(tokens.subwords))]) | {"sentence_ids": [0]}, [])
        features = tokens.with_words(aligned)
        features["sentence_ids"] = number_sentences(plain.text, words, plain.paragraphs)
        return ReadText(features, [plain.original(word) for word in words])

    def read_tree(self, tree: Tree, label2id: Mapping[str, int] | None = None) -> Features:
        """A tree's `forward` arguments. Without `label2id`, its labels are read as class numbers."""
        if label2id is None:
            label2id = {label: int(label) for label in tree.labels if label is not None and label.isdecimal()}
        if unknown := set(tree.labels) - {None, *label2id}:
            raise InputError(f"The tree has unknown labels {sorted(map(str, unknown))}. Name them all in label2id.")
        text, words = join_words(tree.words)
        tokens = self._tokenize(text)
        features = tokens.with_words(align_words(words, tokens.subwords))
        features["sentence_ids"] = [0] * len(words)
        features["node_spans"] = [list(span) for span in tree.spans]
        features["node_children"] = [list(pair) for pair in tree.children]
        features["node_targets"] = [IGNORED if label is None else label2id[label] for label in tree.labels]
        return features

    def _tokenize(self, text: str, pair: str | None = None) -> _Tokens:
        # With split_special_tokens, a "[SEP]" that the user typed stays text.
        encoding = self.tokenizer(text, pair, return_offsets_mapping=True, split_special_tokens=True, verbose=False)
        positions = [index for index, sequence in enumerate(encoding.sequence_ids()) if sequence == 0]
        if not positions:
            # The tokenizer kept nothing, so a placeholder stands for the whole text.
            placeholder = self._tokenize("?", pair)
            return _Tokens(placeholder.features, placeholder.opening, [(0, len(text))] * len(placeholder.subwords))
        features = {name: list(encoding[name]) for name in PADDING if name in encoding}
        features.setdefault("attention_mask", [1] * len(features["input_ids"]))
        return _Tokens(features, positions[0], encoding["offset_mapping"][positions[0] : positions[-1] + 1])
