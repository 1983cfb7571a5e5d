"""Finds the things that texts praise and criticise, without being told what to look for.

There is no tagger. A thing is a word or two that has no opinion of its own, and that often stands where nouns do:
after a determiner, or before a form of "to be".
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.resources import files

import inflection

from ..inference.explanation import Explanation
from ..inference.phrase_tree import PhraseTree
from .tallies import Tally

THEMES = 8
MAX_CANDIDATES = 20_000
_LINES = files(__package__).joinpath("not_things.txt").read_text(encoding="utf-8").splitlines()
_NOT_THINGS = frozenset(word for line in _LINES if not line.startswith("#") for word in line.split())
_DETERMINERS = frozenset(["the", "a", "an", "my", "our", "your", "their", "its", "his", "her", "no", "this", "these"])
_VERBS = frozenset(["is", "was", "are", "were"])
_NOUN_SHARE = 0.2
_OWN_OPINION = 0.2
# A capitalised name in this share of the texts is the product's or the brand's own.
_BRAND_SHARE = 0.03
# A pair such as "battery life" takes the place of its word if it has this share of the word's opinions.
_PAIR_SHARE = 0.35


@lru_cache(65_536)
def _key(word: str) -> str:
    """What the spellings of a thing share; empty for a word that cannot be one."""
    singular = inflection.singularize(word) if word.endswith("s") else word
    is_word = 3 <= len(word) <= 30 and word.replace("-", "").isalpha()
    return singular if is_word and word not in _NOT_THINGS and singular not in _NOT_THINGS else ""


@dataclass
class _Candidate:
    name: str
    tally: Tally = field(default_factory=Tally)
    mentions: int = 0
    as_noun: int = 0
    capitalised: int = 0


def _opinion(opinions: PhraseTree, start: int, end: int) -> tuple[float, str]:
    """The polarity and text of what is said about a stretch. Without a tree, that is its sentence."""
    result = opinions.result
    if result.phrases:
        node = opinions.about(start, end)
        return opinions.polarity(node), opinions.quote(node)
    sentence = next(sentence for sentence in result.sentences if start < sentence.end)
    effects = [word.effect or 0 for word in result.words if sentence.start <= word.start < sentence.end]
    has_own = len(result.sentences) > 1 and any(effects)
    return sum(effects) if has_own else result.polarity or 0, result.text[sentence.start : sentence.end]


class Themes:
    """Tallies the opinions on every candidate. A text counts once for each, by its strongest opinion."""

    def __init__(self) -> None:
        self.candidates: dict[tuple[str, ...], _Candidate] = {}
        self.texts = 0

    def _mentions(self, opinions: PhraseTree) -> Iterator[tuple[tuple[str, ...], int, int]]:
        """Each candidate's key, and its first and last word."""
        words = opinions.result.words
        lower = ["", *(word.text.lower() for word in words), ""]
        keys = ["", *map(_key, lower[1:-1]), ""]
        for index, leaf in enumerate(opinions.leaves, start=1):
            keys[index] *= abs(opinions.polarity(leaf)) < _OWN_OPINION
        for first in range(1, len(words) + 1):
            for last in (first, first + 1):
                if not all(key := tuple(keys[first : last + 1])):
                    break
                candidate = self.candidates.setdefault(key, _Candidate(" ".join(lower[first : last + 1])))
                candidate.name = min(candidate.name, " ".join(lower[first : last + 1]), key=len)
                candidate.mentions += 1
                ends_noun_phrase = lower[first - 1] in _DETERMINERS and not keys[last + 1]
                candidate.as_noun += ends_noun_phrase or lower[last + 1] in _VERBS
                candidate.capitalised += lower[first - 1].isalpha() and words[first - 1].text.istitle()
                yield key, first - 1, last - 1

    def add(self, result: Explanation) -> None:
        """Count one text."""
        self.texts += 1
        opinions, strongest = PhraseTree(result), dict[tuple[str, ...], tuple[float, str]]()
        for key, first, last in self._mentions(opinions):
            opinion = _opinion(opinions, result.words[first].start, result.words[last].end)
            strongest[key] = max(strongest.get(key, opinion), opinion, key=lambda one: abs(one[0]))
        for key, opinion in strongest.items():
            self.candidates[key].tally.add(*opinion)
        if len(self.candidates) > MAX_CANDIDATES:
            ranked = sorted(self.candidates.items(), key=lambda item: -item[1].mentions)
            self.candidates = dict(ranked[: MAX_CANDIDATES // 2])

    def _is_thing(self, candidate: _Candidate) -> bool:
        is_common = candidate.tally.counts.total() > max(_BRAND_SHARE * self.texts, 20)
        is_brand = is_common and candidate.capitalised > 0.3 * candidate.mentions
        return candidate.as_noun >= _NOUN_SHARE * candidate.mentions and not is_brand

    def top(self, side: str) -> list[tuple[str, Tally]]:
        """The things with the most opinions on a side, discounted by the share that is on the other."""

        def count(key: tuple[str, ...]) -> int:
            return self.candidates[key].tally.counts[side]

        def merit(key: tuple[str, ...]) -> float:
            counts = self.candidates[key].tally.counts
            return counts[side] ** 2 / (counts["positive"] + counts["negative"] + counts["neutral"] / 2)

        fewest = 1 if self.texts < 30 else 2
        things = [key for key, one in self.candidates.items() if count(key) >= fewest and self._is_thing(one)]
        chosen: list[tuple[str, ...]] = []
        for key in sorted(things, key=lambda key: (-merit(key), key)):
            pairs = [
                pair
                for pair in things
                if len(pair) > len(key) and key[0] in pair and count(pair) >= max(2, _PAIR_SHARE * count(key))
            ]
            key = max(pairs, key=count, default=key)
            if not any(set(key) & set(other) for other in chosen):
                chosen.append(key)
            if len(chosen) == THEMES:
                break
        return [
            (self.candidates[key].name, self.candidates[key].tally)
            for key in sorted(chosen, key=lambda key: -count(key))
        ]
