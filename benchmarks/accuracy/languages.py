"""A model's accuracy, opinions and effects in other languages, on sets that nothing was trained or chosen on."""

import argparse
import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

import sentitrace
from sentitrace.corpora.marked_texts import read_marked_texts
from sentitrace.evaluation.explanations.faithfulness import SEED, choose_cases, score_explanations
from sentitrace.evaluation.explanations.rankings import available_methods
from sentitrace.evaluation.opinions import score_opinions
from sentitrace.inference.explainer import Explainer

from ..arguments import add_data, add_model
from ..recording import record
from . import RESULTS
from .precision import add_precision, load_explainer

REVIEW_SETS = ("opener", "semeval16", "mabsa")
FOR_EFFECTS = {"de": "opener_de", "ru": "semeval16_ru", "zh": "mabsa_zh"}
TEXTS_FOR_EFFECTS = 40


def _files(folder: Path, name: str) -> dict[str, Path]:
    """One set's files, by language."""
    return {path.stem.rpartition("_")[2]: path for path in sorted(folder.glob(f"{name}_*.jsonl"))}


def _labelled(path: Path) -> list[tuple[str, str | None]]:
    """Texts and labels. A text whose opinions disagree, or that has none, has no label."""
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
    return [(row["text"], row.get("label")) for row in rows]


def two_way(explainer: Explainer, folder: Path) -> dict[str, float]:
    """By language, the accuracy of the sign of `polarity` on the review texts that take one side."""
    polar: dict[str, list[tuple[str, str | None]]] = defaultdict(list)
    for name in REVIEW_SETS:
        for language, path in _files(folder, name).items():
            polar[language] += [(text, label) for text, label in _labelled(path) if label in ("positive", "negative")]
    accuracies = {}
    for language, rows in polar.items():
        pairs = zip(explainer(text for text, _ in rows), rows, strict=True)
        accuracies[language] = fmean(
            ((result.polarity or 0) > 0) == (label == "positive") for result, (_, label) in pairs
        )
    return accuracies


def three_way(explainer: Explainer, path: Path) -> float:
    """The accuracy of `sentiment`."""
    rows = _labelled(path)
    pairs = zip(explainer(text for text, _ in rows), rows, strict=True)
    return fmean(result.sentiment == label for result, (_, label) in pairs)


def comprehensiveness(explainer: Explainer, path: Path) -> Mapping[str, object]:
    """The faithfulness of the effects and of leave-one-out."""
    cases = choose_cases(explainer, [text for text, _ in _labelled(path)], TEXTS_FOR_EFFECTS)
    methods = available_methods(explainer)
    return score_explanations(explainer, cases, {}, {name: methods[name] for name in ("effects", "leave_one_out")})


def with_mean(by_language: Mapping[str, float]) -> dict[str, float]:
    """Each language counts alike."""
    return {**by_language, "mean": fmean(by_language.values())}


def main() -> None:
    """Score one model. Effects are measured only for a multilingual one."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_model(parser)
    add_data(parser)
    add_precision(parser)
    parser.add_argument("--onnx", action="store_true", help="Run on the onnx backend.")
    arguments = parser.parse_args()
    if arguments.onnx:
        explainer = sentitrace.load(arguments.model, backend="onnx")._explainer()
    else:
        explainer = load_explainer(arguments.model, arguments.bf16)
    folder = arguments.data / "languages"
    target_f1s = {}
    for language, path in _files(folder, "opener").items():
        target_f1s[language] = score_opinions(explainer, read_marked_texts(path))["target_f1"]
    tweets = {language: three_way(explainer, path) for language, path in _files(folder, "umsab").items()}
    results: dict[str, object] = {
        "two_way": with_mean(two_way(explainer, folder)),
        "target_f1": with_mean(target_f1s),
        "tweets": with_mean(tweets),
    }
    if explainer.info.is_multilingual:
        paths = {language: folder / f"{name}.jsonl" for language, name in FOR_EFFECTS.items()}
        results["effects"] = {language: comprehensiveness(explainer, path) for language, path in paths.items()}
    record(RESULTS, f"languages-{Path(arguments.model).name}", SEED, results)


if __name__ == "__main__":
    main()
