"""Writes a result under results/, with the command, seed, hardware and versions that made it."""

import json
import os
import platform
import re
import shlex
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

RESULTS = Path(__file__).parent / "results"


def hardware() -> str:
    """The device that models run on."""
    if torch.cuda.is_available():
        return torch.cuda.get_device_name()
    details = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    return f"{name[1] if name else platform.processor()}, {os.cpu_count()} cores, {torch.get_num_threads()} thread(s)"


def record(name: str, seed: int | None, results: dict[str, Any]) -> None:
    """Save and print `results`. `seed` is None for a measurement that draws nothing."""
    entry = {
        "command": shlex.join(["python", *sys.argv]),
        "seed": seed,
        "hardware": hardware(),
        "versions": {package: version(package) for package in ("sentitrace", "torch", "transformers")},
        "results": json.loads(json.dumps(results), parse_float=lambda number: round(float(number), 4)),
    }
    text = json.dumps(entry, indent=2)
    path = RESULTS / f"{name}.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(text + "\n")
    print(text)
