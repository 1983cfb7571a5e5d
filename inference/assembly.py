"""Builds a text's `Explanation` from its windows' arrays."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

import numpy as np

from ..common.label_values import polarity_of, side_probabilities
from ..common.problems import REGRESSION, side_of_place, value_at, value_label
from ..tokenization_tree.trees import Span
from ..tokenization_tree.windows import Window
from .backend import ModelInfo, WindowOutput
from .brief import Brief
from .deletion import blank_readings, readings
from .explanation import Explanation
from .nodes import Nodes, join_trees
from .notices import Notice
from .opinions import find_opinions
from .parts import Opinion, Phrase, Sentence, Word
from .predictor import meet_as_logits, text_probabilities, window_shares


def assemble(
    info: ModelInfo,
    windows: Sequence[Window],
    outputs: Sequence[WindowOutput],
    notices: Sequence[Notice],
    *,
    exact: bool,
    brief: bool = False,
) -> Explanation:
    """The explanation of the text that has these windows, or its `Brief`. `exact` says that effects were measured."""
    probabilities = text_probabilities(info, windows, outputs).tolist()
    best = probabilities.index(max(probabilities))
    layers = _layers(windows, outputs)
    column = best if info.label_values is None else 0
    effects = _effects(windows, outputs, column)
    if effects and not exact and meet_as_logits(info, outputs):
        # The windows' readings do not average to the text's.
        baseline = blank_readings(len(probabilities), info.label_values)
        effects = _added_up(effects, (readings(np.array(probabilities), info.label_values) - baseline)[column])
    opinions: list[Opinion] = []
    for window, output in zip(windows, outputs, strict=True):
        if output.opinions is not None:
            opinions += find_opinions(window, output.opinions, info.topics, only_headings=info.is_multilingual)

    text = windows[0].text
    offsets = list(chain.from_iterable(window.words for window in windows))
    nodes = Nodes()
    phrases: list[Phrase] = []
    attention: list[list[float]] = []
    if trees := [output.tree for output in outputs if output.tree is not None]:
        tree = join_trees(windows, trees)
        nodes = Nodes.of_tree(info, np.array(offsets), tree)
        if not brief:
            phrases = nodes.phrases(info, tree.probabilities)
            attention = [] if tree.attention is None else tree.attention.tolist()

    result = replace(
        _verdict(info, text, probabilities),
        words=_words(text, offsets, effects, layers[-1] if layers else []),
        sentences=_sentences(windows, nodes),
        phrases=phrases,
        opinions=opinions,
        layers=layers,
        attention_to_children=attention,
        warnings=[notice.text for notice in notices],
        warning_codes=[notice.code for notice in notices],
    )
    return Brief.of(result, nodes) if brief else result


def _verdict(info: ModelInfo, text: str, probabilities: Sequence[float]) -> Explanation:
    """The fields that say what the whole text is."""
    if info.problem == REGRESSION:
        (place,) = probabilities
        return Explanation(
            text=text,
            label=value_label(place, info.target_range),
            score=value_at(place, info.target_range),
            polarity=min(max(place, -1.0), 1.0),
            sentiment=side_of_place(place),
        )
    by_label = dict(zip(info.labels, probabilities, strict=True))
    label = max(by_label, key=by_label.__getitem__)
    result = Explanation(text=text, label=label, score=by_label[label], probabilities=by_label)
    if info.label_values is None:
        return result
    sides = side_probabilities(probabilities, info.label_values)
    sentiment = max(sides, key=sides.__getitem__)
    polarity = polarity_of(probabilities, info.label_values)
    return replace(result, polarity=polarity, sentiment=sentiment, confidence=sides[sentiment])


def _layers(windows: Sequence[Window], outputs: Sequence[WindowOutput]) -> list[list[float]]:
    """Each layer's weight on each word. A window's part in the label is also its words' part in the weights."""
    parts = []
    for window, output, share in zip(windows, outputs, window_shares(windows, outputs), strict=True):
        if output.item_weights is not None:
            parts.append(share * window.by_word(output.item_weights))
    return np.concatenate(parts, axis=1).tolist() if parts else []


def _effects(windows: Sequence[Window], outputs: Sequence[WindowOutput], column: int) -> list[float]:
    """Each word's effect on the whole text; empty if the windows have none."""
    effects = []
    for output, share in zip(outputs, window_shares(windows, outputs), strict=True):
        if output.effects is not None:
            effects += (share * output.effects[:, column]).tolist()
    return effects


def _added_up(effects: Sequence[float], total: float) -> list[float]:
    """The effects, with what they lack of `total` shared in proportion to their sizes."""
    sizes = np.abs(effects) + np.finfo(np.float32).eps
    return (effects + (total - sum(effects)) * sizes / sizes.sum()).tolist()


def _words(text: str, offsets: Sequence[Span], effects: Sequence[float], weights: Sequence[float]) -> list[Word]:
    return [
        Word(text=text[start:end], start=start, end=end, effect=effect, weight=weight)
        for (start, end), effect, weight in zip_longest(offsets, effects, weights)
    ]


def _sentences(windows: Sequence[Window], nodes: Nodes) -> list[Sentence]:
    """Every sentence, with the verdict of the phrase that covers it, if there is one."""
    indices = {span: index for index, span in enumerate(zip(nodes.starts, nodes.ends, strict=True))}
    sentences = []
    for window in windows:
        for first, last in window.sentences:
            start, end = window.offsets(first, last)
            root = indices.get((start, end))
            if root is None:
                sentences.append(Sentence(start=start, end=end))
            else:
                label, polarity = nodes.labels[root], nodes.polarities[root]
                sentences.append(Sentence(start=start, end=end, label=label, polarity=polarity, root=root))
    return sentences
