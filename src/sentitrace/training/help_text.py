"""What `sentitrace train --help` prints. Nothing here imports transformers, so that it answers at once."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import Field, fields

from .arguments import RUN_HELP, DataArguments, ModelArguments
from .script_arguments import ScriptArguments


def _descriptions(options: Iterable[Field]) -> dict[str, str]:
    descriptions = {}
    for item in options:
        choices = [f"[{choice}]" for choice in item.metadata.get("choices", [])]
        descriptions[item.name] = " ".join([*choices, item.metadata["help"]])
    return descriptions


def _lines(descriptions: Mapping[str, str]) -> Iterator[str]:
    for name, text in descriptions.items():
        yield textwrap.fill(text, 100, initial_indent=f"  --{name:<26}", subsequent_indent=" " * 30)


def short_help(program: str) -> str:
    """Our own options, the commonest of `TrainingArguments`, and those of the stock scripts."""
    lines = [
        f"Usage: {program} --model_type TYPE --model_name_or_path MODEL DATA --do_train --output_dir OUT",
        f"       {program} ARGUMENTS.json|.yaml [more options]",
        "",
        *_lines(_descriptions(fields(ModelArguments) + fields(DataArguments)) | RUN_HELP),
        "",
        "As in run_glue.py and run_classification.py:",
        *_lines(_descriptions(fields(ScriptArguments))),
        "",
        "Every transformers TrainingArguments flag works too; --help-all lists them.",
    ]
    return "\n".join(lines)
