"""Decides whether a run starts afresh or goes on from a checkpoint."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

from ..corpora.examples import Example
from ..corpora.marked_texts import MarkedText
from .arguments import ModelArguments
from .run_arguments import RunArguments

RECIPE_FILE = "recipe.json"
_SETTINGS = (
    "learning_rate",
    "head_learning_rate",
    "lr_scheduler_type",
    "warmup_steps",
    "weight_decay",
    "num_train_epochs",
    "max_steps",
    "per_device_train_batch_size",
    "gradient_accumulation_steps",
    "seed",
    "augment",
)


def _recipe(
    model: ModelArguments, run: RunArguments, examples: list[Example], marked: list[MarkedText], labels: list[str]
) -> dict[str, object]:
    digest = hashlib.sha256()
    for example in examples:
        digest.update(ascii((example.text, example.label, example.tree, example.weight)).encode())
        if example.pair:
            digest.update(ascii(example.pair).encode())
        if example.sentence_sides:
            digest.update(ascii(example.sentence_sides).encode())
    for text in marked:
        digest.update(ascii(text).encode())
    settings = {name: getattr(run, name) for name in _SETTINGS}
    recipe = asdict(model) | settings | {"labels": labels, "training_data": digest.hexdigest()}
    # Through JSON, so that it compares equal with its stored copy.
    return json.loads(json.dumps(recipe))


def whole_checkpoints(folder: Path) -> list[Path]:
    """A run's checkpoints, oldest first. Trainer writes its state last, so one without that was cut short."""
    checkpoints = [path.parent for path in folder.glob("checkpoint-*[0-9]/trainer_state.json")]
    return sorted(checkpoints, key=lambda path: int(path.name.rpartition("-")[2]))


def checkpoint_to_resume(
    model: ModelArguments, run: RunArguments, examples: list[Example], marked: list[MarkedText], labels: list[str]
) -> str | None:
    """The checkpoint that was asked for, or else the last whole one of the same recipe. Records the recipe.

    An output folder that holds the work of another recipe is refused, rather than resumed or overwritten.
    """
    folder = Path(run.output_dir)
    recipe = _recipe(model, run, examples, marked, labels)
    checkpoint: Path | None
    if run.resume_from_checkpoint:
        checkpoint = Path(run.resume_from_checkpoint)
        if not (checkpoint / "trainer_state.json").is_file():
            raise FileNotFoundError(f"--resume_from_checkpoint: {checkpoint} is not a checkpoint-N folder of a run.")
    else:
        checkpoints = whole_checkpoints(folder)
        checkpoint = checkpoints[-1] if checkpoints else None
        if checkpoints or (folder / "config.json").exists():
            _check_same_recipe(folder, recipe)
    if run.should_save:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / RECIPE_FILE).write_text(json.dumps(recipe, indent=2) + "\n")
    return None if checkpoint is None else str(checkpoint)


def _check_same_recipe(folder: Path, recipe: dict[str, object]) -> None:
    stored = _stored_recipe(folder)
    changed = [name for name in stored if stored[name] != recipe.get(name)]
    if changed or not stored:
        difference = ", ".join(changed) or "recipe"
        raise FileExistsError(
            f"{folder} holds a model or checkpoints with a different {difference}. Choose another "
            "--output_dir, or name a checkpoint with --resume_from_checkpoint."
        )


def _stored_recipe(folder: Path) -> dict[str, object]:
    """Empty if it is missing or damaged."""
    try:
        return json.loads((folder / RECIPE_FILE).read_text())
    except (FileNotFoundError, json.JSONDecodeError, UnicodeDecodeError):
        return {}
