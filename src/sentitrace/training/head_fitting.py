"""The steps that fit heads on the frozen model, after any training.

Each head has a flag in `RunArguments.fits_heads`, a check in `check_head_data` and a step in `fit_heads`.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import torch

from ..loading.adapters import ADAPTER_FILE, read_lora
from .calibration import check_enough_labels, fit_temperature
from .heads.effects import check_enough_text, fit_effects
from .heads.opinions import check_marked_texts, fit_opinions
from .options import Options
from .outputs import report, save_model
from .run_arguments import RunArguments
from .run_data import RunData
from .run_model import RunModel
from .starting_model import starting_folder


def check_head_data(run: RunArguments, current: RunModel, data: RunData) -> None:
    """Refuse, before any training, data that a head could not be fitted on."""
    if run.calibrate:
        check_enough_labels(data.held_out)
    if run.fit_effects:
        check_enough_text(current.explainer(run.per_device_eval_batch_size).reader, data.passages)
    if data.marked or run.fit_opinions:
        check_marked_texts(data.marked)


def fit_heads(run: RunArguments, current: RunModel, data: RunData) -> None:
    """Fit each head that was asked for."""
    model = current.model
    tokenizer = current.processor.tokenizer
    batch_size = run.per_device_eval_batch_size
    if run.calibrate:
        with torch.autocast(model.device.type, torch.bfloat16, enabled=run.bf16):
            metrics = fit_temperature(current.explainer(batch_size), data.held_out)
        model._divide_logits(metrics["calibration_temperature"])
        _save_head(run, current, "calibration", metrics)
    if run.fit_opinions or data.own_opinions:
        marked = data.own_opinions or data.marked
        metrics = fit_opinions(model, tokenizer, marked, batch_size, run.seed, run.bf16, bool(data.own_opinions))
        _save_head(run, current, "opinions", metrics)
    if run.fit_effects:
        start = current.old_effects if run.do_train else None
        metrics = fit_effects(model, tokenizer, data.passages, batch_size, run.seed, run.bf16, start)
        _save_head(run, current, "effects", metrics)


def _save_head(run: RunArguments, current: RunModel, stage: str, metrics: Mapping[str, float]) -> None:
    """The results come last, so that their file means that the head is saved."""
    save_model(run, current)
    report(run, stage, metrics)


def prepare_untrained(options: Options, current: RunModel) -> RunModel:
    """For a run that only fits heads: check that it overwrites no other model, and find the model's LoRA factors."""
    source = starting_folder(options.model)
    out = Path(options.run.output_dir)
    starts_from_out = source.resolve() in (out.resolve(), out.resolve() / "adapter")
    is_in_place = starts_from_out and not (out / ADAPTER_FILE).exists()
    if (out / "config.json").exists() and not is_in_place:
        raise FileExistsError(f"{out} already holds a model. Choose another --output_dir.")
    return replace(current, lora=read_lora(out / "adapter" if is_in_place else source))
