"""The locator loss, which trains TraceNet's last locator. Nothing else does, and no prediction depends on it."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from ...modeling.modeling_base import SentiTracePreTrainedModel
from ...modeling.sparsemax import sparsemax
from ...tokenization_tree.windows import Window
from .frozen_states import encode_windows
from .optimizing import optimize, stack

_RATE = 3e-4


@dataclass(frozen=True)
class _Example:
    """A window's last states (tokens × width), which tokens are the text's own, and their target weights."""

    tokens: torch.Tensor
    mask: torch.Tensor
    targets: torch.Tensor

    def __len__(self) -> int:
        return len(self.tokens)


def supporting(
    effects: torch.Tensor, probabilities: torch.Tensor, label_values: Sequence[float] | None
) -> torch.Tensor:
    """Each word's effect toward the predicted side or class, from `effects` (words × (1 or classes))."""
    if label_values is None:
        return effects[:, probabilities.argmax()]
    is_positive = probabilities @ torch.tensor(label_values) >= 0
    return effects[:, 0] if is_positive else -effects[:, 0]


def sparsemax_loss(scores: torch.Tensor, targets: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """Martins and Astudillo's convex loss, whose gradient is sparsemax(scores) - targets. All are rows × items."""
    weights = sparsemax(scores, mask).detach()
    return ((weights - targets) * scores + (targets.square() - weights.square()) / 2).sum(-1).mean()


def _example(window: Window, tokens: torch.Tensor, support: torch.Tensor) -> _Example:
    # Where no word supports the prediction, all count alike.
    support = support.relu() + 1e-8
    covered = torch.from_numpy(window.word_tokens())
    targets = (support / support.sum()) @ (covered / covered.sum(-1, keepdim=True))
    return _Example(tokens, covered.any(0), targets)


def fit_locator(
    model: SentiTracePreTrainedModel,
    windows: Sequence[Window],
    supports: Sequence[torch.Tensor],
    batch_size: int,
    seed: int,
) -> None:
    """Fit the last projection, so that its weights follow each word's support for its window's prediction."""
    examples = list(map(_example, windows, encode_windows(model, windows, batch_size), supports))

    def loss_of(batch: list[_Example]) -> torch.Tensor:
        tokens = stack((example.tokens for example in batch), model.device)
        mask = stack((example.mask for example in batch), model.device)
        targets = stack((example.targets for example in batch), model.device)
        _, _, scores = model.tracer(tokens.to(model.dtype), mask)
        return sparsemax_loss(scores.float(), targets, mask)

    projection = model.tracer.projections[-1]
    torch.nn.init.zeros_(projection.weight)
    optimize(projection, loss_of, examples, _RATE, seed)
