"""Writes a model as a Hub-ready folder."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from ..configuration.check_transformers import OLDEST_TRANSFORMERS
from ..extras import require_conversion
from ..loading.models import SHIPPED, load_model, stored_file
from ..loading.onnx import FOLDER
from ..tokenization_tree.processing_tree import TreeProcessor
from .cards import CARD, PICTURE, Provenance, rename_in_card, write_card


@contextmanager
def whole_folder(directory: Path) -> Iterator[Path]:
    """A draft, whose files appear in the new or empty `directory` once they are all written."""
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise FileExistsError(f"{directory} already exists and is not an empty folder. Choose another.")
    target = directory.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".export-") as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        yield draft
        if target.exists():
            # The folder itself stays, since a shell may be standing in it.
            for file in draft.iterdir():
                file.replace(target / file.name)
        else:
            draft.replace(target)


def _stored(name: str, file: str, revision: str | None) -> Path | None:
    """A model's card or its picture, if it has one."""
    source = str(files("sentitrace.model_cards") / name) if name in SHIPPED else name
    return stored_file(source, file, revision)


def _copy_card(card: Path, picture: Path | None, folder: Path, known_as: str) -> None:
    content = card.read_bytes().decode("utf-8-sig", errors="replace")
    (folder / CARD).write_bytes(rename_in_card(content, known_as).encode())
    if picture is not None:
        shutil.copyfile(picture, folder / PICTURE)


def export_model(
    name: str, directory: Path, revision: str | None = None, repo_id: str | None = None, *, with_onnx: bool = False
) -> None:
    """Save the weights, config, tokenizer, processor, code, card and handler, and the ONNX graphs if asked.

    A model's own card is kept, with its example pointed at `repo_id` or else at the folder.
    """
    if with_onnx:
        require_conversion("--onnx converts the model.")
    known_as = repo_id or directory.resolve().name
    with whole_folder(directory) as draft:
        model, tokenizer = load_model(name, revision)
        model.save_pretrained(draft)
        TreeProcessor(tokenizer, model.config.window_size).save_pretrained(draft)
        if with_onnx:
            from ..loading.onnx.conversion import convert
            from ..loading.onnx.sources import read_sources

            convert(model.float(), tokenizer, read_sources(draft), draft / FOLDER)
        card = _stored(name, CARD, revision)
        if card is None:
            write_card(draft, known_as, model, tokenizer, Provenance())
        else:
            _copy_card(card, _stored(name, PICTURE, revision), draft, known_as)
        (draft / "handler.py").write_bytes(files(__package__).joinpath("handler.py").read_bytes())
        (draft / "requirements.txt").write_text(f"transformers>={OLDEST_TRANSFORMERS},<6\n")
