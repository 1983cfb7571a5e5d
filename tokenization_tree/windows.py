"""Packs a tokenized text into windows that the encoder can read at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Self

import numpy as np

from .features import Features
from .trees import Span, Tree


@dataclass(frozen=True, kw_only=True)
class Window:
    """A stretch of a text that the encoder reads in one pass.

    Attributes:
        text: The whole text.
        pair: The second text of a pair. Its tokens follow those of each of the first's windows, and it has no words.
        words: The offsets in `text` of the window's words.
        input_ids: Its tokens, special ones included.
        token_type_ids: Their types, if the tokenizer gives any.
        word_spans: Each word's tokens, end exclusive.
        sentence_ids: Each word's sentence, counted through the whole text.
        tree: A tree over the words, to use in place of the model's own parse.
    """

    text: str
    pair: str = ""
    words: Sequence[Span]
    input_ids: Sequence[int]
    token_type_ids: Sequence[int] | None = None
    word_spans: Sequence[Sequence[int]]
    sentence_ids: Sequence[int]
    tree: Tree | None = None

    @classmethod
    def from_features(
        cls, text: str, words: Sequence[Span], features: Features, tree: Tree | None = None, pair: str = ""
    ) -> Self:
        """The window with these `forward` arguments."""
        return cls(
            text=text,
            pair=pair,
            words=words,
            input_ids=features["input_ids"],
            token_type_ids=features.get("token_type_ids"),
            word_spans=features["word_spans"],
            sentence_ids=features["sentence_ids"],
            tree=tree,
        )

    def features(self) -> Features:
        """Its `forward` arguments."""
        features: Features = {
            "input_ids": list(self.input_ids),
            "attention_mask": [1] * len(self.input_ids),
            "word_spans": list(self.word_spans),
            "sentence_ids": list(self.sentence_ids),
        }
        if self.token_type_ids is not None:
            features["token_type_ids"] = list(self.token_type_ids)
        if self.tree is not None:
            features["node_spans"] = list(self.tree.spans)
            features["node_children"] = self.tree.children
        return features

    @property
    def size(self) -> int:
        """The number of its tokens that are not special."""
        return self.word_spans[-1][1] - self.word_spans[0][0]

    @property
    def sentences(self) -> list[Span]:
        """Each sentence's words, as indices into `words`."""
        return _runs(self.sentence_ids)

    def offsets(self, start: int, end: int) -> Span:
        """The character offsets of a range of words."""
        return self.words[start][0], self.words[end - 1][1]

    def word_tokens(self) -> np.ndarray:
        """Which tokens each word covers: words × tokens."""
        spans = np.array(self.word_spans)
        positions = np.arange(len(self.input_ids))
        return (spans[:, :1] <= positions) & (positions < spans[:, 1:])

    def by_word(self, values: np.ndarray) -> np.ndarray:
        """Sum ... × tokens into ... × words. Words that share a subword share its value equally."""
        covered = self.word_tokens()
        shares = covered / np.maximum(covered.sum(0), 1)
        return values @ shares.T


def _runs(values: Sequence[int]) -> list[Span]:
    """The ranges of indices over which `values` stays the same."""
    runs = []
    end = 0
    for _, run in groupby(values):
        start, end = end, end + len(list(run))
        runs.append((start, end))
    return runs


def pack_words(word_spans: Sequence[Sequence[int]], sentence_ids: Sequence[int], limit: int) -> list[Span]:
    """Ranges of words with at most `limit` subwords each. Only a sentence that fits no window is broken."""

    def fits(start: int, end: int) -> bool:
        return word_spans[end - 1][1] - word_spans[start][0] <= limit

    windows = []
    start = end = 0
    for first, end in _runs(sentence_ids):
        if fits(start, end):
            continue
        if first > start:
            windows.append((start, first))
            start = first
        for word in range(start + 1, end):
            if not fits(start, word + 1):
                windows.append((start, word))
                start = word
    return [*windows, (start, end)]


def room_for_text(window_size: int, other_tokens: int) -> int:
    """How many of a text's own tokens a window takes. A long second text makes the window grow, rather than fill it."""
    return max(window_size - other_tokens, window_size // 2)


def split_windows(features: Features, window_size: int) -> list[Features]:
    """Cut one text's features into windows, each with what surrounds the text: special tokens, and any second text.

    A text that comes with a tree or with opinions stays whole, since their spans would cross the cuts.
    """
    tokens, word_spans = features["input_ids"], features["word_spans"]
    if len(tokens) <= window_size or "node_spans" in features or "opinion_targets" in features:
        return [dict(features)]
    opening, closing = word_spans[0][0], word_spans[-1][1]
    limit = room_for_text(window_size, opening + len(tokens) - closing)
    windows = []
    for start, end in pack_words(word_spans, features["sentence_ids"], limit):
        first, last = word_spans[start][0], word_spans[end - 1][1]
        window: Features = {
            name: [*features[name][:opening], *features[name][first:last], *features[name][closing:]]
            for name in ("input_ids", "attention_mask", "token_type_ids", "mask_weights")
            if name in features
        }
        shift = first - opening
        window["word_spans"] = [[left - shift, right - shift] for left, right in word_spans[start:end]]
        for name in ("sentence_ids", "sentence_targets"):
            if name in features:
                window[name] = features[name][start:end]
        windows.append(window)
    return windows
