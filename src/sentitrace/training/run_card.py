"""The model card of a training run."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..corpora.sst import SST_TASKS
from ..corpora.tasks import TASKS
from ..hub.cards import Provenance, write_card
from .arguments import DataArguments
from .options import Options
from .run_arguments import RunArguments
from .run_model import RunModel

_MEASURES = (
    *("accuracy", "macro_f1", "phrase_accuracy", "bracket_f1", "average_recall", "micro_f1", "mean_pearson"),
    *("matthews_correlation", "pearson", "spearmanr"),
)
# argparse takes any unambiguous start of a flag, with hyphens or underscores.
_TOKEN_FLAG = re.compile(r"--hub[-_]t|--token$")

Scores = Mapping[str, float]


def shareable_command(argv: Sequence[str]) -> str:
    """The command without its token, and with only the last part of each absolute path."""
    words = []
    for word in argv:
        words += word.split("=", 1) if word.startswith("--") else [word]
    kept = ["sentitrace", "train"]
    for previous, word in zip(["", *words], words, strict=False):
        if not (_TOKEN_FLAG.match(word) or _TOKEN_FLAG.match(previous)):
            kept.append(Path(word).name if Path(word).is_absolute() else word)
    return shlex.join(kept)


def write_run_card(options: Options, trained: RunModel) -> None:
    """Describe the model that a run has trained, with the scores that it recorded."""
    folder = Path(options.run.output_dir)
    repo_id = options.run.hub_model_id or folder.resolve().name
    write_card(folder, repo_id, trained.model, trained.processor.tokenizer, _provenance(options))


def _provenance(options: Options) -> Provenance:
    data = options.data
    results = json.loads(Path(options.run.output_dir, "all_results.json").read_text())
    hub_id = _hub_id(data)
    name = data.task_name or hub_id or Path(data.dataset_name or data.train_file or "").name
    scored_on = (hub_id or "private", name or "the teacher's labels")
    by_split = {
        "validation": _measures(_validation_results(options.run, results), "eval"),
        "test": _measures(results, "test"),
    }
    names = [name, *(Path(file).name for file in data.extra_files or [])]
    names += [Path(file).name for file in data.unlabelled_files or []]
    sources = ", ".join(f"`{source.replace('`', '')}`" for source in dict.fromkeys(names) if source)
    if data.teacher:
        sources += f", with labels from the model `{Path(data.teacher).name.replace('`', '')}`"
    return Provenance(
        data=f"It was trained on {results['train_examples']:,} examples from {sources}. The terms of that data, and of "
        "the model that training started from, apply.",
        command=shareable_command(options.argv),
        datasets=[hub_id] if hub_id else [],
        scores={(*scored_on, split): scores for split, scores in by_split.items() if scores},
    )


def _hub_id(data: DataArguments) -> str | None:
    """The main data's id on the Hub, unless it is local."""
    if data.dataset_name:
        return None if Path(data.dataset_name).exists() else data.dataset_name
    if data.task_name in SST_TASKS:
        return "stanfordnlp/sst"
    if data.task_name and (hub := TASKS[data.task_name].hub):
        return hub[0]
    return None


def _measures(results: Scores, prefix: str) -> Scores:
    return {measure: results[f"{prefix}_{measure}"] for measure in _MEASURES if f"{prefix}_{measure}" in results}


def _validation_results(run: RunArguments, results: Scores) -> Scores:
    """The final validation's scores or, if there was none, those of the checkpoint that was chosen."""
    # The best checkpoint's scores are not an average's, nor the last checkpoint's.
    kept_best = run.load_best_model_at_end and not run.average_checkpoints
    state_file = Path(run.output_dir, "trainer_state.json")
    if "eval_examples" in results or not kept_best or not state_file.exists():
        return results
    state = json.loads(state_file.read_text())
    for row in state["log_history"]:
        if row["step"] == state["best_global_step"] and "eval_examples" in row:
            return row
    return {}
