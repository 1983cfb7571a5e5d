"""The locator loss, which trains TraceNet's last locator. Nothing else does, and no prediction depends on it."""

from collections.abc import Sequence
from typing import Any

import torch

from ...inference.predictor import Window, text_probabilities
from ...modeling.spans import span_mask
from ...modeling.sparsemax import sparsemax
from .optimizing import optimize, stack

_RATE = 3e-4


def supporting(
    effects: torch.Tensor, probabilities: torch.Tensor, label_values: Sequence[float] | None
) -> torch.Tensor:
    """Each word's effect toward the predicted side or class, from `effects` (words × (1 or classes))."""
    if label_values is None:
        return effects[:, probabilities.argmax()]
    return effects[:, 0] * (1 if probabilities @ torch.tensor(label_values) >= 0 else -1)


def sparsemax_loss(scores: torch.Tensor, targets: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """Martins and Astudillo's convex loss, whose gradient is sparsemax(scores) - targets. All are rows × items."""
    weights = sparsemax(scores, mask).detach()
    return ((weights - targets) * scores + (targets.square() - weights.square()) / 2).sum(-1).mean()


def fit_locator(model: Any, windows: Sequence[Window], seed: int) -> None:
    """Fit the last projection, so that its weights follow the words' support for the prediction.

    Each window's output needs its "effects", and the encoder's last states as "tokens".
    """
    for window in windows:
        support = supporting(window.output["effects"], text_probabilities([window]), model.config.label_values)
        # Where no word supports the prediction, all count alike.
        support = support.relu() + 1e-8
        covered = span_mask(torch.tensor(window.features["word_spans"]), len(window.output["tokens"]))
        window.output["token_mask"] = covered.any(0)
        window.output["targets"] = support / support.sum() @ (covered / covered.sum(-1, keepdim=True))

    def loss_of(batch: list[Window]) -> torch.Tensor:
        tokens, mask, targets = (stack(batch, name, model.device) for name in ("tokens", "token_mask", "targets"))
        return sparsemax_loss(model.tracer(tokens.to(model.dtype), mask)[2].float(), targets, mask)

    projection = model.tracer.projections[-1]
    torch.nn.init.zeros_(projection.weight)
    optimize(projection, loss_of, windows, _RATE, seed)
