"""The DDM's log-likelihood with a lapse mixture, and its exact gradient and Hessian.

A point lists log(a/σ) for each bound, then each non-decision time, then v/σ for each drift.
"""

import math
from typing import NamedTuple

import numpy as np

from toolkit.core.kernels import kernel
from toolkit.core.types import Array
from toolkit.core.vector_math import log
from toolkit.diffusion.first_passage import decided, driftless_density


class Trials(NamedTuple):
    """Trials sorted into cells, and within each into segments that share all three parameters."""

    rt: Array
    sign: Array  # +1 for correct, −1 for an error
    segment_starts: Array
    segment_parameters: Array  # where in a point its bound, non-decision time and drift are
    cell_segments: Array
    longest: Array  # each cell's slowest response, up to which lapses are spread
    lapse: float
    deadline: float


@kernel
def _log_finishing(deadline: float, log_bound: float, non_decision: float, drift: float) -> float:
    bound = math.exp(log_bound)
    return math.log(decided((deadline - non_decision) / bound**2, abs(drift * bound))[0] + 1e-200)


@kernel
def _truncation(deadline: float, log_bound: float, non_decision: float, drift: float, out: Array) -> float:
    """The log chance of beating the deadline. `out` gets its gradient and Hessian by differences."""
    h = 1e-4
    for i in range(3):
        for j in range(3):
            out[1 + i, j] = 0.0
            for corner in range(4):
                one, other = h * (1 - 2 * (corner & 1)), h * (1 - (corner & 2))
                value = _log_finishing(
                    deadline,
                    log_bound + one * (i == 0) + other * (j == 0),
                    non_decision + one * (i == 1) + other * (j == 1),
                    drift + one * (i == 2) + other * (j == 2),
                )
                out[1 + i, j] += value * one * other / (4 * h**4)
                if i == j and corner % 3 == 0:
                    out[0, i] = value / (4 * h) if corner == 0 else out[0, i] - value / (4 * h)
    return _log_finishing(deadline, log_bound, non_decision, drift)


@kernel
def _segment(
    rt: Array, sign: Array, log_bound: float, non_decision: float, drift: float, weight: float, floor: float, out: Array
) -> float:
    """Sum log(weight × density + floor). `out` holds the truncation's terms, then the segment's."""
    bound, scale = math.exp(log_bound), math.exp(-2.0 * log_bound)
    cut_b, cut_t, cut_v = out[0, 0], out[0, 1], out[0, 2]
    total = shares = impossible = b = t = v = bb = bt = bv = tt = tv = vv = 0.0
    for i in range(rt.size):
        time = rt[i] - non_decision
        time = 1e-9 if time < 1e-9 else time
        toward = sign[i] * bound
        density, slope, bend = driftless_density(time * scale, drift * (toward - 0.5 * drift * time))
        density *= weight * scale
        mixed = density + floor
        impossible += 1.0 if mixed == 0.0 else 0.0
        total += log(mixed)
        share = density / (mixed + 1e-305)  # the chance that this trial is no lapse
        share = share if share > 1e-100 else 0.0
        doubt, rate = share * (1.0 - share), 1.0 / time
        by_b = toward * drift - 2.0 - 2.0 * slope - cut_b
        by_t = 0.5 * drift * drift - slope * rate - cut_t
        by_v = toward - drift * time - cut_v
        shares += share
        b += share * by_b
        t += share * by_t
        v += share * by_v
        bb += share * (toward * drift + 4.0 * bend) + doubt * by_b * by_b
        bt += share * 2.0 * bend * rate + doubt * by_b * by_t
        bv += share * toward + doubt * by_b * by_v
        tt += share * (bend - slope) * rate * rate + doubt * by_t * by_t
        tv += share * drift + doubt * by_t * by_v
        vv += doubt * by_v * by_v - share * time
    out[0, 0], out[0, 1], out[0, 2] = b, t, v
    for k, value in enumerate((bb, bt, bv, bt, tt, tv, bv, tv, vv)):
        out[1 + k // 3, k % 3] = value - shares * out[1 + k // 3, k % 3]
    return -math.inf if impossible else total


@kernel
def log_likelihood(trials: Trials, cell: int, point: Array, gradient: Array, hessian: Array) -> float:
    gradient.fill(0.0)
    hessian.fill(0.0)
    total, terms = 0.0, np.empty((4, 3))
    floor = trials.lapse / (2.0 * trials.longest[cell])
    for segment in range(trials.cell_segments[cell], trials.cell_segments[cell + 1]):
        where = trials.segment_parameters[segment]
        log_bound, non_decision, drift = point[where[0]], point[where[1]], point[where[2]]
        terms.fill(0.0)
        weight = 1.0 - trials.lapse
        if math.isfinite(trials.deadline):
            weight *= math.exp(-_truncation(trials.deadline, log_bound, non_decision, drift, terms))
        first, last = trials.segment_starts[segment], trials.segment_starts[segment + 1]
        rt, sign = trials.rt[first:last], trials.sign[first:last]
        total += _segment(rt, sign, log_bound, non_decision, drift, weight, floor, terms)
        for i in range(3):
            gradient[where[i]] += terms[0, i]
            for j in range(3):
                hessian[where[i], where[j]] += terms[1 + i, j]
    return total
