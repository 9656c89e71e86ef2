"""The joint log-likelihood of choices, response times and ratings, with exact derivatives.

A point lists the DDM's parameters; each condition's log(2·v_s/σ); each condition's criterion shift;
the drift ratio; (noise/σ)²; the square root of the share of slips, which are ratings given at random;
the lowest criterion; and the gaps up to each further one.
"""

import math
from typing import NamedTuple

import numpy as np

from toolkit.core.kernels import kernel
from toolkit.core.newton import Search, advance, new_search
from toolkit.core.parallel import stop_if_abandoned
from toolkit.core.types import Array
from toolkit.core.vector_math import normal_cdf, normal_pdf
from toolkit.diffusion.likelihood import BOUND, DRIFT, Trials, log_likelihood, penalise_share

_BOUND, _DRIFT, _SCALE, _SHIFT, _RATIO, _VARIANCE, _BELOW, _ABOVE, _SLIPS = range(9)
_N_TERMS = 9
_TRIALS_PER_CALL = 1_000_000  # a kernel cannot be interrupted, so none may run for long


class Ratings(NamedTuple):
    """In the order of the DDM's trials."""

    level: Array  # negative if there is no rating
    time: Array
    stray: Array  # the chance that the response was a guess or a pause, whose rating says nothing
    condition: Array  # of each segment
    effects: Array  # fixed additions, by cell and condition, to the log subjective drift (0) and to the shift (1)
    first: int  # where the rating parameters begin in a point
    n_conditions: int
    n_levels: int
    own_beliefs: bool = False  # whether each condition has its own subjective drift


@kernel
def _add_trial(level: int, n_levels: int, time: float, sign: float, stray: float, local: Array, terms: Array) -> float:
    """One rating's log probability. `terms` rows: its gradient, each edge's slopes, then its Hessian."""
    bound, scale, precision = (
        math.exp(local[_BOUND]),
        math.exp(-local[_SCALE]),
        1 / math.sqrt(time + local[_VARIANCE]),
    )
    mean = bound + sign * local[_RATIO] * local[_DRIFT] * time
    below, above = scale * (local[_BELOW] + local[_SHIFT]), scale * (local[_ABOVE] + local[_SHIFT])
    lower = (below - mean) * precision if level > 0 else -40.0
    upper = (above - mean) * precision if level < n_levels - 1 else 40.0
    inside = normal_cdf(-lower) - normal_cdf(-upper) if lower > 0 else normal_cdf(upper) - normal_cdf(lower)
    meant = (1.0 - stray) * (1.0 - local[_SLIPS])
    chance = meant * inside + (1.0 - meant) / n_levels + 1e-300
    terms.fill(0.0)
    gradient, slopes, hessian = terms[0], terms[1], terms[2:]
    for edge in (_BELOW, _ABOVE):
        z, threshold = (lower, below) if edge == _BELOW else (upper, above)
        pull = meant * normal_pdf(z) / chance * (-1.0 if edge == _BELOW else 1.0)
        slopes[_BOUND], slopes[_SCALE] = -bound * precision, -threshold * precision
        slopes[_DRIFT] = -sign * local[_RATIO] * time * precision
        slopes[_RATIO] = -sign * local[_DRIFT] * time * precision
        slopes[_SHIFT] = slopes[edge] = scale * precision
        slopes[_BELOW + _ABOVE - edge], slopes[_VARIANCE] = 0.0, -0.5 * z * precision**2
        for i in range(_SLIPS):
            gradient[i] += pull * slopes[i]
            for j in range(_SLIPS):
                hessian[i, j] -= pull * z * slopes[i] * slopes[j]
    # The curvature of z itself, written through the gradient so that it covers both edges at once.
    hessian[_BOUND, _BOUND] += gradient[_BOUND]
    hessian[_SCALE, _SCALE] -= gradient[_SCALE]
    hessian[_VARIANCE, _VARIANCE] -= 0.5 * precision**2 * gradient[_VARIANCE]
    mixed = gradient[_BOUND] / bound * sign * time
    hessian[_DRIFT, _RATIO] += mixed
    hessian[_RATIO, _DRIFT] += mixed
    for i in range(_SLIPS):
        with_scale = gradient[i] if i == _SHIFT or i >= _BELOW else 0.0
        hessian[i, _SCALE] -= with_scale
        hessian[_SCALE, i] -= with_scale
        hessian[i, _VARIANCE] -= 0.5 * precision**2 * gradient[i]
        hessian[_VARIANCE, i] -= 0.5 * precision**2 * gradient[i]
        hessian[i, _SLIPS] = hessian[_SLIPS, i] = -gradient[i] / (1.0 - local[_SLIPS])
    gradient[_SLIPS] = (1.0 - stray) * (1.0 / n_levels - inside) / chance
    return math.log(chance)


@kernel
def joint_log_likelihood(
    trials: Trials, ratings: Ratings, cell: int, point: Array, gradient: Array, hessian: Array
) -> float:
    total = log_likelihood(trials, cell, point, gradient, hessian)
    ratio = ratings.first + 2 * ratings.n_conditions
    slips, lowest, values = ratio + 2, ratio + 3, point.copy()
    values[slips] **= 2
    for k in range(lowest + 1, point.size):
        values[k] += values[k - 1]
    where, local, terms = np.empty(_N_TERMS, np.int64), np.empty(_N_TERMS), np.empty((2 + _N_TERMS, _N_TERMS))
    where[_RATIO], where[_VARIANCE], where[_SLIPS] = ratio, ratio + 1, slips
    for segment in range(trials.cell_segments[cell], trials.cell_segments[cell + 1]):
        where[_BOUND] = trials.segment_parameters[segment, BOUND]
        where[_DRIFT] = trials.segment_parameters[segment, DRIFT]
        where[_SCALE] = ratings.first + ratings.condition[segment] * ratings.own_beliefs
        where[_SHIFT] = ratings.first + ratings.condition[segment] + ratings.n_conditions
        for trial in range(trials.segment_starts[segment], trials.segment_starts[segment + 1]):
            level = ratings.level[trial]
            if level < 0:
                continue
            where[_BELOW], where[_ABOVE] = (lowest + max(level - 1, 0), lowest + min(level, ratings.n_levels - 2))
            for i in range(_N_TERMS):
                local[i] = values[where[i]]
            local[_SCALE] += ratings.effects[cell, ratings.condition[segment], 0]
            local[_SHIFT] += ratings.effects[cell, ratings.condition[segment], 1]
            time, sign = ratings.time[trial], trials.sign[trial]
            total += _add_trial(level, ratings.n_levels, time, sign, ratings.stray[trial], local, terms)
            for i in range(_N_TERMS):
                gradient[where[i]] += terms[0, i]
                for j in range(_N_TERMS):
                    hessian[where[i], where[j]] += terms[2 + i, j] - terms[0, i] * terms[0, j]
    for k in range(point.size - 2, lowest - 1, -1):  # a gap moves every criterion above it
        gradient[k] += gradient[k + 1]
        for i in range(point.size):
            hessian[k, i] += hessian[k + 1, i]
        for i in range(point.size):
            hessian[i, k] += hessian[i, k + 1]
    return total + penalise_share(slips, trials.share_penalty, point, gradient, hessian)


@kernel
def _take_steps(trials: Trials, ratings: Ratings, cell: int, search: Search, steps: int) -> bool:
    """False when the search has finished."""
    for _ in range(steps):
        value = joint_log_likelihood(trials, ratings, cell, search.point, search.gradient, search.hessian)
        if not advance(search, value):
            return False
    return True


def climb(trials: Trials, ratings: Ratings, cell: int, start: Array, low: Array, high: Array) -> Search:
    first, last = trials.segment_starts[trials.cell_segments[cell : cell + 2]]
    search, steps = new_search(start, low, high), 1 + _TRIALS_PER_CALL // int(last - first)
    while _take_steps(trials, ratings, cell, search, steps):
        stop_if_abandoned()
    return search
