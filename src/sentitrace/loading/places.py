"""Where a model's name leads. Nothing here imports torch or transformers."""

import os
from pathlib import Path

from ..common.errors import InputError, MissingFileError

ADAPTER_FILE = "adapter.safetensors"
_WEIGHTS = Path(__file__).parents[1] / "weights"
SHIPPED = {path.parent.name: path.parent for path in sorted(_WEIGHTS.glob(f"*/{ADAPTER_FILE}"))}


def choices() -> str:
    """What to tell a user whose name leads nowhere."""
    return f"Give a shipped name ({', '.join(SHIPPED)}), a folder or a Hub id."


def local_folder(name: str | os.PathLike[str], revision: str | None = None) -> Path | None:
    """The folder of a shipped model or of a path; None if the name can only be a Hub id."""
    path = Path(SHIPPED.get(str(name), name))
    if not path.is_dir():
        if path.exists() or path.is_absolute() or str(name).startswith("."):
            raise MissingFileError(f"There is no model folder at '{name}'. {choices()}")
        return None
    if revision is not None:
        raise InputError(f"A revision chooses a commit of a Hub model, but '{name}' is not on the Hub.")
    if (path / "adapter_config.json").is_file():
        raise InputError(f"'{name}' is a LoRA checkpoint, which only resumes training. Use the run's output folder.")
    return path
