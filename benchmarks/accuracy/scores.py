"""A model's accuracy on text that it was neither trained nor chosen on. Run recipes/prepare_reviews.py first."""

import argparse
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from sentitrace.common.label_values import side_probabilities
from sentitrace.corpora.tasks import load_task
from sentitrace.evaluation.label_matching import LabelMatcher
from sentitrace.evaluation.papers.analyses import analyse
from sentitrace.evaluation.scoring import score
from sentitrace.inference.explainer import Explainer

from ..arguments import add_data, add_model
from ..recording import record
from . import RESULTS
from .measures import SEED, Answer, score_all
from .precision import add_precision, load_explainer


def ask(explainer: Explainer, texts: Sequence[str]) -> list[Answer]:
    """What one of our models says of each text."""
    answers = []
    for result in explainer(texts):
        sides = side_probabilities(list(result.probabilities.values()), explainer.info.label_values or ())
        effects = sum(word.effect or 0 for word in result.words) if explainer.info.has_effects else None
        answers.append(Answer(result.polarity or 0, str(result.sentiment), list(sides.values()), effects))
    return answers


def main() -> None:
    """Score SST test in five classes, and everything else by `sentiment`, so that a neutral answer can be wrong."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_model(parser)
    add_data(parser)
    add_precision(parser)
    arguments = parser.parse_args()
    explainer = load_explainer(arguments.model, arguments.bf16)
    results = score_all(partial(ask, explainer), arguments.data)
    trees = load_task("sst5", arguments.data, ["test"]).splits["test"]
    matcher = LabelMatcher(explainer.info)
    results["sst"] = score(explainer, trees, matcher)
    if explainer.info.has_trees:
        results["analysis"] = analyse(explainer, trees, matcher)
    record(RESULTS, f"accuracy-{Path(arguments.model).name}", SEED, results)


if __name__ == "__main__":
    main()
