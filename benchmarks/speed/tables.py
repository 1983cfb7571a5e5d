"""The tables of docs/speed.md."""

from collections.abc import Callable
from functools import partial

from recorded import SHIPPED, number, percent, result
from replication import Rows

_TITLES = {
    "pipeline roberta-base": "Stock pipeline, roberta-base",
    "pipeline minilm": "Stock pipeline, MiniLM",
    "pipeline default": "Stock pipeline, its default model",
    "vader": "VADER",
}


def _title(contestant: str) -> str:
    return _TITLES.get(contestant) or "`{}`, {}".format(*contestant.split())


def _throughput(corpus: str) -> Rows:
    field = result("speed", f"throughput/{corpus}/by") or {}
    rows = [["", "Texts a second", "× stock, same encoder", "× default model", "Two-way accuracy, %"]]
    for name, own in field.items():
        peers = ("pipeline minilm" if "mini" in name else "pipeline roberta-base", "pipeline default")
        speed = own["texts_per_second"]
        ratios = ("" if name in _TITLES else number(speed / field[peer]["texts_per_second"]) for peer in peers)
        rows.append([_title(name), number(speed, 1), *ratios, percent(own["two_way_accuracy"])])
    return rows


def _one_text() -> Rows:
    rows = [["", "Median latency, ms", "First answer, s", "Peak memory, MB"]]
    for name, own in (result("speed", "one_text") or {}).items():
        latency, first = number(1000 * own["median_seconds"], 1), number(own["seconds_to_first_answer"], 1)
        rows.append([_title(name), latency, first, number(own["peak_megabytes"], 0)])
    return rows


def _explainers() -> Rows:
    rows = [["Seconds a text", "`sentibert-roberta`, torch", "Integrated gradients", "SHAP"]]
    for corpus, title in {"sst": "SST", "yelp": "Yelp"}.items():
        if own := result("speed", f"explainers/{corpus}"):
            ours = own["sentibert-roberta torch"]
            peers = (f"{own[peer]:.1f} ({own[peer] / ours:.0f}×)" for peer in ("integrated gradients", "shap"))
            rows.append([title, number(ours), *peers])
    return rows


def _int8() -> Rows:
    measures: dict[str, tuple[str, Callable[[float | None], str]]] = {
        "SST-5, torch": ("torch/accuracy", percent),
        "SST-5, onnx": ("onnx/accuracy", percent),
        "SST-phrase, torch": ("torch/phrase_accuracy", percent),
        "SST-phrase, onnx": ("onnx/phrase_accuracy", percent),
        "Same `sentiment` on both, %": ("onnx_against_torch/same_sentiment", percent),
        "Mean gap in polarity": ("onnx_against_torch/mean_polarity_gap", partial(number, digits=3)),
        "Correlation of word effects": ("onnx_against_torch/effects_correlation", partial(number, digits=3)),
    }
    for backend in ("torch", "onnx"):
        for kind in ("mean", "largest"):
            path = f"{backend}/alone_against_batched/{kind}_polarity_gap"
            measures[f"Alone against batched, {backend}: {kind} gap in polarity"] = path, partial(number, digits=4)
    models = [name for name in SHIPPED if result(f"int8-{name}")]
    rows = [
        [title, *(show(result(f"int8-{name}", path)) for name in models)] for title, (path, show) in measures.items()
    ]
    return [["", *(f"`{name}`" for name in models)], *rows]


def _training() -> Rows:
    rows = [["Encoder", "Stock classifier, seconds a step", "SentiBERT, ×", "TraceNet, ×"]]
    for encoder, own in (result("training-speed") or {}).items():
        ratios = (number(own[kind]["ratio"]) for kind in ("sentibert", "tracenet"))
        rows.append([encoder.replace("minilm", "MiniLM"), number(own["stock"]["seconds_per_step"]), *ratios])
    return rows


SPEED_TABLES: dict[str, Callable[[], Rows]] = {
    "speed-sst": partial(_throughput, "sst"),
    "speed-yelp": partial(_throughput, "yelp"),
    "speed-one-text": _one_text,
    "speed-explainers": _explainers,
    "int8": _int8,
    "training-speed": _training,
}
