"""Gathers a job's rows into the report, and renders it."""

import base64
import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files

import jinja2

from ..common.label_values import SIDES
from ..inference.backend import ModelInfo
from ..inference.explanation import Explanation
from ..inference.quoting import quote_aspect, quote_opinion
from ..inference.svg_drawing import visible
from .groups import Grouping
from .sample import RowSample
from .tallies import Tally, side_of_opinion
from .themes import Themes

MAIN_THEMES = 10
# By code, the warnings whose text differs from row to row, and under what they are counted together.
_SHARED_WORDING = {"text_too_long": "The text is over the limit."}


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _shown(value: object) -> object:
    """A value as the page shows it. Markup, a subclass of str, has been through this already."""
    return visible(value) if type(value) is str else value


class Report:
    """The report on one table. `add` each row in turn, and then `render`. Every count covers all rows."""

    def __init__(
        self, source: str, column: str, info: ModelInfo, terms: Sequence[str], grouping: Grouping | None, themes: Themes
    ) -> None:
        self.source = source
        self.column = column
        self.grouping = grouping
        self.is_ordered = info.label_values is not None
        self.has_trees = info.has_trees
        self.classes = SIDES if self.is_ordered else info.labels
        self.rows = 0
        self.verdicts = Counter[str]()
        self.warnings = Counter[str]()
        self.groups: dict[str, Counter[str]] = defaultdict(Counter)
        self.polarities: dict[str, float] = defaultdict(float)
        self.aspects = {term: Tally() for term in terms}
        self.has_opinions = info.has_opinions
        self.themes = themes
        self.general = Counter[str]()
        self.tallies: dict[str, Tally] = defaultdict(Tally)
        self.sample = RowSample()

    def add(self, row: Mapping[str, object], result: Explanation) -> None:
        """Count a row, and perhaps keep it for the table."""
        self.rows += 1
        verdict = result.sentiment or result.label
        group = self.grouping(row) if self.grouping else ""
        for code, warning in zip(result.warning_codes, result.warnings, strict=True):
            self.warnings[_SHARED_WORDING.get(code, warning)] += 1
        if verdict is not None:
            self.verdicts[verdict] += 1
            self.groups[group][verdict] += 1
            self.polarities[group] += result.polarity or 0
        if result.polarity is not None:
            self._count_aspects(result)
        self.sample.offer(self.rows, result, group, self._count_themes(result))

    def _count_aspects(self, result: Explanation) -> None:
        """A text counts once for each term, by its strongest opinion."""
        for term in {aspect.term for aspect in result.aspects}:
            mentions = [aspect for aspect in result.aspects if aspect.term == term]
            strongest = max(mentions, key=lambda aspect: abs(aspect.polarity or 0))
            polarity = strongest.polarity or 0
            self.aspects[term].add(side_of_opinion(polarity), abs(polarity), quote_aspect(result, strongest))

    def _count_themes(self, result: Explanation) -> list[str]:
        """A text counts once for each theme and side, by its surest opinion. Returns those, as "side theme"."""
        self.general.update({opinion.sentiment for opinion in result.opinions if self.themes.is_general(opinion)})
        particular = [opinion for opinion in result.opinions if not self.themes.is_general(opinion)]
        counted = []
        for opinion in sorted(particular, key=lambda opinion: -opinion.score):
            theme = self.themes.of(opinion)
            if theme is not None and f"{opinion.sentiment} {theme}" not in counted:
                counted.append(f"{opinion.sentiment} {theme}")
                self.tallies[theme].add(opinion.sentiment, opinion.score, quote_opinion(result, opinion))
        return counted

    def _main_themes(self, side: str) -> list[tuple[str, Tally]]:
        """The particular themes with the most texts on a side."""
        names = [name for name, tally in self.tallies.items() if tally.counts[side]]
        names.sort(key=lambda name: (-self.tallies[name].counts[side], name))
        return [(name, self.tallies[name]) for name in names[:MAIN_THEMES]]

    def render(self) -> Iterator[str]:
        """The page, in pieces, since whole it would take many times its size to build.

        Its policy lets only its own script run, and lets it fetch nothing.
        """
        environment = jinja2.Environment(
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            finalize=_shown,
            trim_blocks=True,
        )
        environment.filters["count"] = "{:,}".format
        script = _asset("page.js")
        group_order = self.grouping.order if self.grouping else []
        return environment.from_string(_asset("page.html")).generate(
            report=self,
            groups=[group for group in group_order if group in self.groups],
            general=self.general,
            themes={side: self._main_themes(side) for side in ("negative", "positive")},
            table=self.sample.entries(),
            style=_asset("page.css"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
