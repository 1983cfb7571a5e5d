"""Serves the page, and removes what its users gave it when it stops."""

import os
import signal
import tempfile
from collections.abc import Sequence
from contextlib import closing
from importlib.resources import files
from pathlib import Path

import gradio

from ...common.errors import InputError
from .file_runs import Runs
from .models import Loader, Models
from .page import build_page
from .upload_box import MAX_UPLOAD_BYTES

# Ways to be stopped, besides Ctrl-C: by a service manager, and by closing the terminal.
_STOP_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


def serve(models: Sequence[str], load: Loader, host: str, port: int | None) -> None:
    """Serve the page until interrupted. It offers only `models`, sends nothing elsewhere, and fetches no fonts."""
    for number in _STOP_SIGNALS:
        # Under nohup, a hang-up stays ignored.
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    # Gradio's own folder is readable by every account on the machine, and outlives the server. This one is neither.
    with tempfile.TemporaryDirectory(prefix="sentitrace-demo-") as folder:
        os.environ["GRADIO_TEMP_DIR"] = folder
        offered = Models(models, load)
        with closing(Runs(offered, Path(folder))) as runs:
            _launch(build_page(offered, runs), host, port)


def _launch(page: gradio.Blocks, host: str, port: int | None) -> None:
    try:
        page.launch(
            server_name=host,
            server_port=port,
            share=False,
            theme=gradio.themes.Default(primary_hue="blue", font=["system-ui", "sans-serif"], font_mono=["monospace"]),
            css=files(__package__).joinpath("page.css").read_text(encoding="utf-8"),
            max_file_size=MAX_UPLOAD_BYTES,
            ssr_mode=False,
            run_history=False,
            footer_links=[],
        )
    except ValueError as error:
        # Gradio's error for an address that it cannot use, or cannot reach once it listens there.
        raise InputError(f"Cannot serve the page at {host!r}: {error}") from error
