"""The model card of a training run."""

import json
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from ..corpora.sst import SST_TASKS
from ..corpora.tasks import TASKS
from ..hub.cards import Provenance, write_card
from ..inference.explainer import Explainer
from .arguments import DataArguments
from .run_arguments import RunArguments

_MEASURES = ("accuracy", "macro_f1", "phrase_accuracy", "bracket_f1", "average_recall", "micro_f1", "mean_pearson")


def shareable_command(argv: Sequence[str]) -> str:
    """The command without its token, and with only the last part of each absolute path."""
    words = [part for word in argv for part in (word.split("=", 1) if word.startswith("--") else [word])]
    # argparse takes any unambiguous start of a flag, with hyphens or underscores.
    secrets = {index + step for index, word in enumerate(words) if re.match(r"--hub[-_]t", word) for step in (0, 1)}
    kept = (word for index, word in enumerate(words) if index not in secrets)
    return shlex.join(
        ["sentitrace", "train", *(Path(word).name if Path(word).is_absolute() else word for word in kept)]
    )


def _best_validation(folder: Path, results: dict[str, float]) -> dict[str, float]:
    """The final validation's scores or, if there was none, those of the checkpoint that was chosen."""
    state = json.loads(path.read_text()) if (path := folder / "trainer_state.json").exists() else {}
    chosen = (row for row in state.get("log_history", []) if row["step"] == state["best_global_step"])
    return results if "eval_accuracy" in results else next((row for row in chosen if "eval_accuracy" in row), {})


def write_run_card(explainer: Explainer, data: DataArguments, run: RunArguments, argv: Sequence[str]) -> None:
    """Describe the model that a run has trained, with the scores that it recorded."""
    folder = Path(run.output_dir)
    results = json.loads((folder / "all_results.json").read_text())
    name = data.task_name or data.dataset_name or Path(data.train_file or "").name
    hub = TASKS[data.task_name].hub if data.task_name else None
    dataset = data.dataset_name or ("stanfordnlp/sst" if data.task_name in SST_TASKS else hub and hub[0])
    is_hub_id = dataset and not Path(dataset).exists()
    name = name if is_hub_id else Path(name).name
    # The best checkpoint's scores are not an average's, nor the last checkpoint's.
    is_best = run.load_best_model_at_end and not run.average_checkpoints
    splits = {
        "validation": ("eval", _best_validation(folder, results) if is_best else results),
        "test": ("test", results),
    }
    scores = {
        (str(dataset) if is_hub_id else "private", name, split): own
        for split, (prefix, found) in splits.items()
        if (own := {measure: found[key] for measure in _MEASURES if (key := f"{prefix}_{measure}") in found})
    }
    sources = ", ".join(
        f"`{one.replace('`', '')}`" for one in [name, *(Path(file).name for file in data.extra_files or [])]
    )
    provenance = Provenance(
        data=f"It was trained on {results['train_examples']:,} examples from {sources}. The terms of that data, and of "
        "the model that training started from, apply.",
        command=shareable_command(argv),
        datasets=[str(dataset)] if is_hub_id else [],
        scores=scores,
    )
    write_card(folder, run.hub_model_id or folder.resolve().name, explainer, provenance)
