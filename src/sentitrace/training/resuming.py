"""Decides whether a run starts afresh or goes on from a checkpoint."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

from ..corpora.examples import Example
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


def _recipe(model: ModelArguments, run: RunArguments, examples: list[Example], labels: list[str]) -> dict[str, object]:
    digest = hashlib.sha256()
    for example in examples:
        digest.update(ascii((example.text, example.label, example.tree, example.weight)).encode())
    settings = {name: getattr(run, name) for name in _SETTINGS}
    return json.loads(json.dumps(asdict(model) | settings | {"labels": labels, "training_data": digest.hexdigest()}))


def whole_checkpoints(folder: Path) -> list[Path]:
    """A run's checkpoints, oldest first. Trainer writes its state last, so one without that was cut short."""
    checkpoints = [path.parent for path in folder.glob("checkpoint-*[0-9]/trainer_state.json")]
    return sorted(checkpoints, key=lambda path: int(path.name.rpartition("-")[2]))


def checkpoint_to_resume(
    model: ModelArguments, run: RunArguments, examples: list[Example], labels: list[str]
) -> str | None:
    """The checkpoint that was asked for, or else the last whole one of the same recipe. Records the recipe.

    An output folder that holds the work of another recipe is refused, rather than resumed or overwritten.
    """
    folder, recipe = Path(run.output_dir), _recipe(model, run, examples, labels)
    last = next(reversed(whole_checkpoints(folder)), None)
    if run.resume_from_checkpoint:
        if (last := Path(run.resume_from_checkpoint)) and not (last / "trainer_state.json").is_file():
            raise FileNotFoundError(f"--resume_from_checkpoint: {last} is not a checkpoint-N folder of a run.")
    elif last or (folder / "config.json").exists():
        stored = json.loads((folder / RECIPE_FILE).read_text()) if (folder / RECIPE_FILE).exists() else {}
        if changed := [name for name in stored if stored[name] != recipe.get(name)] if stored else ["recipe"]:
            raise FileExistsError(
                f"{folder} holds a model or checkpoints with a different {', '.join(changed)}. Choose another "
                "--output_dir, or name a checkpoint with --resume_from_checkpoint."
            )
    if run.should_save:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / RECIPE_FILE).write_text(json.dumps(recipe, indent=2) + "\n")
    return None if last is None else str(last)
