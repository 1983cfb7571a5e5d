"""Builds a text's `Explanation` from its windows' arrays."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from ..common.label_values import polarity_of, sentiment_of, side_probabilities
from ..tokenization_tree.trees import top_down
from ..tokenization_tree.windows import Window
from .backend import ModelInfo, TreeOutput, WindowOutput
from .deletion import blank_readings, readings
from .explanation import Explanation
from .notices import Notice
from .opinions import find_opinions
from .parts import Opinion, Phrase, Sentence, Word
from .predictor import text_probabilities, window_shares


def assemble(
    info: ModelInfo, windows: Sequence[Window], outputs: Sequence[WindowOutput], notices: Sequence[Notice], exact: bool
) -> Explanation:
    """The explanation of the text that has these windows. `exact` says that their effects were measured."""
    probabilities = text_probabilities(windows, outputs).tolist()
    best = probabilities.index(max(probabilities))
    polarity = sentiment = confidence = None
    if info.label_values is not None:
        polarity = polarity_of(probabilities, info.label_values)
        sentiment = sentiment_of(probabilities, info.label_values)
        confidence = side_probabilities(probabilities, info.label_values)[sentiment]

    layers = _layers(windows, outputs)
    column = best if info.label_values is None else 0
    effects = _effects(windows, outputs, column)
    if effects and not exact and len(outputs) > 1 and outputs[0].log_weight is not None:
        # Weighed windows meet as logits, so their readings do not average to the text's.
        baseline = blank_readings(len(probabilities), info.label_values)
        effects = _added_up(effects, (readings(np.array(probabilities), info.label_values) - baseline)[column])
    phrases: list[Phrase] = []
    attention: list[list[float]] = []
    opinions: list[Opinion] = []
    for window, output in zip(windows, outputs, strict=True):
        if output.opinions is not None:
            opinions += find_opinions(window, output.opinions, info.topics, only_headings=info.is_multilingual)
        if output.tree is not None:
            order = top_down(output.tree.spans.tolist())
            phrases += _phrases(info, window, output.tree, order, first_index=len(phrases))
            if output.tree.attention is not None:
                attention += output.tree.attention[order].tolist()

    return Explanation(
        text=windows[0].text,
        label=info.labels[best],
        score=probabilities[best],
        probabilities=dict(zip(info.labels, probabilities, strict=True)),
        polarity=polarity,
        sentiment=sentiment,
        confidence=confidence,
        words=_words(windows, effects, layers[-1] if layers else []),
        sentences=_sentences(windows, phrases),
        phrases=phrases,
        opinions=opinions,
        layers=layers,
        attention_to_children=attention,
        warnings=[notice.text for notice in notices],
        warning_codes=[notice.code for notice in notices],
    )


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


def _words(windows: Sequence[Window], effects: Sequence[float], weights: Sequence[float]) -> list[Word]:
    text = windows[0].text
    words = []
    for index, (start, end) in enumerate(chain.from_iterable(window.words for window in windows)):
        effect = effects[index] if effects else None
        weight = weights[index] if weights else None
        words.append(Word(text=text[start:end], start=start, end=end, effect=effect, weight=weight))
    return words


def _phrases(info: ModelInfo, window: Window, tree: TreeOutput, order: list[int], first_index: int) -> list[Phrase]:
    """A window's nodes in `order`, for a list that already holds `first_index` phrases."""
    indices = {node: index for index, node in enumerate(order, start=first_index)}
    spans = tree.spans.tolist()
    children = tree.children.tolist()
    probabilities = tree.probabilities.tolist()
    classes = tree.probabilities.argmax(-1).tolist()
    polarities = [None] * len(spans)
    if info.label_values is not None:
        polarities = (tree.probabilities * np.array(info.label_values)).sum(-1).tolist()
    phrases = []
    for node in order:
        start, end = window.offsets(*spans[node])
        phrase = Phrase(
            start=start,
            end=end,
            label=info.labels[classes[node]],
            polarity=polarities[node],
            probabilities=dict(zip(info.labels, probabilities[node], strict=True)),
            children=[indices[child] for child in children[node] if child >= 0],
        )
        phrases.append(phrase)
    return phrases


def _sentences(windows: Sequence[Window], phrases: Sequence[Phrase]) -> list[Sentence]:
    """Every sentence, with the verdict of the phrase that covers it, if there is one."""
    indices = {(phrase.start, phrase.end): index for index, phrase in enumerate(phrases)}
    sentences = []
    for window in windows:
        for first, last in window.sentences:
            start, end = window.offsets(first, last)
            root = indices.get((start, end))
            if root is None:
                sentences.append(Sentence(start=start, end=end))
            else:
                phrase = phrases[root]
                sentences.append(
                    Sentence(start=start, end=end, label=phrase.label, polarity=phrase.polarity, root=root)
                )
    return sentences
