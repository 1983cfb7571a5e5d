"""Chooses the training settings that the user left open."""

import math

from ..configuration.configuration_base import SentiTraceConfig
from ..configuration.configuration_word_vectors import WordVectorsConfig
from ..corpora.tasks import task_measure
from .options import Options
from .run_arguments import RunArguments

_SMALL_ENCODER_WIDTH = 512
_SMALL_DATA = 4000
_ENOUGH_STEPS = 300
_VECTORS_RATE = 1e-3
_PAPER_ON_VECTORS = {"per_device_train_batch_size": 64, "num_train_epochs": 10}
_SENTIBERT_PAPER = {"learning_rate": 2e-5, "per_device_train_batch_size": 32, "num_train_epochs": 3}
_TRACENET_PAPER = {"learning_rate": 2e-5, "per_device_train_batch_size": 16, "num_train_epochs": 10}


def _fill(arguments: RunArguments, **defaults: object) -> None:
    for name, value in defaults.items():
        if getattr(arguments, name) is None:
            setattr(arguments, name, value)


def choose_defaults(options: Options, config: SentiTraceConfig, example_count: int) -> None:
    """Fill in the fields of `options.run` that are None. The first value that a field is given stands."""
    run = options.run
    follows_paper = options.model.preset == "paper"
    if isinstance(config.text_config, WordVectorsConfig):
        _fill(run, learning_rate=_VECTORS_RATE)
        if follows_paper:
            _fill(run, **_PAPER_ON_VECTORS)
    if follows_paper:
        paper = _TRACENET_PAPER if config.layer_count else _SENTIBERT_PAPER
        _fill(run, **paper)
        _fill(run, head_learning_rate=run.learning_rate)
    if options.data.extra_files:
        _fill(run, metric_for_best_model="joint_accuracy")
    full_rate = 2e-4 if config.text_config.hidden_size <= _SMALL_ENCODER_WIDTH else 2e-5
    _fill(
        run,
        learning_rate=6e-4 if options.model.lora_rank else full_rate,
        head_learning_rate=1e-3,
        per_device_train_batch_size=16 if example_count < _SMALL_DATA else 32,
        metric_for_best_model=task_measure(options.data.task_name),
    )
    steps_per_epoch = example_count / (run.train_batch_size * run.gradient_accumulation_steps * run.world_size)
    enough_epochs = math.ceil(_ENOUGH_STEPS / steps_per_epoch)
    _fill(run, num_train_epochs=min(max(3, enough_epochs), 8))
