"""Draws a sentence: as running text, or with its words in columns under its tree or TraceNet's layers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise

from ..tokenization_tree.scripts import is_unspaced
from .direction import fenced, from_the_left, is_right_to_left, word_directions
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
_NUMBER_ROW = 12
_LEVEL = 25
_LAYER_ROW = 20
_LAYER_LABEL = 52
_NODE_WIDTH = 34
_NARROWEST_COLUMN = 40
# In running text, only an effect of this share of the strongest has its number written out.
_NUMBERED_EFFECT = 0.3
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


def runs_leftward(result: Result, sentence: Sentence) -> bool:
    """Whether a sentence is read from right to left."""
    return is_right_to_left(without_markup(result.text[sentence.start : sentence.end]))


class _Sentences:
    """What both ways of drawing need. Shades are on one scale for the whole text."""

    def __init__(self, canvas: Canvas, result: Result, left: float, right: float) -> None:
        self.canvas = canvas
        self.result = result
        self.left = left
        self.right = right
        self.room = right - left
        self.strongest = max((abs(word.effect or 0) for word in result.words), default=0) or 1

    def _text(self, word: Word) -> str:
        """A word, with room left for its number."""
        return shorten(without_markup(word.text), self.room - _NARROWEST_COLUMN - _SPACE)

    def _shade(self, word: Word, left: float, width: float, height: float) -> None:
        opacity = DARKEST_SHADE * min(abs(word.effect or 0) / self.strongest, 1)
        self.canvas.box(left, self.canvas.bottom, width, height, colour_of(word.effect), opacity)


class RunningText(_Sentences):
    """Sentences as lines of shaded words, which start `indent` from the left edge or else from the right one.

    A strong effect's number follows its word. In a script without spaces it stands below, and leaves the text whole.
    """

    def __init__(self, canvas: Canvas, result: Result, indent: float, from_right: bool) -> None:
        if from_right:
            super().__init__(canvas, result, MARGIN, canvas.right - indent)
        else:
            super().__init__(canvas, result, MARGIN + indent, canvas.right)
        self.from_right = from_right

    def draw(self, sentence: Sentence) -> None:
        """Add a sentence at the bottom."""
        words = [self.result.words[index] for index in sentence_words(self.result, sentence)]
        runs = list(self._runs(_join_contractions(words))) if words else []
        right_to_left = runs_leftward(self.result, sentence)
        # The space that ends a line takes no room.
        for line in fill_lines([sum(map(self._width, run)) for run in runs], self.room + _SPACE):
            items = list(chain.from_iterable(runs[line.start : line.stop]))
            self._line(items[:-1] if items[-1] is None else items, right_to_left)

    def _runs(self, words: Sequence[Word]) -> Iterator[list[Word | None]]:
        """What stays on one line if it can, such as a word and its comma. None is the space after them."""
        run: list[Word | None] = [words[0]]
        width = self._width(words[0])
        for previous, word in pairwise(words):
            is_parted = without_markup(f"a{self.result.text[previous.end : word.start]}a") != "aa"
            if is_parted or self._is_unspaced(word) or width + self._width(word) > self.room:
                yield [*run, None] if is_parted else run
                run = []
                width = 0.0
            run.append(word)
            width += self._width(word)
        yield [*run, None]

    def _line(self, items: Sequence[Word | None], right_to_left: bool) -> None:
        texts = [" " if item is None else without_markup(item.text) for item in items]
        directions = word_directions(texts, right_to_left)
        order = from_the_left(directions, right_to_left)
        widths = [self._width(items[index]) for index in order]
        start = self.right - sum(widths) if self.from_right else self.left
        lefts = dict(zip(order, accumulate(widths, initial=start), strict=False))
        below = []
        # The elements are in the order of reading, as a copy of the text will be.
        for index, word in enumerate(items):
            if word is not None:
                self._word(word, lefts[index], directions[index])
                if self._is_unspaced(word) and self._number(word):
                    below.append((word, lefts[index] + self._width(word) / 2))
        self.canvas.bottom += _LINE
        if below:
            self._numbers_below(below)

    def _numbers_below(self, words: Sequence[tuple[Word, float]]) -> None:
        """Each word's number under its middle. Of two that would overlap, the stronger is written."""
        width = text_width(signed(1), SMALL_SIZE)
        taken: list[float] = []
        for word, middle in sorted(words, key=lambda pair: -abs(pair[0].effect or 0)):
            if all(abs(middle - other) >= width for other in taken):
                taken.append(middle)
                self.canvas.text(middle, self.canvas.bottom + 7, self._number(word), SMALL_SIZE, CENTRED)
        self.canvas.bottom += _NUMBER_ROW

    @staticmethod
    def _is_unspaced(word: Word) -> bool:
        return is_unspaced(without_markup(word.text))

    def _number(self, word: Word) -> str:
        effect = word.effect or 0
        is_strong = abs(effect) >= _NUMBERED_EFFECT * self.strongest and round(effect, 2) != 0
        return signed(effect) if is_strong else ""

    def _width(self, word: Word | None) -> float:
        if word is None:
            return _SPACE
        width = text_width(self._text(word))
        if self._is_unspaced(word):
            return width
        if number := self._number(word):
            width += text_width(f" {number}", SMALL_SIZE)
        return width + 1

    def _word(self, word: Word, left: float, right_to_left: bool) -> None:
        canvas = self.canvas
        text = self._text(word)
        width, own_width = self._width(word), text_width(text)
        baseline = canvas.bottom + 15
        first_element = len(canvas.elements)
        padding = 0 if self._is_unspaced(word) else 1
        self._shade(word, left - padding, width + 2 * padding, _LINE - 4)
        middle = left + width - own_width / 2 if right_to_left else left + own_width / 2
        canvas.word(middle, baseline, text, right_to_left)
        if (number := self._number(word)) and not self._is_unspaced(word):
            canvas.text(left + 1 if right_to_left else left + own_width + 3, baseline, number, SMALL_SIZE)
        if word.effect is not None:
            canvas.add_tooltip(first_element, f"{fenced(without_markup(word.text))} {signed(word.effect)}")


class WordColumns(_Sentences):
    """Sentences with a column for each word. A tree that is wider than a line is drawn as the phrases that fit one.

    A sentence that runs from right to left is mirrored whole, Latin names and all, so that no branches cross.
    """

    def __init__(self, canvas: Canvas, result: Result) -> None:
        super().__init__(canvas, result, MARGIN + _LAYER_LABEL if result.layers else MARGIN, canvas.right)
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
        right_to_left = runs_leftward(self.result, sentence)
        for line in fill_lines([self._span(unit) for unit in units], self.room):
            words = range(units[line[0]].start, units[line[-1]].stop)
            edges = accumulate(self.widths[words.start : words.stop], initial=self.left)
            middles = {index: (left + right) / 2 for index, (left, right) in zip(words, pairwise(edges), strict=True)}
            if right_to_left:
                middles = {index: self.left + self.right - x for index, x in middles.items()}
            if roots:
                self._trees(roots[line.start : line.stop], middles)
            self._layers(middles)
            self._words(middles, right_to_left)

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
        for node, (x, y) in points.items():
            for child in self.result.phrases[node].children:
                child_x, child_y = points[child]
                path = f"M{x:.0f} {y:.0f}H{child_x:.0f}V{child_y:.0f}"
                self.canvas.elements.append(f'<path d="{path}" fill="none" stroke="#999" stroke-width="1.5"/>')
        for node, (x, y) in points.items():
            self._node(x, y, self.result.phrases[node])
        self.canvas.bottom = base + BADGE_HEIGHT / 2 + 4

    def _node(self, x: float, y: float, phrase: Phrase) -> None:
        """A phrase's box, with its polarity or the start of its label, and a tooltip."""
        mark = phrase.label[:4] if phrase.polarity is None else signed(phrase.polarity, 1)
        first_element = len(self.canvas.elements)
        colour = colour_of(phrase.polarity, COLOURED_POLARITY)
        self.canvas.badge(x - _NODE_WIDTH / 2, y - BADGE_HEIGHT / 2, _NODE_WIDTH, mark, colour)
        self.canvas.add_tooltip(first_element, phrase.label)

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

    def _words(self, middles: dict[int, float], right_to_left: bool) -> None:
        canvas = self.canvas
        height = _LINE
        for index, x in middles.items():
            word = self.result.words[index]
            if word.effect is not None:
                height = 38
                width = self.widths[index] - 2
                self._shade(word, x - width / 2, width, height)
                canvas.text(x, canvas.bottom + 32, signed(word.effect), SMALL_SIZE, CENTRED)
            canvas.word(x, canvas.bottom + 16, self._text(word), right_to_left)
        canvas.bottom += height + 10
