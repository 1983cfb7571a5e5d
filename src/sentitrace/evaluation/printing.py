"""Prints what `sentitrace evaluate` measured."""

from collections.abc import Iterable, Mapping, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..inference.wording import visible
from .problem_metrics import ERRORS
from .results import Analyses, ClassReport, Comparison, ExplanationScores, RivalScores, Scores

_MOST_CONFUSION_COLUMNS = 12


def _as_text(cell: str) -> Text:
    """A class's name is the user's, and is never markup."""
    return Text(visible(cell))


def _cell(value: object, form: str) -> str:
    return "" if value is None else format(value, form)


def _print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(_as_text(heading))
    for row in rows:
        table.add_row(*map(_as_text, row))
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


def print_classes(report: ClassReport) -> None:
    """Each class's scores and, if it fits a terminal, the confusion matrix."""
    rows = []
    for name, scores in report.get("classes", {}).items():
        shares = (scores["precision"], scores["recall"], scores["f1"])
        rows.append([name, *(f"{share:.2%}" for share in shares), f"{scores['count']:,}"])
    if rows:
        _print_table("By class.", ["class", "precision", "recall", "f1", "count"], rows)
    confusion = report.get("confusion_matrix", {})
    if 0 < len(confusion) <= _MOST_CONFUSION_COLUMNS:
        rows = [[truth, *(f"{count:,}" for count in counts.values())] for truth, counts in confusion.items()]
        _print_table("Each true class's examples, by predicted class.", ["", *confusion], rows)


def print_scores(scores: Scores) -> None:
    """The plain scores, and then a table for each further kind."""
    for name, value in scores.items():
        if isinstance(value, int):
            print(f"{name:<20}{value:>8,}")
        elif name in ERRORS:
            print(f"{name:<20}{value:>8.4g}")
        elif isinstance(value, float):
            print(f"{name:<20}{value:>8.2%}")
    if "against" in scores:
        _print_rival(scores["against"])
    print_classes(scores)
    if "analysis" in scores:
        _print_analyses(scores["analysis"])
    if "attacks" in scores:
        _print_attacks(scores["attacks"], has_rival="against" in scores)
    if "explanations" in scores:
        _print_explanations(scores["explanations"])
