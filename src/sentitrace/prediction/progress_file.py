"""The file in which a run keeps its explanations, so that it can go on after an interruption.

Its first line identifies the job. Each further line is one text's: row by row, and within a row in the order of the
text columns. It holds the text's `Brief` as JSON and then, after a tab, the trees and layers that a brief leaves out.
Those are most of it, and most passes over the file do not parse them.
"""

from array import array
from collections.abc import Container, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from ..inference.brief import Brief
from ..inference.explanation import Explanation
from ..inference.notices import NOT_ENGLISH
from ..inference.parts import Aspect, Opinion, Phrase, Sentence, TextSpan, Word
from ..tables.json_bytes import from_json, to_json
from .destinations import OWNER_ONLY

# `to_dict` and `from_dict` take over twice as long. They copy and check every value, which our own lines do not need.
_PARTS = {"words": Word, "sentences": Sentence, "phrases": Phrase, "aspects": Aspect}
_DETAILS = ("phrases", "layers", "attention_to_children")


def _as_line(result: Explanation) -> bytes:
    details = {name: getattr(result, name) for name in _DETAILS}
    return b"%b\t%b\n" % (to_json(Brief.of(result), vars), to_json(details, vars))


def as_lines(results: Iterable[Explanation]) -> bytes:
    """Explanations, or briefs, as the file holds them."""
    return b"".join(map(_as_line, results))


def _brief_fields(line: bytes) -> dict[str, Any]:
    return from_json(line[: line.index(b"\t")])


def _whole_fields(line: bytes) -> dict[str, Any]:
    """What `to_dict` would give."""
    brief, details = line.split(b"\t")
    fields = from_json(brief) | from_json(details)
    del fields["most_positive_phrase"], fields["most_negative_phrase"]
    return fields


def _with_parts(fields: dict[str, Any]) -> dict[str, Any]:
    """The same fields, with each word, phrase and so on as an object."""
    parts = {name: [part(**stored) for stored in fields[name]] for name, part in _PARTS.items()}
    return fields | parts | {"opinions": [_restore_opinion(**stored) for stored in fields["opinions"]]}


def _restore_opinion(target: dict | None, expression: dict, **others: Any) -> Opinion:
    return Opinion(target=None if target is None else TextSpan(**target), expression=TextSpan(**expression), **others)


def _is_whole(line: bytes) -> bool:
    """An interruption cuts a line short, and a power cut can leave zeros in it."""
    return line.endswith(b"}\n") and b"\0" not in line


class ProgressFile:
    """Opens the file at `path`, keeping the whole lines of the same `job` and discarding anything else."""

    def __init__(self, path: Path, job: str) -> None:
        self.path = path
        heading = f"{job}\n".encode()
        # Where each text's line starts, and then where the file ends.
        self._starts = array("Q", [len(heading)])
        path.touch(OWNER_ONLY)
        with path.open("a+b") as file:
            file.seek(0)
            if file.readline() != heading:
                file.truncate(0)
                file.write(heading)
                return
            for line in file:
                if not _is_whole(line):
                    break
                self._starts.append(self._starts[-1] + len(line))
            file.truncate(self._starts[-1])

    @property
    def done(self) -> int:
        """The number of texts that it holds."""
        return len(self._starts) - 1

    def add(self, lines: Iterable[bytes | int]) -> None:
        """Append the next texts' explanations. Each is a line from `as_lines`, or the index of a text to copy."""
        with self.path.open("a+b") as file:
            for given in lines:
                if isinstance(given, int):
                    file.seek(self._starts[given])
                    line = file.readline()
                    file.seek(self._starts[-1])
                else:
                    line = given
                file.write(line)
                self._starts.append(self._starts[-1] + len(line))

    def _lines(self) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            yield from islice(file, 1, None)

    def opinions(self) -> Iterator[Opinion]:
        """Every text's `counted_opinions`, without the cost of restoring the rest."""
        for fields in map(_brief_fields, self._lines()):
            if NOT_ENGLISH.code not in fields["warning_codes"]:
                yield from (_restore_opinion(**stored) for stored in fields["opinions"])

    def briefs(self) -> Iterator[Brief]:
        """Every text's brief."""
        for line in self._lines():
            yield Brief(**_with_parts(_brief_fields(line)))

    def as_dicts(self) -> Iterator[dict[str, Any]]:
        """Every text's explanation, as `to_dict` gives it."""
        return map(_whole_fields, self._lines())

    def at(self, indices: Container[int]) -> Iterator[tuple[int, Explanation]]:
        """The explanations of some texts, each with its index."""
        for index, line in enumerate(self._lines()):
            if index in indices:
                yield index, Explanation(**_with_parts(_whole_fields(line)))
