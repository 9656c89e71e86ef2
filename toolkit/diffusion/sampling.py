"""Exact trials: the inverse of the distribution function, with no time step.

Log time is a smooth, gently curved function of the log odds of having decided, so a small table
of cubics inverts it to about one part in 1e8.
"""

import math

import numpy as np

from toolkit.core.kernels import inline, kernel
from toolkit.core.random_streams import uniform
from toolkit.core.types import Array
from toolkit.core.vector_math import exp, log
from toolkit.diffusion.first_passage import accuracy, decided, driftless_density

_REACH = 37.0  # the log odds of the most extreme 53-bit uniform number
_STEP = 0.125
_KNOTS = 200
_BLOCK = 2048


@inline
def _cubic(start: float, end: float, start_slope: float, end_slope: float, t: float) -> tuple[float, float]:
    """Hermite interpolation over t in [0, 1]: the value and its slope."""
    bend = 3.0 * (end - start) - 2.0 * start_slope - end_slope
    twist = start_slope + end_slope - 2.0 * (end - start)
    return start + t * (start_slope + t * (bend + t * twist)), start_slope + t * (2.0 * bend + 3.0 * t * twist)


@kernel
def _inverse_table(pull: float) -> Array:
    """Log u and its slope at evenly spaced log odds."""
    far = pull + 42.0 + math.sqrt(42.0 * (42.0 + 2.0 * pull))  # (1 − pull·u)² = 84u at u = 1/far and far/pull²
    first, last = (-math.log(far), math.log(min(far / (pull * pull), (42.0 + pull) / (0.5 * pull * pull + 1.2))))
    spacing = (last - first) / (_KNOTS - 1)
    odds, slopes = np.empty(_KNOTS), np.empty(_KNOTS)
    for k in range(_KNOTS):
        u = math.exp(first + k * spacing)
        done, waiting = decided(u, pull)
        density = (1.0 + exp(-2.0 * pull)) * driftless_density(u, pull - 0.5 * pull * pull * u)[0]
        odds[k], slopes[k] = log(done / waiting), done * waiting / (u * density)
    table, k = np.empty((int(2 * _REACH / _STEP) + 2, 2)), 0
    for row in range(table.shape[0]):
        x = row * _STEP - _REACH
        while k < _KNOTS - 2 and odds[k + 1] < x:
            k += 1
        width, start = odds[k + 1] - odds[k], first + k * spacing
        value, slope = _cubic(start, start + spacing, slopes[k] * width, slopes[k + 1] * width, (x - odds[k]) / width)
        table[row, 0], table[row, 1] = value, slope / width * _STEP
    return table


@kernel
def _invert(values: Array, table: Array, scale: float, offset: float) -> None:
    """Turn probabilities into times, in place. Three passes let the first and last vectorise."""
    for i in range(values.size):
        values[i] = (log(values[i] / (1.0 - values[i])) + _REACH) / _STEP
    for i in range(values.size):
        row = np.uint64(min(max(int(values[i]), 0), table.shape[0] - 2))
        after = row + np.uint64(1)
        values[i] = _cubic(table[row, 0], table[after, 0], table[row, 1], table[after, 1], values[i] - float(row))[0]
    for i in range(values.size):
        values[i] = offset + scale * exp(values[i])


@kernel
def to_quantiles(probabilities: Array, drift: float, bound: float, non_decision: float) -> None:
    """Replace each probability by that quantile of the response time."""
    _invert(probabilities, _inverse_table(abs(drift * bound)), bound * bound, non_decision)


@kernel
def fill_trials(rt: Array, correct: Array, drift: float, bound: float, non_decision: float, stream: np.uint64) -> None:
    table, share = _inverse_table(abs(drift * bound)), accuracy(drift, bound)
    for start in range(0, rt.size, _BLOCK):
        times, choices = rt[start : start + _BLOCK], correct[start : start + _BLOCK]
        for i in range(times.size):
            times[i], stream = uniform(stream)
            chance, stream = uniform(stream)
            choices[i] = chance < share
        _invert(times, table, bound * bound, non_decision)
