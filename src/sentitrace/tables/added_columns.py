"""The columns that a scored table has after the user's own."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import pyarrow

from ..inference.explanation import Explanation
from ..inference.phrase_tree import PhraseTree

KEY_WORDS = 5
# As a share of the strongest.
_FAINTEST_KEY_WORD = 0.25
_TEXT, _NUMBER, _INDEX = pyarrow.string(), pyarrow.float64(), pyarrow.int64()
_SUMMARY = {
    "sentiment": _TEXT,
    "label": _TEXT,
    "score": _NUMBER,
    "polarity": _NUMBER,
    "key_words": _TEXT,
    "most_positive_phrase": _TEXT,
    "most_negative_phrase": _TEXT,
}


def key_words(result: Explanation) -> str | None:
    """The words that push hardest toward the prediction, strongest first. A neutral text gets both directions'."""
    side = {"negative": -1, "neutral": 0}.get(result.sentiment or "", 1)
    pushes = [(side * word.effect if side else abs(word.effect), word.text) for word in result.words if word.effect]
    pushes = sorted(
        ((push, text) for push, text in pushes if push > 0 and text not in ".,;:"), key=lambda item: -item[0]
    )
    strong = dict.fromkeys(text for push, text in pushes if push >= _FAINTEST_KEY_WORD * pushes[0][0])
    return ", ".join(list(strong)[:KEY_WORDS]) or None


def aspect_value(result: Explanation, term: str) -> float | str | None:
    """The mean polarity of a term's mentions or, if the classes have no order, the first one's label."""
    mentions = [aspect for aspect in result.aspects if aspect.term == term]
    if not mentions or result.polarity is None:
        return mentions[0].label if mentions else None
    return fmean(aspect.polarity or 0 for aspect in mentions)


def _whole_types(labels: Sequence[str]) -> dict[str, Any]:
    span, verdict = {"start": _INDEX, "end": _INDEX}, {"label": _TEXT, "polarity": _NUMBER}
    probabilities = pyarrow.struct(dict.fromkeys(labels, _NUMBER))
    parts = {
        "words": {"text": _TEXT, **span, "effect": _NUMBER, "weight": _NUMBER},
        "sentences": {**span, **verdict, "root": _INDEX},
        "phrases": {**span, **verdict, "probabilities": probabilities, "children": pyarrow.list_(_INDEX)},
        "aspects": {"term": _TEXT, **span, **verdict, "phrase": _INDEX},
    }
    lists = {name: pyarrow.list_(pyarrow.struct(part)) for name, part in parts.items()}
    return {"text": _TEXT, "probabilities": probabilities, **lists, "warnings": pyarrow.list_(_TEXT)}


class AddedColumns:
    """Our columns for one job. One whose name the user's table has gets the prefix `sentitrace_`.

    Attributes:
        types: Each column's Arrow type, by the name under which it is written.
    """

    def __init__(
        self, taken: Sequence[str], text_column: str, config: Any, terms: Sequence[str], is_whole: bool
    ) -> None:
        self.terms, self.is_whole = terms, is_whole
        types = _SUMMARY | {f"aspect_{term}": _NUMBER if config.label_values else _TEXT for term in terms}
        types |= _whole_types(config.labels) if is_whole else {"warnings": _TEXT}
        if text_column == "text":
            types.pop("text", None)
        self.names = {}
        for own in types:
            name = own
            while name in taken:
                name = f"sentitrace_{name}"
            self.names[own] = name
        self.types = {self.names[own]: kind for own, kind in types.items()}

    def cells(self, result: Explanation) -> list[Any]:
        """A row's values. Only a format that holds the whole explanation gets numbers unrounded."""
        opinions = PhraseTree(result)
        values = {
            "key_words": key_words(result),
            "most_positive_phrase": opinions.strongest(1),
            "most_negative_phrase": opinions.strongest(-1),
            **{f"aspect_{term}": aspect_value(result, term) for term in self.terms},
        }
        if self.is_whole:
            values |= result.to_dict()
            return [values[own] for own in self.names]
        values |= {"warnings": " ".join(result.warnings) or None}
        cells = (values[own] if own in values else getattr(result, own) for own in self.names)
        return [round(cell, 4) if isinstance(cell, float) else cell for cell in cells]
