"""The compositions that SentiBERT's paper compares its own with. It gives no code or sizes, so the designs are ours.

Each takes every node's mean token vector (batch × nodes × d) and its children (batch × nodes × 2), and gives every
node a vector.
"""

import torch
from torch import nn
from torch.nn import functional

from .spans import select, span_mask, span_mean, token_spans

GCN_LAYERS = 2


class MeanPooling(nn.Module):
    """Leaves each node as the mean of its tokens."""

    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()

    def forward(self, means: torch.Tensor, children: torch.Tensor) -> torch.Tensor:
        """The nodes' vectors."""
        return means


class GraphConvolution(nn.Module):
    """Kipf and Welling's layers, over the tree's edges in both directions and a loop at each node."""

    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(size, size) for _ in range(GCN_LAYERS))
        self.dropout = nn.Dropout(dropout)

    def forward(self, means: torch.Tensor, children: torch.Tensor) -> torch.Tensor:
        """The nodes' vectors."""
        nodes = torch.arange(means.shape[1], device=means.device)
        down = (children[..., None] == nodes).any(2)
        edges = down | down.mT | (nodes[:, None] == nodes)
        scale = edges.sum(-1).rsqrt()
        adjacency = (edges * scale[:, :, None] * scale[:, None, :]).to(means.dtype)
        for layer in self.layers:
            means = functional.relu(layer(adjacency @ self.dropout(means)))
        return means


class TreeLSTM(nn.Module):
    """Tai et al.'s binary Tree-LSTM. Only words have an input. Each step composes every node of one height."""

    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.word_gates = nn.Linear(size, 3 * size)
        self.phrase_gates = nn.Linear(2 * size, 5 * size)
        self.dropout = nn.Dropout(dropout)

    def forward(self, means: torch.Tensor, children: torch.Tensor) -> torch.Tensor:
        """The nodes' hidden states."""
        admit, show, update = self.word_gates(self.dropout(means)).chunk(3, -1)
        cells = admit.sigmoid() * update.tanh()
        states = show.sigmoid() * cells.tanh()
        is_done = children[..., 0] < 0
        while (is_ready := select(is_done, children).all(-1) & ~is_done).any():
            rows, nodes = is_ready.nonzero(as_tuple=True)
            below = rows[:, None], children[rows, nodes]
            admit, show, update, left, right = self.phrase_gates(states[below].flatten(1)).chunk(5, -1)
            kept = (torch.stack([left, right], 1).sigmoid() * cells[below]).sum(1)
            cell = admit.sigmoid() * update.tanh() + kept
            cells = cells.index_put((rows, nodes), cell.to(cells.dtype))
            states = states.index_put((rows, nodes), (show.sigmoid() * cell.tanh()).to(states.dtype))
            is_done = is_done | is_ready
        return states


BASELINES = {"mean": MeanPooling, "gcn": GraphConvolution, "tree_lstm": TreeLSTM}


class BaselineComposer(nn.Module):
    """Stands in for `Composer`, and has no attentions to return."""

    def __init__(self, kind: str, encoder_size: int, size: int, dropout: float) -> None:
        super().__init__()
        self.projection = nn.Linear(encoder_size, size)
        self.network = BASELINES[kind](size, dropout)

    def forward(
        self, states: torch.Tensor, word_spans: torch.Tensor, node_spans: torch.Tensor, node_children: torch.Tensor
    ) -> tuple[torch.Tensor, None, None]:
        """The nodes' vectors."""
        covered = span_mask(token_spans(node_spans, word_spans), states.shape[1])
        return self.network(span_mean(self.projection(states), covered), node_children), None, None
