"""Writes the demo as a Gradio Space, which carries its own copy of sentitrace."""

import re
import shutil
from importlib.metadata import requires, version
from importlib.resources import files
from pathlib import Path

from huggingface_hub import RepoCard, SpaceCardData

from ..configuration.checkpoint_code import TRAVELLING_PACKAGES
from ..extras import require
from ..loading.models import SHIPPED
from .exporting import export_model, whole_folder

# In an editable install, these lie outside the package's own folder.
_OUTLYING_PACKAGES = (*TRAVELLING_PACKAGES, "model_cards")
_APP = '''"""The sentitrace demo. A Space sets the address and port to listen on."""

import os

from sentitrace.cli import main

main(["demo", "--model", {model!r}, "--host", os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1")])
'''


def export_space(name: str, directory: Path, revision: str | None = None) -> None:
    """Write the app, its requirements and the package, and the model unless it is a shipped one."""
    require("demo")
    with whole_folder(directory) as draft:
        if name not in SHIPPED or revision:
            export_model(name, draft / "model", revision)
        _copy_package(draft / "sentitrace")
        (draft / "app.py").write_text(_APP.format(model=name if name in SHIPPED else "model"))
        (draft / "requirements.txt").write_text("\n".join(_core_requirements()) + "\n")
        _space_card().save(draft / "README.md")


def _copy_package(target: Path) -> None:
    skipped = shutil.ignore_patterns("__pycache__")
    shutil.copytree(str(files("sentitrace")), target, ignore=skipped)
    for package in _OUTLYING_PACKAGES:
        shutil.copytree(str(files(f"sentitrace.{package}")), target / package, ignore=skipped, dirs_exist_ok=True)


def _core_requirements() -> list[str]:
    return [line for line in requires("sentitrace") or [] if not re.search(r"\bextra\s*==", line)]


def _space_card() -> RepoCard:
    settings = SpaceCardData(
        title="sentitrace", sdk="gradio", sdk_version=version("gradio"), python_version="3.11", app_file="app.py"
    )
    return RepoCard(f"---\n{settings.to_yaml()}\n---\n\nThe sentiment of a text, and the reasons.\n")
