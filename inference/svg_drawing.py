"""Draws an explanation as SVG, for notebooks, reports and files.

Blue is positive and orange negative, which people with any common colour vision tell apart. Signs repeat the colours.
"""

import html
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate, pairwise

from .parts import Phrase, Result, Sentence

MAX_DRAWN_WORDS = 2000
_POSITIVE, _NEGATIVE, _NEUTRAL, _INK = "#0072b2", "#d55e00", "#767676", "#1a1a1a"
_MARGIN, _LEVEL, _LINE, _LETTER, _NARROWEST, _LAYER_LABEL = 12, 28, 20, 8.2, 42, 56
# What XML cannot hold, and marks that reorder a line.
_UNSAFE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """`text` with control characters written out as escapes."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def escape_text(text: str) -> str:
    """`text` as it can stand in SVG or HTML."""
    return html.escape(visible(text))


def _colour(value: float | None, least: float = 0) -> str:
    if value is None or abs(value) <= least:
        return _NEUTRAL
    return _POSITIVE if value > 0 else _NEGATIVE


def _text(x: float, y: float, text: str, style: str = "") -> str:
    attributes = f'x="{x:.0f}" y="{y:.0f}" {style}'.rstrip()
    return f"<text {attributes}>{escape_text(text)}</text>"


def _box(left: float, top: float, width: float, height: float, colour: str, opacity: float) -> str:
    place = f'x="{left + 1:.0f}" y="{top:.0f}" width="{width - 2:.0f}" height="{height - 2:.0f}"'
    return f'<rect {place} rx="3" fill="{colour}" opacity="{opacity:.2f}"/>'


def _width(text: str) -> float:
    letters = sum(2 if unicodedata.east_asian_width(letter) == "W" else 1 for letter in visible(text))
    return max(_NARROWEST, _LETTER * letters + 10)


def _node(x: float, y: float, phrase: Phrase, attention: list[float] | None) -> str:
    """A phrase's box, with its polarity or the start of its label, and a tooltip."""
    if phrase.polarity is None:
        mark = phrase.label[:4]
    else:
        mark = "0" if round(phrase.polarity, 1) == 0 else f"{phrase.polarity:+.1f}"
    tip = phrase.label
    if attention and phrase.children:
        tip += "; attention to left {:.2f}, itself {:.2f}, right {:.2f}".format(*attention)
    box = _box(x - 18, y - 9, 36, _LINE, _colour(phrase.polarity, 0.15), 1)
    text = _text(x, y + 4, mark, 'font-size="11" fill="#fff"')
    return f"<g><title>{escape_text(tip)}</title>{box}{text}</g>"


class _SentenceDrawing:
    """One sentence: its tree or TraceNet's layers, above its words and their effects."""

    def __init__(self, result: Result, sentence: Sentence, words: range, top: float) -> None:
        self.result = result
        self.words = words
        self.bottom = top
        left = _MARGIN + _LAYER_LABEL if result.layers else _MARGIN
        self.edges = list(accumulate((_width(result.words[word].text) for word in words), initial=left))
        reasons = self._layers() if sentence.root is None else self._tree(sentence.root)
        self.parts = [*reasons, *self._words()]

    def _columns(self) -> Iterator[tuple[int, float, float]]:
        """Each word's index, left edge and width."""
        for word, (left, right) in zip(self.words, pairwise(self.edges), strict=True):
            yield word, left, right - left

    def _layers(self) -> Iterator[str]:
        for number, weights in enumerate(self.result.layers, start=1):
            heaviest = max(weights) or 1
            yield _text(_MARGIN, self.bottom + 13, f"layer {number}", 'font-size="12" text-anchor="start"')
            for word, left, width in self._columns():
                yield _box(left, self.bottom, width, _LINE, _NEUTRAL, 0.05 + 0.55 * weights[word] / heaviest)
                if weights[word] >= 0.005:
                    yield _text(left + width / 2, self.bottom + 13, f"{weights[word]:.2f}", 'font-size="11"')
            self.bottom += _LINE

    def _place_nodes(self, nodes: range) -> dict[int, tuple[float, int]]:
        """Each node's x, and its level above the words."""
        middles = [left + width / 2 for _, left, width in self._columns()]
        places: dict[int, tuple[float, int]] = {}
        # Parents come before their children, so this meets the words from right to left, and children first.
        for node in reversed(nodes):
            children = self.result.phrases[node].children
            if children:
                (left_x, left_level), (right_x, right_level) = places[children[0]], places[children[1]]
                places[node] = (left_x + right_x) / 2, max(left_level, right_level) + 1
            else:
                places[node] = middles.pop(), 0
        return places

    def _tree(self, root: int) -> Iterator[str]:
        phrases = self.result.phrases
        attention = self.result.attention_to_children
        nodes = range(root, root + 2 * len(self.words) - 1)
        places = self._place_nodes(nodes)
        base = self.bottom + 10 + _LEVEL * places[root][1]
        points = {node: (x, base - _LEVEL * level) for node, (x, level) in places.items()}
        for node in nodes:
            x, y = points[node]
            to_left, _, to_right = attention[node] if attention else (0.3, 0.4, 0.3)
            for child, share in zip(phrases[node].children, (to_left, to_right), strict=False):
                child_x, child_y = points[child]
                path = f"M{x:.0f} {y:.0f}H{child_x:.0f}V{child_y:.0f}"
                yield f'<path d="{path}" fill="none" stroke="#999" stroke-width="{0.4 + 5 * share:.1f}"/>'
        for node in nodes:
            yield _node(*points[node], phrases[node], attention[node] if attention else None)
        self.bottom = base + 14

    def _words(self) -> Iterator[str]:
        strongest = max(abs(word.effect or 0) for word in self.result.words) or 1
        for index, left, width in self._columns():
            word = self.result.words[index]
            if word.effect is not None:
                opacity = 0.45 * abs(word.effect) / strongest
                yield _box(left, self.bottom, width, 2 * _LINE, _colour(word.effect), opacity)
                yield _text(left + width / 2, self.bottom + 32, f"{word.effect:+.2f}", 'font-size="11"')
            yield _text(left + width / 2, self.bottom + 16, word.text)
        self.bottom += 2 * _LINE + _MARGIN


def draw_svg(result: Result) -> str:
    """An `Explanation` as one SVG element. Past `MAX_DRAWN_WORDS`, it says that the other sentences are not drawn."""
    heading = "No label" if result.label is None else f"{result.label}, probability {result.score:.2f}"
    if result.polarity is not None:
        heading += f", polarity {result.polarity:+.2f}"
    parts = [_text(_MARGIN, 22, heading, 'font-weight="bold" text-anchor="start"')]
    starts = [word.start for word in result.words]
    notes = list(result.warnings)
    bottom = 36.0
    right = 1.15 * _width(heading)
    for number, sentence in enumerate(result.sentences):
        words = range(bisect_left(starts, sentence.start), bisect_left(starts, sentence.end))
        if words.start >= MAX_DRAWN_WORDS:
            notes.append(f"The other {len(result.sentences) - number:,} sentences are not drawn.")
            break
        drawing = _SentenceDrawing(result, sentence, words, bottom)
        parts += drawing.parts
        bottom = drawing.bottom
        right = max(right, drawing.edges[-1])
    for note in notes:
        parts.append(_text(_MARGIN, bottom + 8, note, 'font-size="12" text-anchor="start"'))
        bottom += _LINE
        right = max(right, 0.8 * _width(note))
    size = f'width="{right + _MARGIN:.0f}" height="{bottom:.0f}"'
    style = f'font-family="sans-serif" font-size="14" text-anchor="middle" fill="{_INK}" style="max-width: none"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{escape_text(heading)}" {size} {style}>'
        f'<rect {size} fill="#fff"/>{"".join(parts)}</svg>'
    )
