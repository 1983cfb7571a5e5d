"""Scores one model, or two side by side, on clean and attacked texts."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy
from scipy.stats import ttest_rel
from tqdm.auto import tqdm

from ..corpora.examples import Example
from ..inference.predictor import WindowReader, text_probabilities
from ..tokenization_tree.detokenization import join_words
from ..tokenization_tree.markup import resolve_markup
from ..tokenization_tree.words import split_words
from .attacks import Attack, Words
from .label_matching import Judge

_TEXTS_AT_ONCE = 4096


@dataclass(frozen=True)
class Contestant:
    """A model, and the examples with their labels in its own terms."""

    reader: WindowReader
    examples: Sequence[Example]
    judge: Judge

    def is_right(self, texts: Sequence[str], batch_size: int) -> list[bool]:
        """Whether each of `texts`, which stand for the examples, gets its example's label."""
        guesses: list[str | None] = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            read = [self.reader.windows(text) for text in texts[start : start + _TEXTS_AT_ONCE]]
            self.reader.run((window for windows in read for window in windows), batch_size)
            guesses += [self.judge(text_probabilities(windows).tolist()) if windows else None for windows in read]
        return [guess == example.label for guess, example in zip(guesses, self.examples, strict=True)]


def words_of(example: Example) -> Words:
    """A tree's leaves, or a text's words split in the same way."""
    if example.tree:
        return example.tree.words
    text = resolve_markup(example.text).text
    return [text[start:end] for start, end in split_words(text)] or [example.text]


def paired_p_value(first: numpy.ndarray, second: numpy.ndarray) -> float | None:
    """Of a two-sided paired t-test. None if the differences do not vary."""
    return float(ttest_rel(first, second).pvalue) if numpy.ptp(first - second) > 1e-12 else None


def compare(contestants: Sequence[Contestant], draws: Sequence[Sequence[str]], batch_size: int) -> dict[str, Any]:
    """The mean accuracy over draws of the texts and, with a second model, a test of the difference.

    The test pairs the models by example, each scored by its mean over the draws. Pairing by draw would ignore the
    larger uncertainty, which is the choice of examples.
    """
    ours, *others = (numpy.array([one.is_right(texts, batch_size) for texts in draws]) for one in contestants)
    scores = {"accuracy": float(ours.mean()), "draws": len(draws), "deviation": float(ours.mean(1).std())}
    for theirs in others:
        scores |= {"against": float(theirs.mean()), "p_value": paired_p_value(ours.mean(0), theirs.mean(0))}  # type: ignore[dict-item]
    return scores


def score_attacks(
    contestants: Sequence[Contestant], attacks: Mapping[str, Attack | None], draws: int, batch_size: int
) -> dict[str, Any]:
    """`compare` under each attack. Every model and run meets the same texts, seeded by the attack and the draw."""
    texts, scores = [words_of(example) for example in contestants[0].examples], dict.fromkeys(attacks)
    for name, attack in tqdm(attacks.items(), unit=" attacks", disable=None):
        if attack is not None:
            generators = [random.Random(f"{name} {draw}") for draw in range(draws if attack.is_random else 1)]
            attacked = [[join_words(attack.change(words, own))[0] for words in texts] for own in generators]
            scores[name] = compare(contestants, attacked, batch_size)
    return scores
