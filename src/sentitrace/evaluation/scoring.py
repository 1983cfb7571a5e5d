"""Runs a model on labelled examples and scores it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import TypeVar

import numpy as np
from sklearn.metrics import accuracy_score

from ..common.errors import InputError
from ..common.problems import MULTI_LABEL, REGRESSION
from ..corpora.examples import Example
from ..corpora.targets import target_of
from ..inference.backend import TreeOutput
from ..inference.explainer import Explainer
from ..inference.explanation import Explanation
from ..tokenization_tree.text_reader import TextReader
from ..tokenization_tree.trees import Tree
from ..tokenization_tree.windows import Window
from .label_matching import LabelMatcher
from .metrics import ASKED_MEASURES, NO_ANSWER, TASK_MEASURES, Pairs, accuracy, asked_measure, bracket_f1, macro_f1
from .problem_metrics import report_label_sets, report_labels, score_label_sets, score_values
from .results import ClassReport

_TEXTS_AT_ONCE = 4096
_Item = TypeVar("_Item")
# Examples, each with its result.
_Answered = Sequence[tuple[Example, Explanation]]


def in_chunks(items: Sequence[_Item], size: int = _TEXTS_AT_ONCE) -> Iterator[Sequence[_Item]]:
    """Consecutive slices, so that the work on only one is in memory at a time."""
    for start in range(0, len(items), size):
        yield items[start : start + size]


def check_trees_fit(examples: Iterable[Example], reader: TextReader, limit: int | None) -> None:
    """A given tree is read in one pass, so refuse one that has more tokens than the encoder has positions."""
    if not limit:
        return
    for example in examples:
        # No tokenizer makes more tokens than a text has bytes, but for a few markers.
        if example.tree and len(example.text.encode(errors="replace")) > limit // 2:
            length = len(reader.tree_window(example.tree).input_ids)
            if length > limit:
                raise InputError(f"{example.origin}: the tree has {length} tokens; the encoder reads at most {limit}.")


def check_pairs_fit(examples: Iterable[Example], reader: TextReader, limit: int | None) -> None:
    """A second text is never cut, so refuse one that leaves the encoder too few positions for the first."""
    for example in examples:
        if limit and len(example.pair.encode(errors="replace")) > limit // 4:
            length = max((len(window.input_ids) for window in reader.windows(*example.passage)), default=0)
            if length > limit:
                raise InputError(
                    f"{example.origin}: with its second text, a window has {length} tokens; the encoder reads at most "
                    f"{limit}. Make the longer text the first."
                )


def explain_all(explainer: Explainer, examples: Sequence[Example]) -> list[Explanation]:
    """Each example's label and probabilities, from its raw text. The phrases are let go, to save memory."""
    check_pairs_fit(examples, explainer.reader, explainer.info.max_tokens)
    results = []
    for chunk in in_chunks(examples):
        for full in explainer([example.passage for example in chunk], brief=True):
            results.append(
                Explanation(text=full.text, label=full.label, score=full.score, probabilities=full.probabilities)
            )
    return results


def given_trees(explainer: Explainer, examples: Sequence[Example]) -> list[Tree]:
    """The trees of those examples that have one, once it is sure that the model can read them."""
    check_trees_fit(examples, explainer.reader, explainer.info.max_tokens)
    return [example.tree for example in examples if example.tree]


def _run_trees(explainer: Explainer, windows: Sequence[Window]) -> list[TreeOutput]:
    return [output.tree for output in explainer.run(windows) if output.tree is not None]


def label_trees(explainer: Explainer, trees: Sequence[Tree], matcher: LabelMatcher) -> list[list[str]]:
    """The labels predicted for each tree's nodes, when the model composes along that tree."""
    labels = []
    for chunk in in_chunks(trees):
        for output in _run_trees(explainer, [explainer.reader.tree_window(tree) for tree in chunk]):
            labels.append([matcher(node) for node in output.probabilities.tolist()])
    return labels


def _parse_words(explainer: Explainer, trees: Sequence[Tree]) -> Iterator[list[list[int]]]:
    """The spans that the model's parser finds over each tree's words."""
    for chunk in in_chunks(trees):
        windows = [replace(explainer.reader.tree_window(tree), tree=None) for tree in chunk]
        for output in _run_trees(explainer, windows):
            yield output.spans.tolist()


def node_accuracies(trees: Sequence[Tree], guesses: Sequence[Sequence[str]]) -> dict[str, float]:
    """The accuracy on the labelled nodes of two or more words, on all of them, and on the roots."""
    phrases, nodes, roots = [], [], []
    for tree, node_guesses in zip(trees, guesses, strict=True):
        for (start, end), label, guess in zip(tree.spans, tree.labels, node_guesses, strict=True):
            if label is None:
                continue
            nodes.append((label, guess))
            if end - start > 1:
                phrases.append((label, guess))
            if end - start == len(tree.words):
                roots.append((label, guess))
    kinds = {"phrase_accuracy": phrases, "node_accuracy": nodes, "given_tree_accuracy": roots}
    return {name: float(accuracy_score(*zip(*pairs, strict=True))) for name, pairs in kinds.items() if pairs}


def _score_trees(explainer: Explainer, examples: Sequence[Example], matcher: LabelMatcher) -> dict[str, float]:
    trees = given_trees(explainer, examples)
    scores = node_accuracies(trees, label_trees(explainer, trees, matcher))
    scores["bracket_f1"] = bracket_f1(_parse_words(explainer, trees), [tree.spans for tree in trees])
    return scores


def _labelled(examples: Sequence[Example], results: Sequence[Explanation]) -> _Answered:
    pairs = zip(examples, results, strict=True)
    return [(example, result) for example, result in pairs if example.label is not None and example.text.strip()]


def _guesses(labelled: _Answered, matcher: LabelMatcher) -> Pairs:
    pairs = []
    for example, result in labelled:
        pairs.append((example, matcher(list(result.probabilities.values())) if result.probabilities else NO_ANSWER))
    return pairs


def _label_sets(labelled: _Answered, labels: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Which classes each text has, and their probabilities: each texts × classes."""
    truths = []
    probabilities = []
    for example, result in labelled:
        truths.append([label in (example.classes or ()) for label in labels])
        probabilities.append([result.probabilities.get(label, 0.0) for label in labels])
    return np.array(truths), np.array(probabilities)


def score_texts(examples: Sequence[Example], results: Sequence[Explanation], matcher: LabelMatcher) -> dict[str, float]:
    """The measures of the model's kind of problem, and any that the task or the user adds.

    A text of nothing but markup counts as wrong, as having no classes, or as the middle of a regression's range.
    """
    info = matcher.info
    labelled = _labelled(examples, results)
    if not labelled:
        return {}
    if info.problem == REGRESSION:
        middle = fmean(info.target_range)
        values = [middle if result.score is None else result.score for _, result in labelled]
        return score_values([target_of(example) for example, _ in labelled], values)
    if info.problem == MULTI_LABEL:
        return score_label_sets(*_label_sets(labelled, info.labels))
    pairs = _guesses(labelled, matcher)
    scores = {"accuracy": accuracy(pairs), "macro_f1": macro_f1(pairs)}
    for name in (matcher.measure, matcher.asked):
        if name in TASK_MEASURES:
            scores[name] = TASK_MEASURES[name](pairs)
        elif name in ASKED_MEASURES:
            scores[name] = asked_measure(name, pairs, matcher.classes)
    return scores


def report_classes(examples: Sequence[Example], results: Sequence[Explanation], matcher: LabelMatcher) -> ClassReport:
    """Each class's precision and recall, and the confusion matrix. Empty for a regression."""
    info = matcher.info
    labelled = _labelled(examples, results)
    if not labelled or info.problem == REGRESSION:
        return {}
    if info.problem == MULTI_LABEL:
        return report_label_sets(info.labels, *_label_sets(labelled, info.labels))
    pairs = _guesses(labelled, matcher)
    return report_labels(matcher.classes, [str(example.label) for example, _ in pairs], [guess for _, guess in pairs])


def score(
    explainer: Explainer,
    examples: Sequence[Example],
    matcher: LabelMatcher,
    results: Sequence[Explanation] | None = None,
) -> dict[str, float]:
    """Every measure that the model and the examples allow, as fractions.

    `accuracy` and `macro_f1` come from the raw text by the users' path, so SentiBERT makes its own trees. The tree
    measures use the given trees' words. `results` saves running the raw texts again.
    """
    if results is None:
        results = explain_all(explainer, examples)
    scores: dict[str, float] = {"examples": len(examples)}
    scores |= score_texts(examples, results, matcher)
    if explainer.info.has_trees and any(example.tree for example in examples):
        scores |= _score_trees(explainer, examples, matcher)
    return scores
