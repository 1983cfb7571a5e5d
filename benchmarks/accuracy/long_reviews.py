"""Spearman's correlation of polarity with the stars of Yelp reviews.

With --choose, it compares window sizes and ways to combine windows on training reviews. Without, it measures the
model as it is on other reviews, as people wrote them.
"""

import argparse
import json
import random
from collections.abc import Callable
from pathlib import Path

import torch
from recording import record
from scipy.stats import spearmanr

import sentitrace
from sentitrace.inference.predictor import WindowReader, text_probabilities

SEED = 42
CHOOSING_REVIEWS = 300
SIZES = (64, 128, 256, 512)
# Each takes the windows' logits and sizes, and gives the text's probabilities.
ALTERNATIVES: dict[str, Callable[[torch.Tensor, torch.Tensor], torch.Tensor]] = {
    "plain_mean": lambda logits, sizes: logits.softmax(-1).mean(0),
    "mean_of_logits": lambda logits, sizes: (sizes / sizes.sum() @ logits).softmax(-1),
    "first_window": lambda logits, sizes: logits[0].softmax(-1),
}


def read_reviews(path: Path) -> list[tuple[str, int]]:
    """Texts and stars."""
    return [(row["text"], row["stars"]) for row in map(json.loads, path.read_text(encoding="utf-8").splitlines())]


def compare(analyzer: sentitrace.Analyzer, reviews: list[tuple[str, int]], size: int) -> dict[str, float]:
    """The correlation under each way to combine windows of one size."""
    analyzer.model.config.window_size = size
    reader = WindowReader(analyzer.model, analyzer.processor.tokenizer)
    texts = [reader.windows(text) for text, _ in reviews]
    reader.run((window for windows in texts for window in windows), batch_size=8)
    outputs = [
        (torch.stack([one.output["logits"] for one in windows]), torch.tensor([one.size for one in windows]))
        for windows in texts
    ]
    ways = {"mean_by_tokens": [text_probabilities(windows) for windows in texts]}
    ways |= {name: [combine(*output) for output in outputs] for name, combine in ALTERNATIVES.items()}
    values, stars = torch.tensor(analyzer.model.config.label_values), [count for _, count in reviews]
    return {name: spearmanr(torch.stack(rows) @ values, stars).statistic for name, rows in ways.items()}


def main() -> None:
    """Choose, or measure."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data", type=Path, help="The folder of the public data sets.")
    parser.add_argument("--choose", action="store_true")
    parser.add_argument("--bf16", action="store_true", help="Run the encoder under autocast.")
    arguments = parser.parse_args()
    analyzer, name = sentitrace.load(arguments.model), Path(arguments.model).name
    autocast = torch.autocast(analyzer.model.device.type, torch.bfloat16, enabled=arguments.bf16)
    analyzer.model.encoder.forward = autocast(analyzer.model.encoder.forward)
    if arguments.choose:
        reviews = read_reviews(arguments.data / "reviews" / "yelp_train_normalised.jsonl")
        reviews = random.Random(SEED).sample([review for review in reviews if review[0].strip()], CHOOSING_REVIEWS)
        sizes = {size: compare(analyzer, reviews, size) for size in SIZES}
        record(f"windows-{name}", SEED, {"reviews": len(reviews), "spearman_by_window_size": sizes})
    else:
        texts, stars = zip(*read_reviews(arguments.data / "reviews" / "yelp_valid_raw.jsonl"), strict=True)
        correlation = spearmanr([result.polarity for result in analyzer(texts)], stars).statistic
        record(f"long-reviews-{name}", None, {"reviews": len(texts), "spearman": correlation})


if __name__ == "__main__":
    main()
