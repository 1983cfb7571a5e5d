"""Opinion words, which SentiBERT masks more often than others."""

import json
import logging
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..common.errors import InputError, MissingFileError

logger = logging.getLogger(__name__)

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


def _decode(data: bytes, source: object) -> str:
    """Unicode in any form. No detector travels with a checkpoint, and Hu and Liu's well-known list is Latin-1."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        logger.warning("%s is not Unicode, so it is read as Latin-1. If it is not that, save it as UTF-8.", source)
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
        words = _terms(_decode(Path(source).read_bytes(), source).splitlines())
    elif source == "sentiwordnet":
        words = _terms(_decode(_nltk_sentiwordnet(), source).splitlines())
    else:
        raise MissingFileError(f"There is no lexicon at {source}. {_HOW_TO_GET}")
    found = frozenset(word.strip().lower() for word in words)
    if not found:
        raise InputError(f"The lexicon has no opinion words. {_HOW_TO_GET}")
    return found
