"""Temperature scaling (Guo et al., 2017): one number that makes a model as sure as it is right."""

from collections.abc import Sequence
from itertools import starmap

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp

from ..common.errors import InputError
from ..common.label_values import side_of
from ..common.problems import SINGLE_LABEL
from ..evaluation.metrics import calibration_error
from ..inference.predictor import Predictor
from .run_data import Split

MIN_EXAMPLES = 50
_COLDEST, _HOTTEST = 0.25, 8.0


def check_enough_labels(splits: Sequence[Split]) -> None:
    """Refuse held-out examples that are too few to calibrate on."""
    problem = splits[0].matcher.info.problem
    if problem != SINGLE_LABEL:
        raise InputError(f"--calibrate does not go with {problem}.")
    count = 0
    for split in splits:
        count += sum(example.label is not None for example in split.examples)
    if count < MIN_EXAMPLES:
        raise InputError(f"--calibrate needs {MIN_EXAMPLES} or more labelled validation texts, but there are {count}.")


def fit_temperature(predictor: Predictor, splits: Sequence[Split]) -> dict[str, float]:
    """The temperature under which the examples' sides are likeliest, or their classes if those have no order."""
    info = predictor.info
    groups = info.labels if info.label_values is None else tuple(map(side_of, info.label_values))
    group_of = dict(zip(info.labels, groups, strict=True))
    texts = []
    wanted = []
    for split in splits:
        for example in split.examples:
            if example.label is None:
                continue
            group = example.label if split.matcher.sides else group_of[example.label]
            # A two-class model cannot say neutral at any temperature.
            if group in groups:
                texts.append(example.passage)
                wanted.append(group)
    probabilities = predictor.probabilities(starmap(predictor.reader.windows, texts))
    logits = np.log(probabilities.clip(min=np.finfo(np.float32).tiny))
    names = list(dict.fromkeys(groups))
    right = np.array([names.index(group) for group in wanted])
    members = np.array(groups) == np.array(names)[:, None]

    def log_probabilities(temperature: float) -> np.ndarray:
        """Texts × groups."""
        scaled = logits / temperature
        return logsumexp(scaled[:, None], axis=-1, b=members) - logsumexp(scaled, axis=-1, keepdims=True)

    def loss(temperature: float) -> float:
        return -log_probabilities(temperature)[np.arange(len(right)), right].mean()

    temperature = float(minimize_scalar(loss, bounds=(_COLDEST, _HOTTEST), method="bounded").x)
    return {
        "calibration_examples": len(right),
        "calibration_temperature": temperature,
        "calibration_error_before": calibration_error(np.exp(log_probabilities(1)), right),
        "calibration_error_after": calibration_error(np.exp(log_probabilities(temperature)), right),
    }
