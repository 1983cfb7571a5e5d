"""Finds each mention of a term, and what is said about it: by the opinions where there are some, or by the tree."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from statistics import fmean

from ..common.errors import InputError
from ..common.label_values import side_of
from ..common.problems import REGRESSION
from ..tokenization_tree.trees import Span
from .backend import ModelInfo
from .explanation import Explanation
from .parts import Aspect, Opinion
from .phrase_tree import PhraseTree
from .terms import FoldedText, Mention, Term, term_words

MAX_TERMS = 1000
MAX_TERM_LENGTH = 200


class _Reading:
    """What a model made of one text, arranged to be looked up by character offsets."""

    def __init__(self, result: Explanation) -> None:
        self.tree = PhraseTree(result)
        self._phrases = {(phrase.start, phrase.end) for phrase in result.phrases}
        self._by_target: dict[int, list[Opinion]] = defaultdict(list)
        self._by_expression: dict[int, list[Opinion]] = defaultdict(list)
        for opinion in result.opinions:
            for offset in range(opinion.expression.start, opinion.expression.end):
                self._by_expression[offset].append(opinion)
            if opinion.target is not None:
                for offset in range(opinion.target.start, opinion.target.end):
                    self._by_target[offset].append(opinion)

    def opinions_about(self, span: Span) -> list[Opinion]:
        """The opinions whose target touches a span or, if there are none, whose expression does."""
        for index in (self._by_target, self._by_expression):
            found = dict.fromkeys(chain.from_iterable(index.get(offset, ()) for offset in range(*span)))
            if found:
                return list(found)
        return []

    def accepts(self, mention: Mention) -> bool:
        """A match inside a tag is no mention. One with a space more, as "me at" for "meat", must be one thing."""
        start, end = mention.span
        if self.tree.word_at(start) is None:
            return False
        if not mention.is_split:
            return True
        is_one_target = any(opinion in self._by_target[end - 1] for opinion in self._by_target[start])
        return is_one_target or mention.span in self._phrases


class AspectFinder:
    """Adds the aspects of some terms to explanations by the model that `info` describes."""

    def __init__(self, terms: str | Iterable[str], info: ModelInfo) -> None:
        given = [terms] if isinstance(terms, str) else list(terms)
        for term in given:
            if not isinstance(term, str) or len(term) > MAX_TERM_LENGTH or not term_words(term):
                raise InputError(f"An aspect must be a term of up to {MAX_TERM_LENGTH} characters, not {term!r:.60}.")
        self.terms = list(dict.fromkeys(given))
        if len(self.terms) > MAX_TERMS:
            raise InputError(f"There are {len(self.terms):,} aspects; the limit is {MAX_TERMS:,}.")
        if self.terms and not (info.has_trees or info.has_opinions):
            raise InputError(
                "Aspects need a model with trees or opinions, as the shipped ones have. This one has neither."
            )
        self.info = info
        self.searches = [Term(term) for term in self.terms]

    def __call__(self, result: Explanation) -> Explanation:
        """The explanation with its aspects, in the order of the text."""
        if not (self.terms and result.words):
            return result
        reading = _Reading(result)
        text = FoldedText.of(result.text)
        aspects = []
        for term, search in zip(self.terms, self.searches, strict=True):
            for mention in search.find(text):
                if reading.accepts(mention):
                    aspects.append(self._aspect(term, mention.span, reading))
        return replace(result, aspects=sorted(aspects, key=lambda aspect: aspect.start))

    def _aspect(self, term: str, span: Span, reading: _Reading) -> Aspect:
        tree = reading.tree
        result = tree.result
        start, end = span
        opinions = reading.opinions_about(span)
        node = None
        if opinions:
            polarity = fmean([opinion.polarity for opinion in opinions], [opinion.score for opinion in opinions])
            sides = {opinion.sentiment for opinion in opinions}
            label = self._label(sides.pop() if len(sides) == 1 else side_of(polarity))
            if result.phrases:
                node = tree.around(start, end, [opinion.expression for opinion in opinions])
        elif result.phrases:
            node = tree.about(start, end)
            phrase = result.phrases[node]
            return Aspect(term=term, start=start, end=end, label=phrase.label, polarity=phrase.polarity, phrase=node)
        else:
            polarity = 0.0
            label = self._label("neutral")
        return Aspect(term=term, start=start, end=end, label=label, polarity=polarity, phrase=node)

    def _label(self, side: str) -> str:
        """The model's mildest class on a side or, if it has none there, the side's own name."""
        if self.info.problem == REGRESSION:
            return side
        values = dict(zip(self.info.labels, self.info.label_values or (), strict=False))
        on_side = [label for label, value in values.items() if side_of(value) == side]
        return min(on_side, key=lambda label: abs(values[label]), default=side)
