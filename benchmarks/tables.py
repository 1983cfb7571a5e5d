"""Rewrites the tables, figures and plots of the README and the docs from the recorded results.

A table stands between the comments <!-- table: NAME --> and <!-- end -->, and a figure within a sentence between
<!-- figure: NAME --> and <!-- end -->.
"""

import argparse
import re
from pathlib import Path

from .accuracy.tables import TABLES as ACCURACY_TABLES
from .cells import Rows
from .headlines import FIGURES, headline_accuracy
from .papers.tables import draw_plots, table_makers
from .speed.tables import TABLES as SPEED_TABLES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TABLE = re.compile(r"(?P<opening><!-- table: (?P<name>[\w-]+) -->\n).*?<!-- end -->", re.DOTALL)
FIGURE = re.compile(r"(?P<opening><!-- figure: (?P<name>[\w-]+) -->).*?<!-- end -->")


def _markdown(rows: Rows) -> str:
    header, *body = rows
    rule = ["---"] * len(header)
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *body])


def fill(page: str) -> str:
    """A page with its tables and figures as the results have them."""
    tables = {"headline-accuracy": headline_accuracy, **ACCURACY_TABLES, **SPEED_TABLES, **table_makers()}

    def table(match: re.Match[str]) -> str:
        rows = tables[match["name"]]()
        return f"{match['opening']}{_markdown(rows)}<!-- end -->"

    def figure(match: re.Match[str]) -> str:
        value = FIGURES[match["name"]]()
        return f"{match['opening']}{value}<!-- end -->"

    return FIGURE.sub(figure, TABLE.sub(table, page))


def main() -> None:
    """Rewrite every page, and the plots."""
    argparse.ArgumentParser(description=__doc__).parse_args()
    for path in PAGES:
        path.write_text(fill(path.read_text(encoding="utf-8")), encoding="utf-8")
    draw_plots(ROOT / "docs")


if __name__ == "__main__":
    main()
