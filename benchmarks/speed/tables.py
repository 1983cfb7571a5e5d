"""The tables of time and memory."""

from collections.abc import Callable
from functools import partial

from ..cells import Rows, TableMaker, code, decimal, percent
from ..recorded import SHIPPED, Recorded
from . import RESULTS

_PEER_TITLES = {
    "pipeline roberta-base": "Stock pipeline, roberta-base",
    "pipeline minilm": "Stock pipeline, MiniLM",
    "pipeline default": "Stock pipeline, its default model",
    "int8 roberta-base": "ONNX Runtime's int8 of stock roberta-base",
    "int8 default": "ONNX Runtime's int8 of the default model",
    "vader": "VADER",
}


_SAME_ENCODER = {
    "sentibert-roberta": "pipeline roberta-base",
    "tracenet-roberta": "pipeline roberta-base",
    "sentibert-mini": "pipeline minilm",
}
_CORPORA = {"sst": "Sentences", "yelp": "Reviews"}


def _title(contestant: str) -> str:
    if contestant in _PEER_TITLES:
        return _PEER_TITLES[contestant]
    model, backend = contestant.split()
    return f"{code(model)}, {backend}"


def _ratios(field: Recorded, contestant: str) -> list[str]:
    """A model's speed over the stock pipeline's, on the same encoder and on its default one. Blank for a peer."""
    if contestant in _PEER_TITLES:
        return ["", ""]
    peers = _SAME_ENCODER.get(contestant.split()[0]), "pipeline default"
    return [decimal(_speed_ratio(field, contestant, peer)) if peer else "" for peer in peers]


def _speed_ratio(field: Recorded, contestant: str, peer: str) -> float | None:
    speed, peer_speed = (field.get(f"{name}/texts_per_second") for name in (contestant, peer))
    return speed / peer_speed if speed and peer_speed else None


def _summary() -> Rows:
    result = Recorded.load(RESULTS, "speed")
    races = [
        ("sentibert-roberta onnx", "pipeline roberta-base"),
        ("sentibert-mini onnx", "pipeline default"),
        ("sentibert-roberta torch", "pipeline roberta-base"),
        ("sentibert-roberta onnx", "int8 roberta-base"),
    ]
    processor = "with" if result.get("has_vnni") else "without"
    rows = [[f"Times as fast, {processor} VNNI", "Against", *_CORPORA.values(), "First answer"]]
    for ours, peer in races:
        if result.part(f"one_text/{peer}"):
            speeds = [decimal(_speed_ratio(result.part(f"throughput/{corpus}/by"), ours, peer)) for corpus in _CORPORA]
            start, peer_start = (result[f"one_text/{name}/seconds_to_first_answer"] for name in (ours, peer))
            rows.append([_title(ours), _title(peer), *speeds, decimal(peer_start / start)])
    return rows


def _shares() -> Rows:
    rows = [["Share of the time, %", "", "The encoder", "The heads' graphs", "Our own code"]]
    for model in SHIPPED:
        for corpus, shares in Recorded.load(RESULTS, f"shares-{model}").parts().items():
            cells = [percent(shares[part]) for part in ("encoder", "heads", "own_code")]
            rows.append([code(model), _CORPORA[corpus], *cells])
    return rows


def _throughput(corpus: str) -> Rows:
    field = Recorded.load(RESULTS, "speed").part(f"throughput/{corpus}/by")
    rows = [["", "Texts a second", "× stock, same encoder", "× default model", "Two-way accuracy, %"]]
    for contestant, result in field.parts().items():
        speed = decimal(result["texts_per_second"], 1)
        rows.append([_title(contestant), speed, *_ratios(field, contestant), percent(result.get("two_way_accuracy"))])
    return rows


def _one_text() -> Rows:
    rows = [["", "Median latency, ms", "First answer, s", "Peak memory, MB"]]
    for contestant, result in Recorded.load(RESULTS, "speed").part("one_text").parts().items():
        latency = decimal(1000 * result["median_seconds"], 1)
        first_answer = decimal(result["seconds_to_first_answer"], 1)
        rows.append([_title(contestant), latency, first_answer, decimal(result["peak_megabytes"], 0)])
    return rows


def _explainers() -> Rows:
    rows = [["Seconds a text", "`sentibert-roberta`, torch", "Integrated gradients", "SHAP"]]
    for corpus, title in {"sst": "SST", "yelp": "Yelp"}.items():
        if seconds := Recorded.load(RESULTS, "explainers").part(corpus):
            ours = seconds["sentibert-roberta torch"]
            peers = [f"{seconds[peer]:.1f} ({seconds[peer] / ours:.0f}×)" for peer in ("integrated gradients", "shap")]
            rows.append([title, decimal(ours), *peers])
    return rows


def _int8() -> Rows:
    measures: dict[str, tuple[str, Callable[[float | None], str]]] = {
        "SST-5, torch": ("torch/accuracy", percent),
        "SST-5, onnx": ("onnx/accuracy", percent),
        "Same `sentiment` on sentences, %": ("onnx_against_torch/same_sentiment", percent),
        "Same `sentiment` on reviews, %": ("onnx_against_torch_on_reviews/same_sentiment", percent),
        "Mean gap in polarity, on sentences": ("onnx_against_torch/mean_polarity_gap", partial(decimal, digits=3)),
        "Correlation of word effects": ("onnx_against_torch/effects_correlation", partial(decimal, digits=3)),
    }
    for kind in ("target", "triplet"):
        for backend in ("torch", "onnx"):
            measures[f"Opinions' {kind} F1, {backend}"] = f"{backend}/opinions/{kind}_f1", percent
    for backend in ("torch", "onnx"):
        path = f"{backend}/alone_against_batched/largest_polarity_gap"
        measures[f"Alone against batched, {backend}: largest gap in polarity"] = path, partial(decimal, digits=4)
    results = {model: Recorded.load(RESULTS, f"int8-{model}") for model in SHIPPED}
    measured = [model for model in SHIPPED if results[model]]
    rows = [["", *map(code, measured)]]
    for title, (path, show) in measures.items():
        cells = [show(results[model].get(path)) for model in measured]
        rows.append([title, *cells])
    return rows


def _training() -> Rows:
    rows = [["Encoder", "Stock classifier, seconds a step", "SentiBERT, ×", "TraceNet, ×"]]
    for encoder, result in Recorded.load(RESULTS, "training-speed").parts().items():
        cells = [decimal(result[path]) for path in ("stock/seconds_per_step", "sentibert/ratio", "tracenet/ratio")]
        rows.append([encoder.replace("minilm", "MiniLM"), *cells])
    return rows


def _scaling() -> Rows:
    rows = [["Rows", "CPU seconds", "Peak memory, MB", "Report, MB"]]
    for run in Recorded.load(RESULTS, "scaling-sentibert-mini").part("runs").parts().values():
        whole_numbers = [decimal(run[measure], 0) for measure in ("rows", "cpu_seconds", "peak_megabytes")]
        rows.append([*whole_numbers, decimal(run["report_megabytes"], 1)])
    return rows


def _opinions() -> Rows:
    rows = [["On torch", "Sentences", "Reviews"]]
    for model in SHIPPED:
        if shares := Recorded.load(RESULTS, f"opinions-{model}").part("torch"):
            rows.append([code(model), percent(shares["sentences"]), percent(shares["reviews"])])
    return rows


def _report() -> Rows:
    result = Recorded.load(RESULTS, "report")
    steps = {"open": "Open the page", "open_a_count": "Open a count", "filter": "Filter", "search": "Search"}
    size = f"{result['rows']:,.0f} rows, {result['megabytes']:.0f} MB"
    rows = [[size, f"Seconds, at a load of {result['load']:.1f}", "CPU seconds of the page's thread"]]
    for step, title in steps.items():
        rows.append([title, decimal(result[f"{step}_seconds"], 1), decimal(result[f"{step}_cpu_seconds"], 1)])
    return rows


def _serving() -> Rows:
    rows = [["Model", "Texts", "In one call, texts a second", "Served", "Served, % of one call", "Median wait, ms"]]
    for model in SHIPPED:
        for kind, result in Recorded.load(RESULTS, f"serving-{model}").parts().items():
            speeds = [decimal(result[f"{way}_texts_per_second"], 1) for way in ("batch", "served")]
            wait = decimal(1000 * result["median_seconds"], 0)
            rows.append([code(model), f"{result['texts']:.0f} {kind}", *speeds, percent(result["share"]), wait])
    return rows


TABLES: dict[str, TableMaker] = {
    "speed-summary": _summary,
    "speed-shares": _shares,
    "speed-sst": partial(_throughput, "sst"),
    "speed-yelp": partial(_throughput, "yelp"),
    "speed-one-text": _one_text,
    "speed-explainers": _explainers,
    "opinions-time": _opinions,
    "int8": _int8,
    "training-speed": _training,
    "scaling": _scaling,
    "report-time": _report,
    "serving": _serving,
}
