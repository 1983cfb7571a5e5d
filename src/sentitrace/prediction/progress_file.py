"""The file in which a run keeps its explanations, so that it can go on after an interruption.

Its first line identifies the job. Each further line is one text's explanation, as JSON: row by row, and within a
row in the order of the text columns.
"""

import json
from collections.abc import Container, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from ..inference.explanation import Explanation
from ..inference.parts import Aspect, Opinion, Phrase, Sentence, TextSpan, Word
from .destinations import OWNER_ONLY

# `to_dict` and `from_dict` take over twice as long. They copy and check every value, which our own lines do not need.
_PARTS = {"words": Word, "sentences": Sentence, "phrases": Phrase, "aspects": Aspect}


def as_lines(results: Iterable[Explanation]) -> bytes:
    """Explanations as the file holds them."""
    lines = [json.dumps(result, default=vars, separators=(",", ":")) + "\n" for result in results]
    return "".join(lines).encode()


def _restore(line: bytes) -> Explanation:
    fields = json.loads(line)
    for name, part in _PARTS.items():
        fields[name] = [part(**stored) for stored in fields[name]]
    fields["opinions"] = [_restore_opinion(**stored) for stored in fields["opinions"]]
    return Explanation(**fields)


def _restore_opinion(target: dict | None, expression: dict, **others: Any) -> Opinion:
    return Opinion(target=None if target is None else TextSpan(**target), expression=TextSpan(**expression), **others)


def _is_whole(line: bytes) -> bool:
    """An interruption cuts a line short, and a power cut can leave zeros in it."""
    return line.endswith(b"}\n") and b"\0" not in line


class ProgressFile:
    """Opens the file at `path`, keeping the whole lines of the same `job` and discarding anything else.

    Attributes:
        done: The number of texts that it holds.
    """

    def __init__(self, path: Path, job: str) -> None:
        self.path = path
        self.done = 0
        heading = f"{job}\n".encode()
        path.touch(OWNER_ONLY)
        with path.open("a+b") as file:
            file.seek(0)
            if file.readline() != heading:
                file.truncate(0)
                file.write(heading)
                return
            size = len(heading)
            for line in file:
                if not _is_whole(line):
                    break
                self.done += 1
                size += len(line)
            file.truncate(size)

    def add(self, lines: bytes) -> None:
        """Append the next rows' explanations, from `as_lines`."""
        with self.path.open("ab") as file:
            file.write(lines)
        self.done += lines.count(b"\n")

    def opinions(self) -> Iterator[Opinion]:
        """Every row's opinions, without the cost of restoring the rest."""
        with self.path.open("rb") as file:
            for line in islice(file, 1, None):
                yield from (_restore_opinion(**stored) for stored in json.loads(line)["opinions"])

    def at(self, indices: Container[int]) -> Iterator[tuple[int, Explanation]]:
        """The explanations of some rows, each with its index."""
        with self.path.open("rb") as file:
            for index, line in enumerate(islice(file, 1, None)):
                if index in indices:
                    yield index, _restore(line)

    def __iter__(self) -> Iterator[Explanation]:
        with self.path.open("rb") as file:
            yield from map(_restore, islice(file, 1, None))
