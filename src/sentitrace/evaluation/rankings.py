"""The ways to score a text's words by their support for its prediction: ours, the baselines, and the peers."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Any

import torch

from ..inference.deletion import predict_without
from ..inference.explainer import Explainer
from ..inference.predictor import Window
from ..tokenization_tree.trees import Span

# Below the libraries' defaults of 50 and 500, so that the comparison runs on a CPU.
INTEGRATION_STEPS = 16
SHAP_EVALUATIONS = 100
PEERS = {"integrated_gradients": "captum", "shap": "shap"}


@dataclass(frozen=True)
class Case:
    """A text of one window, and its prediction.

    Attributes:
        direction: classes; its product with probabilities is the polarity toward the predicted side or, if the
            classes have no order, the predicted class's probability.
        strength: That product for the whole text.
    """

    text: str
    window: Window
    direction: torch.Tensor
    strength: float


Method = Callable[[Explainer, Sequence[Case], int], list[list[float]]]


def masked(explainer: Explainer, window: Window, words: Sequence[int]) -> Window:
    """A copy of `window` in which those words' tokens are the mask token."""
    tokenizer, input_ids = explainer.processor.tokenizer, list(window.features["input_ids"])
    choices = (tokenizer.mask_token_id, tokenizer.unk_token_id, tokenizer.pad_token_id, 0)
    mask = next(token for token in choices if token is not None)
    for start, end in (window.features["word_spans"][word] for word in words):
        input_ids[start:end] = [mask] * (end - start)
    return Window(window.features | {"input_ids": input_ids}, window.words)


def _effects(explainer: Explainer, cases: Sequence[Case], batch_size: int) -> list[list[float]]:
    results = explainer([case.text for case in cases], batch_size)
    return [[(word.effect or 0) * (-1 if (one.polarity or 0) < 0 else 1) for word in one.words] for one in results]


def _locator(layer: int, explainer: Explainer, cases: Sequence[Case], batch_size: int) -> list[list[float]]:
    return [result.layers[layer] for result in explainer([case.text for case in cases], batch_size)]


def _random(_: Explainer, cases: Sequence[Case], batch_size: int) -> list[list[float]]:
    draws = [random.Random(ascii(case.text)) for case in cases]
    return [[own.random() for _ in case.window.words] for case, own in zip(cases, draws, strict=True)]


def _leave_one_out(explainer: Explainer, cases: Sequence[Case], batch_size: int) -> list[list[float]]:
    deletions = ((case.text, case.window.words, [word]) for case in cases for word in range(len(case.window.words)))
    without = predict_without(explainer, deletions, batch_size).split([len(case.window.words) for case in cases])
    return [(case.strength - own @ case.direction).tolist() for case, own in zip(cases, without, strict=True)]


def _integrated_gradients(explainer: Explainer, cases: Sequence[Case], batch_size: int) -> list[list[float]]:
    """Captum's, on the token embeddings, from a text of mask tokens. SentiBERT keeps its tree along the path."""
    from captum.attr import LayerIntegratedGradients

    def attribute(case: Case) -> list[float]:
        model, window = explainer.model, case.window
        fixed = explainer.inputs([window])
        trees = [name for name in ("node_spans", "node_children") if name in window.output]
        fixed |= {name: window.output[name][None].to(model.device) for name in trees}
        tokens = fixed.pop("input_ids")

        def strength(input_ids: torch.Tensor) -> torch.Tensor:
            others = {name: tensor.expand(len(input_ids), *tensor.shape[1:]) for name, tensor in fixed.items()}
            return model(input_ids, **others).logits.float().softmax(-1) @ case.direction.to(model.device)

        baseline = explainer.inputs([masked(explainer, window, range(len(window.words)))])["input_ids"]
        method = LayerIntegratedGradients(strength, model.get_input_embeddings())
        scores = method.attribute(tokens, baseline, n_steps=INTEGRATION_STEPS).sum(-1).detach().cpu()
        return window.by_word(scores.flatten()).tolist()

    return [attribute(case) for case in cases]


def _shap(explainer: Explainer, cases: Sequence[Case], batch_size: int) -> list[list[float]]:
    """SHAP's partition explainer, over our words, which it groups as it groups any text's, and deletes."""
    import shap

    def split(text: str, **_: Any) -> dict[str, list[Any]]:
        words: list[Span] = explainer.processor.read(text).words
        return {"input_ids": [text[start:end] for start, end in words], "offset_mapping": words}

    def attribute(case: Case) -> list[float]:
        def strength(presences: Any) -> Any:
            deletions = ((case.text, case.window.words, (row == 0).nonzero()[0].tolist()) for row in presences)
            return (predict_without(explainer, deletions, batch_size) @ case.direction).numpy()

        whole = torch.ones(1, len(case.window.words)).numpy()
        masker = shap.maskers.Partition(0 * whole, clustering=shap.maskers.Text(split).clustering(case.text))
        method = shap.PartitionExplainer(strength, masker)
        return method(whole, max_evals=SHAP_EVALUATIONS, batch_size=batch_size, silent=True).values[0].tolist()

    return [attribute(case) for case in cases]


def available_methods(model: Any) -> dict[str, Method]:
    """Every method that suits the model and is installed, by name."""
    has_effects = model.effect_head is not None and model.effect_head.describes(model)
    methods: dict[str, Method] = {"effects": _effects} if has_effects else {}
    layers = range(getattr(model.config, "num_trace_layers", 0))
    methods |= {f"locator_{layer + 1}": partial(_locator, layer) for layer in layers}
    methods |= {"random": _random, "leave_one_out": _leave_one_out}
    peers = {"integrated_gradients": _integrated_gradients, "shap": _shap}
    if not any(True for _ in model.encoder.parameters()):
        # ONNX Runtime gives no gradients.
        del peers["integrated_gradients"]
    return methods | {name: method for name, method in peers.items() if find_spec(PEERS[name])}
