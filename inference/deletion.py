"""What a model makes of a text once some of its words are gone."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import regex

from ..common.problems import blank_probability
from ..tokenization_tree.markup import resolve_markup
from ..tokenization_tree.scripts import is_unspaced
from ..tokenization_tree.trees import Span
from ..tokenization_tree.windows import Window
from .backend import WindowOutput
from .predictor import Predictor

# A window, and the indices of the words to delete from it.
Deletion = tuple[Window, Iterable[int]]

_WORD_CHARACTER = regex.compile(r"[\p{L}\p{N}\p{M}]")
# How each piece of a contraction is written once the other is deleted. A lone "'s" could be three words, so it goes.
_OPENINGS = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is", "gon": "going", "wan": "want"}
_ENDINGS = {"n't": "not", "'ll": "will", "'re": "are", "'ve": "have", "'m": "am", "'d": "would", "'s": ""}
_ENDINGS |= {"na": "to", "ta": "to"}


def delete_words(text: str, words: Sequence[Span], deleted: Iterable[int]) -> str:
    """The stretch of `text` that `words` cover, without those at the `deleted` indices.

    The rest keep their spacing, so "not good, sadly" without "good" is "not, sadly". What is left of a contraction
    is written in full, so "can't" without "n't" is "can". An elision stays as it is, since "l'" could be two words.
    No space is put into a script that has none.
    """
    gone = set(deleted)
    kept = ""
    last_word = ""
    # The space before the words that were just deleted, which "Bien, l'hôtel" still needs without "l'".
    open_gap = ""
    for index, (start, end) in enumerate(words):
        gap = text[words[index - 1][1] : start] if kept else ""
        if index in gone:
            open_gap = open_gap or gap
            continue
        word = text[start:end]
        if index - 1 in gone and _is_ending(text, words, index):
            word = _ENDINGS[_spelling(word)]
        elif index + 1 in gone and _is_ending(text, words, index + 1):
            word = _OPENINGS.get(_spelling(word), word)
        if index - 1 in gone and not gap:
            gap = _new_gap(last_word, word, open_gap)
        if word:
            kept += gap + word
            last_word, open_gap = word, ""
    return kept


def _spelling(word: str) -> str:
    return resolve_markup(word).text.lower()


def _is_ending(text: str, words: Sequence[Span], index: int) -> bool:
    """Whether the word at an index is the second piece of a contraction."""
    if not 0 < index < len(words):
        return False
    (_, previous_end), (start, end) = words[index - 1], words[index]
    is_attached = previous_end == start and text[start - 1].isalnum() and not is_unspaced(text, start - 1)
    return is_attached and _spelling(text[start:end]) in _ENDINGS


def _new_gap(left: str, right: str, open_gap: str) -> str:
    """What parts two words that a deletion brings together. Punctuation closes up to the word before it."""
    last, first = _spelling(left)[-1:], _spelling(right)[:1]
    if not first.isalnum():
        return ""
    if _spelling(f"a{open_gap}a") != "aa":
        return open_gap
    would_fuse = _WORD_CHARACTER.match(last) and not (is_unspaced(last) or is_unspaced(first))
    return " " if would_fuse else ""


def predict_without(predictor: Predictor, deletions: Iterable[Deletion]) -> np.ndarray:
    """The probabilities of what is left of each window: deletions × classes."""
    read = predictor.reader.windows
    return predictor.probabilities(
        read(delete_words(window.text, window.words, words), window.pair) for window, words in deletions
    )


def readings(probabilities: np.ndarray, label_values: Sequence[float] | None) -> np.ndarray:
    """What effects push on: polarity (... × 1), or without an order the probabilities themselves."""
    if label_values is None:
        return probabilities
    return probabilities @ np.array(label_values)[:, None]


def blank_readings(class_count: int, label_values: Sequence[float] | None) -> np.ndarray:
    """The baseline that effects start from: the readings of a text without words, whose classes are all as likely."""
    return readings(np.full(class_count, blank_probability(class_count)), label_values)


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
