"""Reads a user's file as text, whatever its encoding."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import chardet

from ..common.errors import InputError

logger = logging.getLogger(__name__)

STDIN = Path("-")
MAX_FILE_BYTES = 2**30
BYTE_ORDER_MARK = "\ufeff"
# What spreadsheets and editors save. With every other encoding in the running, a few accents are often misread.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "mac-roman", "koi8-r"),
    *("cp932", "cp949", "gb18030", "big5", "euc-jp"),
)
# Below this confidence there are only a few accents to go by, and those are nearly always Western.
_UNSURE = 0.05
_LINE = re.compile(r"[^\r\n]*+(?:\r\n|\r|\n)|[^\r\n]+")


def guess_encoding(data: bytes, source: object) -> str:
    """The likeliest encoding. The user is told of any but Unicode, since those can only be guessed."""
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, prefer_superset=True)
    encoding = found["encoding"] or "utf-8"
    if encoding.lower().startswith("utf") or data.isascii():
        return encoding
    if _is_damaged_utf8(data):
        return "utf-8"
    if found["confidence"] < _UNSURE:
        encoding = "Windows-1252"
    logger.warning("%s: read as %s. If letters are garbled, name its --encoding or save it as UTF-8.", source, encoding)
    return encoding


def _is_damaged_utf8(data: bytes) -> bool:
    """Such a file must be refused at its fault: any other reading would garble all that is sound."""
    lenient = data.decode("utf-8", errors="replace")
    return len(re.findall(r"[^\x00-\x7f\ufffd]", lenient)) > lenient.count("\ufffd")


def decode(data: bytes, source: object, encoding: str | None = None) -> str:
    """The text in a file's bytes, without a byte order mark."""
    encoding = encoding or guess_encoding(data, source)
    try:
        return data.decode(encoding).removeprefix(BYTE_ORDER_MARK)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{source}, line {line}: these bytes are not text in {encoding}. Save the file as UTF-8, or name its "
            "--encoding."
        ) from None
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding {encoding!r}. Give one such as utf-8, cp1250 or shift_jis.") from None


def source_name(path: Path) -> str:
    """What messages call a file."""
    return "stdin" if path == STDIN else str(path)


def read_bytes(path: Path) -> bytes:
    """The contents of a file, a pipe or `STDIN`."""
    if path != STDIN and not path.exists():
        raise FileNotFoundError(f"{path}: there is no such file.")
    if path != STDIN and path.is_dir():
        raise IsADirectoryError(f"{path}: expected a file, but this is a folder.")
    if path == STDIN or path.stat().st_size <= MAX_FILE_BYTES:
        with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as file:
            if len(data := file.read(MAX_FILE_BYTES + 1)) <= MAX_FILE_BYTES:
                return data
    raise InputError(f"{source_name(path)}: the file is over the limit of {MAX_FILE_BYTES // 2**30} GiB. Split it.")


def iterate_lines(text: str) -> Iterator[str]:
    """The lines of a text, with their endings. Unlike in `str.splitlines`, only CR and LF end one."""
    return (match[0] for match in _LINE.finditer(text))


def read_stdin_lines() -> list[str]:
    """The lines of standard input, blank ones included."""
    return [line.rstrip("\r\n") for line in iterate_lines(decode(read_bytes(STDIN), "stdin"))]
