"""Compares two multilingual encoders on a short run, to see how far English data alone carries over.

Both learn from the same English files for about the same processor time, and are scored on the written texts in other
languages, which they never see.
"""

import argparse
from pathlib import Path
from statistics import fmean

from prepare_data import OUT, prepare
from prepare_languages import prepare_languages
from prepare_reviews import prepare_reviews
from shipped import FROM_MULTILINGUAL_ENCODER, MULTILINGUAL_MINILM, REVIEW_FILES, XLM_ROBERTA, Recipe

import sentitrace
from sentitrace.corpora.labelled_files import read_examples

ENCODERS = {
    "multilingual-minilm": f"{MULTILINGUAL_MINILM} --max_steps 400",
    "xlm-roberta": f"{XLM_ROBERTA} --max_steps 150",
}
SHORT_RUN = "--warmup_steps 0.1 --eval_strategy no --save_strategy no --do_train"


def print_scores(model: Path) -> None:
    """Three-way and two-way accuracy, on the held-out texts in other languages."""
    analyzer = sentitrace.load(model)
    examples = read_examples(OUT / "languages_dev.jsonl")
    sides = [str(example.label).removeprefix("very ") for example in examples]
    pairs = list(zip(analyzer([example.text for example in examples]), sides, strict=True))
    three_way = fmean(result.sentiment == side for result, side in pairs)
    polar = [(result.polarity or 0, side) for result, side in pairs if side != "neutral"]
    two_way = fmean((polarity > 0) == (side == "positive") for polarity, side in polar)
    print(f"{model}, {len(pairs)} texts: three-way {three_way:.1%}, two-way {two_way:.1%}")


def main() -> None:
    """Train and score each encoder."""
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options, such as --bf16, go to the training.")
    parser.add_argument("data", type=Path, help="The folder of the public data sets.")
    arguments, others = parser.parse_known_args()
    prepare(arguments.data)
    prepare_reviews(arguments.data)
    prepare_languages()
    recipes = {name: Recipe(name, arguments.data, 1, others) for name in ENCODERS}
    for name, recipe in recipes.items():
        settings = f"{ENCODERS[name]} {FROM_MULTILINGUAL_ENCODER} {SHORT_RUN}"
        recipe.run("short", "train", *settings.split(), *recipe.sources(REVIEW_FILES))
    for recipe in recipes.values():
        print_scores(recipe.folder("short"))


if __name__ == "__main__":
    main()
