"""TraceNet's baselines on word vectors: Kim's (2014) CNN in four modes, an LSTM, a BiLSTM and a Gumbel Tree-LSTM."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence

from sentitrace.corpora.examples import Corpus
from sentitrace.loading.choice import find_device
from sentitrace.training.static_encoder import UNKNOWN_RANGE, static_encoder

from .fitting import BATCH_SIZE, DROPOUT, LSTM_SIZE, PADDING, fit
from .gumbel_tree_lstm import GumbelTreeLstm

NETWORKS = ("cnn-rand", "cnn-static", "cnn-nonstatic", "cnn-multichannel", "lstm", "bilstm", "gumbel-tree-lstm")
EPOCHS = 10
# As in the paper, these networks read only the start of a long review.
MOST_WORDS = 256
WIDTHS = (3, 4, 5)
FILTERS = 100
# A text's word numbers, and its class.
Row = tuple[torch.Tensor, int]


class Convolutional(nn.Module):
    """Filters of three widths, and the maximum of each over the text."""

    def __init__(self, mode: str, vectors: torch.Tensor, classes: int) -> None:
        super().__init__()
        if mode == "rand":
            drawn = torch.empty_like(vectors).uniform_(-UNKNOWN_RANGE, UNKNOWN_RANGE)
            vectors = drawn.masked_fill(vectors == 0, 0)
        frozen = {"static": [True], "multichannel": [True, False]}.get(mode, [False])
        self.channels = nn.ModuleList(
            nn.Embedding.from_pretrained(vectors.clone(), freeze=is_frozen, padding_idx=PADDING) for is_frozen in frozen
        )
        self.filters = nn.ModuleList(nn.Conv1d(vectors.shape[1], FILTERS, width, padding=width - 1) for width in WIDTHS)
        self.classifier = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(FILTERS * len(WIDTHS), classes))

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        """The logits, texts × classes, for `ids` of texts × words."""
        # Both channels meet the same filters and are then added, so they can be added first.
        words = torch.stack([channel(ids) for channel in self.channels]).sum(0).mT
        lengths = (ids != PADDING).sum(-1, keepdim=True)
        features = []
        for width, convolve in zip(WIDTHS, self.filters, strict=True):
            maps = functional.relu(convolve(words))
            is_padding = torch.arange(maps.shape[-1], device=ids.device) >= lengths + width - 1
            features.append(maps.masked_fill(is_padding[:, None], 0).amax(-1))
        return self.classifier(torch.cat(features, -1))


class Recurrent(nn.Module):
    """The last state of an LSTM, in one direction or both."""

    def __init__(self, directions: int, vectors: torch.Tensor, classes: int) -> None:
        super().__init__()
        self.words = nn.Embedding.from_pretrained(vectors.clone(), freeze=False, padding_idx=PADDING)
        self.lstm = nn.LSTM(vectors.shape[1], LSTM_SIZE, batch_first=True, bidirectional=directions == 2)
        self.classifier = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(directions * LSTM_SIZE, classes))

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        """The logits, texts × classes, for `ids` of texts × words."""
        lengths = (ids != PADDING).sum(-1).cpu()
        words = pack_padded_sequence(self.words(ids), lengths, batch_first=True, enforce_sorted=False)
        _, (last_states, _) = self.lstm(words)
        return self.classifier(last_states.transpose(0, 1).flatten(1))


def build(name: str, vectors: torch.Tensor, classes: int) -> nn.Module:
    """One of `NETWORKS`. Row 0 of `vectors` is the padding."""
    if name.startswith("cnn-"):
        return Convolutional(name.removeprefix("cnn-"), vectors, classes)
    if name == "gumbel-tree-lstm":
        return GumbelTreeLstm(vectors, classes)
    return Recurrent(2 if name == "bilstm" else 1, vectors, classes)


def _logits_and_targets(network: nn.Module, rows: Sequence[Row]) -> tuple[torch.Tensor, torch.Tensor]:
    device = next(network.parameters()).device
    ids = pad_sequence([words for words, _ in rows], batch_first=True, padding_value=PADDING)
    return network(ids.to(device)), torch.tensor([target for _, target in rows], device=device)


@torch.no_grad()
def _accuracy(network: nn.Module, rows: Sequence[Row]) -> float:
    network.eval()
    right = 0
    for start in range(0, len(rows), BATCH_SIZE):
        logits, targets = _logits_and_targets(network, rows[start : start + BATCH_SIZE])
        right += int((logits.argmax(-1) == targets).sum())
    return right / len(rows)


def _loss(network: nn.Module, rows: Sequence[Row]) -> torch.Tensor:
    return functional.cross_entropy(*_logits_and_targets(network, rows))


def train_and_test(name: str, vectors: Path, corpus: Corpus, seed: int) -> dict[str, object]:
    """Train with TraceNet-G's vocabulary, keep the epoch that validates best, and score it on test."""
    torch.manual_seed(seed)
    encoder, tokenizer = static_encoder(vectors, [example.text for example in corpus.splits["train"]])
    labels = list(corpus.labels or ())

    def rows(split: str) -> list[Row]:
        return [
            (torch.tensor(tokenizer(example.text).input_ids[:MOST_WORDS]), labels.index(str(example.label)))
            for example in corpus.splits[split]
        ]

    network = build(name, encoder.embeddings.weight.detach(), len(labels)).to(find_device(None))
    validation = rows("validation")
    best_accuracy = fit(network, rows("train"), _loss, lambda: _accuracy(network, validation), EPOCHS)
    test = rows("test")
    return {"dev": best_accuracy, "test": {"examples": len(test), "accuracy": _accuracy(network, test)}}
