"""Chooses the training settings that the user left open."""

import math
from typing import Any

from ..configuration.configuration_word_vectors import WordVectorsConfig
from ..corpora.tasks import task_measure
from .arguments import DataArguments, ModelArguments
from .run_arguments import RunArguments

_SMALL_ENCODER_WIDTH = 512
_SMALL_DATA = 4000
_ENOUGH_STEPS = 300
_VECTORS_RATE = 1e-3
_PAPER_ON_VECTORS = {"per_device_train_batch_size": 64, "num_train_epochs": 10}
_PAPER = {
    "plain": {"learning_rate": 2e-5, "per_device_train_batch_size": 32, "num_train_epochs": 3},
    "sentibert": {"learning_rate": 2e-5, "per_device_train_batch_size": 32, "num_train_epochs": 3},
    "tracenet": {"learning_rate": 2e-5, "per_device_train_batch_size": 16, "num_train_epochs": 10},
}


def _fill(arguments: RunArguments, **defaults: Any) -> None:
    for name, value in defaults.items():
        if getattr(arguments, name) is None:
            setattr(arguments, name, value)


def choose_defaults(run: RunArguments, model: ModelArguments, data: DataArguments, config: Any, examples: int) -> None:
    """Fill in the fields of `run` that are None, for a model with `config` and so many training examples."""
    if config.text_config.model_type == WordVectorsConfig.model_type:
        _fill(run, learning_rate=_VECTORS_RATE, **(_PAPER_ON_VECTORS if model.preset else {}))
    if model.preset == "paper":
        _fill(run, **_PAPER[config.model_type])
        _fill(run, head_learning_rate=run.learning_rate)
    full_rate = 2e-4 if config.text_config.hidden_size <= _SMALL_ENCODER_WIDTH else 2e-5
    if data.extra_files:
        _fill(run, metric_for_best_model="joint_accuracy")
    _fill(
        run,
        learning_rate=6e-4 if model.lora_rank else full_rate,
        head_learning_rate=1e-3,
        per_device_train_batch_size=16 if examples < _SMALL_DATA else 32,
        metric_for_best_model=task_measure(data.task_name),
    )
    steps = examples / (run.train_batch_size * run.gradient_accumulation_steps * run.world_size)
    _fill(run, num_train_epochs=min(max(3, math.ceil(_ENOUGH_STEPS / steps)), 8))
