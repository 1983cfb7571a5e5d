"""Measures how well rankings of words explain a model, how far people agree with them, and what they cost."""

import logging
import math
import random
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import fmean

import numpy as np
from sklearn.metrics import average_precision_score

from ...common.errors import InputError
from ...common.label_values import sentiment_of
from ...corpora.rationales import Rationales
from ...inference.deletion import delete_words
from ...inference.explainer import Explainer
from ...tokenization_tree.windows import Window
from ..results import ExplanationScores, MethodScores
from ..scoring import in_chunks
from .rankings import PEERS, Case, Method, available_methods, masked

logger = logging.getLogger(__name__)

SHARES = (0.1, 0.2, 0.5)
SEED = 0
_TIMINGS = 3


def _direction(probabilities: np.ndarray, label_values: Sequence[float] | None) -> np.ndarray | None:
    """`Case.direction`. A neutral prediction has none."""
    if label_values is None:
        return np.eye(len(probabilities))[probabilities.argmax()]
    if sentiment_of(probabilities.tolist(), label_values) == "neutral":
        return None
    values = np.array(label_values)
    return values * np.sign(probabilities @ values)


def _suitable_cases(explainer: Explainer, texts: Sequence[str]) -> list[Case]:
    windows = []
    for text_windows in map(explainer.reader.windows, texts):
        if len(text_windows) == 1 and len(text_windows[0].words) > 1:
            windows.append(text_windows[0])
    cases = []
    for window, output in zip(windows, explainer.run(windows), strict=True):
        direction = _direction(output.probabilities, explainer.info.label_values)
        if direction is not None:
            cases.append(Case(window, direction, float(output.probabilities @ direction), output.tree))
    return cases


def choose_cases(explainer: Explainer, texts: Sequence[str], count: int) -> list[Case]:
    """A seeded sample of the texts that have several words, fit one window, and are not predicted neutral."""
    distinct = list(dict.fromkeys(texts))
    shuffled = random.Random(SEED).sample(distinct, len(distinct))
    cases = []
    for chunk in in_chunks(shuffled, explainer.batch_size):
        cases += _suitable_cases(explainer, chunk)
        if len(cases) >= count:
            break
    if not cases:
        raise InputError("No text suits: one must have two or more words, fit one window, and not be called neutral.")
    return cases[:count]


def rank(scores: Sequence[float], draws: random.Random) -> list[int]:
    """The indices from the highest score down. Ties, of which sparse weights have many, fall at random."""
    return sorted(draws.sample(range(len(scores)), len(scores)), key=lambda index: -scores[index])


def average_precision(ranking: Sequence[int], marked: Sequence[bool]) -> float:
    """The mean, over the marked items, of the share of marked ones among those ranked as high."""
    falling_scores = -np.arange(len(ranking))
    return float(average_precision_score([marked[index] for index in ranking], falling_scores))


def _item_scores(case: Case, scores: Sequence[float]) -> list[float]:
    """People mark space-separated items, so each item gets the sum of its words' scores."""
    words = list(zip(case.window.words, scores, strict=True))
    sums = []
    for item in re.finditer(r"\S+", case.text):
        sums.append(sum(score for (start, _), score in words if item.start() <= start < item.end()))
    return sums


def _agreement(
    cases: Sequence[Case], scores: Sequence[Sequence[float]], marked: Rationales, draws: random.Random
) -> float | None:
    """The mean average precision on the cases that people have marked."""
    precisions = []
    for case, word_scores in zip(cases, scores, strict=True):
        if case.text in marked:
            ranking = rank(_item_scores(case, word_scores), draws)
            precisions.append(average_precision(ranking, marked[case.text]))
    return fmean(precisions) if precisions else None


@dataclass(frozen=True)
class _Removal:
    """Some words of the case at an index, to be masked or else deleted."""

    case: int
    words: frozenset[int]
    masks: bool


class Removals:
    """How far predictions fall when words are removed. Rankings often agree, so each removal is run once."""

    def __init__(self, explainer: Explainer, cases: Sequence[Case]) -> None:
        self.explainer = explainer
        self.cases = cases
        self.known_falls: dict[_Removal, float] = {}

    def falls(self, rankings: Sequence[Sequence[int]], *, masks: bool, keeps_top: bool) -> list[float]:
        """For each of `SHARES`, the mean fall when that share of top words is removed, or all the others are."""
        by_share: dict[float, list[_Removal]] = {share: [] for share in SHARES}
        for share, removals in by_share.items():
            for case, ranking in enumerate(rankings):
                top = max(1, round(share * len(ranking)))
                words = ranking[top:] if keeps_top else ranking[:top]
                removals.append(_Removal(case, frozenset(words), masks))
        self._measure(list(chain.from_iterable(by_share.values())))
        return [self._mean_fall(removals) for removals in by_share.values()]

    def _measure(self, removals: Sequence[_Removal]) -> None:
        new = [removal for removal in dict.fromkeys(removals) if removal not in self.known_falls]
        predictions = self.explainer.probabilities(map(self._what_is_left, new))
        for removal, probabilities in zip(new, predictions, strict=True):
            self.known_falls[removal] = self.cases[removal.case].fall(probabilities)

    def _what_is_left(self, removal: _Removal) -> list[Window]:
        window = self.cases[removal.case].window
        if removal.masks:
            return [masked(self.explainer, window, removal.words)]
        return self.explainer.reader.windows(delete_words(window.text, window.words, removal.words))

    def _mean_fall(self, removals: Sequence[_Removal]) -> float:
        return fmean(self.known_falls[removal] for removal in removals)


def _run_timed(method: Method, explainer: Explainer, cases: Sequence[Case]) -> tuple[list[list[float]], float]:
    """A method's scores and cost. One near the label's cost alternates with it, and the best times count."""
    # The first call pays for imports and compilation.
    method(explainer, cases[:1])
    label_time = method_time = math.inf
    for _ in range(_TIMINGS):
        start = time.perf_counter()
        explainer.probabilities(explainer.reader.windows(case.text) for case in cases)
        middle = time.perf_counter()
        scores = method(explainer, cases)
        method_time = min(method_time, time.perf_counter() - middle)
        label_time = min(label_time, middle - start)
        if not 0.5 < method_time / label_time < 2:
            break
    return scores, method_time / label_time


def _score_method(method: Method, removals: Removals, marked: Rationales) -> MethodScores:
    scores, cost = _run_timed(method, removals.explainer, removals.cases)
    draws = random.Random(SEED)
    rankings = [rank(word_scores, draws) for word_scores in scores]
    deleted = removals.falls(rankings, masks=False, keeps_top=False)
    return MethodScores(
        comprehensiveness=fmean(deleted),
        top_comprehensiveness=fmean(deleted[:2]),
        sufficiency=fmean(removals.falls(rankings, masks=False, keeps_top=True)),
        masked_comprehensiveness=fmean(removals.falls(rankings, masks=True, keeps_top=False)),
        masked_sufficiency=fmean(removals.falls(rankings, masks=True, keeps_top=True)),
        agreement=_agreement(removals.cases, scores, marked, draws),
        cost=cost,
    )


def _warn_of_absent(methods: Mapping[str, Method]) -> None:
    if "effects" not in methods:
        logger.warning("The model's effects are left out: they are stale, or were never fitted.")
    if absent := [name for name in PEERS if name not in methods]:
        logger.warning("Leaving out %s. Install sentitrace's explainers extra to compare.", " and ".join(absent))


def score_explanations(
    explainer: Explainer, cases: Sequence[Case], rationales: Rationales, methods: Mapping[str, Method] | None = None
) -> ExplanationScores:
    """Each method's measures on the same cases. By default, every available method's."""
    if methods is None:
        methods = available_methods(explainer)
        _warn_of_absent(methods)
    marked = {case.text: rationales[case.text] for case in cases if any(rationales.get(case.text, []))}
    removals = Removals(explainer, cases)
    scores = {name: _score_method(method, removals, marked) for name, method in methods.items()}
    return ExplanationScores(texts=len(cases), texts_with_rationales=len(marked), methods=scores)
