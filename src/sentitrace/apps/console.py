"""What every command shares: safe text for a terminal, and errors as one message."""

import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..common.errors import InputError

# Control characters, marks that reorder a line, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` on one line, with anything that a terminal would obey written out as an escape."""
    line = re.sub(r"\s+", " ", text)
    return _UNSAFE.sub(lambda match: ascii(match[0]).strip("'"), line)


@contextmanager
def _printable_warnings() -> Iterator[None]:
    """Make our log messages safe, whichever handler shows them: they hold the names of users' files."""
    make_record = logging.getLogRecordFactory()

    def make_printable_record(*arguments: Any, **options: Any) -> logging.LogRecord:
        record = make_record(*arguments, **options)
        if (record.name or "").startswith("sentitrace"):
            record.msg, record.args = printable(record.getMessage()), None
        return record

    logging.setLogRecordFactory(make_printable_record)
    try:
        yield
    finally:
        logging.setLogRecordFactory(make_record)


@contextmanager
def clear_errors() -> Iterator[None]:
    """Turn bad input, an InputError or an OSError, into one line and exit status 1."""
    try:
        with _printable_warnings():
            yield
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    except (InputError, OSError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(1)
