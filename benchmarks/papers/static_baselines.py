"""TraceNet's baselines on word vectors: Kim's (2014) CNN in its four modes, an LSTM and a BiLSTM."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence

from sentitrace.corpora.examples import Corpus
from sentitrace.loading.choice import find_device
from sentitrace.training.static_encoder import UNKNOWN_RANGE, static_encoder

NETWORKS = ("cnn-rand", "cnn-static", "cnn-nonstatic", "cnn-multichannel", "lstm", "bilstm")
EPOCHS, BATCH_SIZE, RATE, DROPOUT = 10, 64, 1e-3, 0.5
WIDTHS, FILTERS, LSTM_SIZE = (3, 4, 5), 100, 150


class Convolutional(nn.Module):
    """Filters of three widths, and the maximum of each over the text."""

    def __init__(self, mode: str, vectors: torch.Tensor, classes: int) -> None:
        super().__init__()
        if mode == "rand":
            vectors = torch.empty_like(vectors).uniform_(-UNKNOWN_RANGE, UNKNOWN_RANGE) * (vectors != 0)
        frozen = {"static": [True], "multichannel": [True, False]}.get(mode, [False])
        self.channels = nn.ModuleList(nn.Embedding.from_pretrained(vectors.clone(), one, 0) for one in frozen)
        self.filters = nn.ModuleList(nn.Conv1d(vectors.shape[1], FILTERS, width, padding=width - 1) for width in WIDTHS)
        self.classifier = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(FILTERS * len(WIDTHS), classes))

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        """The logits."""
        # Both channels meet the same filters and are then added, so they can be added first.
        words, features = torch.stack([channel(ids) for channel in self.channels]).sum(0).mT, []
        for width, convolve in zip(WIDTHS, self.filters, strict=True):
            maps = functional.relu(convolve(words))
            is_real = torch.arange(maps.shape[-1], device=ids.device) < (ids != 0).sum(-1, keepdim=True) + width - 1
            features.append((maps * is_real[:, None]).amax(-1))
        return self.classifier(torch.cat(features, -1))


class Recurrent(nn.Module):
    """The last state of an LSTM, in one direction or both."""

    def __init__(self, directions: int, vectors: torch.Tensor, classes: int) -> None:
        super().__init__()
        self.words = nn.Embedding.from_pretrained(vectors.clone(), freeze=False, padding_idx=0)
        self.lstm = nn.LSTM(vectors.shape[1], LSTM_SIZE, batch_first=True, bidirectional=directions == 2)
        self.classifier = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(directions * LSTM_SIZE, classes))

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        """The logits."""
        words = pack_padded_sequence(self.words(ids), (ids != 0).sum(-1).cpu(), batch_first=True, enforce_sorted=False)
        return self.classifier(self.lstm(words)[1][0].transpose(0, 1).flatten(1))


def build(name: str, vectors: torch.Tensor, classes: int) -> nn.Module:
    """One of `NETWORKS`. Row 0 of `vectors` is the padding."""
    if name.startswith("cnn-"):
        return Convolutional(name.removeprefix("cnn-"), vectors, classes)
    return Recurrent(2 if name == "bilstm" else 1, vectors, classes)


def train_and_test(name: str, vectors: Path, corpus: Corpus, seed: int) -> dict[str, Any]:
    """Train with TraceNet-G's vocabulary, keep the epoch that validates best, and score it on test."""
    torch.manual_seed(seed)
    encoder, tokenizer = static_encoder(vectors, [example.text for example in corpus.splits["train"]])
    labels, device = list(corpus.labels or ()), find_device(None)
    rows = {
        split: [(torch.tensor(tokenizer(one.text).input_ids), labels.index(str(one.label))) for one in examples]
        for split, examples in corpus.splits.items()
    }
    network = build(name, encoder.embeddings.weight.detach(), len(labels)).to(device)
    optimizer = torch.optim.Adam(network.parameters(), RATE, fused=True)

    def run(split: str, indices: Sequence[int]) -> tuple[torch.Tensor, torch.Tensor]:
        ids, targets = zip(*(rows[split][index] for index in indices), strict=True)
        return network(pad_sequence(list(ids), batch_first=True).to(device)), torch.tensor(targets, device=device)

    @torch.no_grad()
    def accuracy(split: str) -> float:
        network.eval()
        outputs = (run(split, batch.tolist()) for batch in torch.arange(len(rows[split])).split(BATCH_SIZE))
        return sum(int((logits.argmax(-1) == targets).sum()) for logits, targets in outputs) / len(rows[split])

    best, weights = -1.0, network.state_dict()
    for _ in range(EPOCHS):
        network.train()
        for batch in torch.randperm(len(rows["train"])).split(BATCH_SIZE):
            optimizer.zero_grad()
            functional.cross_entropy(*run("train", batch.tolist())).backward()
            optimizer.step()
        if (score := accuracy("validation")) > best:
            best, weights = score, copy.deepcopy(network.state_dict())
    network.load_state_dict(weights)
    return {"dev": best, "test": {"examples": len(rows["test"]), "accuracy": accuracy("test")}}
