"""Runs a model on labelled examples and scores it."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch

from ..common.errors import InputError
from ..corpora.examples import Example
from ..inference.explainer import Explainer
from ..inference.explanation import Explanation
from ..modeling.span_parser import best_trees
from ..modeling.window_batch import WindowBatch
from ..tokenization_tree.processing_tree import TreeProcessor
from ..tokenization_tree.trees import Tree
from .label_matching import Judge
from .metrics import BracketF1, Classification
from .task_measures import TASK_MEASURES

_TEXTS_AT_ONCE = 4096


def check_trees_fit(examples: Sequence[Example], processor: TreeProcessor, limit: int | None) -> None:
    """A given tree is read in one pass, so refuse one that has more tokens than the encoder has positions."""
    for example in examples:
        # No tokenizer makes more tokens than a text has bytes, but for a few markers.
        if example.tree and limit and len(example.text.encode(errors="replace")) > limit // 2:
            length = len(processor(example.tree.relabel({}))["input_ids"])
            if length > limit:
                raise InputError(f"{example.origin}: the tree has {length} tokens; the encoder reads at most {limit}.")


def explain_all(explainer: Explainer, examples: Sequence[Example], batch_size: int) -> list[Explanation]:
    """Each example's label and probabilities, from its raw text. The phrases are let go, to save memory."""
    return [
        Explanation(text=result.text, label=result.label, score=result.score, probabilities=result.probabilities)
        for start in range(0, len(examples), _TEXTS_AT_ONCE)
        for result in explainer([example.text for example in examples[start : start + _TEXTS_AT_ONCE]], batch_size)
    ]


def _classification(pairs: Sequence[tuple[str, str]]) -> dict[str, float]:
    if not pairs:
        return {}
    guesses, truths = zip(*pairs, strict=True)
    return Classification(keep_in_memory=True).compute(predictions=list(guesses), references=list(truths))


@torch.no_grad()
def label_trees(
    explainer: Explainer, examples: Sequence[Example], judge: Judge, batch_size: int
) -> Iterator[tuple[Tree, list[str], list[list[int]]]]:
    """Each given tree, shortest first, with its nodes' predicted labels and the parser's spans for its words."""
    model, processor = explainer.model, explainer.processor
    check_trees_fit(examples, processor, model.config.max_tokens)
    trees = sorted((example.tree for example in examples if example.tree), key=lambda tree: len(tree.words))
    for start in range(0, len(trees), batch_size):
        chunk = trees[start : start + batch_size]
        inputs = processor([tree.relabel({}) for tree in chunk], return_tensors="pt").to(model.device)
        del inputs["node_targets"]
        output = model(**inputs, output_hidden_states=True)
        batch = WindowBatch.build(model.config, **inputs)
        parses = best_trees(model.span_scorer(output.hidden_states, batch), batch)[0].tolist()
        for tree, nodes, parse in zip(chunk, output.node_logits.float().softmax(-1).tolist(), parses, strict=True):
            yield tree, list(map(judge, nodes[: len(tree.spans)])), parse


def _score_trees(explainer: Explainer, examples: Sequence[Example], judge: Judge, batch_size: int) -> dict[str, float]:
    nodes: dict[str, list[tuple[str, str]]] = {"phrase_accuracy": [], "node_accuracy": [], "given_tree_accuracy": []}
    parses, references = [], []
    for tree, guesses, parse in label_trees(explainer, examples, judge, batch_size):
        parses.append(parse)
        references.append([list(span) for span in tree.spans])
        for (first, last), label, guess in zip(tree.spans, tree.labels, guesses, strict=True):
            kinds = (last - first > 1, True, last - first == len(tree.words))
            for pairs, belongs in zip(nodes.values(), kinds, strict=True):
                if belongs and label is not None:
                    pairs.append((guess, label))
    scores = {name: _classification(pairs)["accuracy"] for name, pairs in nodes.items() if pairs}
    return scores | BracketF1(keep_in_memory=True).compute(predictions=parses, references=references)


def score_texts(examples: Sequence[Example], results: Sequence[Explanation], judge: Judge) -> dict[str, float]:
    """`accuracy`, `macro_f1` and any measure of the task's own. A text of nothing but markup counts as wrong."""
    pairs = [
        (example, judge(list(result.probabilities.values())) if result.probabilities else "")
        for example, result in zip(examples, results, strict=True)
        if example.label is not None and example.text.strip()
    ]
    scores = _classification([(guess, str(example.label)) for example, guess in pairs])
    if pairs and judge.measure in TASK_MEASURES:
        scores[judge.measure] = TASK_MEASURES[judge.measure](pairs)
    return scores


def score(
    explainer: Explainer,
    examples: Sequence[Example],
    judge: Judge,
    batch_size: int,
    results: Sequence[Explanation] | None = None,
) -> dict[str, Any]:
    """Every measure that the model and the examples allow, as fractions.

    `accuracy` and `macro_f1` come from the raw text by the users' path, so SentiBERT makes its own trees. The tree
    measures use the given trees' words. `results` saves running the raw texts again.
    """
    explainer.model.eval()
    scores = {"examples": len(examples)} | score_texts(
        examples, results or explain_all(explainer, examples, batch_size), judge
    )
    if explainer.model.config.model_type == "sentibert" and any(example.tree for example in examples):
        scores |= _score_trees(explainer, examples, judge, batch_size)
    return scores
