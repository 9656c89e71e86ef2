"""An estimate stands for an interval: 15 is anything from 14.5 to 15.5, or from 12.5 to 17.5 if given in fives."""

import numpy as np

from toolkit.core.types import Array

_ROUND_STEPS = np.outer(10.0 ** np.arange(-3, 7), [1, 5]).ravel()
_FINEST_SHARE = 0.01  # of the estimates' range; rounding to less than this changes nothing
_HEAPED_Z = 2.5
_TOLERANCE = 1e-6


def is_multiple(values: Array, step: Array | float) -> Array:
    return np.abs(values / step - np.round(values / step)) < _TOLERANCE


def answer_steps(estimate: Array) -> list[float]:
    """The usual gap between answers, then each rounder step whose multiples are common enough to suggest it."""
    values, count = np.unique(estimate, return_counts=True)
    steps, span = [float(np.median(np.diff(values)))], np.ptp(values)
    values, count = values[1:-1], count[1:-1]  # a floor or a ceiling is common for another reason
    for step in (step for step in _ROUND_STEPS if _FINEST_SHARE * span <= step <= span / 2):
        chance = steps[-1] / step
        if chance > 1 - _TOLERANCE:
            continue
        on_step, expected = is_multiple(values, step), chance * count.sum()
        if count[on_step].sum() > expected + _HEAPED_Z * np.sqrt(expected * (1 - chance)) + 1:
            steps.append(float(step))
            values, count = values[on_step], count[on_step]
    return steps
