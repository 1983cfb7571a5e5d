"""`sentitrace demo`: a Gradio page to explain a text or score a file."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from html import escape
from pathlib import Path
from typing import Any

import gradio

from ..analyzer import Analyzer
from ..common.errors import InputError
from ..prediction.job import PredictionJob
from ..tables.writers import WRITERS
from .console import printable

MAX_UPLOAD = "100mb"


@contextmanager
def _shown_errors() -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError) as error:
        # Gradio renders an error's message as HTML.
        raise gradio.Error(escape(printable(str(error))), print_exception=False) from None


def _terms(aspects: str) -> list[str]:
    return [term.strip() for term in aspects.split(",") if term.strip()]


def build_demo(models: Sequence[str], load: Callable[[str], Analyzer], batch_size: int, scratch: Path) -> Any:
    """The page. It offers only `models`, keeps one of them loaded, and writes its results under `scratch`."""
    load = lru_cache(1)(load)

    def explain(model: str, aspects: str, text: str) -> str:
        with _shown_errors():
            return load(model)(text, aspects=_terms(aspects), batch_size=batch_size)._repr_html_()

    def score(
        model: str, aspects: str, file: str | None, column: str, group_by: str, suffix: str
    ) -> tuple[str, list[str]]:
        with _shown_errors():
            if file is None:
                raise InputError("Choose a file first.")
            folder = Path(tempfile.mkdtemp(dir=scratch))
            results = folder / f"scored{suffix}", folder / "report.html"
            job = PredictionJob(Path(file), results[0], column or None, _terms(aspects), results[1], group_by or None)
            summary = job.run(load(model), batch_size)
        return f"From the column {job.column!r}: {summary}.", list(map(str, results))

    with gradio.Blocks(title="sentitrace", analytics_enabled=False) as page:
        gradio.Markdown("# sentitrace\nThe sentiment of a text, and the reasons.")
        with gradio.Row():
            model = gradio.Dropdown(list(models), value=models[0], label="Model")
            aspects = gradio.Textbox(label="Aspects", placeholder="Optional, as in: battery, delivery")
        with gradio.Tab("A text"):
            text = gradio.Textbox(label="Text", placeholder="The rooms are lovely, but the walls are thin.")
            button, drawing = gradio.Button("Explain", variant="primary"), gradio.HTML(elem_id="drawing")
            gradio.on([button.click, text.submit], explain, [model, aspects, text], drawing, concurrency_id="model")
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
    return page


def serve(models: Sequence[str], load: Callable[[str], Analyzer], batch_size: int, host: str, port: int | None) -> None:
    """Serve the page until interrupted. It keeps no history, sends nothing elsewhere, and fetches no fonts."""
    theme = gradio.themes.Default(primary_hue="blue", font=["system-ui", "sans-serif"], font_mono=["monospace"])
    with tempfile.TemporaryDirectory() as scratch:
        page = build_demo(models, load, batch_size, Path(scratch))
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
