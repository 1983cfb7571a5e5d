"""Fits a model's effect head on unlabelled text. No prediction changes."""

import random
from collections.abc import Sequence
from typing import Any

import torch
from tqdm.auto import tqdm

from ...common.errors import InputError
from ...inference.deletion import predict_without, readings
from ...inference.predictor import Window, WindowReader, text_probabilities
from ...modeling.effect_head import word_states
from ...modeling.window_batch import WindowBatch
from .locator import fit_locator
from .optimizing import optimize, stack

HEAD_SIZE = 128
MIN_WINDOWS = 20
# The words' states are kept in memory: 4.6 kB a word for a base-sized encoder.
MAX_WORDS = 120_000
# Each window gets an equal share of the deletions, within these bounds.
_DELETIONS, _FEWEST_EACH, _MOST_EACH = 36_000, 6, 24
_RATE = 1e-3


def sample_windows(reader: WindowReader, texts: Sequence[str], seed: int) -> list[tuple[str, Window]]:
    """Windows of the distinct texts in a seeded order, each with its text, up to `MAX_WORDS` words."""
    distinct = list(dict.fromkeys(texts))
    chosen, words = [], 0
    for text in random.Random(seed).sample(distinct, len(distinct)):
        for window in reader.windows(text):
            chosen.append((text, window))
            if (words := words + len(window.words)) >= MAX_WORDS:
                return chosen
    if len(chosen) < MIN_WINDOWS:
        raise InputError(f"Fitting effects needs {MIN_WINDOWS} or more distinct texts, but there are {len(chosen)}.")
    return chosen


def measure_deletions(reader: WindowReader, windows: Sequence[tuple[str, Window]], batch_size: int, seed: int) -> None:
    """Run each window whole, and with random sets of up to half its words deleted.

    Its output is then "logits", "states" (words × 3 widths), "deleted" (words × sets), "changes" (sets × readings)
    and, for TraceNet, "tokens".
    """
    config, draws = reader.model.config, random.Random(seed)
    sets = min(max(_DELETIONS // len(windows), _FEWEST_EACH), _MOST_EACH)

    def keep(batch: WindowBatch, hidden_states: Sequence[torch.Tensor], _: torch.Tensor) -> dict[str, torch.Tensor]:
        return {"states": word_states(hidden_states, batch.word_tokens).half(), "tokens": hidden_states[-1].half()}

    ordered, step = sorted(windows, key=lambda item: item[1].size), 4 * batch_size
    for start in tqdm(range(0, len(ordered), step), "Deleting words"):
        chunk = ordered[start : start + step]
        reader.run((window for _, window in chunk), batch_size, keep)
        cases = [
            (text, window.words, draws.sample(range(len(window.words)), draws.randint(1, (len(window.words) + 1) // 2)))
            for text, window in chunk
            for _ in range(sets)
        ]
        without = predict_without(reader, cases, batch_size).split(sets)
        for index, (_, window) in enumerate(chunk):
            output, deleted = window.output, torch.zeros(len(window.words), sets)
            for column, (_, _, words) in enumerate(cases[index * sets : (index + 1) * sets]):
                deleted[words, column] = 1
            window.output = {
                "logits": output["logits"].float(),
                "states": output["states"][: len(window.words)].clone(),
                "deleted": deleted,
                "changes": readings(text_probabilities([window]) - without[index], config.label_values),
            }
            if config.model_type == "tracenet":
                window.output["tokens"] = output["tokens"][: len(window.features["input_ids"])].clone()


def fit_heads(model: Any, windows: Sequence[Window], seed: int) -> dict[str, float]:
    """Fit a new effect head, and TraceNet's last locator, on what `measure_deletions` left in the windows."""
    torch.manual_seed(seed)
    model.eval()._reset_effect_head(HEAD_SIZE)
    head, device = model.effect_head, model.device

    def effects_of(batch: list[Window]) -> torch.Tensor:
        states = stack(batch, "states", device)
        lengths = torch.tensor([len(window.words) for window in batch], device=device)
        is_word = torch.arange(states.shape[1], device=device) < lengths[:, None]
        return head(states, stack(batch, "logits", device).softmax(-1), is_word)

    def loss_of(batch: list[Window]) -> torch.Tensor:
        return (
            (stack(batch, "deleted", device).mT @ effects_of(batch) - stack(batch, "changes", device)).square().mean()
        )

    held_out = optimize(head, loss_of, windows, _RATE, seed)
    with torch.no_grad():
        explained = 1 - loss_of(held_out) / stack(held_out, "changes", device).square().mean().clamp(min=1e-12)
        for window in windows if model.config.model_type == "tracenet" else []:
            window.output["effects"] = effects_of([window])[0].cpu()
    if model.config.model_type == "tracenet":
        fit_locator(model, windows, seed)
    head.to(model.dtype).seal(model)
    return {"effects_windows": len(windows), "effects_explained_change": explained.item()}
