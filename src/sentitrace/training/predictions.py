"""The files that --do_predict writes. Each has a line for every example, in order."""

import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..common.problems import MULTI_LABEL, REGRESSION, chosen_labels
from ..corpora.examples import Example
from ..inference.backend import ModelInfo
from ..inference.explanation import Explanation
from ..tables.cells import cell_text
from .options import Options


def save_predictions(
    options: Options, info: ModelInfo, examples: Sequence[Example], results: Sequence[Explanation]
) -> None:
    """Write predictions.jsonl, and the two columns that the stock scripts write."""
    folder = Path(options.run.output_dir)
    folder.mkdir(parents=True, exist_ok=True)
    rows = (_row(index, *pair, info) for index, pair in enumerate(zip(examples, results, strict=True)))
    _write(folder / "predictions.jsonl", (json.dumps(row, default=cell_text) for row in rows))
    name = f"predict_results_{options.task}.txt" if options.task else "predict_results.txt"
    lines = [f"{index}\t{_prediction(result, info)}" for index, result in enumerate(results)]
    _write(folder / name, ["index\tprediction", *lines])


def _write(path: Path, lines: Iterable[str]) -> None:
    partial = path.with_name(f"{path.name}.partial")
    with partial.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.writelines(f"{line}\n" for line in lines)
    partial.replace(path)


def _row(index: int, example: Example, result: Explanation, info: ModelInfo) -> dict[str, object]:
    """Our fields, and then the user's columns. One of theirs that has a name of ours gets the prefix `input_`."""
    row: dict[str, object] = {"index": index}
    row |= {name: getattr(result, name) for name in ("text", "label", "score", "probabilities")}
    if info.problem == MULTI_LABEL:
        row["labels"] = chosen_labels(result.probabilities)
    for column, cell in example.cells.items():
        if column == "text" and cell_text(cell) == result.text:
            continue
        name = column
        while name in row or (name != column and name in example.cells):
            name = f"input_{name}"
        row[name] = None if isinstance(cell, float) and not math.isfinite(cell) else cell
    return row


def _prediction(result: Explanation, info: ModelInfo) -> str:
    if result.label is None:
        return ""
    if info.problem == REGRESSION:
        return f"{result.score:.3f}"
    if info.problem == MULTI_LABEL:
        return str(chosen_labels(result.probabilities))
    return " ".join(result.label.split())
