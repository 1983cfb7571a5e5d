"""Reads recorded results, and formats their numbers for tables."""

import json
from typing import Any

from recording import RESULTS

SHIPPED = ("sentibert-roberta", "tracenet-roberta", "sentibert-mini")


def result(name: str, path: str = "") -> Any:
    """A part of a recorded result; None if there is no such part."""
    file = RESULTS / f"{name}.json"
    found = json.loads(file.read_text())["results"] if file.exists() else None
    for key in filter(None, path.split("/")):
        found = found.get(key) if found else None
    return found


def percent(value: float | None) -> str:
    """A fraction, in per cent; blank for None."""
    return "" if value is None else f"{100 * value:.1f}"


def number(value: float | None, digits: int = 2) -> str:
    """A number with so many decimals; blank for None."""
    return "" if value is None else f"{value:,.{digits}f}"
