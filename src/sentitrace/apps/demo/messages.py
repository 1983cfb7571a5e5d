"""What the page says. Messages are part of it, so they stay until their cause changes."""

import logging
import os
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ...common.errors import InputError
from ...inference.svg_canvas import escape_text

_PACKAGE_LOGGER = logging.getLogger("sentitrace")


class _Listener(logging.Handler):
    """Hears the warnings of the thread that made it, and so of no other visitor."""

    def __init__(self, messages: "Messages") -> None:
        super().__init__(logging.WARNING)
        self.messages = messages
        self.thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self.thread:
            self.messages.add("notice", record.getMessage())


class Messages:
    """Lines for the page. A file in one of `hidden_folders` is called by its name alone."""

    def __init__(self, hidden_folders: Sequence[Path] = ()) -> None:
        self.hidden_folders = hidden_folders
        self.lines: list[tuple[str, str]] = []

    def add(self, kind: str, text: str) -> None:
        """Add a "result", "notice" or "error", unless it is there already."""
        for folder in self.hidden_folders:
            text = text.replace(f"{folder}{os.sep}", "")
        if (kind, text) not in self.lines:
            self.lines.append((kind, text))

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """Take in the warnings that a block logs, and the error that ends it."""
        listener = _Listener(self)
        _PACKAGE_LOGGER.addHandler(listener)
        try:
            try:
                yield
            finally:
                _PACKAGE_LOGGER.removeHandler(listener)
        except (InputError, OSError) as error:
            self.add("error", str(error))
        except Exception:
            traceback.print_exc()
            self.add("error", "sentitrace met an error of its own. The terminal that runs the demo has the details.")

    def to_html(self) -> str:
        """A paragraph for each line, with errors and results before notices."""
        paragraphs = []
        for kind, text in sorted(self.lines, key=lambda line: line[0] == "notice"):
            role = "alert" if kind == "error" else "status"
            paragraphs.append(f'<p class="said said-{kind}" role="{role}">{escape_text(text)}</p>')
        return "".join(paragraphs)


def notice(text: str) -> str:
    """One notice, as HTML."""
    messages = Messages()
    messages.add("notice", text)
    return messages.to_html()
