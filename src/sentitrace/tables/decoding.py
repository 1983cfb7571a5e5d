"""Reads a user's file as text, whatever its encoding."""

import codecs
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import charset_normalizer

from ..common.errors import InputError

STDIN = Path("-")
MAX_FILE_BYTES = 2**30
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_LINE = re.compile(r"[^\r\n]*+(?:\r\n|\r|\n)|[^\r\n]+")


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return data.decode(encoding)
    if b"\0" not in data:
        try:
            return data.decode("utf-8-sig")
        except UnicodeDecodeError:
            # Mostly UTF-8 means a damaged file, and any other reading would garble the sound parts.
            lenient = data.decode("utf-8", errors="replace")
            if len(re.findall(r"[^\x00-\x7f\ufffd]", lenient)) > lenient.count("\ufffd"):
                raise
        # Detection is unreliable on a few accents, which nearly always come from Windows' Western code page.
        if len(re.findall(rb"[\x80-\xff]", data)) < len(data) / 10 and not re.search(rb"[\x81\x8d\x8f\x90\x9d]", data):
            return data.decode("cp1252")
    if (guess := charset_normalizer.from_bytes(data).best()) is None:
        raise UnicodeDecodeError("utf-8", data, 0, 1, "not text")
    return str(guess)


def decode(data: bytes, source: object) -> str:
    """The text in a file's bytes, without a byte order mark."""
    try:
        return _decode(data)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{source}, line {line}: these bytes are not text. Save the file as UTF-8.") from None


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
