"""Fits a model's effect head on unlabelled text. No prediction changes."""

import random
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import torch
from tqdm.auto import tqdm

from ...common.errors import InputError
from ...inference.deletion import predict_without, readings
from ...inference.predictor import Predictor
from ...modeling.modeling_base import SentiTracePreTrainedModel
from ...modeling.spans import word_states
from ...modeling.torch_backend import TorchBackend
from ...tokenization_tree.text_reader import TextReader, Tokenizer
from ...tokenization_tree.texts import Passage, as_passage
from ...tokenization_tree.windows import Window
from .frozen_states import encode_windows
from .locator import fit_locator, supporting
from .optimizing import optimize, stack

HEAD_SIZE = 128
MIN_WINDOWS = 20
# The words' states are kept in memory: 4.6 kB a word for a base-sized encoder.
MAX_WORDS = 120_000
# Each window gets an equal share of the deletions, within these bounds.
_DELETIONS, _FEWEST_EACH, _MOST_EACH = 36_000, 6, 24
_CLAUSE_SHARE = 0.4
_LONGEST_MARK = 3
_RATE = 1e-3


@dataclass(frozen=True)
class _Measured:
    """A window, and what deleting some sets of its words does to its prediction.

    Attributes:
        probabilities: classes; the whole window's.
        states: words × 3 widths.
        deleted: words × sets; 1 where a set holds the word.
        changes: sets × readings.
    """

    window: Window
    probabilities: torch.Tensor
    states: torch.Tensor
    deleted: torch.Tensor
    changes: torch.Tensor

    def __len__(self) -> int:
        return len(self.window.words)


def check_enough_text(reader: TextReader, texts: Sequence[str | Passage]) -> None:
    """Refuse texts that are too few to fit effects on."""
    count = 0
    for text in dict.fromkeys(texts):
        count += len(reader.windows(*as_passage(text)))
        if count >= MIN_WINDOWS:
            return
    raise InputError(f"Fitting effects needs {MIN_WINDOWS} or more distinct texts, but there are {count}.")


def fit_effects(
    model: SentiTracePreTrainedModel,
    tokenizer: Tokenizer,
    texts: Sequence[str | Passage],
    batch_size: int,
    seed: int,
    bf16: bool = False,
    start: Mapping[str, torch.Tensor] | None = None,
) -> dict[str, float]:
    """Fit a new effect head, and TraceNet's last locator. Returns the figures of the fit.

    `bf16` measures the deletions in that precision. The heads are always fitted in the model's own. The head
    starts from those weights of `start` that fit it, which saves a small data set from teaching it everything.
    """
    predictor = Predictor(TorchBackend(model.eval()), tokenizer, batch_size)
    check_enough_text(predictor.reader, texts)
    with torch.autocast(model.device.type, torch.bfloat16, enabled=bf16):
        examples = _measure_deletions(model, predictor, _sample_windows(predictor.reader, texts, seed), seed)

    torch.manual_seed(seed)
    head = model._new_effect_head(HEAD_SIZE)
    for name, tensor in head.state_dict().items():
        if start and start[name].shape == tensor.shape:
            tensor.copy_(start[name])
    device = model.device

    def effects_of(batch: list[_Measured]) -> torch.Tensor:
        states = stack((example.states for example in batch), device)
        is_word = stack((torch.ones(len(example), dtype=torch.bool) for example in batch), device)
        return head(states, stack((example.probabilities for example in batch), device), is_word)

    def loss_of(batch: list[_Measured]) -> torch.Tensor:
        deleted = stack((example.deleted for example in batch), device)
        changes = stack((example.changes for example in batch), device)
        return (deleted.mT @ effects_of(batch) - changes).square().mean()

    held_out = optimize(head, loss_of, examples, _RATE, seed)
    with torch.no_grad():
        mean_square = stack((example.changes for example in held_out), device).square().mean()
        explained = 1 - loss_of(held_out) / mean_square.clamp(min=1e-12)
    if predictor.info.layer_count:
        supports = []
        for example in examples:
            effects = effects_of([example])[0].detach().cpu()
            supports.append(supporting(effects, example.probabilities, predictor.info.label_values))
        fit_locator(model, [example.window for example in examples], supports, batch_size, seed)
    head.to(model.dtype).record_fit(model)
    return {"effects_windows": len(examples), "effects_explained_change": explained.item()}


def _sample_windows(reader: TextReader, texts: Sequence[str | Passage], seed: int) -> list[Window]:
    """Windows of the distinct texts in a seeded order, up to `MAX_WORDS` words."""
    distinct = list(dict.fromkeys(texts))
    chosen = []
    word_count = 0
    for text in random.Random(seed).sample(distinct, len(distinct)):
        for window in reader.windows(*as_passage(text)):
            chosen.append(window)
            word_count += len(window.words)
            if word_count >= MAX_WORDS:
                return chosen
    return chosen


def _measure_deletions(
    model: SentiTracePreTrainedModel, predictor: Predictor, windows: Sequence[Window], seed: int
) -> list[_Measured]:
    """Run each window whole, and with sets of its words deleted."""
    draws = random.Random(seed)
    set_count = min(max(_DELETIONS // len(windows), _FEWEST_EACH), _MOST_EACH)
    by_size = sorted(range(len(windows)), key=lambda index: windows[index].size)
    step = 4 * predictor.batch_size
    measured: dict[int, _Measured] = {}
    for start in tqdm(range(0, len(by_size), step), "Deleting words"):
        indices = by_size[start : start + step]
        chunk = [windows[index] for index in indices]
        word_sets = [draw_sets(window, set_count, draws) for window in chunk]
        measured.update(zip(indices, _measure(model, predictor, chunk, word_sets), strict=True))
    return [measured[index] for index in range(len(windows))]


def _clauses(window: Window) -> list[list[int]]:
    """The words of each stretch that ends in a punctuation mark or with its sentence."""
    sentence_starts = {first for first, _ in window.sentences}
    clauses: list[list[int]] = []
    follows_mark = False
    for index, (start, end) in enumerate(window.words):
        is_mark = unicodedata.category(window.text[end - 1]).startswith("P") and end - start <= _LONGEST_MARK
        if index in sentence_starts or (follows_mark and not is_mark):
            clauses.append([])
        clauses[-1].append(index)
        follows_mark = is_mark
    return clauses


def draw_sets(window: Window, set_count: int, draws: random.Random) -> list[list[int]]:
    """Sets of words to delete, of every size: scattered words, or whole clauses.

    Each comes with its complement. The two together say much more than two unrelated sets (Covert and Lee, 2021).
    """
    words = [[index] for index in range(len(window.words))]
    clauses = _clauses(window)
    sets = []
    for _ in range(set_count // 2):
        units = clauses if len(clauses) > 1 and draws.random() < _CLAUSE_SHARE else words
        shuffled = draws.sample(units, len(units))
        cut = draws.randint(1, max(1, len(units) - 1))
        sets += [list(chain.from_iterable(shuffled[:cut])), list(chain.from_iterable(shuffled[cut:]))]
    return sets


def _measure(
    model: SentiTracePreTrainedModel, predictor: Predictor, windows: list[Window], word_sets: list[list[list[int]]]
) -> list[_Measured]:
    deletions = []
    for window, sets in zip(windows, word_sets, strict=True):
        deletions += [(window, words) for words in sets]
    without = predict_without(predictor, deletions).reshape(len(windows), len(word_sets[0]), -1)
    outputs = predictor.run(windows)
    states = encode_windows(model, windows, predictor.batch_size, word_states)
    measured = []
    for row, window in enumerate(windows):
        deleted = torch.zeros(len(window.words), len(word_sets[row]))
        for column, words in enumerate(word_sets[row]):
            deleted[words, column] = 1
        probabilities = outputs[row].probabilities
        changes = torch.tensor(readings(probabilities - without[row], predictor.info.label_values)).float()
        measured.append(_Measured(window, torch.tensor(probabilities), states[row], deleted, changes))
    return measured
