"""The measures that the SemEval tasks are scored by. Each takes examples and the labels predicted for them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from statistics import StatisticsError, correlation, fmean

from ..corpora.examples import Example
from ..corpora.task_files import INTENSITIES

Pairs = Sequence[tuple[Example, str]]


def average_recall(pairs: Pairs) -> float:
    """The mean of the classes' recalls."""
    totals = Counter(str(example.label) for example, _ in pairs)
    right = Counter(guess for example, guess in pairs if guess == example.label)
    return fmean(right[label] / total for label, total in totals.items())


def micro_f1(pairs: Pairs) -> float:
    """F1 over the pooled counts of every class but "others"."""
    right = sum(guess == example.label != "others" for example, guess in pairs)
    mentions = sum((guess != "others") + (example.label != "others") for example, guess in pairs)
    return 2 * right / mentions if mentions else 0.0


def mean_pearson(pairs: Pairs) -> float:
    """The mean over emotions of the correlation of intensities. One that is constant on either side counts as 0."""
    ranks: dict[str | None, int] = {name: rank for rank, name in enumerate(INTENSITIES)}
    groups, correlations = defaultdict(list), []
    for example, guess in pairs:
        groups[example.group].append((ranks[example.label], ranks.get(guess, 0)))
    for rows in groups.values():
        try:
            correlations.append(correlation([truth for truth, _ in rows], [guess for _, guess in rows]))
        except StatisticsError:
            correlations.append(0.0)
    return fmean(correlations)


TASK_MEASURES: dict[str, Callable[[Pairs], float]] = {
    measure.__name__: measure for measure in (average_recall, micro_f1, mean_pearson)
}
