"""What a run writes into its output folder. Only the main process writes."""

import json
import tempfile
from collections.abc import Mapping
from pathlib import Path

from ..evaluation.printing import print_classes
from ..evaluation.results import ClassReport
from ..loading.adapters import save_adapter
from .run_arguments import RunArguments
from .run_model import RunModel


def _folder(run: RunArguments) -> Path:
    folder = Path(run.output_dir)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def with_prefix(prefix: str, scores: Mapping[str, float]) -> dict[str, float]:
    """Scores under the names that Trainer gives them, such as "eval_accuracy"."""
    return {f"{prefix}_{name}": value for name, value in scores.items()}


def report(run: RunArguments, stage: str, metrics: Mapping[str, float]) -> None:
    """Print a stage's metrics, and save them under the file names that Trainer uses."""
    if not run.should_save:
        return
    everything = _folder(run) / "all_results.json"
    earlier = json.loads(everything.read_text()) if everything.exists() else {}
    (_folder(run) / f"{stage}_results.json").write_text(json.dumps(metrics, indent=2) + "\n")
    everything.write_text(json.dumps({**earlier, **metrics}, indent=2) + "\n")
    print(json.dumps(metrics, indent=2))


def save_classes(run: RunArguments, stage: str, classes: ClassReport) -> None:
    """Print and save each class's scores. They have a file of their own, since the others hold only numbers."""
    if classes:
        (_folder(run) / f"{stage}_classes.json").write_text(json.dumps(classes, indent=2) + "\n")
        print_classes(classes)


def save_model(run: RunArguments, current: RunModel) -> None:
    """Save an ordinary checkpoint and, if the model has LoRA factors, an adapter.

    Files are moved into place once whole, since the model may have been read from those that they replace.
    """
    if not run.should_save:
        return
    folder = _folder(run)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".saving-") as draft:
        current.model.save_pretrained(draft)
        current.processor.save_pretrained(draft)
        if current.lora:
            save_adapter(current.model, current.lora, Path(draft, "adapter"))
            (folder / "adapter").mkdir(exist_ok=True)
        saved = [path for path in Path(draft).rglob("*") if path.is_file()]
        for file in saved:
            file.replace(folder / file.relative_to(draft))
