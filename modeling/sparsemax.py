"""Sparsemax (Martins and Astudillo, 2016)."""

import torch


def sparsemax(scores: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """The point of the probability simplex nearest to `scores`, along the last dimension.

    Args:
        scores: ... × items.
        mask: ... × items; False for an item that must get no weight. Each row needs one True.
    """
    scores = scores.to(torch.promote_types(scores.dtype, torch.float32)).masked_fill(~mask, -torch.inf)
    # Nothing more than 1 below the best score gets weight, so the floor changes no result and keeps the sums finite.
    scores = (scores - scores.amax(-1, keepdim=True).detach()).clamp(min=-2)
    ordered = scores.sort(-1, descending=True).values
    ranks = torch.arange(1, scores.shape[-1] + 1, device=scores.device)
    thresholds = (ordered.cumsum(-1) - 1) / ranks
    support = (ordered > thresholds).sum(-1, keepdim=True).clamp(min=1)
    return (scores - thresholds.gather(-1, support - 1)).relu()
