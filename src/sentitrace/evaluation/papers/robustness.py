"""Scores one model, or two side by side, on clean and attacked texts."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.stats import ttest_rel
from tqdm.auto import tqdm

from ...corpora.examples import Example
from ...inference.explainer import Explainer
from ...tokenization_tree.detokenization import join_words
from ...tokenization_tree.markup import resolve_markup
from ...tokenization_tree.words import split_words
from ..label_matching import LabelMatcher
from ..results import Comparison, RivalScores
from ..scoring import in_chunks
from .attacks import Attack, Words


@dataclass(frozen=True)
class Contestant:
    """A model, and the examples with their labels in its own terms."""

    explainer: Explainer
    examples: Sequence[Example]
    matcher: LabelMatcher

    def on_labelled_texts(self) -> Self:
        """Without the trees that lack their root's label, which have no text to be right about."""
        return replace(self, examples=[example for example in self.examples if example.label])

    def is_right(self, texts: Sequence[str]) -> list[bool]:
        """Whether each of `texts`, which stand for the examples, gets its example's label."""
        return [guess == example.label for guess, example in zip(self._guesses(texts), self.examples, strict=True)]

    def _guesses(self, texts: Sequence[str]) -> Iterator[str | None]:
        for chunk in in_chunks(texts):
            text_windows = [self.explainer.reader.windows(text) for text in chunk]
            for windows, probabilities in zip(text_windows, self.explainer.probabilities(text_windows), strict=True):
                yield self.matcher(probabilities.tolist()) if windows else None


def words_of(example: Example) -> Words:
    """A tree's leaves, or a text's words split in the same way."""
    if example.tree:
        return example.tree.words
    text = resolve_markup(example.text).text
    return [text[start:end] for start, end in split_words(text)] or [example.text]


def paired_p_value(first: np.ndarray, second: np.ndarray) -> float | None:
    """Of a two-sided paired t-test. None if the differences do not vary."""
    return float(ttest_rel(first, second).pvalue) if np.ptp(first - second) > 1e-12 else None


def _right_answers(contestant: Contestant, draws: Sequence[Sequence[str]]) -> np.ndarray:
    """Which texts get their example's label: draws × examples."""
    return np.array([contestant.is_right(texts) for texts in draws])


def compare(contestants: Sequence[Contestant], draws: Sequence[Sequence[str]]) -> Comparison:
    """The mean accuracy over draws of the texts and, with a second model, a test of the difference.

    The test pairs the models by example, each scored by its mean over the draws. Pairing by draw would ignore the
    larger uncertainty, which is the choice of examples.
    """
    first = _right_answers(contestants[0], draws)
    scores = Comparison(accuracy=float(first.mean()), draws=len(draws), deviation=float(first.mean(1).std()))
    if len(contestants) > 1:
        second = _right_answers(contestants[1], draws)
        scores["against"] = float(second.mean())
        scores["p_value"] = paired_p_value(first.mean(0), second.mean(0))
    return scores


def score_rival(contestants: Sequence[Contestant]) -> RivalScores:
    """`compare` two models on the texts as they are."""
    comparison = compare(contestants, [[example.text for example in contestants[0].examples]])
    return RivalScores(accuracy=comparison["against"], p_value=comparison["p_value"])


def _attack_texts(attack: Attack, texts: Sequence[Words], seed: str) -> list[str]:
    generator = random.Random(seed)
    return [join_words(attack.change(words, generator))[0] for words in texts]


def score_attacks(
    contestants: Sequence[Contestant], attacks: Mapping[str, Attack | None], draws: int
) -> dict[str, Comparison | None]:
    """`compare` under each attack. Every model and run meets the same texts, seeded by the attack and the draw."""
    texts = [words_of(example) for example in contestants[0].examples]
    scores: dict[str, Comparison | None] = dict.fromkeys(attacks)
    for name, attack in tqdm(attacks.items(), unit=" attacks", disable=None):
        if attack is not None:
            count = draws if attack.is_random else 1
            attacked = [_attack_texts(attack, texts, f"{name} {draw}") for draw in range(count)]
            scores[name] = compare(contestants, attacked)
    return scores
