"""The types of a result's fields, which Parquet files and datasets share.

They are written in plain Python, so that a run which writes neither need not import Arrow.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyarrow

# `str`, `int` or `float`; a list of its items' kind; or a dict of its fields' kinds.
Kind = type | list["Kind"] | Mapping[str, "Kind"]


def explanation_kinds(labels: Sequence[str]) -> dict[str, Kind]:
    """The fields of `Explanation.to_dict`, for a model with these classes."""
    span = {"start": int, "end": int}
    words = {"text": str, **span}
    verdict = {"label": str, "polarity": float}
    probabilities = dict.fromkeys(labels, float)
    opinion_verdict = {"sentiment": str, "polarity": float, "score": float}
    return {
        "text": str,
        "label": str,
        "score": float,
        "probabilities": probabilities,
        "polarity": float,
        "sentiment": str,
        "confidence": float,
        "words": [{**words, "effect": float, "weight": float}],
        "sentences": [{**span, **verdict, "root": int}],
        "phrases": [{**span, **verdict, "probabilities": probabilities, "children": [int]}],
        "aspects": [{"term": str, **span, **verdict, "phrase": int}],
        "opinions": [{"target": words, "expression": words, **opinion_verdict, "topic": str}],
        "layers": [[float]],
        "attention_to_children": [[float]],
        "warnings": [str],
        "warning_codes": [str],
    }


def explanation_schema(labels: Sequence[str]) -> "pyarrow.Schema":
    """The same fields, in Arrow's types."""
    import pyarrow

    from .arrow_batches import as_fields

    return pyarrow.schema(as_fields(explanation_kinds(labels)))
