"""A batch as the encoder sees it: one row for each window."""

from dataclasses import dataclass

import torch
from torch.nn import functional

from ..common.errors import InputError
from ..common.problems import SINGLE_LABEL
from ..configuration.configuration_base import SentiTraceConfig
from ..tokenization_tree.features import IGNORED
from .spans import select, span_mask, span_widths


def combine_windows(logits: torch.Tensor, sizes: torch.Tensor, texts: torch.Tensor, count: int) -> torch.Tensor:
    """Each text's log-probabilities: its windows' probabilities, averaged by their sizes.

    Args:
        logits: windows × classes.
        sizes: windows; the number of the text's own tokens in each.
        texts: windows; the text that each belongs to.
        count: The number of texts.
    """
    weighted = logits.float().softmax(-1) * sizes[:, None]
    totals = weighted.new_zeros(count, logits.shape[-1]).index_add(0, texts, weighted)
    return (totals / totals.sum(-1, keepdim=True)).clamp(min=torch.finfo(totals.dtype).tiny).log()


def weigh_windows(logits: torch.Tensor, log_weights: torch.Tensor, texts: torch.Tensor, count: int) -> torch.Tensor:
    """Each text's logits: its windows', under the verdict head's weights. The rest is as in `combine_windows`."""
    is_own = texts == torch.arange(count, device=texts.device)[:, None]
    shares = torch.where(is_own, log_weights, -torch.inf).softmax(-1)
    return (shares[..., None] * logits.float()).sum(1)


def _sentences_by_tokens(input_ids: torch.Tensor, word_spans: torch.Tensor, stop_token_ids: list[int]) -> torch.Tensor:
    """`sentence_ids` for a bare tokenizer's input: a sentence starts after each run of stops."""
    is_stop = torch.isin(select(input_ids, word_spans[..., 0]), input_ids.new_tensor(stop_token_ids))
    return functional.pad(is_stop[:, :-1] & ~is_stop[:, 1:], (1, 0)).cumsum(-1)


def _subwords_as_words(config: SentiTraceConfig, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
    """`word_spans` with a word for each token but padding, on either side, special ones and a pair's second text."""
    before, after = config.special_tokens
    is_real = attention_mask.bool()
    rank = is_real.cumsum(-1)
    is_word = is_real & (rank > before) & (rank <= rank[:, -1:] - after)
    if config.separator_token_id is not None:
        is_word &= (is_word & (input_ids == config.separator_token_id)).cumsum(-1) == 0
    # An empty text has only its special tokens to be read from.
    is_word = torch.where(is_word.any(-1, keepdim=True), is_word, is_real)
    is_word, positions = is_word.long().sort(dim=-1, descending=True, stable=True)
    return torch.stack([positions, positions + 1], -1) * is_word[..., None]


@dataclass
class WindowBatch:
    """The `forward` arguments with any window dimension folded into the batch, and the optional ones filled in.

    Attributes:
        texts: rows; the text that each row belongs to. None if each text is one row.
    """

    input_ids: torch.Tensor
    attention_mask: torch.Tensor
    word_spans: torch.Tensor
    sentence_ids: torch.Tensor
    token_type_ids: torch.Tensor | None = None
    node_spans: torch.Tensor | None = None
    node_children: torch.Tensor | None = None
    node_targets: torch.Tensor | None = None
    sentence_targets: torch.Tensor | None = None
    mask_weights: torch.Tensor | None = None
    opinion_targets: torch.Tensor | None = None
    texts: torch.Tensor | None = None

    @classmethod
    def build(cls, config: SentiTraceConfig, input_ids: torch.Tensor, **optional: torch.Tensor | None) -> "WindowBatch":
        """Check and complete the arguments of `forward`."""
        given = {name: value for name, value in optional.items() if value is not None}
        given["input_ids"] = input_ids
        if config.max_tokens is not None and input_ids.shape[-1] > config.max_tokens:
            raise InputError(
                f"The input has {input_ids.shape[-1]} tokens, but the encoder reads at most {config.max_tokens}. To "
                "read a text of any length, use the model's processor, or its 'sentiment-explanation' pipeline."
            )
        has_tree = "node_spans" in given and "node_children" in given
        has_part_of_tree = any(name in given for name in ("node_spans", "node_children", "node_targets"))
        if has_part_of_tree and not has_tree:
            raise InputError("A tree needs both node_spans and node_children, and node_targets needs a tree.")
        if config.problem != SINGLE_LABEL and "node_targets" in given and (given.pop("node_targets") != IGNORED).any():
            raise InputError(f"Phrases have one class each, so a model for {config.problem} cannot learn their labels.")
        if "attention_mask" not in given:
            padding = getattr(config.text_config, "pad_token_id", None)
            given["attention_mask"] = (input_ids != (-1 if padding is None else padding)).long()
        if input_ids.dim() == 3:
            is_window = given["attention_mask"].bool().any(-1)
            given = {name: value[is_window] for name, value in given.items()}
            given["texts"] = is_window.nonzero()[:, 0]
        if "word_spans" not in given:
            given["word_spans"] = _subwords_as_words(config, given["input_ids"], given["attention_mask"])
            if config.stop_token_ids and not has_tree:
                sentence_ids = _sentences_by_tokens(given["input_ids"], given["word_spans"], config.stop_token_ids)
                given.setdefault("sentence_ids", sentence_ids)
        given.setdefault("sentence_ids", torch.zeros_like(given["word_spans"][..., 0]))
        return cls(**given)

    @property
    def word_mask(self) -> torch.Tensor:
        """Which words are real: rows × words."""
        return span_widths(self.word_spans) > 0

    @property
    def word_tokens(self) -> torch.Tensor:
        """Which tokens each word covers: rows × words × tokens."""
        return span_mask(self.word_spans, self.input_ids.shape[-1])

    @property
    def token_mask(self) -> torch.Tensor:
        """Which tokens are the text's own, and neither special nor padding: rows × tokens."""
        return self.word_tokens.any(1)

    @property
    def sentence_edges(self) -> tuple[torch.Tensor, torch.Tensor]:
        """Which words open a sentence, and which close one: each rows × words."""
        sentences = self.sentence_ids.masked_fill(~self.word_mask, -1)
        changes = sentences[:, 1:] != sentences[:, :-1]
        return functional.pad(changes, (1, 0), value=True), functional.pad(changes, (0, 1), value=True)

    @property
    def sentence_spans(self) -> torch.Tensor:
        """Each sentence's words: rows × sentences × 2."""
        opens, _ = self.sentence_edges
        numbers = (opens.cumsum(-1) - 1).masked_fill(~self.word_mask, -1)
        sentences = torch.arange(int(numbers.max()) + 1, device=numbers.device)
        lengths = (numbers[:, None] == sentences[:, None]).sum(-1)
        ends = lengths.cumsum(-1)
        return torch.stack([ends - lengths, ends], -1) * (lengths > 0)[..., None]

    def for_rows(self, values: torch.Tensor) -> torch.Tensor:
        """Each row's value, from each text's."""
        return values if self.texts is None else values[self.texts]

    def text_logits(self, logits: torch.Tensor, log_weights: torch.Tensor | None, problem: str) -> torch.Tensor:
        """Each text's logits, from each row's. `log_weights` are the verdict head's, if the model has one."""
        if self.texts is None:
            return logits
        count = int(self.texts[-1]) + 1
        sizes = self.token_mask.sum(-1)
        if log_weights is None and problem == SINGLE_LABEL:
            return combine_windows(logits, sizes, self.texts, count)
        if log_weights is None:
            log_weights = sizes.log()
        return weigh_windows(logits, log_weights, self.texts, count)
