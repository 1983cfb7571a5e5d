"""Finds the opinions about a stretch of a text, and the words to quote for them."""

from .parts import Aspect, Opinion, Result


def opinions_about(result: Result, start: int, end: int) -> list[Opinion]:
    """The opinions whose target is at a stretch of the text or, if there are none, whose expression is."""
    by_target = [opinion for opinion in result.opinions if opinion.target and opinion.target.overlaps(start, end)]
    return by_target or [opinion for opinion in result.opinions if opinion.expression.overlaps(start, end)]


def quote_sentences(result: Result, start: int, end: int) -> str:
    """The whole sentences that hold a stretch of the text."""
    touched = [sentence for sentence in result.sentences if sentence.start < end and start < sentence.end]
    return result.text[touched[0].start : touched[-1].end]


def quote_opinion(result: Result, opinion: Opinion) -> str:
    """The sentences from an opinion's target to its expression."""
    spans = [opinion.expression] if opinion.target is None else [opinion.expression, opinion.target]
    return quote_sentences(result, min(span.start for span in spans), max(span.end for span in spans))


def quote_aspect(result: Result, aspect: Aspect) -> str:
    """The phrase that says something about a mention or, without a tree, its sentence."""
    if aspect.phrase is None:
        return quote_sentences(result, aspect.start, aspect.end)
    phrase = result.phrases[aspect.phrase]
    return result.text[phrase.start : phrase.end]


def describe_opinion(opinion: Opinion) -> str:
    """An opinion's own words, as in "battery life: too short"."""
    if opinion.target is None:
        return opinion.expression.text
    return f"{opinion.target.text}: {opinion.expression.text}"
