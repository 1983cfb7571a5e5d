"""Reads a run's command line."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NoReturn

from transformers import HfArgumentParser

from ..common.errors import InputError
from ..common.problems import PROBLEM_TYPES
from .arguments import DataArguments, ModelArguments
from .command_line import flag_name, plain_flags
from .run_arguments import RunArguments
from .script_arguments import GLUE_TASKS, IDLE_FLAGS, ScriptArguments, take_glue_task

logger = logging.getLogger(__name__)

# Other names that the `evaluate` library has for our measures.
_MEASURE_NAMES = {"pearsonr": "pearson"}


@dataclass(frozen=True)
class Options:
    """A run's groups of arguments, and the command line that gave them."""

    model: ModelArguments
    data: DataArguments
    run: RunArguments
    script: ScriptArguments
    argv: tuple[str, ...]
    glue_task: str | None = None

    @property
    def task(self) -> str | None:
        """The --task_name, whether ours or GLUE's."""
        return self.data.task_name or self.glue_task

    @property
    def measure(self) -> str | None:
        """The measure that the user has asked for, or else that of their GLUE task."""
        name = self.script.metric_name or self.run.metric_for_best_model or GLUE_TASKS.get(self.glue_task or "")
        return name and _MEASURE_NAMES.get(name, name).removeprefix("eval_")

    def is_given(self, name: str) -> bool:
        """Whether the user gave this flag."""
        return name in map(flag_name, self.argv)


class _Parser(HfArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message)


@contextmanager
def blaming_options() -> Iterator[None]:
    """For a library's call that checks the user's options: its ValueError is the user's mistake."""
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(str(error)) from error


def _without_idle(flags: Sequence[str]) -> list[str]:
    """Leave out, with a note, the stock scripts' flags that have no meaning here, and their values."""
    kept = []
    is_idle = False
    for word in flags:
        if name := flag_name(word):
            reason = IDLE_FLAGS.get(name.removeprefix("no_"))
            is_idle = reason is not None
            if is_idle:
                logger.warning("--%s has no effect here: %s.", name, reason)
        if not is_idle:
            kept.append(word)
    return kept


def _take_problem_type(model: ModelArguments, data: DataArguments) -> None:
    """It is a field of the config, but the data is read by it before there is one."""
    others = []
    for item in model.config_overrides.split(",") if model.config_overrides else []:
        name, _, value = map(str.strip, item.partition("="))
        if name != "problem_type":
            others.append(item)
        elif value in PROBLEM_TYPES and data.problem_type in (None, value):
            data.problem_type = value
        else:
            raise InputError(f"Give one problem_type, of {', '.join(PROBLEM_TYPES)}.")
    model.config_overrides = ",".join(others) or None


def parse_options(argv: Sequence[str]) -> Options:
    """Parse the flags, and refuse a run that has nothing to do."""
    parser = _Parser(
        (ModelArguments, DataArguments, RunArguments, ScriptArguments),
        prog="sentitrace train",
        usage="%(prog)s [options]",
        description="The training program: train, fit effects and opinions, validate and predict.",
    )
    flags = plain_flags(argv)
    with blaming_options():
        model, data, run, script = parser.parse_args_into_dataclasses(_without_idle(flags), look_for_args_file=False)
    _take_problem_type(model, data)
    glue_task = take_glue_task(data)
    script.apply(model, data)
    if not (run.changes_model or run.do_eval or run.do_predict):
        raise InputError(
            "There is nothing to do. Give --do_train, --calibrate, --fit_effects, --fit_opinions, --do_eval or "
            "--do_predict."
        )
    if bool(data.teacher) != bool(data.unlabelled_files) or (data.teacher and not run.do_train):
        raise InputError("--teacher, --unlabelled_files and --do_train go together.")
    if model.freeze_encoder and (model.lora_rank or not run.do_train):
        raise InputError("--freeze_encoder goes with --do_train, and leaves nothing for --lora_rank to adapt.")
    if run.fit_opinions and not (data.opinion_files or data.teacher):
        raise InputError("--fit_opinions needs --opinion_files.")
    if data.opinion_files and not (run.do_train or run.fit_opinions):
        raise InputError("--opinion_files go with --do_train or --fit_opinions.")
    return Options(model, data, run, script, tuple(flags), glue_task)
