"""The evidence for a choice after accumulation has gone on past the bound."""

import math
from typing import NamedTuple

import numpy as np

from toolkit.core.kernels import kernel
from toolkit.core.parallel import stop_if_abandoned
from toolkit.core.types import Array
from toolkit.core.vector_math import exp, logistic
from toolkit.diffusion.conventions import NOISE
from toolkit.diffusion.first_passage import accuracy

_STEP = 0.07
_TIMES_PER_CALL = 100_000  # a kernel cannot be interrupted, so none may run for long


class Evidence(NamedTuple):
    """Values of the final evidence, and their joint probability with each outcome (a row per drift)."""

    values: Array
    correct: Array
    error: Array


def draw_evidence(
    correct: Array, drift: float | Array, bound: float | Array, time: float | Array, rng: np.random.Generator
) -> Array:
    return bound + np.where(correct, drift, -drift) * time + NOISE * np.sqrt(time) * rng.standard_normal(correct.shape)


@kernel
def _spread(offsets: Array, widths: Array, drift: float, times: Array, shares: Array, out: Array) -> None:
    row = np.empty(offsets.size)
    for j in range(times.size):
        centre, scale, total = drift * times[j], -0.5 / (NOISE * NOISE * times[j]), 0.0
        for k in range(offsets.size):
            row[k] = widths[k] * (exp(scale * (offsets[k] - centre) ** 2) + 1e-200 * exp(-abs(offsets[k] - centre)))
            total += row[k]
        for k in range(offsets.size):
            out[k] += shares[j] / total * row[k]


def final_evidence(bound: float, drifts: Array, times: Array) -> Evidence:
    """The distribution of the final evidence when the post-decision time is any one of `times`."""
    distinct, counts = np.unique(np.maximum(times, 1e-6), return_counts=True)
    # Values crowd around the bound, where brief times leave the evidence, and thin out far from it.
    narrowest = NOISE * math.sqrt(distinct[0])
    reach = np.abs(drifts).max() * distinct[-1] + 7 * NOISE * math.sqrt(distinct[-1])
    half = int(math.asinh(reach / narrowest) / _STEP) + 1
    x = _STEP * np.arange(-half, half + 1)
    offsets, widths = narrowest * np.sinh(x), np.cosh(x)
    after_correct = np.zeros((drifts.size, x.size))
    for row, drift in zip(after_correct, drifts, strict=True):
        for start in range(0, distinct.size, _TIMES_PER_CALL):
            part = slice(start, start + _TIMES_PER_CALL)
            _spread(offsets, widths, drift, distinct[part], counts[part] / times.size, row)
            stop_if_abandoned()
    share = np.array([[accuracy(drift / NOISE, bound / NOISE)] for drift in drifts])
    return Evidence(bound + offsets, share * after_correct, (1 - share) * after_correct[:, ::-1])


@kernel
def confidence_table(subjective_drifts: Array, values: Array) -> Array:
    """Confidence for each single subjective drift (rows) at each value of the evidence (columns)."""
    table = np.empty((subjective_drifts.size, values.size))
    for i in range(subjective_drifts.size):
        row, slope = table[i], 2.0 * subjective_drifts[i] / (NOISE * NOISE)
        for k in range(values.size):
            row[k] = logistic(max(slope * values[k], -100.0))
    return table


def mean_confidence(evidence: Evidence, subjective_drifts: Array) -> Array:
    """A row per subjective drift and a column per drift."""
    return confidence_table(subjective_drifts, evidence.values) @ (evidence.correct + evidence.error).T
