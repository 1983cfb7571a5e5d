"""Draws explanations in a terminal. Colour only repeats what the labels say."""

from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from ..inference.explanation import Explanation
from ..inference.parts import Aspect, Opinion, Word
from ..inference.quoting import describe_opinion, quote_aspect
from .console import printable

_KEY_WORDS_SHOWN = 8
_NARROWEST_PHRASE = 24
# As a share of the strongest.
_FAINTEST_EFFECT = 0.1
_COLOURED_POLARITY = 0.15
_BOLD_POLARITY = 0.6
_OPINION_COLOURS = {"negative": "red", "neutral": "default", "positive": "green"}


def _colour(polarity: float | None) -> str:
    if polarity is None or abs(polarity) < _COLOURED_POLARITY:
        return "default"
    colour = "green" if polarity > 0 else "red"
    return f"bold {colour}" if abs(polarity) > _BOLD_POLARITY else colour


def _verdict(label: str, polarity: float | None) -> str:
    return printable(label) if polarity is None else f"{printable(label)} {polarity:+.2f}"


def _shorten(text: str, width: int) -> str:
    """Leave out a phrase's middle. Its words all appear further down the tree."""
    if len(text) <= width:
        return text
    room = width - len(" … ")
    opening = room // 2
    closing = room - opening
    return f"{text[:opening].rstrip()} … {text[-closing:].lstrip()}"


def _tree_lines(result: Explanation, width: int) -> Iterator[Text]:
    verdicts = [_verdict(phrase.label, phrase.polarity) for phrase in result.phrases]
    column = max(map(len, verdicts))
    # Each node's own branch, and what is drawn before its children. A parent comes before its children.
    guides: dict[int, tuple[str, str]] = {}
    for index, phrase in enumerate(result.phrases):
        branch, below = guides.pop(index, ("", ""))
        for child, (fork, stem) in zip(phrase.children, [("├ ", "│ "), ("└ ", "  ")], strict=False):
            guides[child] = (below + fork, below + stem)
        words = printable(result.text[phrase.start : phrase.end])
        if phrase.children:
            words = _shorten(words, max(width - column - len(branch) - 2, _NARROWEST_PHRASE))
        colour = _colour(phrase.polarity)
        yield Text.assemble((f"{verdicts[index]:>{column}}  ", colour), (branch, "dim"), (words, colour))


def _effects_line(words: list[Word]) -> Text:
    """The words that moved the prediction most, strongest first."""
    ranked = sorted(words, key=lambda word: -abs(word.effect or 0.0))
    faintest = _FAINTEST_EFFECT * abs(ranked[0].effect or 0.0)
    line = Text("effects  ")
    for word in ranked[:_KEY_WORDS_SHOWN]:
        effect = word.effect or 0.0
        if abs(effect) >= faintest:
            line.append(printable(word.text), "green" if effect > 0 else "red")
            line.append(f" {effect:+.2f}  ", "dim")
    line.rstrip()
    return line


def _layer_line(number: int, words: list[Word], weights: list[float], colour: str) -> Text:
    chosen = [index for index, weight in enumerate(weights) if weight > 0]
    chosen.sort(key=lambda index: -weights[index])
    line = Text(f"layer {number}  ")
    for index in chosen[:_KEY_WORDS_SHOWN]:
        line.append(printable(words[index].text), colour)
        line.append(f" {weights[index]:.2f}  ", "dim")
    if len(chosen) > _KEY_WORDS_SHOWN:
        line.append(f"and {len(chosen) - _KEY_WORDS_SHOWN} more", "dim")
    line.rstrip()
    return line


def _label_line(label: str, result: Explanation) -> Text:
    details = f"  probability {result.score:.2f}"
    if result.polarity is not None:
        details += f", polarity {result.polarity:+.2f}"
    return Text.assemble((printable(label), _colour(result.polarity)), (details, "dim"))


def _aspect_line(aspect: Aspect, result: Explanation) -> Text:
    line = Text()
    line.append(f"{printable(aspect.term)}: ", "bold")
    line.append(_verdict(aspect.label, aspect.polarity), _colour(aspect.polarity))
    line.append(f"  {printable(quote_aspect(result, aspect))}")
    return line


def _opinion_lines(opinions: list[Opinion]) -> Iterator[Text]:
    width = max(len(printable(opinion.topic)) for opinion in opinions)
    for opinion in opinions:
        line = Text()
        line.append(f"{opinion.sentiment:<10}", _OPINION_COLOURS[opinion.sentiment])
        line.append(f"{printable(opinion.topic):<{width}}  ", "bold")
        line.append(printable(describe_opinion(opinion)))
        yield line


def draw(result: Explanation, console: Console | None = None) -> None:
    """Print the text, its label, opinions and strongest effects, and SentiBERT's tree or TraceNet's layers."""
    console = console or Console()
    colour = _colour(result.polarity)
    lines = [Text(printable(result.text), "bold")]
    if result.label is not None:
        lines += [_label_line(result.label, result), Text()]
    if result.opinions:
        lines += [*_opinion_lines(result.opinions), Text()]
    if result.words and result.words[0].effect is not None:
        lines += [_effects_line(result.words), Text()]
    if result.phrases:
        lines += _tree_lines(result, console.width)
    for number, weights in enumerate(result.layers, start=1):
        lines.append(_layer_line(number, result.words, weights, colour))
    lines += [_aspect_line(aspect, result) for aspect in result.aspects]
    lines += [Text(f"Warning: {warning}", "yellow") for warning in result.warnings]
    console.print(Text("\n").join([*lines, Text()]), soft_wrap=True)
