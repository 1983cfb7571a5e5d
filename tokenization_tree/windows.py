"""Packs a tokenized text into windows that the encoder can read at once."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from .trees import Span

Features = dict[str, list[Any]]


def pack_words(word_spans: Sequence[Sequence[int]], sentence_ids: Sequence[int], limit: int) -> list[Span]:
    """Ranges of words with at most `limit` subwords each. Only a sentence that fits no window is broken."""

    def fits(start: int, end: int) -> bool:
        return word_spans[end - 1][1] - word_spans[start][0] <= limit

    windows = []
    start = end = 0
    for _, sentence in groupby(sentence_ids):
        first, end = end, end + len(list(sentence))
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


def split_windows(features: Mapping[str, Any], window_size: int) -> list[Features]:
    """Cut one text's features into windows, each with the special tokens that surround the text.

    A text that comes with a tree stays whole, since its phrases would cross the cuts.
    """
    tokens, word_spans = features["input_ids"], features["word_spans"]
    if len(tokens) <= window_size or "node_spans" in features:
        return [dict(features)]
    opening, closing = word_spans[0][0], word_spans[-1][1]
    limit = window_size - opening - (len(tokens) - closing)
    windows = []
    for start, end in pack_words(word_spans, features["sentence_ids"], limit):
        first, last = word_spans[start][0], word_spans[end - 1][1]
        window = {
            name: [*features[name][:opening], *features[name][first:last], *features[name][closing:]]
            for name in ("input_ids", "attention_mask", "token_type_ids", "mask_weights")
            if name in features
        }
        window["word_spans"] = [[index - first + opening for index in span] for span in word_spans[start:end]]
        window["sentence_ids"] = features["sentence_ids"][start:end]
        windows.append(window)
    return windows
