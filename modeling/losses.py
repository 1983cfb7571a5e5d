"""The losses of each kind of problem. A class's is against that class, or against a whole side of the scale."""

from collections.abc import Sequence

import torch
from torch.nn import functional

from ..common.errors import InputError
from ..common.label_values import SIDES, side_of
from ..common.problems import MULTI_LABEL, REGRESSION, SINGLE_LABEL, place_of
from ..configuration.configuration_base import SentiTraceConfig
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
    if targets.is_floating_point() and not targets.equal(targets.round()):
        raise InputError("A label is not a whole number. For a regression, make the model with num_labels=1.")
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
    config: SentiTraceConfig, logits: torch.Tensor, labels: torch.Tensor, soft_targets: torch.Tensor | None
) -> tuple[torch.Tensor, torch.Tensor]:
    """Each text's loss, and whether it has a label.

    With one label a text, that is the cross-entropy: against its `soft_targets` where those are not all 0. With
    several, it is the classes' mean binary cross-entropy. For a regression, it is the squared error of the place.
    """
    if config.problem != SINGLE_LABEL:
        return _number_losses(config, logits.float(), labels)
    if labels.dim() != 1:
        raise InputError(f'Each text has several labels, which needs a model with problem_type="{MULTI_LABEL}".')
    losses = class_losses(logits, labels, config.label_values)
    if soft_targets is not None:
        soft_losses = -(soft_targets * logits.float().log_softmax(-1)).sum(-1)
        losses = torch.where(soft_targets.sum(-1) > 0, soft_losses, losses)
    return losses, labels != IGNORED


def _number_losses(
    config: SentiTraceConfig, logits: torch.Tensor, labels: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """Any number can be a regression's target, so here NaN stands for none."""
    if labels.numel() != logits.numel():
        raise InputError(f"This model's labels are {logits.shape[-1]} number(s) a text, but got {tuple(labels.shape)}.")
    targets = labels.float().view_as(logits)
    is_labelled = ~targets.isnan().any(-1)
    targets = targets.nan_to_num()
    if config.problem == MULTI_LABEL:
        losses = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    else:
        losses = (logits - place_of(targets, config.target_range)).square()
    return losses.mean(-1), is_labelled


def probabilities_of(config: SentiTraceConfig, logits: torch.Tensor) -> torch.Tensor:
    """What a backend gives for a model's `logits`: probabilities, or a regression's place."""
    if config.problem == REGRESSION:
        return place_of(logits.float(), config.target_range)
    return logits.float().sigmoid() if config.problem == MULTI_LABEL else logits.float().softmax(-1)


def weighted_mean(losses: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """The mean of `losses` under `weights`; 0 if nothing has any weight."""
    return (losses * weights).sum() / weights.sum().clamp(min=1e-6)
