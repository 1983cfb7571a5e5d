"""Batched CKY: the binary tree whose spans have the highest total score."""

import torch


def _best_splits(scores: torch.Tensor) -> torch.Tensor:
    """For the span with each start and width, the width of its left child: batch × words × (words + 1)."""
    batch, words, _ = scores.shape
    # The chart is kept twice, by start and by end, so that both children of every split are plain slices.
    by_start = scores.new_zeros(batch, words, words + 1)
    by_end = scores.new_zeros(batch, words + 1, words + 1)
    splits = torch.zeros_like(by_start, dtype=torch.long)
    for width in range(2, words + 1):
        count = words - width + 1
        children = by_start[:, :count, 1:width] + by_end[:, width:, words - width + 1 : words]
        best, split = children.max(-1)
        best += scores.diagonal(width - 1, 1, 2)
        by_start[:, :count, width] = by_end[:, width:, words - width] = best
        splits[:, :count, width] = split + 1
    return splits


def decode_trees(scores: torch.Tensor, lengths: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Decode the best tree of each row, numbering its nodes as `Tree` does.

    Args:
        scores: batch × words × words; [i, j] scores the phrase from word i to word j inclusive. -inf forbids it.
        lengths: batch; the number of words.

    Returns:
        `node_spans` and `node_children`, each batch × (2 words - 1) × 2, padded with (0, 0) and (-1, -1).
    """
    # The time goes to many small operations, which are cheaper in inference mode. Autograd needs ordinary copies.
    with torch.inference_mode():
        spans, children = _follow_splits(_best_splits(scores), lengths)
    return spans.clone(), children.clone()


def _follow_splits(splits: torch.Tensor, lengths: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    batch, words, _ = splits.shape
    rows = torch.arange(batch, device=splits.device)[:, None]
    nodes = torch.arange(2 * words - 1, device=splits.device).expand(batch, -1)
    is_real = nodes < 2 * lengths[:, None] - 1

    def node_of(start: torch.Tensor, end: torch.Tensor) -> torch.Tensor:
        split = start + splits[rows, start.clamp(max=words - 1), end - start]
        return torch.where(end - start > 1, 2 * split - 1, 2 * start)

    # Every node walks down from the root at once, as in a binary search, until it finds itself.
    start, end = torch.zeros_like(nodes), lengths[:, None].expand_as(nodes)
    while ((reached := node_of(start, end)) != nodes).logical_and(is_real).any():
        split = (reached + 1) // 2
        start = torch.where(is_real & (nodes > reached), split, start)
        end = torch.where(is_real & (nodes < reached), split, end)

    is_phrase = is_real & (nodes % 2 == 1)
    split = torch.where(is_phrase, (nodes + 1) // 2, start)
    children = torch.stack([node_of(start, split), node_of(split, end)], -1)
    return torch.stack([start, end], -1) * is_real[..., None], children.masked_fill(~is_phrase[..., None], -1)
