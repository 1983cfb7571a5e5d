"""Writes the marked texts that the shipped opinion heads learn from. docs/models.md describes the sources.

opinions/written/ holds model-written reviews, one a line, with their opinions marked in place:

    The [a screen] is {a+ bright|screen}, but it {- stopped working|reliability}.

`[a words]` is a target. `{a+ words|topic}` is an expression: the letters of its targets, its side (+, - or =), its
words, and a topic for all its targets or for each. opinions/marks.jsonl holds model-labelled opinions for public texts,
each named by its file and line. opinions/synonyms.toml puts the other names of a topic under one heading.
"""

import argparse
import json
import random
import re
import tomllib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from functools import cache
from itertools import pairwise
from pathlib import Path

from sentitrace.corpora.marked_texts import Mark, MarkedText, read_marked_texts
from sentitrace.tokenization_tree.trees import Span
from sentitrace.tokenization_tree.words import split_words

OPINIONS = Path(__file__).parent / "opinions"
SEED = 42
# Research data sets have spaces around every mark, and in "did n't". So does this share of the texts.
SPACED_SHARE = 0.12
OUT = Path("runs", "data", "opinions.jsonl")
_MARKUP = re.compile(
    r"\[(?P<letter>[a-z]) (?P<target>[^]]+)\]"
    r"|\{(?P<letters>[a-z]*)(?P<side>[-+=]) (?P<expression>[^|]+)\|(?P<topics>[^}]+)\}"
)
_SIDES = {"+": "positive", "-": "negative", "=": "neutral"}


def parse_markup(line: str) -> MarkedText:
    """A written review's text and opinions."""
    text = ""
    end = 0
    targets = {}
    expressions = []
    for match in _MARKUP.finditer(line):
        text += line[end : match.start()]
        words = match["target"] or match["expression"]
        span = (len(text), len(text) + len(words))
        text += words
        end = match.end()
        if match["target"]:
            targets[match["letter"]] = span
        else:
            expressions.append((span, match))
    marks = []
    for span, match in expressions:
        linked: list[Span | None] = [targets[letter] for letter in match["letters"]] or [None]
        topics = match["topics"].split(",")
        if len(topics) == 1:
            topics *= len(linked)
        marks += [
            Mark(target, span, _SIDES[match["side"]], topic) for target, topic in zip(linked, topics, strict=True)
        ]
    return MarkedText(text + line[end:], tuple(marks))


def without_markup(line: str) -> str:
    """The text alone, of any part of a written review."""
    return _MARKUP.sub(lambda match: match["target"] or match["expression"], line)


def written_texts() -> Iterator[MarkedText]:
    """The reviews of every field."""
    for path in sorted((OPINIONS / "written").glob("*.txt")):
        yield from map(parse_markup, path.read_text(encoding="utf-8").splitlines())


@cache
def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").split("\n")


def labelled_texts(data: Path) -> Iterator[MarkedText]:
    """The public texts that marks.jsonl names. Each opinion there is [target, expression, side, topic]."""
    for row in map(json.loads, (OPINIONS / "marks.jsonl").read_text(encoding="utf-8").splitlines()):
        text = json.loads(_lines(data / row["file"])[row["line"] - 1])["text"]
        marks = []
        for target, expression, side, topic in row["opinions"]:
            marks.append(Mark(None if target is None else tuple(target), tuple(expression), side, topic))
        yield MarkedText(text, tuple(marks))


@cache
def _headings() -> dict[str, str]:
    headings: dict[str, str] = {}
    for heading, names in tomllib.loads((OPINIONS / "synonyms.toml").read_text(encoding="utf-8")).items():
        headings |= dict.fromkeys(names, heading)
    return headings


def under_headings(marked: MarkedText) -> MarkedText:
    """The text with each topic under its heading."""
    marks = [replace(mark, topic=_headings().get(mark.topic or "", mark.topic)) for mark in marked.marks]
    return replace(marked, marks=tuple(marks))


def spaced_out(marked: MarkedText) -> MarkedText:
    """The text with a space between any two words that touch."""
    words = split_words(marked.text)
    joints = [start for (_, end), (start, _) in pairwise(words) if start == end]

    def moved(span: Span | None) -> Span | None:
        if span is None:
            return None
        return span[0] + bisect_right(joints, span[0]), span[1] + bisect_left(joints, span[1])

    text = " ".join(marked.text[start:end] for start, end in pairwise([0, *joints, len(marked.text)]))
    marks = [replace(mark, target=moved(mark.target), expression=moved(mark.expression)) for mark in marked.marks]
    return MarkedText(text, tuple(marks))


def write_marked(texts: Iterable[MarkedText], out: Path) -> None:
    """Save as the JSON Lines that training reads."""
    out.parent.mkdir(parents=True, exist_ok=True)
    with out.open("w", encoding="utf-8") as file:
        for marked in map(under_headings, texts):
            if random.Random(f"{SEED} {marked.text}").random() < SPACED_SHARE and "<" not in marked.text:
                marked = spaced_out(marked)
            file.write(json.dumps({"text": marked.text, "opinions": list(map(asdict, marked.marks))}) + "\n")


def prepare_opinions(data: Path, out: Path) -> None:
    """Write all the sources as one file."""
    texts = [
        *read_marked_texts(data / "opinions" / "model_labelled_train.jsonl"),
        *read_marked_texts(data / "opinions" / "model_written.jsonl"),
        *labelled_texts(data),
        *written_texts(),
    ]
    write_marked(texts, out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="The folder of the public data sets.")
    prepare_opinions(parser.parse_args().data, OUT)
