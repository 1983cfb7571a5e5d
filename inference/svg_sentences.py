"""Draws a sentence: as running text, or with its words in columns under its tree or TraceNet's layers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from .parts import Phrase, Result, Sentence, Word
from .svg_canvas import (
    BADGE_HEIGHT,
    CENTRED,
    FAINT_INK,
    MARGIN,
    NEUTRAL,
    SMALL_SIZE,
    Canvas,
    colour_of,
    shorten,
    text_width,
)
from .wording import COLOURED_POLARITY, fill_lines, sentence_words, signed, without_markup

DARKEST_SHADE = 0.45
_LINE = 24
_SPACE = 4
_LEVEL = 25
_LAYER_ROW = 20
_LAYER_LABEL = 52
_NODE_WIDTH = 34
_NARROWEST_COLUMN = 40
# In running text, only an effect of this share of the strongest has its number written out.
_NUMBERED_EFFECT = 0.3
# The attention drawn for a model that has none.
_EVEN_ATTENTION = (0.3, 0.4, 0.3)
_CONTRACTED = re.compile(r"n?['’][^\W\d_]+", re.IGNORECASE)


def _join_contractions(words: Sequence[Word]) -> list[Word]:
    """Make "wo" and "n't" one word again, with the effect of both, so that no number stands between them."""
    joined: list[Word] = []
    for word in words:
        if joined and joined[-1].end == word.start and _CONTRACTED.fullmatch(without_markup(word.text)):
            stem = joined.pop()
            effect = None if stem.effect is None else stem.effect + (word.effect or 0)
            joined.append(replace(stem, text=stem.text + word.text, end=word.end, effect=effect))
        else:
            joined.append(word)
    return joined


class _Sentences:
    """What both ways of drawing need. Shades are on one scale for the whole text."""

    def __init__(self, canvas: Canvas, result: Result, left: float) -> None:
        self.canvas = canvas
        self.result = result
        self.left = left
        self.room = canvas.right - left
        self.strongest = max((abs(word.effect or 0) for word in result.words), default=0) or 1

    def _text(self, word: Word) -> str:
        """A word, with room left for its number."""
        return shorten(without_markup(word.text), self.room - _NARROWEST_COLUMN - _SPACE)

    def _shade(self, word: Word, left: float, width: float, height: float) -> None:
        opacity = DARKEST_SHADE * min(abs(word.effect or 0) / self.strongest, 1)
        self.canvas.box(left, self.canvas.bottom, width, height, colour_of(word.effect), opacity)


class RunningText(_Sentences):
    """Sentences as lines of shaded words."""

    def draw(self, sentence: Sentence) -> None:
        """Add a sentence at the bottom."""
        words = [self.result.words[index] for index in sentence_words(self.result, sentence)]
        runs = list(self._runs(_join_contractions(words)))
        widths = [sum(map(self._width, run)) for run in runs]
        for line in fill_lines(widths, self.room, _SPACE):
            x = self.left
            for run in runs[line.start : line.stop]:
                for word in run:
                    self._word(word, x)
                    x += self._width(word)
                x += _SPACE
            self.canvas.bottom += _LINE

    def _runs(self, words: Sequence[Word]) -> Iterator[list[Word]]:
        """Words that no space parts, such as one and its comma, for as long as they fit a line."""
        run: list[Word] = []
        width = 0.0
        for word in words:
            if run and (word.start > run[-1].end or width + self._width(word) > self.room):
                yield run
                run = []
                width = 0.0
            run.append(word)
            width += self._width(word)
        yield run

    def _number(self, word: Word) -> str:
        effect = word.effect or 0
        is_strong = abs(effect) >= _NUMBERED_EFFECT * self.strongest and round(effect, 2) != 0
        return f" {signed(effect)}" if is_strong else ""

    def _width(self, word: Word) -> float:
        return text_width(self._text(word)) + text_width(self._number(word), SMALL_SIZE) + 1

    def _word(self, word: Word, left: float) -> None:
        canvas = self.canvas
        text = self._text(word)
        first_element = len(canvas.elements)
        self._shade(word, left - 1, self._width(word) + 2, _LINE - 4)
        canvas.text(left + text_width(text) / 2, canvas.bottom + 15, text, style=CENTRED)
        if number := self._number(word).strip():
            canvas.text(left + text_width(text) + 3, canvas.bottom + 15, number, SMALL_SIZE)
        if word.effect is not None:
            canvas.add_tooltip(first_element, f"{without_markup(word.text)} {signed(word.effect)}")


class WordColumns(_Sentences):
    """Sentences with a column for each word. A tree that is wider than a line is drawn as the phrases that fit one."""

    def __init__(self, canvas: Canvas, result: Result) -> None:
        super().__init__(canvas, result, MARGIN + _LAYER_LABEL if result.layers else MARGIN)
        self.word_at = {word.start: index for index, word in enumerate(result.words)}
        self.word_before = {word.end: index for index, word in enumerate(result.words)}
        self.widths = [max(_NARROWEST_COLUMN, text_width(self._text(word)) + 8) for word in result.words]
        self.has_split_a_tree = False

    def draw(self, sentence: Sentence) -> None:
        """Add a sentence at the bottom."""
        if sentence.root is None:
            roots = []
            units = [range(index, index + 1) for index in sentence_words(self.result, sentence)]
        else:
            roots = list(self._fitting_phrases(sentence.root))
            units = [self._words_of(root) for root in roots]
            self.has_split_a_tree |= len(roots) > 1
        for line in fill_lines([self._span(unit) for unit in units], self.room):
            words = range(units[line[0]].start, units[line[-1]].stop)
            edges = accumulate(self.widths[words.start : words.stop], initial=self.left)
            middles = {index: (left + right) / 2 for index, (left, right) in zip(words, pairwise(edges), strict=True)}
            if roots:
                self._trees(roots[line.start : line.stop], middles)
            self._layers(middles)
            self._words(middles)

    def _words_of(self, node: int) -> range:
        phrase = self.result.phrases[node]
        return range(self.word_at[phrase.start], self.word_before[phrase.end] + 1)

    def _span(self, words: range) -> float:
        return sum(self.widths[words.start : words.stop])

    def _fitting_phrases(self, node: int) -> Iterator[int]:
        """The largest phrases under a node that each fit a line."""
        children = self.result.phrases[node].children
        if not children or self._span(self._words_of(node)) <= self.room:
            yield node
            return
        for child in children:
            yield from self._fitting_phrases(child)

    def _place(self, node: int, middles: dict[int, float]) -> dict[int, tuple[float, int]]:
        """The x of a node and of each below it, and their levels above the words."""
        phrase = self.result.phrases[node]
        if not phrase.children:
            return {node: (middles[self.word_at[phrase.start]], 0)}
        left, right = phrase.children
        places = self._place(left, middles) | self._place(right, middles)
        (left_x, left_level), (right_x, right_level) = places[left], places[right]
        return places | {node: ((left_x + right_x) / 2, max(left_level, right_level) + 1)}

    def _trees(self, roots: Sequence[int], middles: dict[int, float]) -> None:
        places: dict[int, tuple[float, int]] = {}
        for root in roots:
            places |= self._place(root, middles)
        base = self.canvas.bottom + BADGE_HEIGHT / 2 + _LEVEL * max(places[root][1] for root in roots)
        points = {node: (x, base - _LEVEL * level) for node, (x, level) in places.items()}
        attention = self.result.attention_to_children
        for node, (x, y) in points.items():
            to_left, _, to_right = attention[node] if attention else _EVEN_ATTENTION
            for child, share in zip(self.result.phrases[node].children, (to_left, to_right), strict=False):
                child_x, child_y = points[child]
                path = f"M{x:.0f} {y:.0f}H{child_x:.0f}V{child_y:.0f}"
                stroke = f'stroke="#999" stroke-width="{0.4 + 5 * share:.1f}"'
                self.canvas.elements.append(f'<path d="{path}" fill="none" {stroke}/>')
        for node, (x, y) in points.items():
            self._node(x, y, self.result.phrases[node], attention[node] if attention else None)
        self.canvas.bottom = base + BADGE_HEIGHT / 2 + 4

    def _node(self, x: float, y: float, phrase: Phrase, attention: list[float] | None) -> None:
        """A phrase's box, with its polarity or the start of its label, and a tooltip."""
        mark = phrase.label[:4] if phrase.polarity is None else signed(phrase.polarity, 1)
        tip = phrase.label
        if attention and phrase.children:
            tip += "; attention to left {:.2f}, itself {:.2f}, right {:.2f}".format(*attention)
        first_element = len(self.canvas.elements)
        colour = colour_of(phrase.polarity, COLOURED_POLARITY)
        self.canvas.badge(x - _NODE_WIDTH / 2, y - BADGE_HEIGHT / 2, _NODE_WIDTH, mark, colour)
        self.canvas.add_tooltip(first_element, tip)

    def _layers(self, middles: dict[int, float]) -> None:
        canvas = self.canvas
        for number, weights in enumerate(self.result.layers, start=1):
            heaviest = max(weights) or 1
            canvas.text(MARGIN, canvas.bottom + 13, f"layer {number}", 12, f'fill="{FAINT_INK}"')
            for index, x in middles.items():
                width = self.widths[index] - 2
                opacity = 0.06 + 0.5 * weights[index] / heaviest
                canvas.box(x - width / 2, canvas.bottom, width, _LAYER_ROW - 2, NEUTRAL, opacity)
                if weights[index] >= 0.005:
                    canvas.text(x, canvas.bottom + 13, f"{weights[index]:.2f}", SMALL_SIZE, CENTRED)
            canvas.bottom += _LAYER_ROW

    def _words(self, middles: dict[int, float]) -> None:
        canvas = self.canvas
        height = _LINE
        for index, x in middles.items():
            word = self.result.words[index]
            if word.effect is not None:
                height = 38
                width = self.widths[index] - 2
                self._shade(word, x - width / 2, width, height)
                canvas.text(x, canvas.bottom + 32, signed(word.effect), SMALL_SIZE, CENTRED)
            canvas.text(x, canvas.bottom + 16, self._text(word), style=CENTRED)
        canvas.bottom += height + 10
