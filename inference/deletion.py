"""What a model makes of a text once some of its words are gone."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import regex

from ..tokenization_tree.markup import resolve_markup
from ..tokenization_tree.trees import Span
from ..tokenization_tree.windows import Window
from .backend import WindowOutput
from .predictor import Predictor

# A window, and the indices of the words to delete from it.
Deletion = tuple[Window, Iterable[int]]


_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}ー]")
# How each piece of a contraction is written once the other is deleted. A lone "'s" could be three words, so it goes.
_OPENINGS = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is", "gon": "going", "wan": "want"}
_ENDINGS = {"n't": "not", "'ll": "will", "'re": "are", "'ve": "have", "'m": "am", "'d": "would", "'s": ""}
_ENDINGS |= {"na": "to", "ta": "to"}


def delete_words(text: str, words: Sequence[Span], deleted: Iterable[int]) -> str:
    """The stretch of `text` that `words` cover, without those at the `deleted` indices.

    The rest keep their spacing, so "not good, sadly" without "good" is "not, sadly". What is left of a contraction
    is written in full, so "can't" without "n't" is "can".
    """
    gone = set(deleted)
    kept = ""
    last_word = ""
    for index, (start, end) in enumerate(words):
        if index in gone:
            continue
        word = text[start:end]
        gap = text[words[index - 1][1] : start] if kept else ""
        if index - 1 in gone and _is_ending(text, words, index):
            word = _ENDINGS[_spelling(word)]
        elif index + 1 in gone and _is_ending(text, words, index + 1):
            word = _OPENINGS.get(_spelling(word), word)
        if index - 1 in gone and not gap and _would_fuse(last_word, word):
            gap = " "
        if word:
            kept += gap + word
            last_word = word
    return kept


def _spelling(word: str) -> str:
    return resolve_markup(word).text.lower()


def _is_ending(text: str, words: Sequence[Span], index: int) -> bool:
    """Whether the word at an index is the second piece of a contraction."""
    if not 0 < index < len(words):
        return False
    (_, previous_end), (start, end) = words[index - 1], words[index]
    return previous_end == start and text[start - 1].isalnum() and _spelling(text[start:end]) in _ENDINGS


def _would_fuse(left: str, right: str) -> bool:
    """Whether two words need a space to stay two. In a script written without spaces, they do not."""
    return left[-1:].isalnum() and right[:1].isalnum() and not _UNSPACED.search(left[-1] + right[0])


def predict_without(predictor: Predictor, deletions: Iterable[Deletion]) -> np.ndarray:
    """The probabilities of what is left of each window: deletions × classes."""
    texts = (delete_words(window.text, window.words, words) for window, words in deletions)
    return predictor.probabilities(map(predictor.reader.windows, texts))


def readings(probabilities: np.ndarray, label_values: Sequence[float] | None) -> np.ndarray:
    """What effects push on: polarity (... × 1), or without an order the probabilities themselves."""
    if label_values is None:
        return probabilities
    return probabilities @ np.array(label_values)[:, None]


def blank_readings(class_count: int, label_values: Sequence[float] | None) -> np.ndarray:
    """The baseline that effects start from: the readings of a text without words, whose classes are all as likely."""
    return readings(np.full(class_count, 1 / class_count), label_values)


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
