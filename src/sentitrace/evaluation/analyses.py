"""SentiBERT's four analyses of its phrase labels. Labels are predicted in full, and then reduced to sides."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from ..common.errors import InputError
from ..common.label_values import side_of
from ..corpora.examples import Example
from ..inference.explainer import Explainer
from ..tokenization_tree.trees import Tree
from .label_matching import Judge
from .scoring import label_trees

_GLOBAL_BIN = 5
# As the paper's authors count: by substring and case, so "nothing" counts and an opening "Not" does not.
_NEGATIONS = (" not", "n't", " no ")


def _is_phrase(node: int) -> bool:
    return node % 2 == 1


def local_difficulties(tree: Tree) -> dict[int, int]:
    """For each labelled phrase, how many of its children are phrases with another label."""
    return {
        node: sum(_is_phrase(child) and tree.labels[child] not in (None, tree.labels[node]) for child in children)
        for node, children in enumerate(tree.children)
        if _is_phrase(node) and tree.labels[node] is not None
    }


def contrast(tree: Tree) -> tuple[int, int, int] | None:
    """The nodes X, Y and "X but Y" around the first "but", if X and Y are phrases with different labels."""
    if "but" not in tree.words:
        return None
    families = {
        child: (parent, sibling)
        for parent, children in enumerate(tree.children)
        for child, sibling in (children, children[::-1])
        if child >= 0
    }
    parent, first = families.get(2 * tree.words.index("but"), (None, 0))
    if parent not in families:
        return None
    whole, second = families[parent]
    labels, has_but = tree.labels, any("but" in word for word in tree.words[slice(*tree.spans[first])])
    is_labelled = None not in (labels[first], labels[second], labels[whole])
    is_contrast = _is_phrase(first) and _is_phrase(second) and not has_but and labels[first] != labels[second]
    return (first, second, whole) if is_contrast and is_labelled else None


def analyse_sides(trees: Sequence[Tree], guesses: Sequence[Sequence[str]]) -> dict[str, Any]:
    """Each bin's count and accuracy, from trees labelled with sides and the sides predicted for their nodes.

    A bin of local difficulty counts phrases. The others count sentences, and pool all their phrases for the accuracy,
    except that a contrast is right only if its three nodes are.
    """
    bins: dict[str, dict[int, list[list[bool]]]] = defaultdict(lambda: defaultdict(list))
    for tree, guess in zip(trees, guesses, strict=True):
        difficulties, text = local_difficulties(tree), " ".join(tree.words)
        right = {node: guess[node] == tree.labels[node] for node in difficulties}
        for node, difficulty in difficulties.items():
            bins["local_difficulty"][difficulty].append([right[node]])
        bins["global_difficulty"][sum(difficulties.values()) // _GLOBAL_BIN].append([*right.values()])
        bins["negation"][min(sum(map(text.count, _NEGATIONS)), 2)].append([*right.values()])
        if nodes := contrast(tree):
            bins["contrast"][0].append([all(right[node] for node in nodes)])
    names = {
        "local_difficulty": str,
        "global_difficulty": lambda index: f"{index * _GLOBAL_BIN}-{(index + 1) * _GLOBAL_BIN - 1}",
        "negation": ("0", "1", "2+").__getitem__,
        "contrast": lambda _: "all",
    }
    return {
        analysis: {name(index): _summary(bins[analysis][index]) for index in sorted(bins[analysis])}
        for analysis, name in names.items()
    }


def _summary(items: Sequence[Sequence[bool]]) -> dict[str, Any]:
    pooled = [right for item in items for right in item]
    return {"count": len(items), "accuracy": fmean(pooled) if pooled else None}


def check_can_analyse(config: Any, examples: Sequence[Example]) -> None:
    """Refuse a model or data that has no phrases with sides."""
    if config.model_type != "sentibert" or config.label_values is None:
        raise InputError("--analysis needs a SentiBERT model whose classes have an order.")
    if not (examples and all(example.tree for example in examples)):
        raise InputError("--analysis needs labelled trees: an SST task, or a Penn tree file.")


def analyse(explainer: Explainer, examples: Sequence[Example], judge: Judge, batch_size: int) -> dict[str, Any]:
    """Run the model on the given trees, and analyse its labels."""
    config = explainer.model.config
    sides: Mapping[str, str] = dict(zip(config.labels, map(side_of, config.label_values), strict=True))
    sides = {side: side for side in judge.sides} or sides
    labelled = list(label_trees(explainer, examples, judge, batch_size))
    return analyse_sides(
        [tree.relabel(sides) for tree, _, _ in labelled], [[sides[label] for label in own] for _, own, _ in labelled]
    )
