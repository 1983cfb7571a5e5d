"""The tab that scores a file: it shows what would be read, lets the user change that, and watches the run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gradio
from gradio.components import Component

from ...inference.backend import ModelInfo
from ...inference.svg_canvas import escape_text
from ...tables.columns import free_name
from ...tables.other_languages import LANGUAGE_COLUMN
from ...tables.outline import FIRST_ROWS, Outline, outline_file
from ...tables.writers import WRITERS
from .file_runs import Choices, Run, Runs
from .messages import Messages, notice
from .upload_box import add_upload_box

_REFRESH_SECONDS = 0.25
_PREVIEW_COLUMNS = 30
_PREVIEW_CHARACTERS = 90
# New values or properties for some of the page's components.
Changes = dict[Component, object]


def _preview_cell(text: str) -> str:
    if len(text) > _PREVIEW_CHARACTERS:
        text = f"{text[:_PREVIEW_CHARACTERS]}…"
    return escape_text(text)


def _preview(outline: Outline) -> str:
    """The first rows, as a table."""
    names = list(outline.columns)[:_PREVIEW_COLUMNS]
    caption = f"Rows shown: {min(FIRST_ROWS, outline.row_count)} of {outline.row_count:,}."
    if len(names) < len(outline.columns):
        caption += f" Columns shown: {len(names)} of {len(outline.columns):,}."
    rows = ["".join(f'<th dir="auto">{_preview_cell(name)}</th>' for name in names)]
    for cells in zip(*(outline.columns[name] for name in names), strict=True):
        rows.append("".join(f'<td dir="auto">{_preview_cell(cell)}</td>' for cell in cells))
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="first-rows" tabindex="0"><table><caption>{caption}</caption>{body}</table></div>'


def _progress(run: Run) -> str:
    amount = f' value="{run.done}" max="{run.total}"' if run.total else ""
    return f'<label class="scoring">{run.stage}<progress{amount}></progress></label>'


def _several_columns(label: str, info: str) -> gradio.Dropdown:
    """A choice of any number of columns, which is disabled until a file is read."""
    return gradio.Dropdown([], value=[], multiselect=True, label=label, info=info, interactive=False)


class FileTab:
    """Adds the tab to the page that is being built."""

    def __init__(self, runs: Runs, model: gradio.Dropdown, aspects: gradio.Textbox) -> None:
        self.runs = runs
        with gradio.Tab("A file"):
            self._lay_out()
        # In the order of `Choices`.
        texts = [self.text_column, self.more_text_columns]
        self.controls = [model, aspects, self.sheet, *texts, self.group_by, self.suffix, self.opinions]
        self._connect()

    def _lay_out(self) -> None:
        self.file = add_upload_box()
        self.about_file = gradio.HTML(elem_id="about-file", padding=False)
        with gradio.Row():
            self.sheet = gradio.Dropdown([], label="Sheet", info="Of a workbook", interactive=False)
            self.text_column = gradio.Dropdown([], label="Text column", info="What is scored", interactive=False)
            self.more_text_columns = _several_columns("More text columns", "Each is scored on its own")
        with gradio.Row():
            self.group_by = _several_columns("Group by", "For the report; found if left empty")
            self.suffix = gradio.Dropdown(
                list(WRITERS), value=".csv", label="Output format", info="Of the tables", filterable=False
            )
        self.opinions = gradio.Checkbox(label="Also write a table with a row for each opinion", interactive=False)
        with gradio.Row():
            self.score = gradio.Button("Score", variant="primary", interactive=False)
            self.cancel = gradio.Button("Cancel", interactive=False)
        self.status = gradio.HTML(elem_id="status", padding=False)
        self.results = gradio.File(label="Results", elem_id="results", interactive=False, visible=False)

    def _connect(self) -> None:
        of_a_run = [self.score, self.cancel, self.status, self.results]
        of_a_file = [self.about_file, self.sheet, self.text_column, self.more_text_columns, self.group_by, *of_a_run]
        at_once = {"show_progress": "hidden", "concurrency_limit": None}
        self.file.change(self._read, self.file, of_a_file, show_progress_on=self.about_file)
        self.sheet.input(
            self._read_sheet,
            [self.file, self.sheet],
            of_a_file,
            show_progress_on=self.about_file,
            trigger_mode="always_last",
        )
        self.score.click(self._score, [self.file, *self.controls], of_a_run, **at_once)
        self.cancel.click(self.discard, **at_once)
        # Unchecked, since a column of the last file may still be on its way when the next file's are on offer.
        changes = [control.change for control in self.controls]
        gradio.on(
            changes, self._drop_stale, self.controls, of_a_run, preprocess=False, trigger_mode="always_last", **at_once
        )

    def offer_opinions(self, info: ModelInfo) -> object:
        """The state of the opinions box for a model."""
        if info.has_opinions:
            return gradio.update(interactive=True, info="")
        return gradio.update(interactive=False, value=False, info="This model finds no opinions")

    def discard(self, request: gradio.Request) -> None:
        """Stop a visitor's run, and remove its results."""
        self.runs.discard(request.session_hash)

    def _idle(self, status: str = "", *, can_score: bool = True) -> Changes:
        return {
            self.score: gradio.update(interactive=can_score),
            self.cancel: gradio.update(interactive=False),
            self.status: status,
            self.results: gradio.update(value=None, visible=False),
        }

    def _read(self, request: gradio.Request, file: str | None) -> Changes:
        return self._read_sheet(request, file, None)

    def _read_sheet(self, request: gradio.Request, file: str | None, sheet: str | None) -> Changes:
        """Show a file's first rows, and offer its sheets and columns."""
        self.discard(request)
        outline = Outline()
        messages = Messages([Path(file).parent] if file else [])
        if file:
            with messages.gathering():
                outline = outline_file(Path(file), sheet)
        if outline.problem:
            messages.add("error", outline.problem)
        names = list(outline.columns) if outline.row_count else []
        groupings = [*names, free_name(LANGUAGE_COLUMN, names)] if names else []
        text_column = outline.text_columns[0] if outline.text_columns else None
        return self._idle(can_score=bool(names)) | {
            self.about_file: messages.to_html() + (_preview(outline) if names else ""),
            self.sheet: gradio.update(choices=outline.sheets, value=outline.sheet, interactive=bool(outline.sheets)),
            self.text_column: gradio.update(choices=names, value=text_column, interactive=bool(names)),
            self.more_text_columns: gradio.update(choices=names, value=[], interactive=bool(names)),
            self.group_by: gradio.update(choices=groupings, value=[], interactive=bool(names)),
        }

    def _score(self, request: gradio.Request, file: str | None, *choices: Any) -> Iterator[Changes]:
        """Start a run, and show it until it ends or is discarded."""
        if file is None:
            yield self._idle(notice("Choose a file first."), can_score=False)
            return
        run = self.runs.start(request.session_hash, Path(file), Choices(*choices))
        yield self._idle(_progress(run), can_score=False) | {self.cancel: gradio.update(interactive=True)}
        while not (run.ended.wait(_REFRESH_SECONDS) or run.is_discarded):
            yield {self.status: _progress(run)}
        if not run.is_discarded:
            results = gradio.update(value=[str(path) for path in run.results] or None, visible=bool(run.results))
            yield self._idle(run.messages.to_html()) | {self.results: results}
        # It may also have been discarded while its results were on their way.
        if run.is_discarded:
            yield self._idle(notice("The run was stopped, and nothing of it was kept."))

    def _drop_stale(self, request: gradio.Request, *choices: Any) -> Changes:
        """Remove the results of other choices than the present ones, or stop the run that is making them."""
        run = self.runs.latest(request.session_hash)
        if run is None or run.choices == Choices(*choices):
            return gradio.skip()
        has_ended = run.ended.is_set()
        self.discard(request)
        return self._idle() if has_ended else gradio.skip()
