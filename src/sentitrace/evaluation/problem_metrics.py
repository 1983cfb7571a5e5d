"""The measures of a regression and of multi-label classification, and each class's own."""

from collections import Counter
from collections.abc import Sequence
from statistics import StatisticsError, correlation

import numpy as np
from scipy.stats import rankdata
from sklearn import metrics

from ..common.problems import LABEL_THRESHOLD, MULTI_LABEL, REGRESSION, SINGLE_LABEL
from .metrics import ASKED_MEASURES, NO_ANSWER, TASK_MEASURES
from .results import ClassReport, ClassScores

# What each kind of problem can be scored by. The first chooses the best checkpoint, unless the user says otherwise.
MEASURES = {
    SINGLE_LABEL: ("accuracy", "macro_f1", *ASKED_MEASURES, *TASK_MEASURES),
    MULTI_LABEL: ("average_precision", "accuracy", "f1", "micro_f1", "macro_f1", "precision", "recall"),
    REGRESSION: ("mse", "mae", "pearson", "spearmanr"),
}
# These are in the labels' own units, and lower is better.
ERRORS = ("mse", "mae")


def _correlation(first: Sequence[float], second: Sequence[float]) -> float:
    """0 if either side is constant."""
    try:
        return correlation(first, second)
    except StatisticsError:
        return 0.0


def score_values(truths: Sequence[float], guesses: Sequence[float]) -> dict[str, float]:
    """A regression's errors and correlations."""
    return {
        "mse": float(metrics.mean_squared_error(truths, guesses)),
        "mae": float(metrics.mean_absolute_error(truths, guesses)),
        "pearson": _correlation(truths, guesses),
        "spearmanr": _correlation(rankdata(truths).tolist(), rankdata(guesses).tolist()),
    }


def score_label_sets(truths: np.ndarray, probabilities: np.ndarray) -> dict[str, float]:
    """From texts × classes. `accuracy` needs a text's whole set to be right; the others pool the classes."""
    guesses = probabilities >= LABEL_THRESHOLD
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        truths, guesses, average="micro", zero_division=0
    )
    occurring = np.flatnonzero((truths | guesses).any(0))
    average_precision = macro_f1 = 0.0
    if truths.any():
        average_precision = metrics.average_precision_score(truths, probabilities, average="micro")
        macro_f1 = metrics.f1_score(truths, guesses, labels=occurring, average="macro", zero_division=0)
    return {
        "accuracy": float(metrics.accuracy_score(truths, guesses)),
        # run_classification.py's name for micro_f1.
        "f1": float(f1),
        "micro_f1": float(f1),
        "macro_f1": float(macro_f1),
        "precision": float(precision),
        "recall": float(recall),
        "average_precision": float(average_precision),
    }


def _class_scores(names: Sequence[str], columns: Sequence[np.ndarray]) -> dict[str, ClassScores]:
    scores = {}
    for name, precision, recall, f1, count in zip(names, *columns, strict=True):
        scores[name] = ClassScores(precision=float(precision), recall=float(recall), f1=float(f1), count=int(count))
    return scores


def report_label_sets(names: Sequence[str], truths: np.ndarray, probabilities: np.ndarray) -> ClassReport:
    """Each class's scores. A text may have several, so there is no confusion matrix."""
    columns = metrics.precision_recall_fscore_support(truths, probabilities >= LABEL_THRESHOLD, zero_division=0)
    return {"classes": _class_scores(names, columns)}


def report_labels(names: Sequence[str], truths: Sequence[str], guesses: Sequence[str]) -> ClassReport:
    """The scores and the confusion matrix of those of the classes that occur or are predicted."""
    occurring = {*truths, *guesses} - {NO_ANSWER}
    names = [name for name in dict.fromkeys([*names, *sorted(occurring)]) if name in occurring]
    columns = metrics.precision_recall_fscore_support(truths, guesses, labels=names, zero_division=0)
    counts = Counter(zip(truths, guesses, strict=True))
    confusion = {}
    for truth in names:
        confusion[truth] = {guess: counts[truth, guess] for guess in names}
    return {"classes": _class_scores(names, columns), "confusion_matrix": confusion}
