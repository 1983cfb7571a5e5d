"""Writes the code that lets a checkpoint load where sentitrace is not installed.

The stock copier follows only `from .sibling import X`, so the travelling packages are copied flat instead.
"""

import os
import re
from pathlib import Path

ENTRY_MODULE = "auto_sentitrace"
TRAVELLING_PACKAGES = ("common", "configuration", "inference", "modeling", "tokenization_tree")
BASELINE_MODULES = ("composition_baselines", "configuration_plain", "modeling_plain")
_RELATIVE_IMPORT = re.compile(r"^(\s*)from (?:\.\.\w+)?\.(\w+) import", re.MULTILINE)


def _read_module(name: str) -> str:
    here = Path(__file__).parent
    # Code that was itself loaded from a checkpoint lies flat, in `here`.
    for folder in (here, *(here.parent / package for package in TRAVELLING_PACKAGES)):
        if (path := folder / f"{name}.py").is_file():
            return path.read_text(encoding="utf-8")
    raise FileNotFoundError(f"The module {name}.py, which every checkpoint carries, is missing from {here}.")


def _imports_baseline(line: str) -> bool:
    match = _RELATIVE_IMPORT.match(line)
    return match is not None and match[2] in BASELINE_MODULES


def write_checkpoint_code(directory: str | os.PathLike[str], with_baselines: bool | None = None) -> None:
    """Copy the entry module, and every module that it imports, into `directory`.

    The papers' baselines go only with a model that is one. A caller that cannot know leaves them as it finds them.
    """
    target = Path(directory)
    target.mkdir(parents=True, exist_ok=True)
    if with_baselines is None:
        with_baselines = (target / f"{BASELINE_MODULES[0]}.py").exists()
    entry_lines = _read_module(ENTRY_MODULE).splitlines(keepends=True)
    entry = "".join(line for line in entry_lines if with_baselines or not _imports_baseline(line))
    sources = {name: _read_module(name) for _, name in _RELATIVE_IMPORT.findall(entry)}
    for name, source in (sources | {ENTRY_MODULE: entry}).items():
        flat = _RELATIVE_IMPORT.sub(r"\1from .\2 import", source)
        (target / f"{name}.py").write_text(flat, encoding="utf-8")


class TravellingCode:
    """Mixin that switches off the stock copier, which transformers turns on for any class it loads remotely."""

    @classmethod
    def register_for_auto_class(cls, auto_class: object = None) -> None:
        """Do nothing: `write_checkpoint_code` runs on every save."""
