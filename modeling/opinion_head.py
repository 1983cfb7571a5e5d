"""The opinion head: what each word does in an opinion, from the encoder pass that made the prediction.

Everything is given word by word, so that no step of the network depends on which spans are chosen.
`inference/opinions.py` chooses them.
"""

from dataclasses import dataclass

import torch
from torch import nn
from torch.nn import functional
from transformers import PreTrainedModel

from ..common.label_values import SIDES
from ..configuration.configuration_base import SentiTraceConfig
from .fitted_head import FittedHead, encoder_fingerprint
from .spans import select, span_mean

# A word is outside any span, begins one, or is inside one.
TAGS = 3
# Links further than this many words, or sentences, share one bias.
_WORD_REACH, _SENTENCE_REACH = 24, 2
_DROPOUT = 0.3


@dataclass(frozen=True)
class OpinionLogits:
    """The head's outputs. Each is rows × words × something.

    Attributes:
        expression_tags: × `TAGS`.
        target_tags: × `TAGS`.
        links: × (1 + words); for an expression's word, its having no target, and each word's being in its target.
        sides: × `SIDES`; an expression's side is the mean over its words.
        expression_topics: × (topics + 1). An opinion's topic is the mean of these over its expression, plus the mean
            of `target_topics` over its target. The last is a matter that none of the topics names.
        target_topics: Likewise.
    """

    expression_tags: torch.Tensor
    target_tags: torch.Tensor
    links: torch.Tensor
    sides: torch.Tensor
    expression_topics: torch.Tensor
    target_topics: torch.Tensor


class TwoWayLstm(nn.Module):
    """A bidirectional LSTM that padding does not reach. Packing the rows would take several times as long."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(size, size // 2, batch_first=True)
        self.leftward = nn.LSTM(size, size - size // 2, batch_first=True)
        self.norm = nn.LayerNorm(size)
        self.dropout = nn.Dropout(_DROPOUT)

    def forward(self, words: torch.Tensor, word_mask: torch.Tensor) -> torch.Tensor:
        """The words, each with its context added."""
        positions = torch.arange(words.shape[1], device=words.device)
        mirrored = word_mask.sum(-1, keepdim=True) - 1 - positions
        rightward, _ = self.rightward(words)
        leftward, _ = self.leftward(select(words, mirrored))
        context = torch.cat([rightward, select(leftward, mirrored)], -1)
        return self.norm(words + self.dropout(context))


class Linker(nn.Module):
    """Scores each word as the target of each other, by what they are and by how far apart they stand."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.query = nn.Linear(size, size // 2)
        self.key = nn.Linear(size, size // 2)
        self.no_target = nn.Linear(size, 1)
        self.word_distance = nn.Linear(size, 2 * _WORD_REACH + 1)
        self.sentence_distance = nn.Linear(size, 2 * _SENTENCE_REACH + 1)

    def forward(self, words: torch.Tensor, word_mask: torch.Tensor, sentence_ids: torch.Tensor) -> torch.Tensor:
        """The logits, rows × words × (1 + words); the first is for no target."""
        keys = self.key(words)
        scores = self.query(words) @ keys.mT / keys.shape[-1] ** 0.5
        positions = torch.arange(words.shape[1], device=words.device).expand_as(sentence_ids)
        scores = scores + self.word_distance(words).gather(-1, _distances(positions, _WORD_REACH))
        scores = scores + self.sentence_distance(words).gather(-1, _distances(sentence_ids, _SENTENCE_REACH))
        return torch.cat([self.no_target(words), scores.masked_fill(~word_mask[:, None], -torch.inf)], -1)


def _distances(places: torch.Tensor, reach: int) -> torch.Tensor:
    """From each place to each other, as an index from 0 to 2 × `reach`."""
    return (places[:, None, :] - places[:, :, None]).clamp(-reach, reach) + reach


class OpinionHead(FittedHead):
    """Tags expressions and targets, links them, and gives each opinion's side and topic."""

    def __init__(self, config: SentiTraceConfig) -> None:
        super().__init__()
        size = config.opinion_head_size
        self.word = nn.Linear(3 * config.text_config.hidden_size, size)
        self.contexts = nn.ModuleList(TwoWayLstm(size) for _ in range(2))
        self.tags = nn.Linear(size, 2 * TAGS)
        self.linker = Linker(size)
        self.opinion = nn.Linear(3 * size, size)
        self.sides = nn.Linear(size, len(SIDES))
        self.expression_topics = nn.Linear(size, len(config.topics) + 1)
        self.target_topics = nn.Linear(size, len(config.topics) + 1, bias=False)
        self.dropout = nn.Dropout(_DROPOUT)

    def depends_on(self, model: PreTrainedModel) -> torch.Tensor:
        """It reads only the encoder, so new classes or a new classifier leave it as good as it was."""
        return encoder_fingerprint(model)

    def forward(self, states: torch.Tensor, word_mask: torch.Tensor, sentence_ids: torch.Tensor) -> OpinionLogits:
        """Read `states` (rows × words × 3 widths, from `word_states`). The other two are rows × words."""
        alone = self.dropout(functional.gelu(self.word(states.to(self.word.weight.dtype))))
        words = alone
        for context in self.contexts:
            words = context(words, word_mask)
        expression_tags, target_tags = self.tags(words).chunk(2, -1)
        links = self.linker(words, word_mask, sentence_ids)

        # What an expression means depends on its target, and on the kind of thing that the text is about.
        targets = links.softmax(-1)[..., 1:].to(words.dtype) @ words
        text = span_mean(alone, word_mask[:, None]).expand_as(words)
        opinions = self.dropout(words + functional.gelu(self.opinion(torch.cat([words, targets, text], -1))))
        return OpinionLogits(
            expression_tags=expression_tags,
            target_tags=target_tags,
            links=links,
            sides=self.sides(opinions),
            expression_topics=self.expression_topics(opinions),
            target_topics=self.target_topics(opinions),
        )
