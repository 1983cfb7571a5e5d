"""What a model makes of a text once some of its words are gone."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..tokenization_tree.trees import Span
from ..tokenization_tree.windows import Window
from .backend import WindowOutput
from .predictor import Predictor

# A window, and the indices of the words to delete from it.
Deletion = tuple[Window, Iterable[int]]


def delete_words(text: str, words: Sequence[Span], deleted: Iterable[int]) -> str:
    """The stretch of `text` that `words` cover, without those at the `deleted` indices.

    The rest keep their spacing, so "not good, sadly" without "good" is "not, sadly".
    """
    gone = set(deleted)
    kept = ""
    for index, (start, end) in enumerate(words):
        if index in gone:
            continue
        gap = text[words[index - 1][1] : start] if kept else ""
        would_fuse = index - 1 in gone and kept[-1:].isalnum() and text[start].isalnum()
        if would_fuse and not gap:
            gap = " "
        kept += gap + text[start:end]
    return kept


def predict_without(predictor: Predictor, deletions: Iterable[Deletion]) -> np.ndarray:
    """The probabilities of what is left of each window: deletions × classes."""
    texts = (delete_words(window.text, window.words, words) for window, words in deletions)
    return predictor.probabilities(map(predictor.reader.windows, texts))


def readings(probabilities: np.ndarray, label_values: Sequence[float] | None) -> np.ndarray:
    """What effects push on: polarity (... × 1), or without an order the probabilities themselves."""
    if label_values is None:
        return probabilities
    return probabilities @ np.array(label_values)[:, None]


def _each_word(windows: Sequence[Window]) -> Iterator[Deletion]:
    for window in windows:
        for index in range(len(window.words)):
            yield window, [index]


def leave_one_out(predictor: Predictor, windows: Sequence[Window], outputs: Sequence[WindowOutput]) -> list[np.ndarray]:
    """Each window's exact effects: how far each word's absence moves its reading."""
    without = predict_without(predictor, _each_word(windows))
    effects = []
    end = 0
    for window, output in zip(windows, outputs, strict=True):
        start, end = end, end + len(window.words)
        effects.append(readings(output.probabilities - without[start:end], predictor.info.label_values))
    return effects
