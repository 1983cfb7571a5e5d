"""Draws an explanation as SVG, for notebooks, pages and files: a summary, the opinions, the sentences and a legend."""

from collections.abc import Iterator, Sequence

from ..common.errors import InputError
from .direction import fenced, is_right_to_left
from .notices import is_remark
from .parts import Opinion, Result, Sentence
from .quoting import describe_opinion
from .svg_canvas import (
    BADGE_HEIGHT,
    FAINT_INK,
    INK,
    MARGIN,
    NEGATIVE,
    NEUTRAL,
    POSITIVE,
    SMALL_SIZE,
    Canvas,
    badge_width,
    colour_of,
    shorten,
    text_width,
)
from .svg_sentences import DARKEST_SHADE, RunningText, WordColumns, runs_leftward
from .wording import (
    KEY_WORDS_SHOWN,
    LAYER_MEANING,
    NO_TREES,
    TREE_MEANING,
    count_opinions,
    effect_meaning,
    has_effects,
    is_short,
    other_labels,
    sentence_verdict,
    sentence_words,
    signed,
    weighted_words,
    without_markup,
)

DEFAULT_WIDTH = 800
MIN_WIDTH = 280
MAX_DRAWN_WORDS = 2000
_MAX_DRAWN_OPINIONS = 100
_WIDEST_LABEL = 110
# In a narrower drawing, a sentence's badge stands above it and not beside it.
_WIDTH_FOR_A_MARGIN = 520
_GAP = 8
_SIDE_COLOURS = {"negative": NEGATIVE, "neutral": NEUTRAL, "positive": POSITIVE}


def _headline(result: Result) -> str:
    if result.label is None:
        return "No label"
    facts = [result.label if result.sentiment is None else result.sentiment.capitalize()]
    if result.polarity is not None:
        facts.append(f"polarity {signed(result.polarity)}")
    if result.opinions:
        facts.append(count_opinions(result))
    return ", ".join(facts)


def _draw_summary(canvas: Canvas, result: Result) -> None:
    ink = _SIDE_COLOURS.get(result.sentiment or "", INK)
    canvas.paragraph(_headline(result), size=16, ink=ink, bold=True)
    if result.probabilities:
        canvas.paragraph(
            f"The likeliest label is “{result.label}”, with probability {result.score:.2f}.", ink=FAINT_INK
        )
    elif result.label is not None:
        canvas.paragraph(f"The predicted value is {result.label}.", ink=FAINT_INK)
    if others := other_labels(result):
        canvas.paragraph(f"Also likely: {', '.join(others)}.", ink=FAINT_INK)
    for warning in result.warnings:
        if is_remark(warning):
            canvas.paragraph(warning, ink=FAINT_INK)
        else:
            canvas.paragraph(f"Warning: {warning}", bold=True)


def _opinion_words(opinion: Opinion) -> str:
    return " ".join(without_markup(describe_opinion(opinion)).split())


def _draw_opinions(canvas: Canvas, opinions: Sequence[Opinion]) -> None:
    width = max(map(badge_width, _SIDE_COLOURS))
    for opinion in opinions[:_MAX_DRAWN_OPINIONS]:
        canvas.badge(MARGIN, canvas.bottom, width, opinion.sentiment, _SIDE_COLOURS[opinion.sentiment])
        heading = f"{fenced(opinion.topic)} — "
        canvas.paragraph(heading, left=MARGIN + width + _GAP, size=13, quote=_opinion_words(opinion))
        canvas.bottom += 2
    if len(opinions) > _MAX_DRAWN_OPINIONS:
        canvas.paragraph(f"The other {len(opinions) - _MAX_DRAWN_OPINIONS:,} opinions are not drawn.")


def _sentence_badge(result: Result, sentence: Sentence) -> tuple[str, str]:
    """Its text, which may be empty, and its colour."""
    verdict = sentence_verdict(result, sentence)
    text = fenced(shorten(verdict.name, _WIDEST_LABEL, SMALL_SIZE))
    if verdict.value is not None:
        text += f" {signed(verdict.value)}"
    return text, colour_of(verdict.lean)


def _draw_short_text(canvas: Canvas, result: Result) -> bool:
    """Returns whether a tree had to be split to fit the width."""
    columns = WordColumns(canvas, result)
    for sentence in result.sentences:
        text, colour = _sentence_badge(result, sentence)
        if text and len(result.sentences) > 1:
            width = badge_width(text)
            left = canvas.right - width if runs_leftward(result, sentence) else MARGIN
            canvas.badge(left, canvas.bottom, width, text, colour)
            canvas.bottom += BADGE_HEIGHT + _GAP
        columns.draw(sentence)
    canvas.bottom -= _GAP
    return columns.has_split_a_tree


def _draw_long_text(canvas: Canvas, result: Result) -> None:
    drawn = [sentence for sentence in result.sentences if sentence_words(result, sentence).start < MAX_DRAWN_WORDS]
    badges = [_sentence_badge(result, sentence) for sentence in drawn]
    width = max((badge_width(text) for text, _ in badges if text), default=0)
    is_beside = width > 0 and canvas.width >= _WIDTH_FOR_A_MARGIN
    # The badges stand where the lines start, which is the same side for the whole text.
    from_right = is_right_to_left(without_markup(result.text))
    lines = RunningText(canvas, result, width + _GAP if is_beside else 0, from_right)
    for sentence, (text, colour) in zip(drawn, badges, strict=True):
        if text:
            canvas.badge(canvas.right - width if from_right else MARGIN, canvas.bottom + 1, width, text, colour)
            if not is_beside:
                canvas.bottom += BADGE_HEIGHT + 4
        lines.draw(sentence)
        canvas.bottom += 4
    if len(drawn) < len(result.sentences):
        canvas.paragraph(f"The other {len(result.sentences) - len(drawn):,} sentences are not drawn.")


def _draw_key_words(canvas: Canvas, result: Result) -> None:
    """Each layer's heaviest words, where a row of all its weights would be too long."""
    for number, weights in enumerate(result.layers, start=1):
        chosen = weighted_words(result, weights)
        items = []
        for word, weight in chosen[:KEY_WORDS_SHOWN]:
            items.append(f"{fenced(without_markup(word.text))}\u00a0{weight:.2f}")
        if len(chosen) > KEY_WORDS_SHOWN:
            items.append(f"and\u00a0{len(chosen) - KEY_WORDS_SHOWN}\u00a0more")
        canvas.text(MARGIN, canvas.bottom + 13, f"layer {number}", 12, f'fill="{FAINT_INK}"')
        canvas.paragraph(" · ".join(items), left=MARGIN + 52)


def _draw_colour_key(canvas: Canvas, result: Result) -> None:
    names = ("toward the label", "away from it") if result.polarity is None else ("positive", "negative")
    x: float = MARGIN
    for name, colour in zip(names, (POSITIVE, NEGATIVE), strict=True):
        canvas.box(x, canvas.bottom + 2, 12, 12, colour, DARKEST_SHADE)
        canvas.text(x + 16, canvas.bottom + 12, name, SMALL_SIZE, f'fill="{FAINT_INK}"')
        x += text_width(name, SMALL_SIZE) + 30
    canvas.bottom += BADGE_HEIGHT


def _legend(result: Result, has_split_a_tree: bool) -> Iterator[str]:
    if has_effects(result):
        yield f"{effect_meaning(result)} The darker the word, the stronger its effect."
    if result.layers:
        yield LAYER_MEANING
    if result.phrases and is_short(result):
        yield TREE_MEANING
    if has_split_a_tree:
        yield "A sentence that is wider than a line shows the phrases that fit one."
    if len(result.sentences) > 1 or not is_short(result):
        if result.sentences[0].label is not None:
            yield "A sentence's badge is its own sentiment, as if it stood alone."
        elif has_effects(result):
            yield "A sentence's badge is the sum of its words' effects."
    if result.phrases and not is_short(result):
        yield NO_TREES


def draw_svg(result: Result, width: int = DEFAULT_WIDTH) -> str:
    """An `Explanation` as one SVG element. Past `MAX_DRAWN_WORDS`, it says that the other sentences are not drawn."""
    if not isinstance(width, int) or width < MIN_WIDTH:
        raise InputError(f"A drawing's width must be a whole number of pixels from {MIN_WIDTH} up, not {width!r}.")
    canvas = Canvas(width)
    _draw_summary(canvas, result)
    if result.opinions:
        canvas.rule()
        _draw_opinions(canvas, result.opinions)
    if result.sentences:
        canvas.rule()
        has_split_a_tree = False
        if is_short(result):
            has_split_a_tree = _draw_short_text(canvas, result)
        else:
            _draw_long_text(canvas, result)
            _draw_key_words(canvas, result)
        canvas.rule()
        if has_effects(result):
            _draw_colour_key(canvas, result)
        for line in _legend(result, has_split_a_tree):
            canvas.paragraph(line, size=SMALL_SIZE, ink=FAINT_INK)
    spoken = []
    for opinion in result.opinions[:_MAX_DRAWN_OPINIONS]:
        spoken.append(f"{opinion.sentiment}, {opinion.topic} — {_opinion_words(opinion)}")
    return canvas.to_svg("; ".join([_headline(result), *spoken]))
