"""Reads texts whose opinions are marked."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..common.errors import InputError
from ..common.label_values import SIDES
from ..tables.decoding import decode, read_bytes
from ..tables.json_rows import read_json
from ..tokenization_tree.texts import MAX_TEXT_LENGTH
from ..tokenization_tree.trees import Span

MAX_TOPIC_LENGTH = 60
MAX_OPINIONS = 10_000
_SUFFIXES = (".jsonl", ".ndjson", ".json")
_EXAMPLE = '{"text": "Too loud", "opinions": [{"target": null, "expression": [0, 8], "side": "negative"}]}'


@dataclass(frozen=True)
class Mark:
    """A marked opinion. Its spans are in characters. One that is wholly implied has neither, and is not learned."""

    target: Span | None
    expression: Span | None
    side: str
    topic: str | None = None


@dataclass(frozen=True)
class MarkedText:
    """A text and all of its opinions, which may be none."""

    text: str
    marks: tuple[Mark, ...]


def read_marked_texts(path: Path) -> list[MarkedText]:
    """Read JSON Lines or JSON. Opinions as `Explanation.to_dict` gives them will do, so results can be corrected."""
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path}: marked opinions must be JSON Lines, with a line such as {_EXAMPLE}.")
    table = read_json(str(path), decode(read_bytes(path), path))
    texts = [_marked_text(origin, _lower_keys(row)) for origin, row in table.rows()]
    if not texts:
        raise InputError(f"{path}: there are no texts.")
    return texts


def _lower_keys(row: Mapping[str, object]) -> dict[str, object]:
    return {name.strip().lower(): value for name, value in row.items()}


def _marked_text(origin: str, row: Mapping[str, object]) -> MarkedText:
    text = row.get("text")
    opinions = row.get("opinions")
    if not isinstance(text, str) or not isinstance(opinions, list):
        raise InputError(f'{origin}: expected a "text" and a list of "opinions", which may be empty, as in {_EXAMPLE}.')
    if len(text) > MAX_TEXT_LENGTH or len(opinions) > MAX_OPINIONS:
        raise InputError(f"{origin}: a text may have {MAX_TEXT_LENGTH:,} characters and {MAX_OPINIONS:,} opinions.")
    marks = [_mark(f"{origin}, opinion {number}", text, opinion) for number, opinion in enumerate(opinions, start=1)]
    return MarkedText(text, tuple(marks))


def _mark(origin: str, text: str, opinion: object) -> Mark:
    if not isinstance(opinion, dict):
        raise InputError(f"{origin}: expected an object, as in {_EXAMPLE}.")
    fields = _lower_keys(opinion)
    side = fields.get("side", fields.get("sentiment"))
    if not isinstance(side, str) or side.strip().lower() not in SIDES:
        raise InputError(f'{origin}: "side" must be one of {", ".join(SIDES)}, but is {side!r:.40}.')
    target = _span(f"{origin}: the target", text, fields.get("target"))
    expression = _span(f"{origin}: the expression", text, fields.get("expression"))
    if target is None and expression is None and not {"target", "expression"} <= set(fields):
        raise InputError(f'{origin}: it needs an "expression" or a "target", as in {_EXAMPLE}.')
    topic = fields.get("topic") or fields.get("category") or ""
    if not isinstance(topic, str) or len(topic) > MAX_TOPIC_LENGTH:
        raise InputError(f'{origin}: "topic" must be a heading of up to {MAX_TOPIC_LENGTH} characters.')
    return Mark(target, expression, side.strip().lower(), " ".join(topic.lower().split()) or None)


def _span(what: str, text: str, value: object) -> Span | None:
    """A span from [start, end], from an object with those, or from its words if the text has them only once."""
    if value is None:
        return None
    if isinstance(value, str):
        return _find_words(what, text, value)
    if isinstance(value, dict):
        words = value.get("text")
        value = [value.get("start"), value.get("end")]
        has_offsets = [type(offset) for offset in value] == [int, int]
        # Someone who corrects a result changes its words, and not its offsets.
        if isinstance(words, str) and not (has_offsets and text[slice(*value)] == words):
            return _find_words(what, text, words)
    if not (isinstance(value, list) and [type(offset) for offset in value] == [int, int]):
        raise InputError(f"{what} must be [start, end] in characters, or null, but is {value!r:.40}.")
    start, end = value
    if not (0 <= start < end <= len(text) and text[start:end].strip()):
        raise InputError(f"{what} [{start}, {end}] holds no words of the text, which has {len(text):,} characters.")
    return start, end


def _find_words(what: str, text: str, words: str) -> Span:
    spans = [match.span() for match in re.finditer(rf"(?<!\w){re.escape(words.strip())}(?!\w)", text)]
    if not words.strip() or len(spans) != 1:
        raise InputError(
            f"{what} {words!r:.40} must stand in the text once, as whole words. Otherwise give [start, end]."
        )
    return spans[0]
