"""SentiBERT's four analyses of its phrase labels. Labels are predicted in full, and then reduced to sides."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from statistics import fmean

from ...common.errors import InputError
from ...common.label_values import SIDES, side_of
from ...corpora.examples import Example
from ...inference.backend import ModelInfo
from ...inference.explainer import Explainer
from ...tokenization_tree.trees import NO_CHILDREN, Tree
from ..label_matching import LabelMatcher
from ..results import Analyses, BinScores
from ..scoring import given_trees, label_trees

_GLOBAL_BIN = 5
# As the paper's authors count: by substring and case, so "nothing" counts and an opening "Not" does not.
_NEGATIONS = (" not", "n't", " no ")
_NEGATION_BINS = ("0", "1", "2+")
# For each analysis, the name of the bin with an index.
_BIN_NAMES: dict[str, Callable[[int], str]] = {
    "local_difficulty": str,
    "global_difficulty": lambda index: f"{index * _GLOBAL_BIN}-{(index + 1) * _GLOBAL_BIN - 1}",
    "negation": lambda index: _NEGATION_BINS[index],
    "contrast": lambda _: "all",
}


def _is_phrase(node: int) -> bool:
    return node % 2 == 1


def local_difficulties(tree: Tree) -> dict[int, int]:
    """For each labelled phrase, how many of its children are phrases with another label."""
    difficulties = {}
    for node, children in enumerate(tree.children):
        label = tree.labels[node]
        if _is_phrase(node) and label is not None:
            differing = [child for child in children if _is_phrase(child) and tree.labels[child] not in (None, label)]
            difficulties[node] = len(differing)
    return difficulties


def _parents_and_siblings(tree: Tree) -> dict[int, tuple[int, int]]:
    """For each node but the root."""
    families = {}
    for parent, (left, right) in enumerate(tree.children):
        if (left, right) != NO_CHILDREN:
            families[left] = (parent, right)
            families[right] = (parent, left)
    return families


def contrast(tree: Tree) -> tuple[int, int, int] | None:
    """The nodes X, Y and "X but Y" around the first "but", if X and Y are phrases with different labels."""
    if "but" not in tree.words or len(tree.words) == 1:
        return None
    families = _parents_and_siblings(tree)
    parent, first = families[2 * tree.words.index("but")]
    if parent == tree.root:
        return None
    whole, second = families[parent]
    if not (_is_phrase(first) and _is_phrase(second)):
        return None
    start, end = tree.spans[first]
    if any("but" in word for word in tree.words[start:end]):
        return None
    labels = tree.labels
    if None in (labels[first], labels[second], labels[whole]) or labels[first] == labels[second]:
        return None
    return first, second, whole


def _binned_items(tree: Tree, guesses: Sequence[str]) -> Iterator[tuple[str, int, list[bool]]]:
    """Each thing in a tree that a bin counts: the analysis, the bin's index, and whether its answers are right."""
    difficulties = local_difficulties(tree)
    is_right = {node: guesses[node] == tree.labels[node] for node in difficulties}
    for node, difficulty in difficulties.items():
        yield "local_difficulty", difficulty, [is_right[node]]
    yield "global_difficulty", sum(difficulties.values()) // _GLOBAL_BIN, list(is_right.values())
    text = " ".join(tree.words)
    negations = sum(text.count(negation) for negation in _NEGATIONS)
    yield "negation", min(negations, len(_NEGATION_BINS) - 1), list(is_right.values())
    if nodes := contrast(tree):
        yield "contrast", 0, [all(is_right[node] for node in nodes)]


def _score_bin(items: Sequence[Sequence[bool]]) -> BinScores:
    pooled = list(chain.from_iterable(items))
    return BinScores(count=len(items), accuracy=fmean(pooled) if pooled else None)


def analyse_sides(trees: Sequence[Tree], guesses: Sequence[Sequence[str]]) -> Analyses:
    """Each bin's count and accuracy, from trees labelled with sides and the sides predicted for their nodes.

    A bin of local difficulty counts phrases. The others count sentences, and pool all their phrases for the accuracy,
    except that a contrast is right only if its three nodes are.
    """
    bins = defaultdict(list)
    for tree, node_guesses in zip(trees, guesses, strict=True):
        for analysis, index, answers in _binned_items(tree, node_guesses):
            bins[analysis, index].append(answers)
    analyses: Analyses = {analysis: {} for analysis in _BIN_NAMES}
    for analysis, index in sorted(bins):
        name = _BIN_NAMES[analysis](index)
        analyses[analysis][name] = _score_bin(bins[analysis, index])
    return analyses


def check_can_analyse(info: ModelInfo, examples: Sequence[Example]) -> None:
    """Refuse a model or data that has no phrases with sides."""
    if not info.has_trees or info.label_values is None:
        raise InputError("--analysis needs a SentiBERT model whose classes have an order.")
    if not (examples and all(example.tree for example in examples)):
        raise InputError("--analysis needs labelled trees: an SST task, or a Penn tree file.")


def _sides_of_labels(matcher: LabelMatcher) -> dict[str, str]:
    """The side of each label that `matcher` gives."""
    if matcher.sides:
        return {side: side for side in SIDES}
    info = matcher.info
    return dict(zip(info.labels, map(side_of, info.label_values or ()), strict=True))


def analyse(explainer: Explainer, examples: Sequence[Example], matcher: LabelMatcher) -> Analyses:
    """Run the model on the given trees, and analyse its labels."""
    sides = _sides_of_labels(matcher)
    trees = given_trees(explainer, examples)
    guesses = []
    for labels in label_trees(explainer, trees, matcher):
        guesses.append([sides[label] for label in labels])
    return analyse_sides([tree.relabel(sides) for tree in trees], guesses)
