"""The ways to score a text's words by their support for its prediction: ours, the baselines, and the peers."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from itertools import islice
from typing import cast

import numpy as np
import torch

from ...inference.backend import TreeOutput
from ...inference.deletion import Deletion, predict_without
from ...inference.explainer import Explainer
from ...loading.stock_classifier import StockBackend
from ...modeling.losses import probabilities_of
from ...modeling.torch_backend import TorchBackend, window_inputs
from ...tokenization_tree.windows import Window

# Below the libraries' defaults of 50 and 500, so that the comparison runs on a CPU.
INTEGRATION_STEPS = 16
SHAP_EVALUATIONS = 100
# Each peer's method, and the package that it needs.
PEERS = {"integrated_gradients": "captum", "shap": "shap"}


@dataclass(frozen=True)
class Case:
    """A text of one window, and its prediction.

    Attributes:
        direction: classes; its product with probabilities is the polarity toward the predicted side or, if the
            classes have no order, the predicted class's probability.
        strength: That product for the whole text.
        tree: The model's parse of the text, if it has trees.
    """

    window: Window
    direction: np.ndarray
    strength: float
    tree: TreeOutput | None = None

    @property
    def text(self) -> str:
        """The whole text."""
        return self.window.text

    def fall(self, probabilities: np.ndarray) -> float:
        """How much weaker the prediction is with these probabilities."""
        return self.strength - float(probabilities @ self.direction)


# Gives each case a score for each of its words.
Method = Callable[[Explainer, Sequence[Case]], list[list[float]]]


def _mask_token_id(explainer: Explainer) -> int:
    for name in ("mask_token_id", "unk_token_id", "pad_token_id"):
        token_id = getattr(explainer.reader.tokenizer, name, None)
        if token_id is not None:
            return token_id
    return 0


def masked(explainer: Explainer, window: Window, words: Iterable[int]) -> Window:
    """A copy of `window` in which those words' tokens are the mask token."""
    mask = _mask_token_id(explainer)
    input_ids = list(window.input_ids)
    for word in words:
        start, end = window.word_spans[word]
        input_ids[start:end] = [mask] * (end - start)
    return replace(window, input_ids=input_ids)


def _effects(explainer: Explainer, cases: Sequence[Case]) -> list[list[float]]:
    scores = []
    for result in explainer([case.text for case in cases]):
        is_negative = result.polarity is not None and result.polarity < 0
        sign = -1 if is_negative else 1
        scores.append([sign * (word.effect or 0) for word in result.words])
    return scores


def _locator(layer: int, explainer: Explainer, cases: Sequence[Case]) -> list[list[float]]:
    return [result.layers[layer] for result in explainer([case.text for case in cases])]


def _leave_one_out(explainer: Explainer, cases: Sequence[Case]) -> list[list[float]]:
    deletions: list[Deletion] = []
    for case in cases:
        deletions += [(case.window, [word]) for word in range(len(case.window.words))]
    without = iter(predict_without(explainer, deletions))
    scores = []
    for case in cases:
        scores.append([case.fall(probabilities) for probabilities in islice(without, len(case.window.words))])
    return scores


def _random(_explainer: Explainer, case: Case) -> list[float]:
    draws = random.Random(ascii(case.text))
    return [draws.random() for _ in case.window.words]


def _integrated_gradients(explainer: Explainer, case: Case) -> list[float]:
    """Captum's, on the token embeddings, from a text of mask tokens. SentiBERT keeps its tree along the path."""
    from captum.attr import LayerIntegratedGradients

    model = cast(TorchBackend, explainer.backend).model
    window = case.window
    fixed = window_inputs([window], model.config, model.device)
    tokens = fixed.pop("input_ids")
    if case.tree is not None:
        fixed["node_spans"] = torch.tensor(case.tree.spans[None], device=model.device)
        fixed["node_children"] = torch.tensor(case.tree.children[None], device=model.device)
    direction = torch.tensor(case.direction, dtype=torch.float32, device=model.device)

    def strength(input_ids: torch.Tensor) -> torch.Tensor:
        others = {name: tensor.expand(len(input_ids), *tensor.shape[1:]) for name, tensor in fixed.items()}
        return probabilities_of(model.config, model(input_ids, **others).logits) @ direction

    all_masked = masked(explainer, window, range(len(window.words)))
    baseline = torch.tensor([all_masked.input_ids], device=model.device)
    method = LayerIntegratedGradients(strength, model.get_input_embeddings())
    token_scores = method.attribute(tokens, baseline, n_steps=INTEGRATION_STEPS).sum(-1).flatten()
    return window.by_word(token_scores.detach().float().cpu().numpy()).tolist()


def _shap(explainer: Explainer, case: Case) -> list[float]:
    """SHAP's partition explainer, over our words, which it groups as it groups any text's, and deletes."""
    import shap

    def split(text: str, **_: object) -> dict[str, object]:
        words = explainer.reader.read(text).words
        return {"input_ids": [text[start:end] for start, end in words], "offset_mapping": words}

    def strength(presences: np.ndarray) -> np.ndarray:
        deletions = [(case.window, np.flatnonzero(row == 0).tolist()) for row in presences]
        return predict_without(explainer, deletions) @ case.direction

    all_present = np.ones((1, len(case.window.words)))
    clustering = shap.maskers.Text(split).clustering(case.text)
    method = shap.PartitionExplainer(strength, shap.maskers.Partition(0 * all_present, clustering=clustering))
    explanation = method(all_present, max_evals=SHAP_EVALUATIONS, batch_size=explainer.batch_size, silent=True)
    return explanation.values[0].tolist()


def _case_by_case(score_words: Callable[[Explainer, Case], list[float]]) -> Method:
    return lambda explainer, cases: [score_words(explainer, case) for case in cases]


def can_explain(explainer: Explainer) -> bool:
    """Whether the methods suit the explainer's backend, as they do not a stock classifier's."""
    return not isinstance(explainer.backend, StockBackend)


def available_methods(explainer: Explainer) -> dict[str, Method]:
    """Every method that suits the model and is installed, by name."""
    methods: dict[str, Method] = {}
    if explainer.info.has_effects:
        methods["effects"] = _effects
    for layer in range(explainer.info.layer_count):
        methods[f"locator_{layer + 1}"] = partial(_locator, layer)
    methods["random"] = _case_by_case(_random)
    methods["leave_one_out"] = _leave_one_out
    if explainer.info.has_gradients and find_spec(PEERS["integrated_gradients"]):
        methods["integrated_gradients"] = _case_by_case(_integrated_gradients)
    if find_spec(PEERS["shap"]):
        methods["shap"] = _case_by_case(_shap)
    return methods
