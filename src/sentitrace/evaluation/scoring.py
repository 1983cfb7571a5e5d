"""Runs a model on labelled examples and scores it."""

from collections.abc import Sequence
from typing import Any

import torch

from ..data.examples import Example
from ..modeling.explainer import Explainer
from ..modeling.explanation import Explanation
from ..modeling.span_parser import best_trees
from ..modeling.window_batch import WindowBatch
from ..tokenization_tree.processing_tree import TreeProcessor
from .label_matching import Judge
from .metrics import BracketF1, Classification

_TEXTS_AT_ONCE = 4096


def check_trees_fit(examples: Sequence[Example], processor: TreeProcessor, limit: int | None) -> None:
    """A given tree is read in one pass, so refuse one that has more tokens than the encoder has positions."""
    for example in examples:
        # No tokenizer makes more tokens than a text has bytes, but for a few markers.
        if example.tree and limit and len(example.text.encode(errors="replace")) > limit // 2:
            length = len(processor(example.tree.relabel({}))["input_ids"])
            if length > limit:
                raise ValueError(f"{example.origin}: the tree has {length} tokens; the encoder reads at most {limit}.")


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
def _score_trees(explainer: Explainer, examples: Sequence[Example], judge: Judge, batch_size: int) -> dict[str, float]:
    """Label the given trees' nodes, and parse their words, from one encoder pass."""
    model, processor = explainer.model, explainer.processor
    check_trees_fit(examples, processor, model.config.max_tokens)
    trees = sorted((example.tree for example in examples if example.tree), key=lambda tree: len(tree.words))
    nodes: dict[str, list[tuple[str, str]]] = {"phrase_accuracy": [], "node_accuracy": [], "given_tree_accuracy": []}
    parses = []
    for start in range(0, len(trees), batch_size):
        chunk = trees[start : start + batch_size]
        inputs = processor([tree.relabel({}) for tree in chunk], return_tensors="pt").to(model.device)
        del inputs["node_targets"]
        output = model(**inputs, output_hidden_states=True)
        batch = WindowBatch.build(model.config, **inputs)
        parses += best_trees(model.span_scorer(output.hidden_states, batch), batch)[0].tolist()
        for tree, probabilities in zip(chunk, output.node_logits.float().softmax(-1).tolist(), strict=True):
            for (first, last), label, shares in zip(tree.spans, tree.labels, probabilities, strict=False):
                kinds = (last - first > 1, True, last - first == len(tree.words))
                for pairs, belongs in zip(nodes.values(), kinds, strict=True):
                    if belongs and label is not None:
                        pairs.append((judge(shares), label))
    references = [[list(span) for span in tree.spans] for tree in trees]
    scores = {name: _classification(pairs)["accuracy"] for name, pairs in nodes.items() if pairs}
    return scores | BracketF1(keep_in_memory=True).compute(predictions=parses, references=references)


def score_texts(examples: Sequence[Example], results: Sequence[Explanation], judge: Judge) -> dict[str, float]:
    """`accuracy` and `macro_f1` of the labelled examples' results. A text of nothing but markup counts as wrong."""
    return _classification(
        [
            (judge(list(result.probabilities.values())) if result.probabilities else "", example.label)
            for example, result in zip(examples, results, strict=True)
            if example.label is not None and example.text.strip()
        ]
    )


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
