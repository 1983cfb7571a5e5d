"""The README's table, and the figures in its sentences."""

from collections.abc import Callable
from functools import partial

from . import accuracy, speed
from .accuracy.tables import accuracy_rows
from .cells import Rows, code, decimal
from .recorded import MULTILINGUAL, SHIPPED, Recorded

_DEFAULT, *_OTHERS = SHIPPED
_ON_ROBERTA = ("sentibert-roberta", "tracenet-roberta")


def headline_accuracy() -> Rows:
    """The shipped models on three kinds of text."""
    measures = {
        "SST-5, five classes": "sst/accuracy",
        "DynaSent round 1, three classes": "dynasent_r1/three_way",
        "Plain product sentences, two classes": "products/two_way",
    }
    header = ["Accuracy, %", f"{code(_DEFAULT)} (default)", *map(code, _OTHERS)]
    return [header, *accuracy_rows(measures)]


def _cost(method: str, choose: Callable[[list[float]], float], digits: int) -> str:
    """A method's time on film sentences, as a multiple of the label's, chosen among the models on RoBERTa."""
    results = [Recorded.load(accuracy.RESULTS, f"explanations-{model}") for model in _ON_ROBERTA]
    return decimal(choose([result[f"films/methods/{method}/cost"] for result in results]), digits)


def _speed_against_stock() -> str:
    field = Recorded.load(speed.RESULTS, "speed").part("throughput/sst/by")
    return decimal(field[f"{_DEFAULT} onnx/texts_per_second"] / field["pipeline roberta-base/texts_per_second"], 1)


def _correlation_with_stars() -> str:
    return decimal(Recorded.load(accuracy.RESULTS, f"accuracy-{_DEFAULT}")["yelp/spearman"])


def _opinion_f1(measure: str) -> str:
    return decimal(100 * Recorded.load(accuracy.RESULTS, f"opinions-test-{_DEFAULT}")[f"mean/{measure}"], 0)


def _in_other_languages() -> str:
    return decimal(100 * Recorded.load(accuracy.RESULTS, f"languages-{MULTILINGUAL}")["two_way/mean"], 0)


FIGURES: dict[str, Callable[[], str]] = {
    "effects-cost": partial(_cost, "effects", max, digits=2),
    "shap-cost": partial(_cost, "shap", min, digits=0),
    "speed-against-stock": _speed_against_stock,
    "targets-found": partial(_opinion_f1, "target_f1"),
    "triplets-found": partial(_opinion_f1, "triplet_f1"),
    "in-other-languages": _in_other_languages,
    "correlation-with-stars": _correlation_with_stars,
}
