"""The tables of docs/results.md, docs/explanations.md and docs/opinions.md."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import hypot, sqrt
from statistics import fmean, stdev

from sentitrace.languages import language_name

from ..cells import Rows, TableMaker, code, decimal, percent, spaced
from ..recorded import MULTILINGUAL, SHIPPED, Recorded
from . import RESULTS

_CONTESTANTS = (*SHIPPED, MULTILINGUAL, "stock", "vader")
_HEADER = ["", *map(code, SHIPPED), code(MULTILINGUAL), "Stock pipeline", "VADER"]
# tracenet-roberta has the default's encoder and opinion head.
_WITH_OWN_OPINIONS = ("sentibert-roberta", "sentibert-mini", MULTILINGUAL)
_STARRED = {"yelp": "Yelp", "cebab": "CEBaB", "survey": "Survey answers", "alexa": "Alexa"}
_MEASURES = {
    "SST-5, from raw text": "sst/accuracy",
    "SST-phrase": "sst/phrase_accuracy",
    "Bracket F1": "sst/bracket_f1",
    "DynaSent round 1, three-way": "dynasent_r1/three_way",
    "DynaSent round 2, three-way": "dynasent_r2/three_way",
    "Plain product sentences, two-way": "products/two_way",
    "Plain product sentences, three-way": "products/three_way",
    "Plain restaurant sentences, two-way": "restaurants/two_way",
    "Plain restaurant sentences, three-way": "restaurants/three_way",
    "Behavioural probes, three-way": "probes/all/three_way",
}
# The title, the model type, the measure, and the paper's figure.
_SST_ONLY = [
    ("SentiBERT, SST-phrase", "sentibert", "phrase_accuracy", "68.98"),
    ("SentiBERT, SST-5 on the given trees", "sentibert", "given_tree_accuracy", "56.87"),
    ("SentiBERT, SST-5 from raw text", "sentibert", "accuracy", ""),
    ("SentiBERT, bracket F1", "sentibert", "bracket_f1", ""),
    ("TraceNet, SST-5", "tracenet", "accuracy", "57.34"),
]
_STOCK_TRAINING = {"vader_amazon": ("pearson", "mse"), "goemotions": ("average_precision", "micro_f1", "macro_f1")}
_EXPLANATION_COLUMNS = {
    "Compr.": "comprehensiveness",
    "Top compr.": "top_comprehensiveness",
    "Suff.": "sufficiency",
    "Masked compr.": "masked_comprehensiveness",
    "Masked suff.": "masked_sufficiency",
    "Agreement": "agreement",
    "Cost": "cost",
}


def accuracy_rows(
    measures: Mapping[str, str], models: Sequence[str] = SHIPPED, write: Callable[[float | None], str] = percent
) -> Rows:
    """For each title and path of a measure, a row with a cell for each model."""
    results = [Recorded.load(RESULTS, f"accuracy-{model}") for model in models]
    rows = []
    for title, path in measures.items():
        cells = [write(result.get(path)) for result in results]
        rows.append([title, *cells])
    return rows


def _accuracy() -> Rows:
    return [_HEADER, *accuracy_rows(_MEASURES, _CONTESTANTS)]


def _sst_only() -> Rows:
    rows = [["", "Ours", "The paper's, on RoBERTa"]]
    for title, model_type, measure, quoted in _SST_ONLY:
        result = Recorded.load(RESULTS, f"sst-only-{model_type}")
        rows.append([title, percent(result.get(f"test/{measure}")), quoted])
    return rows


def _explanations(model: str) -> Rows:
    rows = [["Texts", "Method", *_EXPLANATION_COLUMNS]]
    for kind, result in Recorded.load(RESULTS, f"explanations-{model}").parts().items():
        heading = f"{result['texts']} {kind}"
        for method, scores in result.part("methods").parts().items():
            cells = [decimal(scores.get(measure)) for measure in _EXPLANATION_COLUMNS.values()]
            rows.append([heading, spaced(method), *cells])
            heading = ""
    return rows


def _reviews() -> Rows:
    correlations = {f"{title}, Spearman with stars": f"{name}/spearman" for name, title in _STARRED.items()}
    shares = {f"{title}, reversals, %": f"{name}/reversals" for name, title in _STARRED.items()}
    shares["Yelp, effects that add up to the polarity's sign, %"] = "yelp/effects_agree"
    rows = accuracy_rows(correlations, _CONTESTANTS, partial(decimal, digits=3))
    return [_HEADER, *rows, *accuracy_rows(shares, _CONTESTANTS)]


def _by_kind(name: str) -> Rows:
    kinds = Recorded.load(RESULTS, f"accuracy-{SHIPPED[0]}").part(name).parts()
    measures = {
        f"{kind.capitalize()} ({scores['examples']})": f"{name}/{kind}/three_way" for kind, scores in kinds.items()
    }
    return [_HEADER, *accuracy_rows(measures, _CONTESTANTS)]


def _calibration() -> Rows:
    measures = {f"DynaSent round {number}": f"dynasent_r{number}/calibration_error" for number in (1, 2)}
    return [_HEADER[:-1], *accuracy_rows(measures, _CONTESTANTS[:-1], partial(decimal, digits=3))]


def _aspects() -> Rows:
    rows = [["Model", "Sentences", "Aspects", "Right sign", "By the text's sign"]]
    for model in SHIPPED:
        for kind, scores in Recorded.load(RESULTS, f"aspects-test-{model}").parts().items():
            shares = [percent(scores["right"]), percent(scores["by_text"])]
            rows.append([code(model), kind, str(scores["aspects"]), *shares])
    return rows


def _opinions() -> Rows:
    results = [Recorded.load(RESULTS, f"opinions-test-{model}") for model in _WITH_OWN_OPINIONS]
    *by_people, alexa = results[0].part("sets").parts()
    paths = {code(name): f"sets/{name}" for name in by_people} | {"**Their mean**": "mean", "Alexa": f"sets/{alexa}"}
    rows = [["Target / triplet", *map(code, _WITH_OWN_OPINIONS)]]
    for title, path in paths.items():
        cells = [
            f"{percent(result[f'{path}/target_f1'])} / {percent(result[f'{path}/triplet_f1'])}" for result in results
        ]
        rows.append([title, *cells])
    return rows


def _themes() -> Rows:
    results = [Recorded.load(RESULTS, f"opinions-test-{model}") for model in _WITH_OWN_OPINIONS]
    rows = [["Marked complaint", "Rows", *map(code, _WITH_OWN_OPINIONS)]]
    for complaint, scores in results[0].part("themes").parts().items():
        cells = [decimal(result[f"themes/{complaint}/f1"]) for result in results]
        rows.append([complaint, decimal(scores["rows"], 0), *cells])
    return [*rows, ["**Mean**", "", *(decimal(result["mean_theme_f1"]) for result in results)]]


def _aste() -> Rows:
    result = Recorded.load(RESULTS, "aste-sentibert-roberta")
    rows = [["", "Ours, on dev", "GTS with BERT, as published, on test"]]
    for title, name, quoted in [("Restaurants", "aste_14res", "68.2"), ("Laptops", "aste_14lap", "54.3")]:
        rows.append([title, percent(result[f"{name}/exact_triplet_f1"]), quoted])
    return rows


def _checks() -> Rows:
    rows = [["Check", "%"]]
    agreement = Recorded.load(RESULTS, "stock-pipeline").part("agreement")
    for model in agreement.parts():
        rows.append([f"The stock pipeline gives {code(model)}'s label, on SST dev", percent(agreement.get(model))])
    small_csv = Recorded.load(RESULTS, "small-csv")
    for model_type, title in {"sentibert": "SentiBERT", "tracenet": "TraceNet"}.items():
        accuracy = percent(small_csv.get(f"{model_type}/test_accuracy"))
        rows.append([f"{title} on MiniLM, from a CSV of 800 review sentences with default settings", accuracy])
    return rows


def _by_language() -> Rows:
    results = [Recorded.load(RESULTS, f"languages-{model}") for model in (MULTILINGUAL, SHIPPED[0])]
    measures = {"Reviews, two-way": "two_way", "Target F1": "target_f1", "Tweets, three-way": "tweets"}
    codes = [language for language in results[0].part("two_way").parts() if language != "mean"]
    titles = {language: language_name(language) for language in sorted(codes, key=language_name)}
    rows = [["Multilingual / default", *measures]]
    for language, title in (titles | {"mean": "**Mean**"}).items():
        cells = []
        for measure in measures.values():
            figures = [result.get(f"{measure}/{language}") for result in results]
            cells.append("" if None in figures else " / ".join(map(percent, figures)))
        rows.append([title, *cells])
    return rows


def _effects_by_language() -> Rows:
    rows = [["Comprehensiveness", "Texts", "Effects", "Leave-one-out"]]
    for language, result in Recorded.load(RESULTS, f"languages-{MULTILINGUAL}").part("effects").parts().items():
        cells = [decimal(result[f"methods/{method}/comprehensiveness"]) for method in ("effects", "leave_one_out")]
        rows.append([language_name(language), decimal(result["texts"], 0), *cells])
    return rows


def _detection() -> Rows:
    rows = [["Language", "Texts", "Found not to be English, %", "Named rightly, %"]]
    for language, scores in Recorded.load(RESULTS, "detection").part("foreign").parts().items():
        shares = [percent(scores["set_apart"]), percent(scores["named"])]
        rows.append([language_name(language), decimal(scores["texts"], 0), *shares])
    return rows


def _detection_in_english() -> Rows:
    rows = [["English set", "Distinct texts", "Taken for another language"]]
    for name, counts in Recorded.load(RESULTS, "detection").part("english").parts().items():
        rows.append([name, decimal(counts["texts"], 0), decimal(counts["set_apart"], 0)])
    return rows


def _against_stock(runs: Sequence[Recorded], kind: str, measure: str) -> str:
    """The mean difference, and its standard error over the test examples and, if there are several, the seeds."""
    differences = [run[f"{kind}/{measure}"] - run[f"stock/{measure}"] for run in runs]
    over_examples = fmean(run[f"{kind}/difference_error"] for run in runs)
    over_seeds = stdev(differences) / sqrt(len(runs)) if len(runs) > 1 else 0.0
    return f"{fmean(differences):+.3f} ± {hypot(over_examples, over_seeds):.3f}"


def _stock_training() -> Rows:
    rows = [["Data", "Examples", "Seeds", "Measure", "Stock", "TraceNet", "Difference", "SentiBERT", "Difference"]]
    for task, measures in _STOCK_TRAINING.items():
        runs = [Recorded.load(RESULTS, path.stem) for path in sorted(RESULTS.glob(f"stock-training-{task}.*.json"))]
        for measure in measures if runs else ():
            is_first = measure == measures[0]
            examples = f"{runs[0]['train']:,} and {runs[0]['test']:,}"
            row = [code(task), examples, str(len(runs))] if is_first else ["", "", ""]
            row += [code(measure), decimal(fmean(run[f"stock/{measure}"] for run in runs), 3)]
            for kind in ("tracenet", "sentibert"):
                row.append(decimal(fmean(run[f"{kind}/{measure}"] for run in runs), 3))
                row.append(_against_stock(runs, kind, measure) if is_first else "")
            rows.append(row)
    return rows


def _attention() -> Rows:
    rows = [["Model", "Phrases", "Children's shares are equal, %", "The more polar child has more, %"]]
    for model in SHIPPED:
        if scores := Recorded.load(RESULTS, f"attention-{model}"):
            shares = [percent(scores["even"]), percent(scores["favours_stronger"])]
            rows.append([code(model), decimal(scores["phrases"], 0), *shares])
    return rows


TABLES: dict[str, TableMaker] = {
    "stock-training": _stock_training,
    "attention": _attention,
    "by-language": _by_language,
    "effects-by-language": _effects_by_language,
    "detection": _detection,
    "detection-in-english": _detection_in_english,
    "accuracy": _accuracy,
    "sst-only": _sst_only,
    "calibration": _calibration,
    "turning-reviews": partial(_by_kind, "turning_reviews"),
    "hard-kinds": partial(_by_kind, "hard_kinds"),
    "reviews": _reviews,
    "aspects": _aspects,
    "opinions": _opinions,
    "themes": _themes,
    "aste": _aste,
    "checks": _checks,
    "explanations-reviews": partial(_explanations, f"reviews-{SHIPPED[0]}"),
    **{f"explanations-{model}": partial(_explanations, model) for model in SHIPPED},
}
