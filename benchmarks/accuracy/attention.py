"""Measures whether SentiBERT's attention to children tells the children apart, on SST's dev sentences."""

import argparse
from statistics import fmean

import sentitrace
from sentitrace.corpora.tasks import load_task

from ..arguments import add_data, add_model
from ..recording import record
from . import RESULTS

SENTENCES = 300
# Two shares of attention, or two polarities' sizes, differ if they are this far apart.
_ATTENTION_GAP, _POLARITY_GAP = 0.02, 0.3


def main() -> None:
    """Count only phrases whose children are both phrases, since a word child has a share for each of its subwords."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_model(parser)
    add_data(parser)
    arguments = parser.parse_args()
    examples = load_task("sst5", arguments.data / "sst", ["dev"]).splits["dev"][:SENTENCES]
    is_even = []
    favours_stronger = []
    for result in sentitrace.load(arguments.model)(example.text for example in examples):
        for phrase, (to_left, _, to_right) in zip(result.phrases, result.attention_to_children, strict=True):
            children = [result.phrases[child] for child in phrase.children]
            if not (children and all(child.children for child in children)):
                continue
            is_even.append(abs(to_left - to_right) < _ATTENTION_GAP)
            left, right = (abs(child.polarity or 0.0) for child in children)
            if abs(left - right) > _POLARITY_GAP:
                favours_stronger.append(not is_even[-1] and (to_left > to_right) == (left > right))
    scores = {"phrases": len(is_even), "even": fmean(is_even), "favours_stronger": fmean(favours_stronger)}
    record(RESULTS, f"attention-{arguments.model}", None, scores)


if __name__ == "__main__":
    main()
