"""Chooses the training settings that the user left open."""

import math

from ..common.errors import InputError
from ..common.problems import SINGLE_LABEL
from ..configuration.configuration_base import SentiTraceConfig
from ..corpora.tasks import task_measure
from ..evaluation.problem_metrics import ERRORS, MEASURES
from .options import Options
from .presets import VECTORS, paper_preset
from .run_arguments import RunArguments

_SMALL_ENCODER_WIDTH = 512
_SMALL_DATA = 4000
_ENOUGH_STEPS = 300
_VECTORS_RATE = 1e-3


def _fill(arguments: RunArguments, **defaults: object) -> None:
    for name, value in defaults.items():
        if getattr(arguments, name) is None:
            setattr(arguments, name, value)


def choose_defaults(options: Options, config: SentiTraceConfig, example_count: int) -> None:
    """Fill in the fields of `options.run` that the user did not give. The first value that a field is given stands."""
    run = options.run
    encoder_type = config.text_config.model_type
    if options.model.preset:
        for name, value in paper_preset(config.model_type, encoder_type, options.task).training.items():
            if not options.is_given(name):
                setattr(run, name, value)
        _fill(run, head_learning_rate=run.learning_rate)
    if encoder_type == VECTORS:
        _fill(run, learning_rate=_VECTORS_RATE)
    _choose_measure(options, config.problem)
    full_rate = 2e-4 if config.text_config.hidden_size <= _SMALL_ENCODER_WIDTH else 2e-5
    _fill(
        run,
        learning_rate=6e-4 if options.model.lora_rank else full_rate,
        head_learning_rate=1e-3,
        per_device_train_batch_size=16 if example_count < _SMALL_DATA else 32,
    )
    steps_per_epoch = example_count / (run.train_batch_size * run.gradient_accumulation_steps * run.world_size)
    enough_epochs = math.ceil(_ENOUGH_STEPS / steps_per_epoch)
    _fill(run, num_train_epochs=min(max(3, enough_epochs), 8))


def check_measure(options: Options, problem: str) -> None:
    """Refuse a --metric_name that this kind of problem does not have."""
    # EmoInt's is of its own four classes.
    known = [name for name in MEASURES[problem] if name != "mean_pearson" or "emoint" in str(options.task)]
    if options.script.metric_name and options.measure not in known:
        raise InputError(f"--metric_name is {options.script.metric_name}, but {problem} has {', '.join(known)}.")


def _choose_measure(options: Options, problem: str) -> None:
    """The one that chooses the best checkpoint."""
    run = options.run
    usual = task_measure(options.data.task_name) if problem == SINGLE_LABEL else MEASURES[problem][0]
    if options.data.extra_files:
        usual = "joint_accuracy"
    _fill(run, metric_for_best_model=options.measure or usual)
    if not options.is_given("greater_is_better"):
        run.greater_is_better = str(run.metric_for_best_model).removeprefix("eval_") not in ERRORS
