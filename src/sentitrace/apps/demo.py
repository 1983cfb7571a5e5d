"""`sentitrace demo`: a Gradio page to explain a text or score a file."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from html import escape
from pathlib import Path

import gradio

from ..common.errors import InputError
from ..inference.explainer import Explainer
from ..prediction.job import PredictionJob
from ..tables.writers import WRITERS
from .console import printable

MAX_UPLOAD = "100mb"
# Takes the name of a model.
Loader = Callable[[str], Explainer]


@contextmanager
def _shown_errors() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        # Gradio renders an error's message as HTML.
        raise gradio.Error(escape(printable(str(error))), print_exception=False) from None


def _terms(aspects: str) -> list[str]:
    return [term.strip() for term in aspects.split(",") if term.strip()]


def _add_text_tab(load: Loader, model: gradio.Dropdown, aspects: gradio.Textbox) -> None:
    def explain(model: str, aspects: str, text: str) -> str:
        with _shown_errors():
            explainer = load(model)
            (result,) = explainer([text], _terms(aspects))
        return result._repr_html_()

    with gradio.Tab("A text"):
        text = gradio.Textbox(label="Text", placeholder="The rooms are lovely, but the walls are thin.")
        button = gradio.Button("Explain", variant="primary")
        drawing = gradio.HTML(elem_id="drawing")
        gradio.on([button.click, text.submit], explain, [model, aspects, text], drawing, concurrency_id="model")


def _add_file_tab(load: Loader, model: gradio.Dropdown, aspects: gradio.Textbox, scratch: Path) -> None:
    def score(
        model: str, aspects: str, file: str | None, column: str, group_by: str, suffix: str
    ) -> tuple[str, list[str]]:
        with _shown_errors():
            if file is None:
                raise InputError("Choose a file first.")
            folder = Path(tempfile.mkdtemp(dir=scratch))
            job = PredictionJob(
                file=Path(file),
                output=folder / f"scored{suffix}",
                text_column=column or None,
                aspects=_terms(aspects),
                report=folder / "report.html",
                group_by=group_by or None,
            )
            summary = job.run(load(model))
        return f"From the column {job.column!r}: {summary}.", [str(path) for path in job.destinations]

    with gradio.Tab("A file"):
        file = gradio.File(label="CSV, TSV, Excel, JSON, Parquet or plain lines")
        with gradio.Row():
            options = [
                gradio.Textbox(label="Text column", placeholder="Found if left empty"),
                gradio.Textbox(label="Group by", placeholder="Optional column"),
                gradio.Dropdown(list(WRITERS), value=".csv", label="Output format"),
            ]
        button = gradio.Button("Score", variant="primary")
        outputs = [gradio.Textbox(label="Summary", interactive=False), gradio.File(label="Scored table and report")]
        button.click(score, [model, aspects, file, *options], outputs, concurrency_id="model")


def build_demo(models: Sequence[str], load: Loader, scratch: Path) -> gradio.Blocks:
    """The page. It offers only `models`, keeps one of them loaded, and writes its results under `scratch`."""
    load = lru_cache(1)(load)
    with gradio.Blocks(title="sentitrace", analytics_enabled=False) as page:
        gradio.Markdown("# sentitrace\nThe sentiment of a text, and the reasons.")
        with gradio.Row():
            model = gradio.Dropdown(list(models), value=models[0], label="Model")
            aspects = gradio.Textbox(label="Aspects", placeholder="Optional, as in: battery, delivery")
        _add_text_tab(load, model, aspects)
        _add_file_tab(load, model, aspects, scratch)
    return page


def serve(models: Sequence[str], load: Loader, host: str, port: int | None) -> None:
    """Serve the page until interrupted. It keeps no history, sends nothing elsewhere, and fetches no fonts."""
    theme = gradio.themes.Default(primary_hue="blue", font=["system-ui", "sans-serif"], font_mono=["monospace"])
    with tempfile.TemporaryDirectory() as scratch:
        page = build_demo(models, load, Path(scratch))
        try:
            page.launch(
                server_name=host,
                server_port=port,
                share=False,
                theme=theme,
                max_file_size=MAX_UPLOAD,
                ssr_mode=False,
                run_history=False,
                footer_links=[],
            )
        except ValueError as error:
            # Gradio's error for an address that it cannot use, or cannot reach once it listens there.
            raise InputError(f"Cannot serve the page at {host!r}: {error}") from error
