"""The Gumbel Tree-LSTM (Choi, Yoo and Lee, 2018), which learns its own trees from the texts' labels.

At each step every two neighbours have a candidate parent, a query scores those, and one takes its children's place.
Only the two candidates beside it are then composed anew. The straight-through gradient reaches the scores through the
chosen parent, and not through the nodes that merely move up.
"""

import torch
from torch import nn
from torch.nn import functional

from .fitting import DROPOUT, LSTM_SIZE, PADDING


class GumbelTreeLstm(nn.Module):
    """A node is its hidden state and its cell, side by side."""

    def __init__(self, vectors: torch.Tensor, classes: int) -> None:
        super().__init__()
        self.words = nn.Embedding.from_pretrained(vectors.clone(), freeze=False, padding_idx=PADDING)
        self.leaf = nn.Linear(vectors.shape[1], 2 * LSTM_SIZE)
        self.gates = nn.Linear(2 * LSTM_SIZE, 5 * LSTM_SIZE)
        self.query = nn.Linear(LSTM_SIZE, 1, bias=False)
        self.classifier = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(LSTM_SIZE, classes))

    def compose(self, left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
        """The binary Tree-LSTM's parent of two nodes."""
        (left_state, left_cell), (right_state, right_cell) = left.chunk(2, -1), right.chunk(2, -1)
        admit, show, update, keep_left, keep_right = self.gates(torch.cat([left_state, right_state], -1)).chunk(5, -1)
        # The forget gates start open.
        kept = (keep_left + 1).sigmoid() * left_cell + (keep_right + 1).sigmoid() * right_cell
        cell = admit.sigmoid() * update.tanh() + kept
        return torch.cat([show.sigmoid() * cell.tanh(), cell], -1)

    def score(self, parents: torch.Tensor) -> torch.Tensor:
        """How good each candidate is."""
        return self.query(parents[..., :LSTM_SIZE]).squeeze(-1)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        """The logits, texts × classes, for `ids` of texts × words.

        A text joins the others once they are down to its own number of nodes, so nothing is padded.
        """
        lengths = (ids != PADDING).sum(-1)
        order = lengths.argsort(descending=True, stable=True)
        leaves = self.leaf(self.words(ids[order]))
        widths, counts = lengths[order].unique_consecutive(return_counts=True)
        joining = dict(zip(widths.tolist(), leaves.split(counts.tolist()), strict=True))
        longest = max(joining)
        nodes, parents = leaves[:0, :longest], leaves[:0, : longest - 1]
        for width in range(longest, 0, -1):
            if width in joining:
                new = joining[width][:, :width]
                nodes = torch.cat([nodes, new])
                parents = torch.cat([parents, self.compose(new[:, :-1], new[:, 1:])])
            if width > 1:
                nodes, parents = self._merge(nodes, parents)
        return self.classifier(nodes[order.argsort(), 0, :LSTM_SIZE])

    def _merge(self, nodes: torch.Tensor, parents: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """From texts × n nodes and their n - 1 candidates, to one fewer of each."""
        scores = self.score(parents)
        count = scores.shape[1]
        if self.training:
            choice = functional.gumbel_softmax(scores, hard=True)
        else:
            choice = functional.one_hot(scores.argmax(-1), count).to(scores.dtype)
        chosen = (choice[:, None] @ parents).squeeze(1)
        place = choice.argmax(-1)
        rows = torch.arange(len(nodes), device=nodes.device)
        nodes = _without(nodes, place + 1).index_put_((rows, place), chosen)
        parents = _without(parents, place)
        for first in (place - 1, place):
            exists = (first >= 0) & (first < count - 1)
            at = rows[exists], first[exists]
            both = nodes[at[0][:, None], torch.stack([at[1], at[1] + 1], 1)]
            parents.index_put_(at, self.compose(both[:, 0], both[:, 1]))
        return nodes, parents


def _without(items: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
    """Texts × n × size, less each text's item at a place."""
    texts, count, size = items.shape
    kept = (torch.arange(count, device=items.device) != places[:, None]).flatten().nonzero().squeeze(1)
    return items.flatten(0, 1).index_select(0, kept).view(texts, count - 1, size)
