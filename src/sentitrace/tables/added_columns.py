"""The columns that a scored table has after the user's own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean

from ..common.problems import MULTI_LABEL, chosen_labels
from ..inference.backend import ModelInfo
from ..inference.brief import Brief
from ..inference.explanation import Explanation
from ..inference.parts import Opinion
from ..languages import find_language
from .columns import free_name
from .other_languages import LANGUAGE_COLUMN, counted_opinions
from .result_types import Kind, explanation_kinds

KEY_WORDS = 5
# As a share of the strongest.
_FAINTEST_KEY_WORD = 0.25
# The summary comes first, then a column for each aspect, and then the flat or the whole details. People refer to
# columns by position, so a new one goes at the end.
_SUMMARY: dict[str, Kind] = {
    "sentiment": str,
    "label": str,
    "score": float,
    "polarity": float,
    "key_words": str,
    "most_positive_phrase": str,
    "most_negative_phrase": str,
}
_FLAT_DETAILS = {"warnings": str, "confidence": float, "warning_codes": str}
_WHOLE_DETAILS = (
    "text",
    "probabilities",
    "words",
    "sentences",
    "phrases",
    "aspects",
    "warnings",
    "confidence",
    "layers",
    "attention_to_children",
    "warning_codes",
    "opinions",
)
# These columns hold the themes that a row has on these sides.
THEME_SIDES = {"praised": "positive", "criticised": "negative"}

# The themes that some opinions have on one side.
ListThemes = Callable[[Iterable[Opinion], str], list[str]]


def _push(effect: float, sentiment: str | None) -> float:
    """How hard an effect pushes toward the prediction. For a neutral text, both directions count."""
    if sentiment == "neutral":
        return abs(effect)
    return -effect if sentiment == "negative" else effect


def key_words(result: Explanation) -> str | None:
    """The words that push hardest toward the prediction, strongest first."""
    pushes: list[tuple[float, str]] = []
    for word in result.words:
        push = _push(word.effect or 0.0, result.sentiment)
        if push > 0 and word.text not in ".,;:":
            pushes.append((push, word.text))
    if not pushes:
        return None
    pushes.sort(key=lambda item: -item[0])
    strongest, _ = pushes[0]
    strong = dict.fromkeys(text for push, text in pushes if push >= _FAINTEST_KEY_WORD * strongest)
    return ", ".join(list(strong)[:KEY_WORDS])


def aspect_value(result: Explanation, term: str) -> float | str | None:
    """The mean polarity of a term's mentions or, if the classes have no order, the first one's label."""
    mentions = [aspect for aspect in result.aspects if aspect.term == term]
    if not mentions:
        return None
    if result.polarity is None:
        return mentions[0].label
    return fmean(aspect.polarity or 0 for aspect in mentions)


def prefix_of(column: str, text_columns: Sequence[str]) -> str:
    """What the names of a text column's results begin with: nothing if it is the only one, and else its own name."""
    return f"{column}_" if len(text_columns) > 1 else ""


def theme_cell(themes: Sequence[str]) -> str | None:
    """A row's themes on one side, as one cell."""
    return "; ".join(themes) or None


def _flat_fields(result: Explanation) -> dict[str, object]:
    return {
        "sentiment": result.sentiment,
        "label": result.label,
        "score": result.score,
        "polarity": result.polarity,
        "confidence": result.confidence,
        "warnings": " ".join(result.warnings) or None,
        "warning_codes": " ".join(result.warning_codes) or None,
    }


class AddedColumns:
    """Our columns for one table.

    Args:
        info: The model's.
        terms: The aspects, each of which gets a column.
        taken: The user's columns. One of ours with the same name gets the prefix `sentitrace_`.
        text_column: Which of those holds the text. If it is "text", the text is not written again.
        is_whole: Whether the columns hold the whole explanation, in nested values.
        prefix: What each name begins with, in a table with several text columns.

    Attributes:
        types: Each column's kind, by the name under which it is written.
    """

    def __init__(
        self,
        info: ModelInfo,
        terms: Sequence[str],
        *,
        taken: Sequence[str] = (),
        text_column: str | None = None,
        is_whole: bool = False,
        prefix: str = "",
    ) -> None:
        self._terms = terms
        aspect_type = str if info.label_values is None else float
        types = _SUMMARY | {f"aspect_{term}": aspect_type for term in terms}
        if is_whole:
            kinds = explanation_kinds(info.labels)
            types |= {name: kinds[name] for name in _WHOLE_DETAILS}
        else:
            types |= _FLAT_DETAILS
        types |= dict.fromkeys([*THEME_SIDES, LANGUAGE_COLUMN], str)
        if info.problem == MULTI_LABEL:
            types["labels"] = str
        if text_column == "text" and not prefix:
            types.pop("text", None)
        self._names = list(types)
        self.types: dict[str, Kind] = {}
        for name, kind in types.items():
            self.types[free_name(prefix + name, taken)] = kind

    def cells(
        self, result: Explanation, themes: ListThemes | None = None, whole: Mapping[str, object] | None = None
    ) -> list[object]:
        """A row's values, in the order of `types`.

        Args:
            result: The row's. Its `Brief` will do.
            themes: Without it, their columns are left empty.
            whole: What `to_dict` gives, if the columns hold the whole explanation.
        """
        brief = Brief.of(result)
        values = _flat_fields(result) if whole is None else dict(whole)
        values["key_words"] = key_words(result)
        values["most_positive_phrase"] = brief.most_positive_phrase
        values["most_negative_phrase"] = brief.most_negative_phrase
        for term in self._terms:
            values[f"aspect_{term}"] = aspect_value(result, term)
        for name, side in THEME_SIDES.items():
            values[name] = None if themes is None else theme_cell(themes(counted_opinions(result), side))
        values[LANGUAGE_COLUMN] = find_language(result.text)
        if "labels" in self._names:
            values["labels"] = "; ".join(chosen_labels(result.probabilities)) or None
        return [values[name] for name in self._names]
