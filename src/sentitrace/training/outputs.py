"""What a run writes into its output folder. Only the main process writes."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch

from ..inference.explanation import Explanation
from ..loading.adapters import save_adapter
from ..tokenization_tree.processing_tree import TreeProcessor
from .run_arguments import RunArguments


def _folder(run: RunArguments) -> Path:
    folder = Path(run.output_dir)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def report(run: RunArguments, stage: str, metrics: dict[str, Any]) -> None:
    """Print a stage's metrics, and save them under the file names that Trainer uses."""
    if not run.should_save:
        return
    everything = _folder(run) / "all_results.json"
    earlier = json.loads(everything.read_text()) if everything.exists() else {}
    (_folder(run) / f"{stage}_results.json").write_text(json.dumps(metrics, indent=2) + "\n")
    everything.write_text(json.dumps(earlier | metrics, indent=2) + "\n")
    print(json.dumps(metrics, indent=2))


def save_model(run: RunArguments, model: Any, processor: TreeProcessor, lora: Mapping[str, torch.Tensor]) -> None:
    """Save an ordinary checkpoint and, given the `lora` factors that made it from its base encoder, an adapter.

    Files are moved into place once whole, since the model may have been read from those that they replace.
    """
    if not run.should_save:
        return
    folder = _folder(run)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".saving-") as draft:
        model.save_pretrained(draft)
        processor.save_pretrained(draft)
        if lora:
            save_adapter(model, lora, Path(draft, "adapter"))
            (folder / "adapter").mkdir(exist_ok=True)
        for file in [path for path in Path(draft).rglob("*") if path.is_file()]:
            file.replace(folder / file.relative_to(draft))


def save_predictions(run: RunArguments, results: Sequence[Explanation]) -> None:
    """Write one line for each result, in order."""
    partial = _folder(run) / "predictions.jsonl.partial"
    with partial.open("w", encoding="utf-8") as file:
        for index, result in enumerate(results):
            row = {name: getattr(result, name) for name in ("text", "label", "score", "probabilities")}
            file.write(json.dumps({"index": index} | row) + "\n")
    partial.replace(partial.with_suffix(""))
