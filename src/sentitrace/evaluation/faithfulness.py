"""Measures how well rankings of words explain a model, how far people agree with them, and what they cost."""

import logging
import math
import random
import re
import time
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import torch

from ..common.errors import InputError
from ..inference.deletion import delete_words, predict
from ..inference.explainer import Explainer
from ..inference.explanation import sentiment_of
from .rankings import PEERS, Case, Method, available_methods, masked

logger = logging.getLogger(__name__)

SHARES = (0.1, 0.2, 0.5)
SEED = 0
_TIMINGS = 3


def choose_cases(explainer: Explainer, texts: Sequence[str], count: int, batch_size: int) -> list[Case]:
    """A seeded sample of the texts that have several words, fit one window, and are not predicted neutral."""
    values, distinct = explainer.label_values, list(dict.fromkeys(texts))
    shuffled, cases = random.Random(SEED).sample(distinct, len(distinct)), list[Case]()
    for start in range(0, len(shuffled), batch_size):
        read = [(text, explainer.windows(text)) for text in shuffled[start : start + batch_size]]
        read = [(text, windows) for text, windows in read if len(windows) == 1 and len(windows[0].words) > 1]
        predictions = predict(explainer, (windows for _, windows in read), batch_size)
        for (text, (window,)), probabilities in zip(read, predictions, strict=True):
            if values is None:
                direction = torch.eye(len(probabilities))[probabilities.argmax()]
            elif sentiment_of(probabilities.tolist(), values) == "neutral":
                continue
            else:
                direction = torch.tensor(values) * (probabilities @ torch.tensor(values)).sign()
            cases.append(Case(text, window, direction, float(probabilities @ direction)))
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
    places = [place for place, index in enumerate(ranking, start=1) if marked[index]]
    return fmean(found / place for found, place in enumerate(places, start=1))


def _agreement(case: Case, scores: Sequence[float], marked: Sequence[bool], draws: random.Random) -> float:
    """People mark space-separated items, so each item gets the sum of its words' scores."""
    items = [match.span() for match in re.finditer(r"\S+", case.text)]
    words = list(zip(case.window.words, scores, strict=True))
    sums = [sum(score for (first, _), score in words if start <= first < end) for start, end in items]
    return average_precision(rank(sums, draws), marked)


class Removals:
    """How far predictions fall when words are removed. Rankings often agree, so each removal is run once."""

    def __init__(self, explainer: Explainer, cases: Sequence[Case], batch_size: int) -> None:
        self.explainer, self.cases, self.batch_size = explainer, cases, batch_size
        self.known: dict[tuple[int, frozenset[int], bool], float] = {}

    def falls(self, rankings: Sequence[Sequence[int]], *, masks: bool, keeps_top: bool) -> list[float]:
        """For each of `SHARES`, the mean fall when that share of top words is removed, or all the others are."""
        keys = [
            [
                (index, frozenset(ranking[top:] if keeps_top else ranking[:top]), masks)
                for index, ranking in enumerate(rankings)
                for top in [max(1, round(share * len(ranking)))]
            ]
            for share in SHARES
        ]
        new = list(dict.fromkeys(key for row in keys for key in row if key not in self.known))
        texts = (
            [masked(self.explainer, case.window, list(words))]
            if masks
            else self.explainer.windows(delete_words(case.text, case.window.words, words))
            for case, words in ((self.cases[index], words) for index, words, _ in new)
        )
        for key, probabilities in zip(new, predict(self.explainer, texts, self.batch_size), strict=True):
            self.known[key] = self.cases[key[0]].strength - float(probabilities @ self.cases[key[0]].direction)
        return [fmean(self.known[key] for key in row) for row in keys]


def _run_timed(
    method: Method, explainer: Explainer, cases: Sequence[Case], batch_size: int
) -> tuple[list[list[float]], float]:
    """A method's scores and cost. One near the label's cost alternates with it, and the best times count."""
    label_time = own_time = math.inf
    for _ in range(_TIMINGS):
        start = time.perf_counter()
        predict(explainer, (explainer.windows(case.text) for case in cases), batch_size)
        middle = time.perf_counter()
        scores = method(explainer, cases, batch_size)
        label_time, own_time = min(label_time, middle - start), min(own_time, time.perf_counter() - middle)
        if not 0.5 < own_time / label_time < 2:
            break
    return scores, own_time / label_time


def score_explanations(
    explainer: Explainer,
    cases: Sequence[Case],
    rationales: Mapping[str, Sequence[bool]],
    batch_size: int,
    methods: Mapping[str, Method] | None = None,
) -> dict[str, Any]:
    """Each method's measures on the same cases. `cost` is its time as a multiple of the time for the label alone."""
    if methods is None:
        methods = available_methods(explainer.model)
        if "effects" not in methods:
            logger.warning("The model's effects are left out: they are stale, or were never fitted.")
        if absent := [name for name in PEERS if name not in methods]:
            logger.warning("Leaving out %s. Install sentitrace's explainers extra to compare.", " and ".join(absent))
    marked = {case.text: rationales[case.text] for case in cases if any(rationales.get(case.text, []))}
    removals, table = Removals(explainer, cases, batch_size), {}
    for name, method in methods.items():
        # The first call pays for imports and compilation.
        method(explainer, cases[:1], batch_size)
        scores, cost = _run_timed(method, explainer, cases, batch_size)
        draws = random.Random(SEED)
        rankings = [rank(own, draws) for own in scores]
        deleted = removals.falls(rankings, masks=False, keeps_top=False)
        table[name] = {
            "comprehensiveness": fmean(deleted),
            "top_comprehensiveness": fmean(deleted[:2]),
            "sufficiency": fmean(removals.falls(rankings, masks=False, keeps_top=True)),
            "masked_comprehensiveness": fmean(removals.falls(rankings, masks=True, keeps_top=False)),
            "masked_sufficiency": fmean(removals.falls(rankings, masks=True, keeps_top=True)),
            "agreement": fmean(
                _agreement(case, own, marked[case.text], draws)
                for case, own in zip(cases, scores, strict=True)
                if case.text in marked
            )
            if marked
            else None,
            "cost": cost,
        }
    return {"texts": len(cases), "texts_with_rationales": len(marked), "methods": table}
