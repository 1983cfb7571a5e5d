"""Draws explanations in a terminal, wrapped to its width. Colour only repeats what the labels and signs say."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from ..inference.direction import fenced, is_right_to_left, isolated
from ..inference.explanation import Explanation
from ..inference.notices import is_remark
from ..inference.parts import Sentence, Word
from ..inference.quoting import describe_opinion, quote_aspect
from ..inference.wording import (
    COLOURED_POLARITY,
    KEY_WORDS_SHOWN,
    LAYER_MEANING,
    NO_TREES,
    TREE_MEANING,
    count_opinions,
    effect_meaning,
    fill_lines,
    has_effects,
    is_short,
    other_labels,
    sentence_verdict,
    sentence_words,
    signed,
    weighted_words,
    without_markup,
)
from ..tokenization_tree.scripts import graphemes, is_unspaced
from .console import printable

_SENTENCE_KEY_WORDS = 4
_NARROWEST_PHRASE = 16
# As a share of the strongest.
_FAINTEST_EFFECT = 0.1
_BOLD_POLARITY = 0.6
_OPINION_COLOURS = {"negative": "red", "neutral": "default", "positive": "green"}


def _colour(polarity: float | None) -> str:
    if polarity is None or abs(polarity) < COLOURED_POLARITY:
        return "default"
    colour = "green" if polarity > 0 else "red"
    return f"bold {colour}" if abs(polarity) > _BOLD_POLARITY else colour


def _apart(text: str) -> str:
    """A user's word or label, which can move nothing beside it. The fence is for terminals that know no isolates."""
    shown = printable(text)
    return fenced(isolated(shown, is_right_to_left(shown)))


def _verdict(label: str, polarity: float | None) -> str:
    return _apart(label) if polarity is None else f"{_apart(label)} {signed(polarity):>5}"


def _padding(text: str, width: int) -> str:
    """The spaces that fill a column. A Chinese character takes two cells, and an accent none."""
    return " " * (width - cell_len(text))


def _readable(text: str) -> str:
    return printable(without_markup(text))


def _fitting(characters: Iterable[str], room: int) -> Iterator[str]:
    for character in characters:
        room -= cell_len(character)
        if room < 0:
            return
        yield character


def _shorten(text: str, width: int) -> str:
    """Leave out the middle of a text whose words all appear further down."""
    if cell_len(text) <= width:
        return text
    room = (width - len(" … ")) // 2
    characters = graphemes(text)
    opening = "".join(_fitting(characters, room))
    closing = "".join(reversed(list(_fitting(reversed(characters), room))))
    # Drop the word at each cut, unless it is the only one, or no space tells where it ends.
    if not is_unspaced(opening[-1:]):
        opening = opening.rsplit(" ", 1)[0]
    if not is_unspaced(closing):
        closing = closing.split(" ", 1)[-1]
    return f"{opening} … {closing}"


class _Drawing:
    """The lines of one explanation."""

    def __init__(self, result: Explanation, console: Console) -> None:
        self.result = result
        self.console = console
        self.width = console.width
        self.strongest = max((abs(word.effect or 0.0) for word in result.words), default=0.0)

    def parts(self) -> list[list[Text]]:
        """The parts that the result has, each as its lines."""
        result = self.result
        parts = [self._summary(), self._opinions(), self._listed("effects  ", self._effects(result.words))]
        if result.phrases and is_short(result):
            parts += self._trees()
        elif len(result.sentences) > 1 or not is_short(result):
            parts.append(self._sentences())
        parts += [self._layers(), self._aspects(), self._notes()]
        return [lines for lines in map(list, parts) if lines]

    def _wrapped(self, body: Text, head: Text | None = None, is_quote: bool = False) -> Iterator[Text]:
        """`body` beside `head`, or below it if that would leave too little room. A quote has its own direction."""
        head = head or Text()
        if head and self.width - head.cell_len < _NARROWEST_PHRASE:
            yield from self._wrapped(head)
            head = Text()
        right_to_left = is_quote and is_right_to_left(body.plain)
        for line in body.wrap(self.console, self.width - head.cell_len):
            line.rstrip()
            # A terminal orders each line by itself.
            yield head + (Text(isolated(line.plain, right_to_left), body.style) if is_quote else line)
            head = Text(" " * head.cell_len)

    def _quoted(self, text: str, head: Text | None = None, style: str = "") -> Iterator[Text]:
        return self._wrapped(Text(text, style), head, is_quote=True)

    def _listed(self, head: str, items: Sequence[Text]) -> Iterator[Text]:
        """Items beside `head`. A line ends only between two of them."""
        for line in fill_lines([item.cell_len for item in items], self.width - len(head), gap=2):
            yield from self._wrapped(Text("  ").join(items[line.start : line.stop]), Text(head))
            head = " " * len(head)

    def _summary(self) -> Iterator[Text]:
        result = self.result
        text = printable(result.text)
        if not is_short(result):
            text = _shorten(_readable(result.text), max(self.width, _NARROWEST_PHRASE))
        if text.strip():
            yield from self._quoted(text, style="bold")
        if result.label is None:
            return
        facts = [f"probability {result.score:.2f}"] if result.probabilities else []
        facts += [f"also {_apart(label)}" for label in other_labels(result)]
        if result.sentiment not in (None, result.label):
            facts.append(f"sentiment {result.sentiment}")
        if result.polarity is not None:
            facts.append(f"polarity {signed(result.polarity)}")
        if result.opinions:
            facts.append(count_opinions(result))
        label = Text.assemble((f"{_apart(result.label)}  ", _colour(result.polarity)))
        yield from self._wrapped(Text(", ".join(facts), "dim"), label)

    def _opinions(self) -> Iterator[Text]:
        topics = [_apart(opinion.topic) for opinion in self.result.opinions]
        width = max(map(cell_len, topics), default=0)
        for opinion, topic in zip(self.result.opinions, topics, strict=True):
            side = (f"{opinion.sentiment:<10}", _OPINION_COLOURS[opinion.sentiment])
            head = Text.assemble(side, (f"{topic}{_padding(topic, width)}  ", "bold"))
            yield from self._quoted(_readable(describe_opinion(opinion)), head)

    def _effects(self, words: Sequence[Word]) -> list[Text]:
        """The words that moved the prediction most, strongest first."""
        items = []
        for word in sorted(words, key=lambda word: -abs(word.effect or 0.0))[:KEY_WORDS_SHOWN]:
            if word.effect is not None and abs(word.effect) >= _FAINTEST_EFFECT * self.strongest:
                colour = "green" if word.effect > 0 else "red"
                shown = _apart(without_markup(word.text))
                items.append(Text.assemble((shown, colour), (f" {signed(word.effect)}", "dim")))
        return items

    def _sentence_effects(self, sentence: Sentence, indent: int) -> Iterator[Text]:
        words = [self.result.words[index] for index in sentence_words(self.result, sentence)]
        return self._listed(" " * indent, self._effects(words)[:_SENTENCE_KEY_WORDS])

    def _sentences(self) -> Iterator[Text]:
        """Each sentence beside its verdict, over its strongest effects."""
        result = self.result
        verdicts = [sentence_verdict(result, sentence) for sentence in result.sentences]
        column = max(cell_len(_verdict(verdict.name, verdict.value)) for verdict in verdicts)
        for sentence, verdict in zip(result.sentences, verdicts, strict=True):
            head = Text()
            if column:
                shown = _verdict(verdict.name, verdict.value)
                head.append(f"{_padding(shown, column)}{shown}  ", _colour(verdict.lean))
            yield from self._quoted(_readable(result.text[sentence.start : sentence.end]), head)
            yield from self._sentence_effects(sentence, head.cell_len)

    def _trees(self) -> Iterator[Iterator[Text]]:
        """Each sentence's own tree. Phrases that join sentences are left out."""
        result = self.result
        trees = [list(self._nodes(sentence.root)) for sentence in result.sentences if sentence.root is not None]
        phrases = [result.phrases[node] for node, _ in chain.from_iterable(trees)]
        column = max((cell_len(_verdict(phrase.label, phrase.polarity)) for phrase in phrases), default=0)
        for tree in trees:
            yield self._tree(tree, column)

    def _nodes(self, node: int, branch: str = "", stem: str = "") -> Iterator[tuple[int, str]]:
        """A node and those below it, each with the lines that lead to it."""
        yield node, branch
        guides = [("├ ", "│ "), ("└ ", "  ")]
        for child, (fork, below) in zip(self.result.phrases[node].children, guides, strict=False):
            yield from self._nodes(child, stem + fork, stem + below)

    def _tree(self, nodes: Sequence[tuple[int, str]], column: int) -> Iterator[Text]:
        deepest = max(self.width - column - 2 - _NARROWEST_PHRASE, 4)
        for node, branch in nodes:
            phrase = self.result.phrases[node]
            if len(branch) > deepest:
                branch = "…" + branch[1 - deepest :]
            colour = _colour(phrase.polarity)
            verdict = _verdict(phrase.label, phrase.polarity)
            head = Text.assemble((f"{_padding(verdict, column)}{verdict}  ", colour), (branch, "dim"))
            words = _readable(self.result.text[phrase.start : phrase.end])
            if phrase.children and branch:
                words = _shorten(words, max(self.width - head.cell_len, _NARROWEST_PHRASE))
            yield from self._quoted(words, head, colour)

    def _layers(self) -> Iterator[Text]:
        for number, weights in enumerate(self.result.layers, start=1):
            chosen = weighted_words(self.result, weights)
            items = []
            for word, weight in chosen[:KEY_WORDS_SHOWN]:
                items.append(Text.assemble(_apart(without_markup(word.text)), (f" {weight:.2f}", "dim")))
            if len(chosen) > KEY_WORDS_SHOWN:
                items.append(Text(f"and {len(chosen) - KEY_WORDS_SHOWN} more", "dim"))
            yield from self._listed(f"layer {number}  ", items)

    def _aspects(self) -> Iterator[Text]:
        for aspect in self.result.aspects:
            verdict = (f"{_verdict(aspect.label, aspect.polarity)}  ", _colour(aspect.polarity))
            head = Text.assemble((f"{_apart(aspect.term)}: ", "bold"), verdict)
            yield from self._quoted(_readable(quote_aspect(self.result, aspect)), head)

    def _notes(self) -> Iterator[Text]:
        """The legend, and the warnings."""
        result = self.result
        legend = [effect_meaning(result)] if has_effects(result) else []
        if result.phrases:
            legend.append(TREE_MEANING if is_short(result) else NO_TREES)
        if result.layers:
            legend.append(LAYER_MEANING)
        for line in legend:
            yield from self._wrapped(Text(line, "dim"))
        for warning in result.warnings:
            opening, style = ("", "dim") if is_remark(warning) else ("Warning: ", "yellow")
            yield from self._wrapped(Text(opening + printable(warning), style))


def draw(result: Explanation, console: Console | None = None) -> None:
    """Print the text, its label, opinions and strongest effects, its sentences or trees, and TraceNet's layers."""
    console = console or Console()
    for lines in _Drawing(result, console).parts():
        console.print(Text("\n").join([*lines, Text()]), soft_wrap=True)
