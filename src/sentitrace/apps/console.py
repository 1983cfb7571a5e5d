"""What every command shares: safe text for a terminal, and errors as one message."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..common.errors import InputError

# Control characters, marks that reorder a line, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` on one line, with anything that a terminal would obey written out as an escape."""
    line = re.sub(r"\s+", " ", text)
    return _UNSAFE.sub(lambda match: ascii(match[0]).strip("'"), line)


@contextmanager
def clear_errors() -> Iterator[None]:
    """Turn bad input, an InputError or an OSError, into one line and exit status 1."""
    try:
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
