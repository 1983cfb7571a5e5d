"""The words to quote for an opinion or an aspect."""

from bisect import bisect_left, bisect_right

from .parts import Aspect, Opinion, Result


def quote_sentences(result: Result, start: int, end: int) -> str:
    """The whole sentences that hold a stretch of the text."""
    first = bisect_right(result.sentences, start, key=lambda sentence: sentence.end)
    last = bisect_left(result.sentences, end, key=lambda sentence: sentence.start) - 1
    return result.text[result.sentences[first].start : result.sentences[last].end]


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
