"""Gathers a file's opinions into themes.

The model has already put each opinion under a topic, by its meaning. What is left is to settle the matters that it
had no heading for, and named by their targets' words. Themes come from counts of words alone, so they do not depend on
the order of the rows or on how they were batched, and they take one pass.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ..inference.opinions import GENERAL_TOPIC
from ..inference.parts import Opinion
from ..inference.terms import spellings, term_words
from .theme_rules import NO_RULES, ThemeRules


def _key(term: str) -> str:
    """What the spellings of a term share: "Wi-Fi" and "wifi", or "strap" and "straps"."""
    return min(spellings(term), key=lambda form: (len(form), form), default=term)


def _last_word(term: str) -> str:
    return _key(term_words(term)[-1]) if term_words(term) else term


def _commonest(counts: Counter[str]) -> str:
    """A tie goes to the first in the alphabet, and not to the first in the file."""
    return min(counts, key=lambda name: (-counts[name], name))


class Themes:
    """The themes of one file.

    Args:
        opinions: All of the file's. They are read once.
        headings: The model's topics.
        rules: The user's names, and the themes to hide.

    Attributes:
        count: The number of opinions.
    """

    def __init__(self, opinions: Iterable[Opinion], headings: Sequence[str], rules: ThemeRules = NO_RULES) -> None:
        self.rules = rules
        self.count = 0
        self._names = {heading: heading for heading in (*headings, GENERAL_TOPIC)}
        self._headings = {_key(heading): heading for heading in self._names}
        # By a target's key: the headings that it stands under, and the topics that are its own words.
        self._under: dict[str, Counter[str]] = defaultdict(Counter)
        self._unnamed: dict[str, Counter[str]] = defaultdict(Counter)
        targets = set()
        for opinion in opinions:
            self.count += 1
            if opinion.topic not in self._names:
                self._unnamed[_key(opinion.topic)][opinion.topic] += 1
            elif opinion.target is not None:
                self._under[_key(opinion.target.text)][opinion.topic] += 1
            if opinion.target is not None and rules.mentions(opinion.target.text):
                targets.add(opinion.target.text)
        for key, topics in self._unnamed.items():
            self._names |= dict.fromkeys(topics, self._name(key))
        rules.warn_of_unused([*self._names.values(), *targets])

    def _name(self, key: str) -> str:
        """The theme of the opinions that the model named by a target with this key."""
        if key in self._headings:
            return self._headings[key]
        topics = self._unnamed[key]
        under = self._under.get(key, Counter())
        if max(under.values(), default=0) > topics.total():
            return _commonest(under)
        # "shoulder strap" joins "strap".
        last = _last_word(_commonest(topics))
        if last != key and (last in self._unnamed or last in self._headings):
            return self._name(last)
        return _commonest(topics)

    def of(self, opinion: Opinion) -> str | None:
        """An opinion's theme; None if the user hides it."""
        return self.rules.apply(self._names[opinion.topic], opinion.target.text if opinion.target else None)

    def listed(self, opinions: Iterable[Opinion], side: str) -> list[str]:
        """The particular themes that one text praises or criticises, in its own order."""
        themes = [self.of(opinion) for opinion in opinions if opinion.sentiment == side]
        return [theme for theme in dict.fromkeys(themes) if theme is not None and theme != GENERAL_TOPIC]
