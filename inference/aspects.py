"""Finds each mention of a term, and the phrase that says something about it."""

import re
from collections.abc import Iterable
from dataclasses import replace

from ..common.errors import InputError
from .backend import ModelInfo
from .explanation import Explanation
from .parts import Aspect
from .phrase_tree import PhraseTree
from .plurals import number_forms

MAX_TERMS = 1000
MAX_TERM_LENGTH = 200


def _pattern(term: str) -> re.Pattern[str]:
    """Matches a term in any case, singular or plural, with its words joined by white space or a hyphen."""
    *leading, last = re.split(r"[\s-]+", term.strip().lower())
    forms = sorted(number_forms(last), key=len, reverse=True)
    ending = "|".join(map(re.escape, forms))
    words = r"[\s-]+".join([*map(re.escape, leading), f"(?:{ending})"])
    return re.compile(rf"(?<!\w){words}(?!\w)".replace("'", "['’]"), re.IGNORECASE)


class AspectFinder:
    """Adds the aspects of some terms to explanations by the model that `info` describes."""

    def __init__(self, terms: str | Iterable[str], info: ModelInfo) -> None:
        self.terms = list(dict.fromkeys([terms] if isinstance(terms, str) else terms))
        if len(self.terms) > MAX_TERMS:
            raise InputError(f"There are {len(self.terms):,} aspects; the limit is {MAX_TERMS:,}.")
        for term in self.terms:
            if not isinstance(term, str) or not term.strip("- \t\r\n") or len(term) > MAX_TERM_LENGTH:
                raise InputError(f"An aspect must be a term of up to {MAX_TERM_LENGTH} characters, not {term!r:.60}.")
        if self.terms and not info.has_trees:
            raise InputError("Aspects need a model with trees, such as sentibert-roberta. This one has none.")
        self.patterns = [_pattern(term) for term in self.terms]

    def __call__(self, result: Explanation) -> Explanation:
        """The explanation with its aspects, in the order of the text."""
        if not (self.terms and result.phrases):
            return result
        tree = PhraseTree(result)
        aspects = []
        for term, pattern in zip(self.terms, self.patterns, strict=True):
            for match in pattern.finditer(result.text):
                start, end = match.span()
                # A match inside a tag is no mention.
                if tree.word_at(start) is None:
                    continue
                node = tree.about(start, end)
                label, polarity = result.phrases[node].label, result.phrases[node].polarity
                aspects.append(Aspect(term=term, start=start, end=end, label=label, polarity=polarity, phrase=node))
        return replace(result, aspects=sorted(aspects, key=lambda aspect: aspect.start))
