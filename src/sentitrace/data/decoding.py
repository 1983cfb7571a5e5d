"""Reads a user's file as text, whatever its encoding."""

import codecs
import io
import re
import sys
from pathlib import Path

import charset_normalizer

MAX_FILE_BYTES = 2**30
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_BINARY = {b"PK\x03\x04": "an Excel or zip file", b"\xd0\xcf\x11\xe0": "an Excel file", b"PAR1": "a Parquet file"}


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


def _as_text(data: bytes, source: object) -> str:
    if kind := _BINARY.get(data[:4]):
        raise ValueError(f"{source}: this is {kind}. Save it as CSV or JSON Lines.")
    try:
        return _decode(data)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"{source}, line {line}: these bytes are not text. Save the file as UTF-8.") from None


def read_text(path: Path) -> str:
    """The file's text, without a byte order mark."""
    if not path.exists():
        raise FileNotFoundError(f"{path}: there is no such file.")
    if path.is_dir():
        raise IsADirectoryError(f"{path}: expected a file, but this is a folder.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"{path}: the file is over the limit of {MAX_FILE_BYTES // 2**30} GiB. Split it.")
    return _as_text(path.read_bytes(), path)


def split_lines(text: str) -> list[str]:
    """The lines of a text, blank ones included. Unlike `str.splitlines`, only CR and LF end one."""
    return [line.rstrip("\r\n") for line in io.StringIO(text, newline="")]


def read_stdin_lines() -> list[str]:
    """The lines of standard input, blank ones included."""
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"stdin: the input is over the limit of {MAX_FILE_BYTES // 2**30} GiB. Split it.")
    return split_lines(_as_text(data, "stdin"))
