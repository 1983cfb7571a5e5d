"""Ours and the peers, each as a function from texts to polarities. Each imports what it needs when it is made.

As a program, it makes one contestant and answers the texts on stdin, so that a cold start can be measured.
"""

import json
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

Contestant = Callable[[list[str]], list[float]]
ROBERTA, MINILM = "FacebookAI/roberta-base", "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_SENTIMENT_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


@cache
def _pipeline(name: str) -> Any:
    """A plain encoder gets an untrained classifier, which is as fast as a trained one."""
    from transformers import pipeline

    return pipeline("text-classification", name, top_k=None, truncation=True, max_length=512)


def stock(name: str, batch_size: int = 32) -> Contestant:
    """The stock pipeline, for the label alone. It cuts a text at 512 tokens."""
    classify = _pipeline(name)
    positive = classify.model.config.id2label[1]
    return lambda texts: [
        2 * next(one["score"] for one in scores if one["label"] == positive) - 1
        for scores in classify(texts, batch_size=batch_size)
    ]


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

    model, tokenizer = _pipeline(ROBERTA).model, _pipeline(ROBERTA).tokenizer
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
EXPLAINERS: dict[str, Callable[[], Contestant]] = {"integrated gradients": integrated_gradients, "shap": shap}
CLASSIFIERS: dict[str, Callable[[], Contestant]] = {
    **{f"pipeline {short}": partial(stock, name) for short, name in STOCK.items()},
    **{
        f"{name} {backend}": partial(ours, name, backend)
        for name in ("sentibert-roberta", "tracenet-roberta", "sentibert-mini")
        for backend in ("torch", "onnx")
    },
    "vader": vader,
}

if __name__ == "__main__":
    first, *others = json.load(sys.stdin)
    contestant = (CLASSIFIERS | EXPLAINERS)[sys.argv[1]]()
    print(contestant([first]), flush=True)
    contestant(others)
    # The peak in kB. Linux's getrusage would count the parent's too.
    print(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
