"""Ours and the peers, each as a function from texts to polarities. Each imports what it needs when it is made.

As a program, it makes one contestant and answers the texts on stdin, so that a cold start can be measured.
"""

import argparse
import json
import sys
from collections.abc import Callable
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

from ..recorded import SHIPPED

if TYPE_CHECKING:
    from transformers import Pipeline

Contestant = Callable[[list[str]], list[float]]
ROBERTA = "FacebookAI/roberta-base"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_SENTIMENT_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


@cache
def _pipeline(name: str) -> "Pipeline":
    """A plain encoder gets an untrained classifier, which is as fast as a trained one."""
    from transformers import pipeline

    return pipeline("text-classification", name, top_k=None, truncation=True, max_length=512)


def stock(name: str, batch_size: int = 32) -> Contestant:
    """The stock pipeline, for the label alone. It cuts a text at 512 tokens."""
    classify = _pipeline(name)
    positive = classify.model.config.id2label[1]

    def polarity(classes: list[dict]) -> float:
        scores = {entry["label"]: entry["score"] for entry in classes}
        return 2 * scores[positive] - 1

    return lambda texts: list(map(polarity, classify(texts, batch_size=batch_size)))


def quantized(name: str, batch_size: int = 32) -> Contestant:
    """The same classifier in ONNX Runtime's own int8."""
    from .stock_int8 import stock_int8

    return stock_int8(name, batch_size)


def ours(name: str, backend: str) -> Contestant:
    """The whole explanation."""
    import sentitrace

    analyzer = sentitrace.load(name, backend=backend)
    return lambda texts: [result.polarity or 0 for result in analyzer(texts)]


def vader() -> Contestant:
    """VADER's compound score."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    analyzer = SentimentIntensityAnalyzer()
    return lambda texts: [analyzer.polarity_scores(text)["compound"] for text in texts]


def integrated_gradients() -> Contestant:
    """Captum on the stock pipeline's model, at its default of 50 steps."""
    from captum.attr import LayerIntegratedGradients

    model = _pipeline(ROBERTA).model
    tokenizer = _pipeline(ROBERTA).tokenizer
    method = LayerIntegratedGradients(lambda input_ids: model(input_ids).logits, model.get_input_embeddings())

    def explain(text: str) -> float:
        input_ids = tokenizer(text, truncation=True, return_tensors="pt").input_ids.to(model.device)
        return method.attribute(input_ids, tokenizer.mask_token_id, target=1).sum().item()

    return lambda texts: list(map(explain, texts))


def shap() -> Contestant:
    """SHAP on the stock pipeline, at its default of up to 500 evaluations."""
    from shap import Explainer

    method = Explainer(_pipeline(ROBERTA))
    return lambda texts: [float(values[:, 1].sum()) for values in method(texts, silent=True).values]


STOCK = {"roberta-base": ROBERTA, "minilm": MINILM, "default": DEFAULT_SENTIMENT_MODEL}
# Each takes a batch size.
PEERS: dict[str, Callable[..., Contestant]] = {
    **{f"pipeline {short}": partial(stock, name) for short, name in STOCK.items()},
    **{f"int8 {short}": partial(quantized, STOCK[short]) for short in ("roberta-base", "default")},
}
EXPLAINERS: dict[str, Callable[[], Contestant]] = {"integrated gradients": integrated_gradients, "shap": shap}
CLASSIFIERS: dict[str, Callable[[], Contestant]] = {
    **PEERS,
    **{f"{name} {backend}": partial(ours, name, backend) for name, backend in product(SHIPPED, ("torch", "onnx"))},
    "vader": vader,
}


def _peak_kilobytes() -> int:
    """This process's alone. Linux's getrusage would count the parent's too."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0])


def main() -> None:
    """Print a line as soon as the first text is answered, and the peak memory after the others."""
    makers = CLASSIFIERS | EXPLAINERS
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("contestant", choices=makers)
    arguments = parser.parse_args()
    first, *others = json.load(sys.stdin)
    contestant = makers[arguments.contestant]()
    print(contestant([first]), flush=True)
    contestant(others)
    print(_peak_kilobytes())


if __name__ == "__main__":
    main()
