"""Cross-entropy against a class, or against a whole side of the scale."""

from collections.abc import Sequence

import torch

from ..common.errors import InputError
from ..common.label_values import SIDES, side_of
from ..tokenization_tree.features import IGNORED

# Targets that say only on which side the class lies.
SIDE_TARGETS = {side: IGNORED - 1 - index for index, side in enumerate(SIDES)}


def class_losses(logits: torch.Tensor, targets: torch.Tensor, label_values: Sequence[float] | None) -> torch.Tensor:
    """Minus the log of the probability of each target's classes together; 0 where it is ignored.

    Args:
        logits: ... × classes.
        targets: ...; a class, one of `SIDE_TARGETS`, or `IGNORED`.
        label_values: The classes' places, which put each on a side.
    """
    allowed = targets[..., None] == torch.arange(logits.shape[-1], device=logits.device)
    if label_values is not None:
        allowed |= targets[..., None] == targets.new_tensor([SIDE_TARGETS[side_of(value)] for value in label_values])
    allowed |= targets[..., None] == IGNORED
    if not allowed.any(-1).all():
        wrong = targets[~allowed.any(-1)][0].item()
        raise InputError(f"A label is {wrong}, but the classes are 0 to {logits.shape[-1] - 1}, with -100 for none.")
    logits = logits.float()
    return logits.logsumexp(-1) - logits.masked_fill(~allowed, -torch.inf).logsumexp(-1)


def text_losses(
    logits: torch.Tensor, labels: torch.Tensor, soft_targets: torch.Tensor | None, label_values: Sequence[float] | None
) -> torch.Tensor:
    """Each text's cross-entropy: against its `soft_targets` where those are not all 0, and else against its label."""
    losses = class_losses(logits, labels, label_values)
    if soft_targets is None:
        return losses
    soft_losses = -(soft_targets * logits.float().log_softmax(-1)).sum(-1)
    return torch.where(soft_targets.sum(-1) > 0, soft_losses, losses)


def weighted_mean(losses: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """The mean of `losses` under `weights`; 0 if nothing has any weight."""
    return (losses * weights).sum() / weights.sum().clamp(min=1e-6)
