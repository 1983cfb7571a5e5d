"""The small training loop that fits the effect head and the last locator. The encoder takes no part in it."""

import random
from collections.abc import Callable, Sequence
from copy import deepcopy

import torch
from torch import nn
from transformers import get_linear_schedule_with_warmup

from ...inference.predictor import Window

_BATCH_SIZE = 32
_STEPS = 2000
_MOST_EPOCHS = 30
_HELD_OUT = 0.05


def stack(windows: Sequence[Window], name: str, device: torch.device) -> torch.Tensor:
    """One of the windows' outputs as a batch, padded with zeros along its first dimension."""
    return nn.utils.rnn.pad_sequence([window.output[name] for window in windows], batch_first=True).to(device)


def _batches(windows: Sequence[Window]) -> list[list[Window]]:
    ordered = sorted(windows, key=lambda window: len(window.words))
    return [ordered[start : start + _BATCH_SIZE] for start in range(0, len(ordered), _BATCH_SIZE)]


def optimize(
    module: nn.Module,
    loss_of: Callable[[list[Window]], torch.Tensor],
    windows: Sequence[Window],
    rate: float,
    seed: int,
) -> list[Window]:
    """Train `module` alone, and keep the epoch that does best on a few windows held out. Returns those."""
    draws = random.Random(seed)
    shuffled = draws.sample(windows, len(windows))
    count = max(1, round(_HELD_OUT * len(windows)))
    held_out, training = shuffled[:count], shuffled[count:]
    steps = len(_batches(training))
    epochs = min(-(-_STEPS // steps), _MOST_EPOCHS)
    parameters = list(module.requires_grad_().parameters())
    optimizer = torch.optim.AdamW(parameters, rate, weight_decay=0.1)
    schedule = get_linear_schedule_with_warmup(optimizer, steps * epochs // 20, steps * epochs)
    lowest, best = torch.inf, deepcopy(module.state_dict())
    for _ in range(epochs):
        module.train()
        for batch in draws.sample(_batches(draws.sample(training, len(training))), steps):
            loss_of(batch).backward(inputs=parameters)
            nn.utils.clip_grad_norm_(parameters, 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        module.eval()
        with torch.no_grad():
            loss = sum(len(batch) * loss_of(batch).item() for batch in _batches(held_out))
        if loss < lowest:
            lowest, best = loss, deepcopy(module.state_dict())
    module.load_state_dict(best)
    return held_out
