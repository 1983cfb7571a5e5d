"""Checks a result that was read from a file, which someone may have edited."""

import math

from ..common.label_values import SIDES
from ..inference.explanation import Explanation
from ..inference.parts import Aspect, Opinion, TextSpan


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def _is_in_a_sentence(result: Explanation, span: TextSpan | Aspect) -> bool:
    return bool(result.sentences) and result.sentences[0].start <= span.start < span.end <= result.sentences[-1].end


def _is_sound(result: Explanation, opinion: Opinion) -> bool:
    for span in filter(None, [opinion.expression, opinion.target]):
        if result.text[span.start : span.end] != span.text or not _is_in_a_sentence(result, span):
            return False
    return opinion.sentiment in SIDES and isinstance(opinion.topic, str) and _is_number(opinion.score)


def find_damage(result: Explanation) -> str | None:
    """What an edit of the file has broken, of the things that the report relies on."""
    numbers = [result.polarity, *(word.effect for word in result.words)]
    for parts in (result.sentences, result.aspects, result.phrases):
        numbers += [part.polarity for part in parts]
    if not all(number is None or _is_number(number) for number in numbers):
        return "a polarity or an effect is not a number"
    if result.sentiment not in (*SIDES, None) or not isinstance(result.label, str | None):
        return "its sentiment or label is not one that a model gives"
    are_texts = all(isinstance(warning, str) for warning in [*result.warnings, *result.warning_codes])
    if not are_texts or len(result.warnings) != len(result.warning_codes):
        return "its warnings are not texts with a code each"
    if result.sentences and result.sentences[-1].end > len(result.text):
        return "its text is shorter than it was"
    if not all(_is_sound(result, opinion) for opinion in result.opinions):
        return "an opinion does not fit the text"
    if not all(_is_in_a_sentence(result, aspect) for aspect in result.aspects):
        return "an aspect does not fit the text"
    roots = [sentence.root for sentence in result.sentences if sentence.root is not None]
    if result.words and not all(0 <= root < len(result.phrases) for root in roots):
        return "a sentence's tree is missing"
    for index, phrase in enumerate(result.phrases):
        if not all(index < child < len(result.phrases) for child in phrase.children):
            return "its phrases are not a tree"
    return None
