"""SentiBERT's baselines on word vectors and given trees: the recursive network, and a BiLSTM under a Tree-LSTM.

The paper gives no sizes, so they are those of our other networks on word vectors.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from sentitrace.common.label_values import evenly_spaced, side_of
from sentitrace.corpora.examples import Corpus
from sentitrace.evaluation.papers.analyses import analyse_sides
from sentitrace.evaluation.scoring import node_accuracies
from sentitrace.loading.choice import find_device
from sentitrace.modeling.composition_baselines import TreeLSTM
from sentitrace.modeling.spans import select
from sentitrace.tokenization_tree.features import IGNORED
from sentitrace.tokenization_tree.trees import Tree
from sentitrace.training.static_encoder import static_encoder

from .fitting import BATCH_SIZE, DROPOUT, LSTM_SIZE, PADDING, fit

TREE_NETWORKS = ("recursive", "bilstm-tree-lstm")
EPOCHS = 5


@dataclass(frozen=True)
class Row:
    """A tree, with its words' numbers, and each node's children and class."""

    tree: Tree
    ids: torch.Tensor
    children: torch.Tensor
    targets: torch.Tensor


def _at_word_nodes(words: torch.Tensor) -> torch.Tensor:
    """Word i is node 2i. Each phrase gets a vector too, which composition overwrites."""
    return words.repeat_interleave(2, 1)[:, :-1]


class Recursive(nn.Module):
    """A phrase is tanh(W [left; right] + b). Each step composes every node of one height."""

    def __init__(self, vectors: torch.Tensor, classes: int) -> None:
        super().__init__()
        self.words = nn.Embedding.from_pretrained(vectors.clone(), freeze=False, padding_idx=PADDING)
        self.leaf = nn.Linear(vectors.shape[1], LSTM_SIZE)
        self.compose = nn.Linear(2 * LSTM_SIZE, LSTM_SIZE)
        self.classifier = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(LSTM_SIZE, classes))

    def forward(self, ids: torch.Tensor, children: torch.Tensor) -> torch.Tensor:
        """The logits, texts × nodes × classes, for `ids` of texts × words and `children` of texts × nodes × 2."""
        states = _at_word_nodes(self.leaf(self.words(ids)).tanh())
        is_done = children[..., 0] < 0
        while (is_ready := select(is_done, children).all(-1) & ~is_done).any():
            rows, nodes = is_ready.nonzero(as_tuple=True)
            below = states[rows[:, None], children[rows, nodes]]
            states = states.index_put((rows, nodes), self.compose(below.flatten(1)).tanh())
            is_done = is_done | is_ready
        return self.classifier(states)


class BiLstmTreeLstm(nn.Module):
    """A binary Tree-LSTM whose leaves are a BiLSTM's states."""

    def __init__(self, vectors: torch.Tensor, classes: int) -> None:
        super().__init__()
        self.words = nn.Embedding.from_pretrained(vectors.clone(), freeze=False, padding_idx=PADDING)
        self.lstm = nn.LSTM(vectors.shape[1], LSTM_SIZE // 2, batch_first=True, bidirectional=True)
        self.tree_lstm = TreeLSTM(LSTM_SIZE, dropout=0.0)
        self.classifier = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(LSTM_SIZE, classes))

    def forward(self, ids: torch.Tensor, children: torch.Tensor) -> torch.Tensor:
        """As in `Recursive`."""
        lengths = (ids != PADDING).sum(-1).cpu()
        packed, _ = self.lstm(pack_padded_sequence(self.words(ids), lengths, batch_first=True, enforce_sorted=False))
        leaves, _ = pad_packed_sequence(packed, batch_first=True)
        return self.classifier(self.tree_lstm(_at_word_nodes(leaves), children))


def build_on_trees(name: str, vectors: torch.Tensor, classes: int) -> nn.Module:
    """One of `TREE_NETWORKS`. Row 0 of `vectors` is the padding."""
    return Recursive(vectors, classes) if name == "recursive" else BiLstmTreeLstm(vectors, classes)


def node_logits(network: nn.Module, rows: Sequence[Row]) -> torch.Tensor:
    """Texts × nodes × classes."""
    device = next(network.parameters()).device
    ids = pad_sequence([row.ids for row in rows], batch_first=True, padding_value=PADDING)
    children = pad_sequence([row.children for row in rows], batch_first=True, padding_value=-1)
    return network(ids.to(device), children.to(device))


def _loss(network: nn.Module, rows: Sequence[Row]) -> torch.Tensor:
    """On every node, words too, as Socher et al. and Tai et al. train."""
    logits = node_logits(network, rows)
    targets = pad_sequence([row.targets for row in rows], batch_first=True, padding_value=IGNORED)
    return functional.cross_entropy(logits.flatten(0, 1), targets.flatten().to(logits.device))


@torch.no_grad()
def _guesses(network: nn.Module, rows: Sequence[Row], labels: Sequence[str]) -> list[list[str]]:
    network.eval()
    guesses = []
    for start in range(0, len(rows), BATCH_SIZE):
        batch = rows[start : start + BATCH_SIZE]
        for row, best in zip(batch, node_logits(network, batch).argmax(-1).tolist(), strict=True):
            guesses.append([labels[index] for index in best[: len(row.targets)]])
    return guesses


def train_and_test_on_trees(name: str, vectors: Path, corpus: Corpus, seed: int) -> dict[str, object]:
    """Train on SST's phrases, keep the epoch that validates best, and score it on test."""
    torch.manual_seed(seed)
    encoder, tokenizer = static_encoder(vectors, [example.text for example in corpus.splits["train"]])
    labels = list(corpus.labels or ())

    def row_of(tree: Tree) -> Row:
        # A leaf that the tokenizer splits is read as its first piece.
        pieces = tokenizer(list(tree.words), add_special_tokens=False).input_ids
        ids = [word[0] if word else tokenizer.unk_token_id for word in pieces]
        targets = [labels.index(str(label)) for label in tree.labels]
        return Row(tree, torch.tensor(ids), torch.tensor(tree.children), torch.tensor(targets))

    def rows_of(split: str) -> list[Row]:
        return [row_of(example.tree) for example in corpus.splits[split] if example.tree]

    network = build_on_trees(name, encoder.embeddings.weight.detach(), len(labels)).to(find_device(None))
    validation, test = rows_of("validation"), rows_of("test")

    def validate() -> float:
        trees = [row.tree for row in validation]
        return node_accuracies(trees, _guesses(network, validation, labels))["phrase_accuracy"]

    best_accuracy = fit(network, rows_of("train"), _loss, validate, EPOCHS)
    guesses = _guesses(network, test, labels)
    sides = dict(zip(labels, map(side_of, evenly_spaced(len(labels))), strict=True))
    guessed_sides = [[sides[label] for label in nodes] for nodes in guesses]
    analysis = analyse_sides([row.tree.relabel(sides) for row in test], guessed_sides)
    accuracies = node_accuracies([row.tree for row in test], guesses)
    return {"dev": best_accuracy, "test": {"examples": len(test), **accuracies, "analysis": analysis}}
