"""Prints what `sentitrace evaluate` measured."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich.console import Console
from rich.table import Table


def _cell(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def _print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(*headings, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    print(f"\n{title}")
    Console(width=120).print(table)


def print_scores(scores: Mapping[str, Any]) -> None:
    """The plain scores, and then a table for each further kind."""
    for name, value in scores.items():
        if not isinstance(value, dict):
            print(f"{name:<20}{value:>8{',' if isinstance(value, int) else '.2%'}}")
    if other := scores.get("against"):
        print(f"{'against':<20}{other['accuracy']:>8.2%}  p = {_cell(other['p_value'], '.3f') or 'undefined'}")
    if analyses := scores.get("analysis"):
        rows = [
            [analysis, name, f"{own['count']:,}", _cell(own["accuracy"], ".2%")]
            for analysis, bins in analyses.items()
            for name, own in bins.items()
        ]
        _print_table("Phrases' sides, on the given trees.", ["analysis", "bin", "count", "accuracy"], rows)
    if attacks := scores.get("attacks"):
        forms = {"draws": "d", "accuracy": ".2%", "deviation": ".2%"}
        forms |= {"against": ".2%", "p_value": ".3f"} if other else {}
        rows = [
            [name, *([_cell(own[key], form) for key, form in forms.items()] if own else ["left out"])]
            for name, own in attacks.items()
        ]
        _print_table("Under attack.", ["attack", *forms], rows)
    if found := scores.get("explanations"):
        headings = ["method", "compr.", "top compr.", "suff.", "masked compr.", "masked suff.", "agreement", "cost"]
        rows = [[name, *(_cell(value, ".2f") for value in own.values())] for name, own in found["methods"].items()]
        title = f"Explanations of {found['texts']} texts. Lower is better for sufficiency and cost."
        _print_table(title, headings, rows)
