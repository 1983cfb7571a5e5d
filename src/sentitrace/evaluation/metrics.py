"""`evaluate` metrics that need no network; `evaluate.load` would fetch them from the Hub."""

from collections import Counter
from collections.abc import Sequence

import datasets
import evaluate


def _describe(description: str, feature: object) -> evaluate.MetricInfo:
    features = datasets.Features({"predictions": feature, "references": feature})
    return evaluate.MetricInfo(description=description, citation="", features=features)


class Classification(evaluate.Metric):
    """Accuracy, and F1 averaged over the classes that occur or are predicted."""

    def _info(self) -> evaluate.MetricInfo:
        return _describe("Accuracy and macro F1 of class names.", datasets.Value("string"))

    def _compute(self, predictions: Sequence[str], references: Sequence[str]) -> dict[str, float]:
        right = Counter(guess for guess, truth in zip(predictions, references, strict=True) if guess == truth)
        mentions = Counter(predictions) + Counter(references)
        return {
            "accuracy": right.total() / len(references),
            "macro_f1": sum(2 * right[label] / count for label, count in mentions.items()) / len(mentions),
        }


class BracketF1(evaluate.Metric):
    """Unlabelled F1 over the spans of two or more words, leaving out each whole sentence."""

    def _info(self) -> evaluate.MetricInfo:
        return _describe("Bracket F1 of trees given as spans.", datasets.List(datasets.List(datasets.Value("int32"))))

    def _compute(
        self, predictions: Sequence[list[list[int]]], references: Sequence[list[list[int]]]
    ) -> dict[str, float]:
        shared = total = 0
        for guess, truth in zip(predictions, references, strict=True):
            length = max(end for _, end in truth)
            ours, theirs = ({(i, j) for i, j in spans if 1 < j - i < length} for spans in (guess, truth))
            shared += len(ours & theirs)
            total += len(ours) + len(theirs)
        return {"bracket_f1": 2 * shared / total if total else 1.0}
