"""Writes numbers as the cells of a table."""

from collections.abc import Callable

# The first row is the header.
Rows = list[list[str]]
TableMaker = Callable[[], Rows]


def percent(value: float | None) -> str:
    """A fraction, in per cent; blank for None."""
    return "" if value is None else f"{100 * value:.1f}"


def decimal(value: float | None, digits: int = 2) -> str:
    """A number with so many decimals; blank for None."""
    return "" if value is None else f"{value:,.{digits}f}"


def spaced(name: str) -> str:
    """An identifier as words."""
    return name.replace("_", " ")


def code(name: str) -> str:
    """A name in Markdown's code type."""
    return f"`{name}`"
