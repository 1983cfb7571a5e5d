"""TraceNet's eight attacks. Its generator was never released, so these follow the paper's description."""

import logging
import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, chain
from pathlib import Path

import torch

from ...common.errors import InputError
from ...corpora.word_vectors import read_word_vectors
from ...tables.decoding import decode, iterate_lines, read_bytes
from ..scoring import in_chunks

logger = logging.getLogger(__name__)

Words = Sequence[str]
Substitutes = Mapping[str, Sequence[str]]
_WORD2VEC_POWER = 0.75
_WORDS_AT_ONCE = 512
_NLTK_FILES = {
    "--vectors": ("word2vec_sample", "models/word2vec_sample/pruned.word2vec.txt"),
    "--sentiwordnet": ("sentiwordnet", "corpora/sentiwordnet/SentiWordNet_3.0.0.txt"),
}


@dataclass(frozen=True)
class Attack:
    """Changes a text's words. One that `is_random` is scored over several draws."""

    change: Callable[[Words, random.Random], Words]
    is_random: bool = True


class WordSampler:
    """Draws words as word2vec draws its negatives: by their counts to the power 0.75."""

    def __init__(self, texts: Iterable[Words]) -> None:
        counts = Counter(chain.from_iterable(texts))
        self.words = sorted(counts)
        self.weights = list(accumulate(counts[word] ** _WORD2VEC_POWER for word in self.words))

    def __call__(self, draws: random.Random) -> str:
        """One word."""
        return draws.choices(self.words, cum_weights=self.weights)[0]


def _third(words: Words) -> int:
    return max(1, len(words) // 3)


def _delete(words: Words, draws: random.Random) -> Words:
    # A text's only word stays, since a blank text has no label.
    gone = set(draws.sample(range(len(words)), min(_third(words), len(words) - 1)))
    return [word for index, word in enumerate(words) if index not in gone]


def _insert(sample: WordSampler, words: Words, draws: random.Random) -> Words:
    changed = list(words)
    for _ in range(_third(words)):
        changed.insert(draws.randint(0, len(changed)), sample(draws))
    return changed


def _replace(sample: WordSampler, words: Words, draws: random.Random) -> Words:
    chosen = set(draws.sample(range(len(words)), _third(words)))
    return [sample(draws) if index in chosen else word for index, word in enumerate(words)]


def _substitute(substitutes: Substitutes, words: Words, draws: random.Random) -> Words:
    """Replace a third of the words, or as many as have a substitute."""
    places = [index for index, word in enumerate(words) if word.lower() in substitutes]
    chosen = set(draws.sample(places, min(_third(words), len(places))))
    return [draws.choice(substitutes[word.lower()]) if index in chosen else word for index, word in enumerate(words)]


def nearest_words(path: Path, wanted: set[str]) -> Substitutes:
    """For each lower-case word that has a vector, the word nearest by cosine that is not itself in another case."""
    words, vectors = read_word_vectors(path, wanted)
    vectors = torch.nn.functional.normalize(vectors)
    spellings = defaultdict(list)
    for row, word in enumerate(words):
        spellings[word.lower()].append(row)
    if len(spellings) < 2:
        return {}

    def row_of(word: str) -> int:
        lower_case = [row for row in spellings[word] if words[row].islower()]
        return (lower_case or spellings[word])[0]

    nearest = {}
    for chunk in in_chunks(sorted(wanted & set(spellings)), _WORDS_AT_ONCE):
        similarities = vectors[[row_of(word) for word in chunk]] @ vectors.T
        for word, cosines in zip(chunk, similarities, strict=True):
            cosines[spellings[word]] = -torch.inf
            nearest[word] = [words[int(cosines.argmax())]]
    return nearest


def synonyms(path: Path) -> Substitutes:
    """For each word of a SentiWordNet file, the other single words of its synsets."""
    found: dict[str, set[str]] = defaultdict(set)
    for line in iterate_lines(decode(read_bytes(path), path)):
        cells = line.split("\t")
        if line.startswith("#") or len(cells) < 5:
            continue
        terms = {term.lower() for term in re.findall(r"(\S+)#\d+", cells[4]) if "_" not in term}
        for term in terms:
            found[term] |= terms - {term}
    if not any(found.values()):
        raise InputError(f"{path}: there are no synsets. This needs SentiWordNet's own file, not a list of terms.")
    return {term: sorted(others) for term, others in found.items() if others}


def _from_nltk(flag: str, attack: str) -> Path | None:
    package, resource = _NLTK_FILES[flag]
    try:
        import nltk

        return Path(nltk.data.find(resource).path)
    except (ImportError, LookupError, AttributeError):
        advice = f"Give {flag} FILE, or run `pip install nltk && python -m nltk.downloader {package}`."
        logger.warning("The attack %s is left out, for want of its file. %s", attack, advice)
        return None


def make_attacks(
    training_texts: Iterable[Words], texts: Iterable[Words], vectors: Path | None, sentiwordnet: Path | None
) -> dict[str, Attack | None]:
    """The attacks on `texts`. One whose file is not at hand is None."""
    sample = WordSampler(training_texts)
    wanted = {word.lower() for word in chain.from_iterable(texts)}
    vectors = vectors or _from_nltk("--vectors", "cosine_replacement")
    sentiwordnet = sentiwordnet or _from_nltk("--sentiwordnet", "sentiwordnet_replacement")
    return {
        "cosine_replacement": Attack(partial(_substitute, nearest_words(vectors, wanted))) if vectors else None,
        "sentiwordnet_replacement": Attack(partial(_substitute, synonyms(sentiwordnet))) if sentiwordnet else None,
        "insertion": Attack(partial(_insert, sample)),
        "shuffle": Attack(lambda words, draws: draws.sample(list(words), len(words))),
        "deletion": Attack(_delete),
        "reversing": Attack(lambda words, _: words[::-1], is_random=False),
        "random_replacement": Attack(partial(_replace, sample)),
        "concatenation": Attack(lambda words, _: ["".join(words)], is_random=False),
    }
