"""Writes a result, with the command, seed, hardware and versions that made it."""

import json
import os
import platform
import re
import shlex
import sys
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

import torch

_PACKAGES = ("sentitrace", "torch", "transformers")
_DECIMALS = 4


def _command() -> str:
    """What was typed. Under `python -m`, sys.argv has the module's file in place of its name."""
    module = sys.modules["__main__"].__spec__
    program = ["-m", module.name] if module else sys.argv[:1]
    return shlex.join(["python", *program, *sys.argv[1:]])


def _processor() -> str:
    details = Path("/proc/cpuinfo")
    if details.exists() and (name := re.search(r"model name\s*: (.*)", details.read_text())):
        return name[1]
    return platform.processor()


def _hardware() -> str:
    if torch.cuda.is_available():
        return torch.cuda.get_device_name()
    return f"{_processor()}, {os.cpu_count()} cores, {torch.get_num_threads()} thread(s)"


def _rounded(results: Mapping[str, object]) -> object:
    return json.loads(json.dumps(results), parse_float=lambda number: round(float(number), _DECIMALS))


def record(folder: Path, name: str, seed: int | None, results: Mapping[str, object]) -> None:
    """Save and print `results`. `seed` is None for a measurement that draws nothing."""
    entry = {
        "command": _command(),
        "seed": seed,
        "hardware": _hardware(),
        "versions": {package: version(package) for package in _PACKAGES},
        "results": _rounded(results),
    }
    text = json.dumps(entry, indent=2)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.json").write_text(text + "\n", encoding="utf-8")
    print(text)
