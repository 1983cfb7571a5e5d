"""Prints what `sentitrace evaluate` measured."""

from collections.abc import Iterable, Mapping, Sequence

from rich.console import Console
from rich.table import Table

from .results import Analyses, Comparison, ExplanationScores, RivalScores, Scores


def _cell(value: object, form: str) -> str:
    return "" if value is None else format(value, form)


def _print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(*headings, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    print(f"\n{title}")
    Console(width=120).print(table)


def _print_rival(rival: RivalScores) -> None:
    p_value = _cell(rival["p_value"], ".3f") or "undefined"
    print(f"{'against':<20}{rival['accuracy']:>8.2%}  p = {p_value}")


def _print_analyses(analyses: Analyses) -> None:
    rows = []
    for analysis, bins in analyses.items():
        for name, scores in bins.items():
            rows.append([analysis, name, f"{scores['count']:,}", _cell(scores["accuracy"], ".2%")])
    _print_table("Phrases' sides, on the given trees.", ["analysis", "bin", "count", "accuracy"], rows)


def _print_attacks(attacks: Mapping[str, Comparison | None], has_rival: bool) -> None:
    forms = {"draws": "d", "accuracy": ".2%", "deviation": ".2%"}
    if has_rival:
        forms |= {"against": ".2%", "p_value": ".3f"}
    rows = []
    for name, comparison in attacks.items():
        if comparison is None:
            rows.append([name, "left out"])
        else:
            rows.append([name, *(_cell(comparison.get(key), form) for key, form in forms.items())])
    _print_table("Under attack.", ["attack", *forms], rows)


def _print_explanations(explanations: ExplanationScores) -> None:
    headings = ["method", "compr.", "top compr.", "suff.", "masked compr.", "masked suff.", "agreement", "cost"]
    rows = []
    for name, scores in explanations["methods"].items():
        rows.append([name, *(_cell(value, ".2f") for value in scores.values())])
    title = f"Explanations of {explanations['texts']} texts. Lower is better for sufficiency and cost."
    _print_table(title, headings, rows)


def print_scores(scores: Scores) -> None:
    """The plain scores, and then a table for each further kind."""
    for name, value in scores.items():
        if isinstance(value, int):
            print(f"{name:<20}{value:>8,}")
        elif isinstance(value, float):
            print(f"{name:<20}{value:>8.2%}")
    if "against" in scores:
        _print_rival(scores["against"])
    if "analysis" in scores:
        _print_analyses(scores["analysis"])
    if "attacks" in scores:
        _print_attacks(scores["attacks"], has_rival="against" in scores)
    if "explanations" in scores:
        _print_explanations(scores["explanations"])
