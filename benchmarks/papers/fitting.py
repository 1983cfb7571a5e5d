"""The settings and the training loop that the baselines on word vectors share."""

import copy
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from torch import nn

BATCH_SIZE = 64
LEARNING_RATE = 1e-3
DROPOUT = 0.5
LSTM_SIZE = 150
PADDING = 0

_Row = TypeVar("_Row")


def fit(
    network: nn.Module,
    rows: Sequence[_Row],
    loss_of: Callable[[nn.Module, Sequence[_Row]], torch.Tensor],
    validate: Callable[[], float],
    epochs: int,
) -> float:
    """Leave the network with the weights of the epoch that validates best, and return that epoch's score."""
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
    best_score = -1.0
    best_weights = network.state_dict()
    for _ in range(epochs):
        network.train()
        for indices in torch.randperm(len(rows)).split(BATCH_SIZE):
            optimizer.zero_grad()
            loss_of(network, [rows[index] for index in indices.tolist()]).backward()
            optimizer.step()
        score = validate()
        if score > best_score:
            best_score = score
            best_weights = copy.deepcopy(network.state_dict())
    network.load_state_dict(best_weights)
    return best_score
