"""Measures of predicted labels and trees, which know nothing about models."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import StatisticsError, correlation, fmean

import numpy as np
from sklearn.metrics import accuracy_score, f1_score, matthews_corrcoef, precision_score, recall_score

from ..corpora.examples import Example
from ..corpora.task_files import INTENSITIES
from ..tokenization_tree.trees import Span

# Examples, each with the label that was predicted for it.
Pairs = Sequence[tuple[Example, str]]
Spans = Sequence[Sequence[int]]
# The guess for a text without words. It is wrong, and is no class.
NO_ANSWER = ""


def _truths_and_guesses(pairs: Pairs) -> tuple[list[str], list[str]]:
    return [str(example.label) for example, _ in pairs], [guess for _, guess in pairs]


def accuracy(pairs: Pairs) -> float:
    """The share of right labels."""
    return float(accuracy_score(*_truths_and_guesses(pairs)))


def macro_f1(pairs: Pairs) -> float:
    """F1, averaged over the classes that occur or are predicted."""
    truths, guesses = _truths_and_guesses(pairs)
    classes = sorted({*truths, *guesses} - {NO_ANSWER})
    return float(f1_score(truths, guesses, labels=classes, average="macro"))


def calibration_error(probabilities: np.ndarray, right: np.ndarray) -> float:
    """The expected calibration error, in ten bins, of each row's likeliest class. `right` has the true ones."""
    confidences = probabilities.max(-1)
    gaps = confidences - (probabilities.argmax(-1) == right)
    bins = np.minimum(confidences * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, gaps)).sum() / len(right))


def average_recall(pairs: Pairs) -> float:
    """The mean recall of the classes that occur."""
    truths, guesses = _truths_and_guesses(pairs)
    return float(recall_score(truths, guesses, labels=sorted(set(truths)), average="macro"))


def micro_f1(pairs: Pairs) -> float:
    """F1 over the pooled counts of every class but "others"."""
    truths, guesses = _truths_and_guesses(pairs)
    emotions = sorted({*truths, *guesses} - {"others", NO_ANSWER})
    if not emotions:
        return 0.0
    return float(f1_score(truths, guesses, labels=emotions, average="micro"))


def _pearson(pairs: Pairs) -> float:
    ranks = {name: rank for rank, name in enumerate(INTENSITIES)}
    truths, guesses = _truths_and_guesses(pairs)
    try:
        return correlation([ranks[truth] for truth in truths], [ranks.get(guess, 0) for guess in guesses])
    except StatisticsError:
        return 0.0


def mean_pearson(pairs: Pairs) -> float:
    """The mean over emotions of the correlation of intensities. One that is constant on either side counts as 0."""
    emotions = defaultdict(list)
    for example, guess in pairs:
        emotions[example.group].append((example, guess))
    return fmean(map(_pearson, emotions.values()))


# The measures that the SemEval tasks are scored by.
TASK_MEASURES: dict[str, Callable[[Pairs], float]] = {
    "average_recall": average_recall,
    "micro_f1": micro_f1,
    "mean_pearson": mean_pearson,
}


_BY_CLASS = {"f1": f1_score, "precision": precision_score, "recall": recall_score}
# Those that a run gives only if it is asked to.
ASKED_MEASURES = (*_BY_CLASS, "matthews_correlation")


def asked_measure(name: str, pairs: Pairs, classes: Sequence[str]) -> float:
    """F1, precision and recall are those of the second of two classes, as in GLUE, and else the mean of each's."""
    truths, guesses = _truths_and_guesses(pairs)
    if name not in _BY_CLASS:
        return float(matthews_corrcoef(truths, guesses))
    counted = classes[1:] if len(classes) == 2 else sorted({*truths, *guesses} - {NO_ANSWER})
    return float(_BY_CLASS[name](truths, guesses, labels=list(counted), average="macro", zero_division=0))


def _brackets(spans: Spans, word_count: int) -> set[Span]:
    return {(start, end) for start, end in spans if 1 < end - start < word_count}


def bracket_f1(parses: Iterable[Spans], references: Iterable[Spans]) -> float:
    """Unlabelled F1 over the spans of two or more words, leaving out each whole sentence."""
    shared = total = 0
    for parse, reference in zip(parses, references, strict=True):
        word_count = max(end for _, end in reference)
        predicted = _brackets(parse, word_count)
        expected = _brackets(reference, word_count)
        shared += len(predicted & expected)
        total += len(predicted) + len(expected)
    return 2 * shared / total if total else 1.0
