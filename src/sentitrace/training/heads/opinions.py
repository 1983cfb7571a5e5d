"""Teaches a model's opinion head from marked texts: their topics, their windows, and the fit on a frozen model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from ...common.errors import InputError
from ...common.label_values import SIDES
from ...corpora.marked_texts import Mark, MarkedText
from ...modeling.modeling_base import SentiTracePreTrainedModel
from ...modeling.opinion_loss import opinion_loss
from ...modeling.spans import word_states
from ...tokenization_tree.features import IGNORED
from ...tokenization_tree.text_reader import TextReader, Tokenizer
from ...tokenization_tree.trees import Span
from ...tokenization_tree.windows import Window
from .frozen_states import encode_windows
from .optimizing import optimize, stack

HEAD_SIZE = 256
MIN_OPINIONS = 20
# The words' states are kept in memory: 4.6 kB a word for a base-sized encoder.
MAX_WORDS = 2_000_000
# Topics that are rarer than this, or stand only once, teach the head instead what a matter without a name looks like.
_RAREST_TOPIC = 1 / 2000
# A row of `opinion_targets` that says only that its window is marked.
_NO_OPINION = [0, 0, 0, 0, IGNORED, IGNORED]
# A head that has learned already takes smaller steps, so that a few hundred texts do not undo it.
_NEW_RATE, _LEARNED_RATE = 2.5e-3, 5e-4
# This many texts can teach a head anew.
_MANY_TEXTS = 10_000
_STEPS, _MOST_EPOCHS = 3800, 40
_REFIT_STEPS = 300


@dataclass(frozen=True)
class MarkedWindow:
    """A window, and its `opinion_targets` as the models' `forward` takes them."""

    window: Window
    opinion_targets: list[list[int]]


@dataclass(frozen=True)
class _Example:
    states: torch.Tensor
    sentence_ids: torch.Tensor
    opinion_targets: torch.Tensor

    def __len__(self) -> int:
        return len(self.states)


def check_marked_texts(texts: Sequence[MarkedText]) -> None:
    """Refuse texts that are too few, or too many, to learn from."""
    count = 0
    for marked in texts:
        count += sum(mark.expression is not None for mark in marked.marks)
    if count < MIN_OPINIONS or sum(bool(marked.marks) for marked in texts) < 2:
        raise InputError(
            f"Learning opinions needs {MIN_OPINIONS} or more expressions, in several texts, but there are {count}."
        )
    words = sum(len(marked.text.split()) for marked in texts)
    if words > MAX_WORDS:
        raise InputError(f"The marked texts have {words:,} words; the limit is {MAX_WORDS:,}.")


def choose_topics(texts: Sequence[MarkedText]) -> list[str]:
    """The topics that are common enough to learn, in alphabetical order."""
    counts = Counter[str]()
    for marked in texts:
        counts.update(mark.topic for mark in marked.marks if mark.topic)
    return sorted(topic for topic, count in counts.items() if count >= max(2, _RAREST_TOPIC * counts.total()))


def prepare_head(model: SentiTracePreTrainedModel, texts: Sequence[MarkedText]) -> None:
    """Give a model a head for the texts' topics. It starts from any head that the model has.

    If the texts have no topics, that head keeps its own.
    """
    old_head = model.opinion_head
    old_topics = list(model.config.topics)
    topics = choose_topics(texts) or old_topics
    head = model._new_opinion_head(model.config.opinion_head_size or HEAD_SIZE, topics)
    if old_head is None:
        return
    # The last row of each topic layer is that of a matter without a name.
    old_rows = {topic: row for row, topic in enumerate([*old_topics, ""])}
    weights = head.state_dict()
    for name, old_tensor in old_head.state_dict().items():
        if "_topics." not in name:
            weights[name].copy_(old_tensor)
            continue
        for row, topic in enumerate([*topics, ""]):
            if topic in old_rows:
                weights[name][row] = old_tensor[old_rows[topic]]


def mark_windows(reader: TextReader, texts: Sequence[MarkedText], topics: Sequence[str]) -> list[MarkedWindow]:
    """The texts' windows. An opinion goes with its expression, and has no target there if that is in another."""
    classes = {topic: index for index, topic in enumerate(topics)}
    marked_windows = []
    for marked in texts:
        for window in reader.windows(marked.text):
            rows = []
            for mark in marked.marks:
                if _words_under(window, mark.expression or mark.target) != (0, 0):
                    spans = [*_words_under(window, mark.expression), *_words_under(window, mark.target)]
                    rows.append([*spans, SIDES.index(mark.side), _topic_class(mark, classes)])
            marked_windows.append(MarkedWindow(window, rows or [_NO_OPINION]))
    return marked_windows


def _words_under(window: Window, span: Span | None) -> Span:
    """The range of a window's words that a span of characters touches; (0, 0) if none."""
    if span is None or span[1] <= window.words[0][0] or window.words[-1][1] <= span[0]:
        return 0, 0
    touched = [index for index, (start, end) in enumerate(window.words) if start < span[1] and span[0] < end]
    return (touched[0], touched[-1] + 1) if touched else (0, 0)


def _topic_class(mark: Mark, classes: dict[str, int]) -> int:
    """A rare topic is a matter without a name, but only where there is a target to name it by."""
    if mark.topic in classes:
        return classes[mark.topic]
    return len(classes) if mark.topic and mark.target else IGNORED


def fit_opinions(
    model: SentiTracePreTrainedModel,
    tokenizer: Tokenizer,
    texts: Sequence[MarkedText],
    batch_size: int,
    seed: int,
    bf16: bool = False,
    is_refit: bool = False,
) -> dict[str, float]:
    """Fit the opinion head, and nothing else. Returns the figures of the fit.

    A refit only follows a changed encoder. It is short, and keeps the topics that its texts lack.
    """
    check_marked_texts(texts)
    torch.manual_seed(seed)
    is_new = model.opinion_head is None or (len(texts) >= _MANY_TEXTS and not is_refit)
    rate = _NEW_RATE if is_new else _LEARNED_RATE
    prepare_head(model.eval(), [] if is_refit else texts)
    head = model.opinion_head
    assert head is not None
    device = model.device
    marked_windows = mark_windows(TextReader(tokenizer, model.config.window_size), texts, model.config.topics)
    if len(marked_windows) < 2:
        raise InputError("Learning opinions needs several marked texts that hold more than markup.")
    with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
        states = encode_windows(model, [marked.window for marked in marked_windows], batch_size, word_states)
    examples = []
    for marked, window_states in zip(marked_windows, states, strict=True):
        sentence_ids = torch.tensor(marked.window.sentence_ids)
        examples.append(_Example(window_states, sentence_ids, torch.tensor(marked.opinion_targets)))

    def loss_of(batch: list[_Example]) -> torch.Tensor:
        word_mask = stack((torch.ones(len(example), dtype=torch.bool) for example in batch), device)
        sentence_ids = stack((example.sentence_ids for example in batch), device)
        with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
            logits = head(stack((example.states for example in batch), device), word_mask, sentence_ids)
        # Padding with zeros adds opinions that have no spans, and so no loss.
        return opinion_loss(logits, stack((example.opinion_targets for example in batch), device), word_mask)

    steps = _REFIT_STEPS if is_refit else _STEPS
    held_out = optimize(head.float(), loss_of, examples, rate, seed, steps=steps, most_epochs=_MOST_EPOCHS)
    with torch.no_grad():
        loss = loss_of(held_out[:256]).item()
    head.to(model.dtype).record_fit(model)
    return {"opinions_windows": len(examples), "opinions_topics": len(model.config.topics), "opinions_loss": loss}
