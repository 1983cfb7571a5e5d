"""Finds each mention of a term, and the phrase that says something about it."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import inflection

from .modeling.explanation import Aspect, Explanation
from .opinions import Opinions

MAX_TERMS = 1000
MAX_TERM_LENGTH = 200


def _pattern(term: str) -> re.Pattern[str]:
    """Matches a term in any case, singular or plural, with its words joined by white space or a hyphen."""
    *leading, last = re.split(r"[\s-]+", term.strip().lower())
    forms = {last, f"{last}s", inflection.pluralize(last), inflection.singularize(last)} - {""}
    # A shorter form counts only if it leads back to the term, which a word cut by a wrong rule does not.
    forms = {form for form in forms if len(form) >= len(last) or last in (f"{form}s", inflection.pluralize(form))}
    ending = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
    words = r"[\s-]+".join([*map(re.escape, leading), f"(?:{ending})"])
    return re.compile(rf"(?<!\w){words}(?!\w)".replace("'", "['’]"), re.IGNORECASE)


class AspectFinder:
    """Adds the aspects of some terms to explanations by a model with `config`."""

    def __init__(self, terms: str | Iterable[str], config: Any) -> None:
        self.terms = list(dict.fromkeys([terms] if isinstance(terms, str) else terms))
        if len(self.terms) > MAX_TERMS:
            raise ValueError(f"There are {len(self.terms):,} aspects; the limit is {MAX_TERMS:,}.")
        for term in self.terms:
            if not isinstance(term, str) or not term.strip("- \t\r\n") or len(term) > MAX_TERM_LENGTH:
                raise ValueError(f"An aspect must be a term of up to {MAX_TERM_LENGTH} characters, not {term!r:.60}.")
        if self.terms and config.model_type != "sentibert":
            raise ValueError("Aspects need a model with trees, such as sentibert-roberta. This one has none.")
        self.patterns = [_pattern(term) for term in self.terms]

    def __call__(self, result: Explanation) -> Explanation:
        """The explanation with its aspects, in the order of the text."""
        if not (self.terms and result.phrases):
            return result
        opinions, aspects = Opinions(result), []
        for term, pattern in zip(self.terms, self.patterns, strict=True):
            for start, end in (match.span() for match in pattern.finditer(result.text)):
                # A match inside a tag is no mention.
                if opinions.word_at(start) is not None:
                    node = opinions.about(start, end)
                    label, polarity = result.phrases[node].label, result.phrases[node].polarity
                    aspects.append(Aspect(term=term, start=start, end=end, label=label, polarity=polarity, phrase=node))
        return replace(result, aspects=sorted(aspects, key=lambda aspect: aspect.start))
