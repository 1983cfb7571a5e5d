"""Gathers a file's opinions into themes.

The model has already put each opinion under a topic, by its meaning. What is left is to settle the matters that it
had no heading for, and named by their targets' words. Themes come from counts of words alone, so they do not depend on
the order of the rows or on how they were batched, and they take one pass.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ..inference.opinions import GENERAL_TOPIC
from ..inference.parts import Opinion
from ..inference.terms import closed_up, spellings, term_words
from .theme_rules import NO_RULES, ThemeRules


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
        self._topics = set(headings)
        self._names = {heading: heading for heading in (*headings, GENERAL_TOPIC)}
        # By closed-up spelling: the headings; for each target, the headings that it stands under; and the topics
        # that are a target's own words.
        self._headings = {closed_up(heading): heading for heading in headings if heading != GENERAL_TOPIC}
        self._under: dict[str, Counter[str]] = defaultdict(Counter)
        self._unnamed: dict[str, Counter[str]] = defaultdict(Counter)
        ruled_terms = set()
        for opinion in opinions:
            self.count += 1
            if opinion.topic not in self._names:
                self._unnamed[closed_up(opinion.topic)][opinion.topic] += 1
            elif opinion.target is not None:
                self._under[closed_up(opinion.target.text)][opinion.topic] += 1
            if term := self._ruled_term(opinion):
                ruled_terms.add(term)
        for topics in self._unnamed.values():
            self._names |= dict.fromkeys(topics, self._name(_commonest(topics)))
        rules.warn_of_unused([*self._names.values(), *ruled_terms])

    def _name(self, topic: str) -> str:
        """The theme of a topic that is a target's own words."""
        topics = Counter[str]()
        under = Counter[str]()
        for spelling in sorted(spellings(topic)):
            if spelling in self._headings:
                return self._headings[spelling]
            topics.update(self._unnamed.get(spelling, ()))
            under.update(self._under.get(spelling, ()))
        if max(under.values(), default=0) > topics.total():
            return _commonest(under)
        # "shoulder strap" joins "strap".
        *leading, last = term_words(topic) or [topic]
        if leading and any(spelling in self._unnamed or spelling in self._headings for spelling in spellings(last)):
            return self._name(last)
        return _commonest(topics) if topics else topic

    def _ruled_term(self, opinion: Opinion) -> str | None:
        return None if opinion.target is None else self.rules.term_for(opinion.target.text)

    def of(self, opinion: Opinion) -> str | None:
        """An opinion's theme; None if the user hides it. A rule about its target comes first."""
        return self.rules.rename(self._ruled_term(opinion) or self._names[opinion.topic])

    def is_general(self, opinion: Opinion) -> bool:
        """Whether an opinion is praise or blame of the whole, which is counted but is no complaint."""
        return self._names[opinion.topic] == GENERAL_TOPIC and self._ruled_term(opinion) is None

    def headings_behind(self, opinions: Iterable[Opinion]) -> list[str]:
        """The model's topics that some opinions' themes rest on. Given only these, the themes come out the same."""
        names = set()
        for opinion in opinions:
            names |= {opinion.topic, self._names[opinion.topic]}
        return sorted(names & self._topics)

    def listed(self, opinions: Iterable[Opinion], side: str) -> list[str]:
        """The particular themes that one text praises or criticises, in its own order."""
        particular = [opinion for opinion in opinions if opinion.sentiment == side and not self.is_general(opinion)]
        return [theme for theme in dict.fromkeys(map(self.of, particular)) if theme is not None]
