"""Cuts a column of texts into chunks: large enough to batch by length, and small enough to hold their explanations."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

CHUNK_ROWS = 512
CHUNK_CHARACTERS = 60_000
_Item = TypeVar("_Item")


def by_row(items: Iterable[_Item], per_row: int) -> Iterator[tuple[_Item, ...]]:
    """Something for each text of a table, gathered by row."""
    return zip(*[iter(items)] * per_row, strict=True)


def in_chunks(texts: Iterable[str], most_characters: int = CHUNK_CHARACTERS) -> Iterator[list[str]]:
    """The texts in order. A chunk ends with the text that takes it to either limit."""
    chunk = []
    characters = 0
    for text in texts:
        chunk.append(text)
        characters += len(text)
        if len(chunk) >= CHUNK_ROWS or characters >= most_characters:
            yield chunk
            chunk = []
            characters = 0
    if chunk:
        yield chunk
