"""The small training loop that fits a head on stored states. The encoder takes no part in it."""

import math
import random
from collections.abc import Callable, Iterable, Sequence, Sized
from copy import deepcopy
from typing import TypeVar

import torch
from torch import nn
from tqdm.auto import tqdm
from transformers import get_linear_schedule_with_warmup

# Whatever a head learns from. Examples of similar length share a batch.
Example = TypeVar("Example", bound=Sized)

_BATCH_SIZE = 32
_HELD_OUT = 0.05


def stack(tensors: Iterable[torch.Tensor], device: torch.device) -> torch.Tensor:
    """Tensors as a batch, padded with zeros along their first dimension."""
    return nn.utils.rnn.pad_sequence(list(tensors), batch_first=True).to(device)


def _batches(examples: Sequence[Example]) -> list[list[Example]]:
    ordered = sorted(examples, key=len)
    return [ordered[start : start + _BATCH_SIZE] for start in range(0, len(ordered), _BATCH_SIZE)]


def optimize(
    module: nn.Module,
    loss_of: Callable[[list[Example]], torch.Tensor],
    examples: Sequence[Example],
    rate: float,
    seed: int,
    *,
    steps: int = 2000,
    most_epochs: int = 30,
) -> list[Example]:
    """Train `module` alone, and keep the epoch that does best on a few examples held out. Returns those."""
    draws = random.Random(seed)
    shuffled = draws.sample(examples, len(examples))
    held_out_count = max(1, round(_HELD_OUT * len(examples)))
    held_out, training = shuffled[:held_out_count], shuffled[held_out_count:]
    epoch_steps = len(_batches(training))
    epochs = min(math.ceil(steps / epoch_steps), most_epochs)
    parameters = list(module.requires_grad_().parameters())
    optimizer = torch.optim.AdamW(parameters, rate, weight_decay=0.1, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, epoch_steps * epochs // 20, epoch_steps * epochs)
    lowest_loss = math.inf
    best_weights = deepcopy(module.state_dict())
    for _ in tqdm(range(epochs), "Fitting", unit=" epochs"):
        module.train()
        batches = _batches(draws.sample(training, len(training)))
        for batch in draws.sample(batches, epoch_steps):
            loss_of(batch).backward(inputs=parameters)
            nn.utils.clip_grad_norm_(parameters, 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        module.eval()
        with torch.no_grad():
            loss = sum(len(batch) * loss_of(batch).item() for batch in _batches(held_out))
        if loss < lowest_loss:
            lowest_loss = loss
            best_weights = deepcopy(module.state_dict())
    module.load_state_dict(best_weights)
    return held_out
