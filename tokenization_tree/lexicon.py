"""Opinion words, which SentiBERT masks more often than others."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..common.errors import InputError, MissingFileError

_HOW_TO_GET = (
    "Install NLTK's copy of SentiWordNet with `pip install nltk && python -m nltk.downloader sentiwordnet`, or give "
    "the path of a SentiWordNet file or of a list with one word a line."
)
_SCORE = re.compile(r"[-+]?\d*\.?\d+")


def _nltk_sentiwordnet() -> bytes:
    try:
        import nltk

        with nltk.data.find("corpora/sentiwordnet/SentiWordNet_3.0.0.txt").open() as file:
            return file.read()
    except (ImportError, LookupError):
        raise MissingFileError(f"Opinion words need a lexicon, and none is at hand. {_HOW_TO_GET}") from None


def _decode(data: bytes) -> str:
    try:
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("latin-1")


def _terms(lines: Iterable[str]) -> Iterator[str]:
    """The words of a list, of a table of terms and scores, or of SentiWordNet's synsets. Zero scores are left out."""
    rows = [line.strip().split("\t") for line in lines if line.strip() and line.strip()[0] not in "#;"]
    has_scores = any(_SCORE.fullmatch(cell) for row in rows for cell in row[1:])
    for row in rows:
        is_synset = len(row) >= 5 and "#" in row[4]
        scores = [float(cell) for cell in (row[2:4] if is_synset else row[1:]) if _SCORE.fullmatch(cell)]
        if has_scores and not any(scores):
            continue
        if is_synset:
            yield from (term.rpartition("#")[0] for term in row[4].split())
        else:
            yield row[0]


def load_opinion_words(source: str | os.PathLike[str] | Iterable[str]) -> frozenset[str]:
    """Opinion words in lower case, from "sentiwordnet" (NLTK's copy), a file, or the words themselves."""
    if not isinstance(source, str | os.PathLike):
        words = source
    elif Path(source).is_file():
        words = _terms(_decode(Path(source).read_bytes()).splitlines())
    elif source == "sentiwordnet":
        words = _terms(_decode(_nltk_sentiwordnet()).splitlines())
    else:
        raise MissingFileError(f"There is no lexicon at {source}. {_HOW_TO_GET}")
    found = frozenset(word.strip().lower() for word in words)
    if not found:
        raise InputError(f"The lexicon has no opinion words. {_HOW_TO_GET}")
    return found
