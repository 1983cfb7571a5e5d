"""One run of `sentitrace report`: the page again, from a scored file and without a model."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from ..common.errors import InputError
from ..report.column_roles import named_columns
from ..report.page import Report
from ..report.theme_rules import NO_RULES, read_theme_rules
from ..report.themes import Themes
from ..tables.other_languages import counted_opinions
from ..tables.writers import WRITERS, check_fits_excel
from .destinations import check_destinations, check_table_name, prepare_folder, sole_writer, whole_or_not_at_all
from .opinion_table import write_opinion_table
from .scored_file import ScoredFile
from .summary import Summary

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReportJob:
    """Which results to report on, and where the page goes."""

    scored: Path
    page: Path
    opinions: Path | None = None
    group_by: Sequence[str] = ()
    themes: Path | None = None

    @property
    def destinations(self) -> list[Path]:
        """The files that the job writes."""
        return [self.page] if self.opinions is None else [self.page, self.opinions]

    def _check_options(self) -> None:
        if self.opinions is not None:
            check_table_name(self.opinions)
        check_destinations(self.destinations, [self.scored] if self.themes is None else [self.scored, self.themes])
        if self.page.suffix.lower() in WRITERS:
            raise InputError(f"{self.page}: -o names the page, which is HTML. For a table, add --opinions.")

    def _check_has_opinions(self, scored: ScoredFile) -> None:
        lack = scored.subject.why_no_opinions
        if lack is None:
            return
        if self.opinions is not None or self.themes is not None:
            raise InputError(f"{self.scored}: {'--opinions' if self.opinions else '--themes'} needs opinions. {lack}")
        logger.warning("%s: %s", self.scored, lack)

    def run(self) -> str:
        """Write the page, and the opinions if they were asked for. Returns a summary."""
        self._check_options()
        rules = NO_RULES if self.themes is None else read_theme_rules(self.themes)
        scored = ScoredFile(self.scored)
        group_by = named_columns(scored.table, self.group_by)
        self._check_has_opinions(scored)
        if self.opinions is not None and self.opinions.suffix.lower() == ".xlsx":
            check_fits_excel(scored.table)

        opinions = chain.from_iterable(map(counted_opinions, scored.results))
        themes = Themes(opinions, sorted(scored.headings), rules)
        report = Report(scored.table, scored.subject, themes, group_by)
        summary = Summary(scored.subject.texts_per_row)
        for result in scored.results:
            report.add(result)
            summary.add(result)

        for path in self.destinations:
            prepare_folder(path)
        with sole_writer(self.page), ExitStack() as stack:
            drafts = {path: stack.enter_context(whole_or_not_at_all(path)) for path in self.destinations}
            report.write(drafts[self.page], scored.whole_results)
            if self.opinions is not None:
                draft = drafts[self.opinions]
                write_opinion_table(self.opinions, draft, scored.table, scored.subject.columns, scored.results, themes)
        summary.advise()
        return str(summary)
