"""Gathers a job's rows into the report, and renders it."""

import base64
import hashlib
import heapq
import random
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from typing import Any

import jinja2

from ..common.label_values import SIDES
from ..inference.explanation import Explanation
from ..inference.phrase_tree import PhraseTree
from ..inference.svg_drawing import MAX_DRAWN_WORDS, visible
from .groups import Grouping
from .tallies import Tally
from .themes import Themes

# The table holds a random sample of the rows, if they pass either limit. Every count covers all rows.
MAX_TABLE_ROWS, MAX_TABLE_WORDS = 5000, 200_000
_LONGEST_PIECE = 300


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _pieces(result: Explanation) -> list[Any]:
    """A text as plain strings and, for its stronger words, pairs of a word and its effect in hundredths."""
    pieces: list[Any] = []
    words, end = result.words[:MAX_DRAWN_WORDS], 0
    strongest = max((abs(word.effect or 0) for word in words), default=0)
    for word in words:
        if word.effect and abs(word.effect) >= max(0.2 * strongest, 0.01):
            pieces += [visible(result.text[end : word.start]), [visible(word.text), round(100 * word.effect)]]
            end = word.end
    shown = (
        len(result.text) if words and len(words) == len(result.words) else words[-1].end if words else _LONGEST_PIECE
    )
    rest = len(result.text) - shown
    return [*pieces, visible(result.text[end:shown]) + (f" … and {rest:,} more characters" if rest > 0 else "")]


class Report:
    """The report on one table. `add` each row in turn, and then `render`."""

    def __init__(self, source: str, column: str, config: Any, terms: Sequence[str], grouping: Grouping | None) -> None:
        self.source, self.column, self.grouping = source, column, grouping
        self.is_ordered, self.has_trees = config.label_values is not None, config.model_type == "sentibert"
        self.classes = list(SIDES) if self.is_ordered else config.labels
        self.rows = 0
        self.verdicts, self.warnings = Counter[str](), Counter[str]()
        self.groups: dict[str, Counter[str]] = defaultdict(Counter)
        self.polarities: dict[str, float] = defaultdict(float)
        self.aspects = {term: Tally() for term in terms}
        self.themes = Themes()
        # A heap of (lot, words, row). The lowest lots leave first, and `bar` is the highest that has left.
        self.sample: list[tuple[float, int, dict[str, Any]]] = []
        self.draws, self.bar, self.words = random.Random(0), 0.0, 0

    def add(self, row: Mapping[str, Any], result: Explanation) -> None:
        """Count a row, and perhaps keep it for the table."""
        self.rows += 1
        verdict, group = result.sentiment or result.label, self.grouping(row) if self.grouping else ""
        self.warnings.update("The text is over the limit." if "the limit is" in one else one for one in result.warnings)
        if verdict is not None:
            self.verdicts[verdict] += 1
            self.groups[group][verdict] += 1
            self.polarities[group] += result.polarity or 0
        if result.polarity is not None:
            self.themes.add(result)
            opinions = PhraseTree(result)
            for term in {aspect.term for aspect in result.aspects}:
                nodes = [aspect.phrase for aspect in result.aspects if aspect.term == term]
                node = max(nodes, key=lambda node: abs(opinions.polarity(node)))
                self.aspects[term].add(opinions.polarity(node), opinions.quote(node))
        if (lot := self.draws.random()) > self.bar:
            self._keep(lot, result, verdict, group)

    def _keep(self, lot: float, result: Explanation, verdict: str | None, group: str) -> None:
        entry = {
            "row": self.rows,
            "verdict": visible(verdict or "no label"),
            "polarity": result.polarity and round(result.polarity, 2),
            "group": visible(group),
            "pieces": _pieces(result),
            # Packed, since a drawing is many times its text's size and few are ever opened.
            "drawing": base64.b64encode(zlib.compress(result.to_svg().encode())).decode(),
        }
        words = min(len(result.words), MAX_DRAWN_WORDS)
        heapq.heappush(self.sample, (lot, words, entry))
        self.words += words
        while len(self.sample) > MAX_TABLE_ROWS or self.words > MAX_TABLE_WORDS:
            self.bar, words, _ = heapq.heappop(self.sample)
            self.words -= words

    def render(self) -> Iterator[str]:
        """The page, in pieces, since whole it would take many times its size to build.

        Its policy lets only its own script run, and lets it fetch nothing.
        """
        environment = jinja2.Environment(
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            finalize=lambda value: visible(value) if type(value) is str else value,
            trim_blocks=True,
        )
        environment.filters["count"] = "{:,}".format
        script = _asset("page.js")
        return environment.from_string(_asset("page.html")).generate(
            report=self,
            groups=[group for group in self.grouping.order if group in self.groups] if self.grouping else [],
            themes={side: self.themes.top(side) for side in ("negative", "positive")},
            table=sorted((entry for _, _, entry in self.sample), key=lambda entry: entry["row"]),
            style=_asset("page.css"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
