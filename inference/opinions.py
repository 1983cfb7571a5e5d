"""Chooses a window's opinions from what the opinion head says of each word."""

import math
from collections.abc import Sequence
from string import punctuation

import numpy as np

from ..common.errors import InputError
from ..common.label_values import SIDES
from ..tokenization_tree.markup import resolve_markup
from ..tokenization_tree.trees import Span
from ..tokenization_tree.windows import Window
from .backend import ModelInfo, OpinionOutput
from .notices import STALE_OPINIONS
from .parts import Opinion, TextSpan
from .tagged_spans import best_spans

GENERAL_TOPIC = "overall"

# These were chosen on the dev split of benchmarks/accuracy/opinions.py.
# How much each tag's probability counts: outside, beginning and inside. A possible target is worth finding even if it
# is unlikely, since a link must still choose it.
_EXPRESSION_TAGS = np.array([1, 1, 1.6])
_TARGET_TAGS = np.array([1, 8, 4])
# Likewise, for an expression's having no target.
_NO_TARGET = 0.4
# Likewise, for a matter that has no heading: a new field has more of them than the training texts do.
_UNNAMED_MATTER = 2
# A second target, as in "great food and service", needs this share of the first one's link.
_SECOND_TARGET = 0.4
_LOWEST_SCORE = 0.45
_TOPIC_WORDS = 2


def check_has_opinions(info: ModelInfo, option: str) -> None:
    """Refuse an option that needs opinions, if the model gives none."""
    if STALE_OPINIONS in info.notices:
        raise InputError(f"{option} needs opinions. {STALE_OPINIONS.text}")
    if not info.has_opinions:
        raise InputError(
            f"{option} needs a model with opinions, like the shipped ones. `sentitrace train --fit_opinions` adds them."
        )


def find_opinions(
    window: Window, output: OpinionOutput, topics: Sequence[str], *, only_headings: bool = False
) -> list[Opinion]:
    """The opinions, in the order of their expressions.

    With `only_headings`, a target's own words never stand as a topic. They would split a matter by language.
    """
    expressions = best_spans(window, output.expression_tags * _EXPRESSION_TAGS)
    targets = best_spans(window, output.target_tags * _TARGET_TAGS) if expressions else []
    opinions = []
    for expression in expressions:
        sides = dict(zip(SIDES, _softmax(_mean(output.sides, expression)).tolist(), strict=True))
        sentiment = max(sides, key=sides.__getitem__)
        linked, link_share = _linked_targets(_mean(output.links, expression).tolist(), targets)
        is_expression = 1 - float(_mean(output.expression_tags, expression)[0])
        score = is_expression * sides[sentiment] * link_share**0.5
        if score < _LOWEST_SCORE:
            continue
        for target in linked:
            opinion = Opinion(
                target=None if target is None else _text_span(window, target),
                expression=_text_span(window, expression),
                sentiment=sentiment,
                polarity=sides["positive"] - sides["negative"],
                score=score,
                topic=_topic(window, output, expression, target, topics, only_headings),
            )
            opinions.append(opinion)
    return opinions


def _linked_targets(links: Sequence[float], targets: Sequence[Span]) -> tuple[list[Span | None], float]:
    """An expression's targets, or None alone, and the probability of that choice."""
    shares = [sum(links[1 + start : 1 + end]) for start, end in targets]
    best = max(shares, default=0.0)
    chosen = {target: share for target, share in zip(targets, shares, strict=True) if share >= _SECOND_TARGET * best}
    total = sum(chosen.values())
    if total <= _NO_TARGET * links[0]:
        return [None], links[0]
    return list(chosen), min(total, 1.0)


def _topic(
    window: Window,
    output: OpinionOutput,
    expression: Span,
    target: Span | None,
    topics: Sequence[str],
    only_headings: bool,
) -> str:
    """The likeliest of the model's topics or, for a matter that it has no name for, the target's own words."""
    logits = _mean(output.expression_topics, expression)
    if target is not None:
        logits = logits + _mean(output.target_topics, target)
    heading = GENERAL_TOPIC
    if topics:
        best = int(logits[:-1].argmax())
        heading = topics[best]
        if only_headings or logits[-1] + math.log(_UNNAMED_MATTER) < logits[best]:
            return heading
    name = "" if target is None else _name_of(_text_span(window, target).text)
    return name or heading


def _name_of(target: str) -> str:
    """A target's last words, without markup or marks; empty if it has none."""
    words = [word.strip(punctuation) for word in resolve_markup(target).text.lower().split()]
    return " ".join([word for word in words if any(map(str.isalnum, word))][-_TOPIC_WORDS:])


def _text_span(window: Window, words: Span) -> TextSpan:
    start, end = window.offsets(*words)
    return TextSpan(text=window.text[start:end], start=start, end=end)


def _mean(by_word: np.ndarray, words: Span) -> np.ndarray:
    """The mean over some words. NumPy's own takes several times as long on so few."""
    start, end = words
    return by_word[start] if end - start == 1 else by_word[start:end].sum(0) / (end - start)


def _softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max())
    return powers / powers.sum()
