"""Rewrites the docs' tables and plots from the recorded results.

A table stands between the comments <!-- table: NAME --> and <!-- end -->.
"""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from designs import SCALES
from recorded import SHIPPED, number, percent, result
from replication import PAPERS, Replication, Rows
from speed_tables import SPEED_TABLES

ROOT = Path(__file__).parents[1]
_PLOT = "sweeps-{}.svg"
_TABLE = re.compile(r"(<!-- table: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def _by_model(measures: dict[str, str]) -> Rows:
    rows = [
        [title, *(percent(result(f"accuracy-{name}", path)) for name in SHIPPED)] for title, path in measures.items()
    ]
    return [["", *(f"`{name}`" for name in SHIPPED)], *rows]


def _accuracy() -> Rows:
    return _by_model(
        {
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
    )


def _sst_only() -> Rows:
    measures = [
        ("SentiBERT, SST-phrase", "sentibert", "phrase_accuracy", "68.98"),
        ("SentiBERT, SST-5 on the given trees", "sentibert", "given_tree_accuracy", "56.87"),
        ("SentiBERT, SST-5 from raw text", "sentibert", "accuracy", ""),
        ("SentiBERT, bracket F1", "sentibert", "bracket_f1", ""),
        ("TraceNet, SST-5", "tracenet", "accuracy", "57.34"),
    ]
    rows = [[title, percent(result(f"sst-only-{kind}", f"test/{key}")), paper] for title, kind, key, paper in measures]
    return [["", "Ours", "The paper's, on RoBERTa"], *rows]


def _explanations(model: str) -> Rows:
    rows = [["Texts", "Method", "Compr.", "Top compr.", "Suff.", "Masked compr.", "Masked suff.", "Agreement", "Cost"]]
    for kind, found in (result(f"explanations-{model}") or {}).items():
        for index, (method, measures) in enumerate(found["methods"].items()):
            texts = "" if index else f"{found['texts']} {kind}"
            rows.append([texts, method.replace("_", " "), *map(number, measures.values())])
    return rows


def _windows() -> Rows:
    sizes = result("windows-sentibert-roberta", "spearman_by_window_size") or {}
    ways = next(iter(sizes.values()), ())
    rows = [[size, *(number(value, 3) for value in own.values())] for size, own in sizes.items()]
    return [["Window size", *(way.replace("_", " ").capitalize() for way in ways)], *rows]


def _reviews() -> Rows:
    rows = [[f"`{name}`", number(result(f"long-reviews-{name}", "spearman"), 3)] for name in SHIPPED]
    return [["Model", "Spearman with stars"], *(row for row in rows if row[1])]


def _aspects() -> Rows:
    rows = [["Model", "Sentences", "Aspects", "Right sign", "By the text's sign"]]
    for name in SHIPPED:
        for kind, own in (result(f"aspects-test-{name}") or {}).items():
            rows.append([f"`{name}`", kind, str(own["aspects"]), percent(own["right"]), percent(own["by_text"])])
    return rows


def _scaling() -> Rows:
    rows = [
        [
            f"{run['rows']:,}",
            number(run["cpu_seconds"], 0),
            number(run["peak_megabytes"], 0),
            number(run["report_megabytes"], 1),
        ]
        for run in result("scaling-sentibert-mini", "runs") or []
    ]
    return [["Rows", "CPU seconds", "Peak memory, MB", "Report, MB"], *rows]


def _checks() -> Rows:
    agreement = result("stock-pipeline", "agreement") or {}
    rows = [[f"The stock pipeline gives `{name}`'s label, on SST dev", percent(agreement[name])] for name in agreement]
    for kind, title in {"sentibert": "SentiBERT", "tracenet": "TraceNet"}.items():
        accuracy = percent(result("small-csv", f"{kind}/test_accuracy"))
        rows.append([f"{title} on MiniLM, from a CSV of 800 review sentences with default settings", accuracy])
    return [["Check", "%"], *rows]


def _markdown(rows: Rows) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def fill(page: str) -> str:
    """A page with its tables as the results have them."""
    makers: dict[str, Callable[[], Rows]] = {
        "accuracy": _accuracy,
        "sst-only": _sst_only,
        "windows": _windows,
        "reviews": _reviews,
        "aspects": _aspects,
        "scaling": _scaling,
        "checks": _checks,
        **SPEED_TABLES,
        **{f"explanations-{name}": partial(_explanations, name) for name in SHIPPED},
    }
    for scale, own in ((name, Replication(scale)) for name, scale in SCALES.items()):
        makers |= {f"{scale}-{name}": partial(own.table, name) for name in PAPERS["tables"]}
        makers |= {f"{scale}-attacks": own.attacks, f"{scale}-claims": own.claims}
        makers[f"{scale}-sweeps"] = partial(own.sweeps, _PLOT.format(scale))
        makers[f"{scale}-analyses"] = partial(own.analyses, result("accuracy-sentibert-roberta", "analysis") or {})
    return _TABLE.sub(lambda match: match[1] + _markdown(makers[match[2]]()) + match[3], page)


def main() -> None:
    """Rewrite every page, and the plots."""
    for path in (ROOT / "docs").glob("*.md"):
        path.write_text(fill(path.read_text(encoding="utf-8")), encoding="utf-8")
    for name, scale in SCALES.items():
        Replication(scale).plot_sweeps(ROOT / "docs" / _PLOT.format(name))


if __name__ == "__main__":
    main()
