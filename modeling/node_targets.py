"""The targets of a tree's nodes: those given with the tree, and those that follow from its sentences' sides."""

import torch
from torch.nn import functional

from ..tokenization_tree.features import IGNORED
from .losses import SIDE_TARGETS
from .spans import select, spans_within
from .window_batch import WindowBatch


def all_node_targets(batch: WindowBatch, node_spans: torch.Tensor) -> torch.Tensor | None:
    """Rows × nodes, for the trees that the model composes along; None if the batch has no targets below its texts."""
    given = None if batch.node_targets is None else _padded(batch.node_targets, node_spans.shape[1])
    if batch.sentence_targets is None:
        return given
    word_targets = _padded(batch.sentence_targets, batch.word_spans.shape[1])
    inferred = _from_sentences(word_targets, batch.sentence_spans, node_spans)
    return inferred if given is None else torch.where(given == IGNORED, inferred, given)


def _padded(targets: torch.Tensor, length: int) -> torch.Tensor:
    """A batch's longest row may be one without targets."""
    return functional.pad(targets, (0, length - targets.shape[1]), value=IGNORED)


def _from_sentences(word_targets: torch.Tensor, sentence_spans: torch.Tensor, node_spans: torch.Tensor) -> torch.Tensor:
    """A run of sentences is on a side if some are on it, and the rest are neutral. A mixed one has no target."""
    holds = spans_within(node_spans, sentence_spans)
    sentence_targets = select(word_targets, sentence_spans[..., 0])[:, None]

    def holds_any(target: int) -> torch.Tensor:
        return (holds & (sentence_targets == target)).any(-1)

    targets = torch.full_like(node_spans[..., 0], IGNORED)
    for side in ("neutral", "negative", "positive"):
        targets = targets.masked_fill(holds_any(SIDE_TARGETS[side]), SIDE_TARGETS[side])
    is_mixed = holds_any(SIDE_TARGETS["negative"]) & holds_any(SIDE_TARGETS["positive"])
    return targets.masked_fill(is_mixed | holds_any(IGNORED), IGNORED)
