"""Cuts a column of texts into chunks: large enough to batch by length, and small enough to hold their explanations."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from ..tokenization_tree.texts import Passage

CHUNK_ROWS = 512
CHUNK_CHARACTERS = 60_000
_Item = TypeVar("_Item")
_Text = TypeVar("_Text", str, Passage)


def by_row(items: Iterable[_Item], per_row: int) -> Iterator[tuple[_Item, ...]]:
    """Something for each text of a table, gathered by row."""
    return zip(*[iter(items)] * per_row, strict=True)


def in_chunks(texts: Iterable[_Text], most_characters: int = CHUNK_CHARACTERS) -> Iterator[list[_Text]]:
    """The texts in order. A chunk ends with the text that takes it to either limit."""
    chunk = []
    characters = 0
    for text in texts:
        chunk.append(text)
        characters += len(text) if isinstance(text, str) else len(text.text) + len(text.pair)
        if len(chunk) >= CHUNK_ROWS or characters >= most_characters:
            yield chunk
            chunk = []
            characters = 0
    if chunk:
        yield chunk
