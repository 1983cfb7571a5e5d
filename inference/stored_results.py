"""Reads the fields of a stored result, as JSON, Parquet, pandas or datasets gives them back."""

import math
from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypeVar

from ..common.errors import InputError
from ..common.label_values import evenly_spaced, infer_label_values, polarity_of, side_probabilities
from .notices import code_of
from .parts import Aspect, Opinion, Phrase, Result, Sentence, TextSpan, Word

_Part = TypeVar("_Part", Word, Sentence, Phrase, Aspect, Opinion, TextSpan)
_VERDICT = ("label", "score", "polarity", "sentiment", "confidence")
_LISTS = ("layers", "attention_to_children", "warnings", "warning_codes")
_ADVICE = "Pass what to_dict() gave, or a row of the JSON Lines or Parquet that `sentitrace predict` wrote."


def read_fields(stored: Mapping[str, object]) -> dict[str, Any]:
    """The arguments of `Explanation`. Fields that an earlier release lacked are worked out where they can be."""
    if not hasattr(stored, "keys"):
        raise InputError(f"Expected a stored result, but got {type(stored).__name__}. {_ADVICE}")
    values = {field.name: _python_value(_our_column(stored, field.name)) for field in fields(Result)}
    for name in ("words", "phrases"):
        if name not in stored:
            raise InputError(f'This is not a whole result: it has no "{name}". {_ADVICE}')
    try:
        result: dict[str, Any] = {name: values[name] for name in _VERDICT}
        result |= {name: list(values[name] or []) for name in _LISTS}
        result["probabilities"] = _probabilities(values["probabilities"])
        result["words"] = [_part(Word, word) for word in values["words"] or []]
        result["sentences"] = [_part(Sentence, sentence) for sentence in values["sentences"] or []]
        result["phrases"] = [_part(Phrase, phrase) for phrase in values["phrases"] or []]
        result["aspects"] = [_part(Aspect, aspect) for aspect in values["aspects"] or []]
        result["opinions"] = [_part(Opinion, opinion) for opinion in values["opinions"] or []]
    except (TypeError, AttributeError) as error:
        raise InputError(f"This result is damaged ({error}). {_ADVICE}") from error
    if values["text"] is None and result["words"]:
        raise InputError(f'This is not a whole result: it has no "text". {_ADVICE}')
    result["text"] = "" if values["text"] is None else str(values["text"])
    if values["warning_codes"] is None:
        result["warning_codes"] = [code_of(warning) for warning in result["warnings"]]
    if result["confidence"] is None and result["sentiment"] is not None:
        result["confidence"] = _confidence(result["probabilities"], result["polarity"], result["sentiment"])
    return result


def _our_column(row: Mapping[str, object], name: str) -> object:
    """Where the user's table had a column of the same name, `predict` put "sentitrace_" before ours."""
    while f"sentitrace_{name}" in row:
        name = f"sentitrace_{name}"
    return row.get(name)


def _python_value(value: Any) -> Any:
    """A value with NumPy's arrays as lists, and with None for the NaN that pandas puts in its place."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_python_value(item) for item in value]
    if isinstance(value, Mapping):
        return {name: _python_value(item) for name, item in value.items()}
    if isinstance(value, float) and math.isnan(value):
        return None
    return value


def _probabilities(stored: Mapping[str, float | None] | None) -> dict[str, float]:
    """In a table, a blank text has every class too, each without a probability."""
    return {label: probability for label, probability in (stored or {}).items() if probability is not None}


def _part(kind: type[_Part], stored: Mapping[str, Any]) -> _Part:
    values = {field.name: stored[field.name] for field in fields(kind) if field.name in stored}
    # pandas turns a column of whole numbers into floats if any is missing.
    for name in ("start", "end", "root", "phrase"):
        if values.get(name) is not None:
            values[name] = int(values[name])
    for name in ("target", "expression"):
        if values.get(name) is not None:
            values[name] = _part(TextSpan, values[name])
    return kind(**values)


def _confidence(probabilities: dict[str, float], polarity: float | None, sentiment: str) -> float | None:
    """A result does not store its classes' values, so a guess at them counts only if it gives the stored polarity."""
    if polarity is None or len(probabilities) < 2:
        return None
    shares = list(probabilities.values())
    for label_values in (infer_label_values(list(probabilities)), evenly_spaced(len(shares))):
        if label_values is not None and math.isclose(polarity_of(shares, label_values), polarity, abs_tol=1e-4):
            return side_probabilities(shares, label_values).get(sentiment)
    return None
