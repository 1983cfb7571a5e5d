"""The opinion head's loss."""

import torch
from torch.nn import functional

from ..tokenization_tree.features import IGNORED
from .losses import weighted_mean
from .opinion_head import OpinionLogits
from .spans import span_mask, span_mean


def _tags(spans: torch.Tensor, length: int) -> torch.Tensor:
    """Each word's tag, rows × words, from spans (rows × opinions × 2): 0 outside, 1 at a start and 2 inside."""
    covered = span_mask(spans, length)
    begins = covered & (torch.arange(length, device=spans.device) == spans[..., :1])
    return torch.where(begins.any(1), 1, 2 * covered.any(1))


def _cross_entropy(logits: torch.Tensor, classes: torch.Tensor, counts: torch.Tensor) -> torch.Tensor:
    """The mean over the places where `counts` holds and there is a class; 0 if there are none."""
    classes = classes.masked_fill(~counts, IGNORED)
    losses = functional.cross_entropy(logits.float().flatten(0, 1), classes.flatten(), reduction="none")
    return weighted_mean(losses, classes.flatten() != IGNORED)


def opinion_loss(logits: OpinionLogits, opinion_targets: torch.Tensor, word_mask: torch.Tensor) -> torch.Tensor:
    """The tags' losses, a word, plus those of the links, sides and topics, an opinion.

    Args:
        logits: The head's.
        opinion_targets: rows × opinions × 6, as `SentiTracePreTrainedModel` describes them.
        word_mask: rows × words.
    """
    length = word_mask.shape[1]
    expressions, targets = opinion_targets[..., 0:2], opinion_targets[..., 2:4]
    sides, topics = opinion_targets[..., 4], opinion_targets[..., 5]
    in_expression = span_mask(expressions, length)
    in_target = span_mask(targets, length)
    has_expression = in_expression.any(-1)
    has_target = in_target.any(-1)

    is_marked = word_mask & (opinion_targets[:, :1, 0] >= 0)
    # Where an opinion is marked by its target alone, any unmarked word may be its expression.
    lacks_expression = (has_target & ~has_expression).any(-1, keepdim=True)
    is_known = is_marked & (in_expression.any(1) | ~lacks_expression)
    tagging = _cross_entropy(logits.expression_tags, _tags(expressions, length), is_known)
    tagging = tagging + _cross_entropy(logits.target_tags, _tags(targets, length), is_marked)

    right_links = torch.cat([~has_target[..., None], in_target], -1)
    link_shares = span_mean(logits.links.float().softmax(-1), in_expression).float()
    link_losses = -(link_shares * right_links).sum(-1).clamp(min=1e-9).log()
    linking = weighted_mean(link_losses, has_expression)

    siding = _cross_entropy(span_mean(logits.sides, in_expression), sides, has_expression)
    topic_logits = span_mean(logits.expression_topics, in_expression) + span_mean(logits.target_topics, in_target)
    naming = _cross_entropy(topic_logits, topics, has_expression)
    # There are about ten words to an opinion.
    return 4 * tagging + linking + siding + naming
