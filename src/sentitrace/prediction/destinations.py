"""Guards the files that a job writes: never the input, never by two runs at once, and never half a result."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import combinations
from pathlib import Path

from filelock import FileLock, Timeout

from ..common.errors import InputError
from ..tables.decoding import STDIN
from ..tables.writers import WRITERS

OWNER_ONLY = 0o600


def is_same_file(first: Path, second: Path) -> bool:
    """Whether two paths lead to one file, which need not exist yet."""
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()


def hidden_beside(path: Path, suffix: str) -> Path:
    """The name of a working file for `path`."""
    return path.with_name(f".{path.name}.{suffix}")


def _is_stdin(path: Path) -> bool:
    """Whether the shell has opened this file as standard input."""
    try:
        return os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno()))
    except OSError:
        return False


def _check_destination(path: Path, source: Path) -> None:
    """Refuse a path at which a result would harm the input, or cannot be a file."""
    is_input = _is_stdin(path) if source == STDIN else is_same_file(path, source)
    if is_input:
        raise InputError(f"{path}: this is the input, which is never overwritten. Choose another name.")
    if source.is_dir() and source.resolve() in path.resolve().parents:
        raise InputError(f"{path}: this is inside the input folder. Write the results elsewhere.")
    if path.exists() and not path.is_file():
        raise IsADirectoryError(f"{path}: the result must be a file, but this is not one.")


def check_destinations(paths: Sequence[Path], sources: Sequence[Path]) -> None:
    """Refuse results that would take each other's place, or that of a file that the job reads."""
    for first, second in combinations(paths, 2):
        if is_same_file(first, second):
            raise InputError(f"{second}: the output, the opinions and the report need different names.")
    for path in paths:
        for source in sources:
            _check_destination(path, source)


def check_table_name(path: Path) -> None:
    """Refuse a name that does not say which format to write."""
    if path.suffix.lower() not in WRITERS:
        raise InputError(f"{path}: the output's name must end in one of {', '.join(WRITERS)}.")


def prepare_folder(path: Path) -> None:
    """Make the folder of `path`, and refuse one that cannot be written to."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise PermissionError(f"{path}: its folder cannot be written to.")


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Keep other runs away from `path`."""
    lock_file = hidden_beside(path, "lock")
    try:
        lock = FileLock(lock_file).acquire(timeout=0)
    except Timeout:
        raise OSError(f"{path}: another run is writing this file.") from None
    with lock:
        try:
            yield
        finally:
            # Windows cannot delete an open file. There, the lock deletes it as it is released.
            with suppress(PermissionError):
                lock_file.unlink(missing_ok=True)


@contextmanager
def whole_or_not_at_all(path: Path) -> Iterator[Path]:
    """A draft, which takes the place of `path` once it is complete, and is open to no more people than that was."""
    draft = hidden_beside(path, "draft")
    try:
        if path.exists():
            draft.unlink(missing_ok=True)
            draft.touch(OWNER_ONLY)
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
