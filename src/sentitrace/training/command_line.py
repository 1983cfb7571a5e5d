"""Makes plain flags of a command line and its file of arguments.

Nothing here imports transformers, so that a mistyped flag is refused at once.
"""

import ast
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields
from difflib import get_close_matches
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import yaml

from ..common.errors import InputError
from ..tables.decoding import decode, read_bytes
from .arguments import RUN_HELP, DataArguments, ModelArguments
from .script_arguments import IDLE_FLAGS, RENAMED_FLAGS, ScriptArguments

MAX_FILE_BYTES = 1_000_000
_FILE_SUFFIXES = (".json", ".yaml", ".yml")
_HELP_FLAGS = ("help", "help_all")
_NOTHING = (None, "", "~", "null")


@cache
def trainer_flags() -> frozenset[str] | None:
    """The fields of the installed `TrainingArguments`, read from its source. None if that does not show them all."""
    spec = find_spec("transformers")
    path = Path(str(spec and spec.origin)).with_name("training_args.py")
    if not path.is_file():
        return None
    for node in ast.parse(path.read_bytes()).body:
        if isinstance(node, ast.ClassDef) and node.name == "TrainingArguments" and not node.bases:
            return frozenset(ast.unparse(line.target) for line in node.body if isinstance(line, ast.AnnAssign))
    return None


def flag_name(word: str) -> str | None:
    """The name in a word such as "--max-steps=5"; None if the word is a value."""
    flag = word.partition("=")[0]
    return flag[2:].replace("-", "_") if flag.startswith("--") and " " not in flag and flag != "--" else None


def plain_flags(argv: Sequence[str]) -> list[str]:
    """The flags of any file that comes first, and then the others, each under its whole, present name."""
    words = list(argv)
    if words and not words[0].startswith("-") and words[0].lower().endswith(_FILE_SUFFIXES):
        words = [*_read_file(Path(words[0])), *words[1:]]
    plain = []
    for word in words:
        if name := flag_name(word):
            _, equals, value = word.partition("=")
            word = f"--{_whole_name(name)}{equals}{value}"
        plain.append(word)
    return plain


def _whole_name(name: str) -> str:
    """A flag may be cut short. The stock scripts' flags give way to the others, so they make no start ambiguous."""
    of_trainer = trainer_flags()
    main = {*(item.name for item in fields(ModelArguments) + fields(DataArguments)), *RUN_HELP, *(of_trainer or ())}
    of_scripts = {*(item.name for item in fields(ScriptArguments)), *IDLE_FLAGS, *RENAMED_FLAGS}
    known = {*main, *of_scripts, *_HELP_FLAGS}
    if name in known or name.removeprefix("no_") in known or of_trainer is None:
        return RENAMED_FLAGS.get(name, name)
    for names in (main, {f"no_{flag}" for flag in main}, of_scripts):
        if whole := _completed(name, names):
            return RENAMED_FLAGS.get(whole, whole)
    similar = get_close_matches(name, known, n=1)
    advice = f"Did you mean --{similar[0]}?" if similar else "--help lists the options."
    raise InputError(f"There is no option --{name}. {advice}")


def _completed(start: str, names: Collection[str]) -> str | None:
    found = sorted(name for name in names if name.startswith(start))
    if len(found) > 1:
        raise InputError(f"--{start} could be {' or '.join(f'--{name}' for name in found)}.")
    return found[0] if found else None


def _read_file(path: Path) -> list[str]:
    data = read_bytes(path)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path} has {len(data):,} bytes; the limit for a file of arguments is {MAX_FILE_BYTES:,}.")
    text = decode(data, path, None)
    try:
        # This loader leaves every value as text, so that "save_strategy: no" does not become false.
        settings = json.loads(text) if path.suffix.lower() == ".json" else yaml.load(text, yaml.BaseLoader)
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} cannot be read: {' '.join(str(error).split())}") from error
    if not isinstance(settings, dict):
        raise InputError(f"{path} must hold the options' names and values, such as do_train and true.")
    words = []
    for name, value in settings.items():
        words += _as_flag(name.lstrip("-"), value, path)
    return words


def _as_flag(name: str, value: object, path: Path) -> list[str]:
    if not isinstance(value, list | dict):
        return [] if value in _NOTHING else [f"--{name}={value}"]
    if any(isinstance(item, list | dict) for item in (value.values() if isinstance(value, dict) else value)):
        raise InputError(f"{path}: the lists and objects in {name} are nested too deeply.")
    if isinstance(value, dict):
        return [f"--{name}={_as_one_word(name, value)}"]
    if name in ("label_order", "remove_splits", "text_column_names"):
        return [f"--{name}={','.join(map(str, value))}"]
    return [f"--{name}", *map(str, value)] if value else []


def _as_one_word(name: str, settings: Mapping[str, object]) -> str:
    if name in ("class_weights", "config_overrides"):
        return ",".join(f"{key}={value}" for key, value in settings.items())
    # Trainer turns the numbers in such an object back from text.
    return json.dumps(settings)
