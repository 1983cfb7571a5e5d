"""How often a text's language is found, and how often English is taken for another, on sets that chose nothing."""

import argparse
import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from sentitrace.languages import find_language, is_foreign
from sentitrace.tables.columns import Columns
from sentitrace.tables.folders import read_inputs

from ..arguments import add_data
from ..recording import record
from . import RESULTS

# The rules were chosen on recipes/languages, and on other English files than these.
ENGLISH_SETS = {
    "Alexa reviews": ("exports/amazon_alexa.tsv", "verified_reviews"),
    "Restaurant reviews": ("reviews/cebab_dev.jsonl", "text"),
    "Survey answers": ("domains/nhs_phase1.jsonl", "text"),
    "Reddit comments": ("domains/goemotions_dev.jsonl", "text"),
}
SHORT_WORDS = 5


def _foreign_texts(folder: Path) -> dict[str, list[str]]:
    """By language, which ends each file's name."""
    texts: dict[str, list[str]] = defaultdict(list)
    for path in sorted(folder.glob("*.jsonl")):
        lines = path.read_text(encoding="utf-8").split("\n")
        texts[path.stem.rpartition("_")[2]] += [json.loads(line)["text"] for line in lines if line]
    return dict(sorted(texts.items()))


def _english_texts(path: Path, column: str) -> list[str]:
    """Each distinct text that is not blank."""
    table = read_inputs([path], Columns(column)).table
    texts = (str(row.get(column) or "").strip() for _, row in table.rows())
    return list(dict.fromkeys(filter(None, texts)))


def _foreign_scores(texts: Sequence[str], language: str) -> dict[str, float]:
    return {
        "texts": len(texts),
        "set_apart": fmean(map(is_foreign, texts)),
        "named": fmean(find_language(text) == language for text in texts),
    }


def _english_counts(texts: Sequence[str]) -> dict[str, int]:
    return {"texts": len(texts), "set_apart": sum(map(is_foreign, texts))}


def main() -> None:
    """Measure the detector. It needs no model."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_data(parser)
    data = parser.parse_args().data
    foreign = _foreign_texts(data / "languages")
    english = {name: _english_texts(data / file, column) for name, (file, column) in ENGLISH_SETS.items()}
    short = []
    for texts in english.values():
        short += [text for text in texts if len(text.split()) <= SHORT_WORDS]
    english[f"Those of up to {SHORT_WORDS} words"] = short
    results = {
        "foreign": {language: _foreign_scores(texts, language) for language, texts in foreign.items()},
        "english": {name: _english_counts(texts) for name, texts in english.items()},
    }
    record(RESULTS, "detection", None, results)


if __name__ == "__main__":
    main()
