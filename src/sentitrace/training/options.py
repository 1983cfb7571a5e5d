"""Reads a run's command line."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NoReturn

from transformers import HfArgumentParser

from ..common.errors import InputError
from .arguments import DataArguments, ModelArguments
from .run_arguments import RunArguments


@dataclass(frozen=True)
class Options:
    """A run's three groups of arguments, and the command line that gave them."""

    model: ModelArguments
    data: DataArguments
    run: RunArguments
    argv: tuple[str, ...]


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


def parse_options(argv: Sequence[str]) -> Options:
    """Parse the flags, and refuse a run that has nothing to do."""
    parser = _Parser(
        (ModelArguments, DataArguments, RunArguments),
        prog="sentitrace train",
        usage="%(prog)s [options]",
        description="The training program: train, fit effects and opinions, validate and predict.",
    )
    with blaming_options():
        model, data, run = parser.parse_args_into_dataclasses(list(argv), look_for_args_file=False)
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
    return Options(model, data, run, tuple(argv))
