"""The models on offer, which all of the page's visitors share."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from threading import Lock

from ...inference.backend import ModelInfo
from ...inference.explainer import Explainer
from ...inference.explanation import Explanation
from ...tokenization_tree.texts import Passage

# Takes the name of a model.
Loader = Callable[[str], Explainer]


def has_aspects(info: ModelInfo) -> bool:
    """Whether a model can say what is said about a term."""
    return info.has_trees or info.has_opinions


def terms_in(aspects: str, info: ModelInfo) -> list[str]:
    """The terms in the Aspects box. There are none for a model that has the box disabled."""
    if not has_aspects(info):
        return []
    terms = [term.strip() for term in aspects.split(",")]
    return list(dict.fromkeys(filter(None, terms)))


class Models:
    """Keeps the last model loaded, and lets one thread at a time run one."""

    def __init__(self, names: Sequence[str], load: Loader) -> None:
        self.names = list(names)
        self._load = lru_cache(1)(load)
        self._loading = Lock()
        self._running = Lock()

    def load(self, name: str) -> Explainer:
        """The model of that name."""
        with self._loading:
            return self._load(name)

    def explain(self, explainer: Explainer, texts: Sequence[str | Passage], terms: Sequence[str]) -> list[Explanation]:
        """Explain texts, once no other visitor's are being explained."""
        with self._running:
            return explainer(texts, terms)
