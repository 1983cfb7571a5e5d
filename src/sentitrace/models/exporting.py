"""Writes a model as a Hub-ready folder."""

import tempfile
from pathlib import Path

from ..tokenization_tree.processing_tree import TreeProcessor
from .loading import load_model


def export_model(name: str, directory: Path, revision: str | None = None) -> None:
    """Save the weights, config, tokenizer, processor and code. The folder appears whole or not at all."""
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise FileExistsError(f"{directory} already exists and is not an empty folder. Choose another.")
    model, tokenizer = load_model(name, revision)
    target = directory.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".export-") as scratch:
        draft = Path(scratch, "model")
        model.save_pretrained(draft)
        TreeProcessor(tokenizer, model.config.window_size).save_pretrained(draft)
        if target.exists():
            # The folder itself stays, since a shell may be standing in it.
            for file in draft.iterdir():
                file.replace(target / file.name)
        else:
            draft.replace(target)
