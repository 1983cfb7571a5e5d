"""What a run writes into its output folder. Only the main process writes."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..inference.explanation import Explanation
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


def save_predictions(run: RunArguments, results: Sequence[Explanation]) -> None:
    """Write one line for each result, in order."""
    partial = _folder(run) / "predictions.jsonl.partial"
    with partial.open("w", encoding="utf-8") as file:
        for index, result in enumerate(results):
            row = {name: getattr(result, name) for name in ("text", "label", "score", "probabilities")}
            file.write(json.dumps({"index": index} | row) + "\n")
    partial.replace(partial.with_suffix(""))
