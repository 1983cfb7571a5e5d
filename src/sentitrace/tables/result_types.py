"""The Arrow types of a result, which Parquet files and datasets share."""

from collections.abc import Sequence

import pyarrow

TEXT = pyarrow.string()
NUMBER = pyarrow.float64()
_INDEX = pyarrow.int64()
_MATRIX = pyarrow.list_(pyarrow.list_(NUMBER))


def _list_of(**fields: pyarrow.DataType) -> pyarrow.DataType:
    return pyarrow.list_(pyarrow.struct(fields))


def explanation_schema(labels: Sequence[str]) -> pyarrow.Schema:
    """The fields of `Explanation.to_dict`, for a model with these classes."""
    span = {"start": _INDEX, "end": _INDEX}
    words = pyarrow.struct({"text": TEXT, **span})
    verdict = {"label": TEXT, "polarity": NUMBER}
    probabilities = pyarrow.struct(dict.fromkeys(labels, NUMBER))
    return pyarrow.schema(
        {
            "text": TEXT,
            "label": TEXT,
            "score": NUMBER,
            "probabilities": probabilities,
            "polarity": NUMBER,
            "sentiment": TEXT,
            "confidence": NUMBER,
            "words": _list_of(text=TEXT, **span, effect=NUMBER, weight=NUMBER),
            "sentences": _list_of(**span, **verdict, root=_INDEX),
            "phrases": _list_of(**span, **verdict, probabilities=probabilities, children=pyarrow.list_(_INDEX)),
            "aspects": _list_of(term=TEXT, **span, **verdict, phrase=_INDEX),
            "opinions": _list_of(
                target=words, expression=words, sentiment=TEXT, polarity=NUMBER, score=NUMBER, topic=TEXT
            ),
            "layers": _MATRIX,
            "attention_to_children": _MATRIX,
            "warnings": pyarrow.list_(TEXT),
            "warning_codes": pyarrow.list_(TEXT),
        }
    )
