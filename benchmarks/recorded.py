"""Reads recorded results."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

# The shipped models for English, and the one for other languages.
SHIPPED = ("sentibert-roberta", "tracenet-roberta", "sentibert-mini")
MULTILINGUAL = "sentibert-multilingual"


@dataclass(frozen=True)
class Recorded:
    """A recorded result, or a part of one. It is false if nothing was recorded.

    A path leads through nested parts, as in "sst/accuracy".
    """

    content: object = None

    @classmethod
    def load(cls, folder: Path, name: str) -> Self:
        """The result that `record` saved under this name."""
        file = folder / f"{name}.json"
        if not file.exists():
            return cls()
        return cls(json.loads(file.read_text(encoding="utf-8"))["results"])

    def __bool__(self) -> bool:
        return self.content is not None

    def parts(self) -> dict[str, "Recorded"]:
        """What it holds, by name; a list's items by their places."""
        if isinstance(self.content, dict):
            return {name: Recorded(part) for name, part in self.content.items()}
        if isinstance(self.content, list):
            return {str(place): Recorded(part) for place, part in enumerate(self.content)}
        return {}

    def part(self, path: str) -> "Recorded":
        """The part at a path."""
        found = self
        for name in path.split("/"):
            found = found.parts().get(name, Recorded())
        return found

    def get(self, path: str) -> float | None:
        """The number at a path; None if there is none."""
        content = self.part(path).content
        return content if isinstance(content, int | float) else None

    def __getitem__(self, path: str) -> float:
        number = self.get(path)
        if number is None:
            raise KeyError(f"No number is recorded at '{path}'.")
        return number
