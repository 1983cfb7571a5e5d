"""Judges whether one set of runs is ahead of another."""

import math
from collections.abc import Sequence
from statistics import fmean

from scipy.stats import norm, ttest_ind

SIGNIFICANT = 0.05


def _sampling_error(score: float, examples: float, is_correlation: bool) -> float:
    deviation = 1 - score**2 if is_correlation else math.sqrt(score * (1 - score))
    return deviation / math.sqrt(examples)


def _outcome(difference: float, is_clear: bool) -> str:
    if not is_clear:
        return "within noise"
    return "held" if difference > 0 else "did not hold"


def verdict(ahead: Sequence[float], behind: Sequence[float], examples: float, is_correlation: bool = False) -> str:
    """Whether the first set of runs is ahead.

    The test is Welch's over seeds. With one seed, it is a z-test against the sampling error of so many test examples.
    """
    if not ahead or not behind:
        return "not run"
    difference = fmean(ahead) - fmean(behind)
    if len(ahead) > 1 and len(behind) > 1:
        p_value = ttest_ind(ahead, behind, equal_var=False).pvalue
        return _outcome(difference, is_clear=p_value < SIGNIFICANT)
    errors = [_sampling_error(fmean(scores), examples, is_correlation) for scores in (ahead, behind)]
    margin = norm.isf(SIGNIFICANT / 2) * math.hypot(*errors)
    return f"{_outcome(difference, is_clear=abs(difference) > margin)} (one seed)"
