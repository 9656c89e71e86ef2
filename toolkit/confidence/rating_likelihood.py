"""The joint log-likelihood of choices, response times and ratings, with exact derivatives.

A point lists the DDM's parameters; each condition's log(2·v_s/σ); each condition's criterion shift;
the drift ratio; (noise/σ)²; the square root of the share of slips, which are ratings given at random;
the lowest criterion; and the gaps up to each further one.
"""

import math
from typing import NamedTuple

import numpy as np

from toolkit.core.kernels import inline, kernel
from toolkit.core.newton import Search, advance, new_search
from toolkit.core.parallel import stop_if_abandoned
from toolkit.core.types import Array
from toolkit.core.vector_math import normal_cdf, normal_pdf
from toolkit.diffusion.likelihood import BOUND, DRIFT, Trials, log_likelihood, penalise_share

# A rating depends on six quantities. The reading is normal, with mean bound ± slope × time and variance
# time + noise, and the rating is given if it falls between two thresholds. Derivatives are first taken by these.
_BOUND, _SLOPE, _NOISE, _BELOW, _ABOVE, _SLIPS = range(6)
_GRADIENT = 6  # the row that follows their Hessian
_FAR = 40.0  # standard deviations to the open end of the scale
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
def _sum_trials(
    trials: Trials, ratings: Ratings, segment: int, reading: tuple[float, ...], thresholds: Array, sums: Array
) -> float:
    """One segment's log-likelihood of ratings. `sums` gets each level's upper Hessian and gradient."""
    bound, slope, noise, slips = reading
    total, top = 0.0, ratings.n_levels - 1
    sums.fill(0.0)
    for trial in range(trials.segment_starts[segment], trials.segment_starts[segment + 1]):
        level = ratings.level[trial]
        if level < 0:
            continue
        time, attended = ratings.time[trial], 1.0 - ratings.stray[trial]
        signed_time, precision = trials.sign[trial] * time, 1.0 / math.sqrt(time + noise)
        mean = bound + slope * signed_time
        lower = (thresholds[level - 1] - mean) * precision if level > 0 else -_FAR
        upper = (thresholds[level] - mean) * precision if level < top else _FAR
        inside = normal_cdf(-lower) - normal_cdf(-upper) if lower > 0 else normal_cdf(upper) - normal_cdf(lower)
        meant = attended * (1.0 - slips)
        chance = meant * inside + (1.0 - meant) / ratings.n_levels + 1e-300
        total += math.log(chance)

        # How each end moves with the six quantities, and how hard it pulls on the log chance.
        by_noise = -0.5 * precision**2
        lower_by = (-precision, -signed_time * precision, by_noise * lower, precision, 0.0)
        upper_by = (-precision, -signed_time * precision, by_noise * upper, 0.0, precision)
        lower_pull, upper_pull = -meant * normal_pdf(lower) / chance, meant * normal_pdf(upper) / chance
        by_slips = attended * (1.0 / ratings.n_levels - inside) / chance
        for i in range(_SLIPS):
            by_i = lower_pull * lower_by[i] + upper_pull * upper_by[i]
            for j in range(i, _SLIPS):
                by_j = lower_pull * lower_by[j] + upper_pull * upper_by[j]
                bend = lower * lower_pull * lower_by[i] * lower_by[j] + upper * upper_pull * upper_by[i] * upper_by[j]
                sums[level, i, j] -= bend + by_i * by_j
            sums[level, min(i, _NOISE), max(i, _NOISE)] += by_noise * by_i * (3.0 if i == _NOISE else 1.0)
            sums[level, i, _SLIPS] -= by_i * (by_slips + 1.0 / (1.0 - slips))
            sums[level, _GRADIENT, i] += by_i
        sums[level, _SLIPS, _SLIPS] -= by_slips * by_slips
        sums[level, _GRADIENT, _SLIPS] += by_slips
    return total


@inline
def _add_symmetric(hessian: Array, i: int, j: int, value: float) -> None:
    hessian[i, j] += value
    hessian[j, i] += value


@kernel
def _add_segment(
    trials: Trials, ratings: Ratings, cell: int, segment: int, values: Array, gradient: Array, hessian: Array
) -> float:
    """`values` is the point with the share of slips and the criteria themselves, by which derivatives are added."""
    condition, n_levels = ratings.condition[segment], ratings.n_levels
    at_bound, at_drift = trials.segment_parameters[segment, BOUND], trials.segment_parameters[segment, DRIFT]
    at_belief = ratings.first + (condition if ratings.own_beliefs else 0)
    at_shift, at_ratio = ratings.first + ratings.n_conditions + condition, ratings.first + 2 * ratings.n_conditions
    at_noise, at_slips, at_lowest = at_ratio + 1, at_ratio + 2, at_ratio + 3
    bound, drift, ratio = math.exp(values[at_bound]), values[at_drift], values[at_ratio]
    scale = math.exp(-values[at_belief] - ratings.effects[cell, condition, 0])
    thresholds, sums = np.empty(n_levels - 1), np.empty((n_levels, 7, 6))
    for k in range(n_levels - 1):
        thresholds[k] = scale * (values[at_lowest + k] + values[at_shift] + ratings.effects[cell, condition, 1])
    reading = (bound, ratio * drift, values[at_noise], values[at_slips])
    total = _sum_trials(trials, ratings, segment, reading, thresholds, sums)

    for level in range(n_levels):
        below, above = max(level - 1, 0), min(level, n_levels - 2)
        # The chain rule. Each link is a quantity, a parameter that it depends on, and the derivative.
        links = (
            (_BOUND, at_bound, bound),
            (_SLOPE, at_drift, ratio),
            (_SLOPE, at_ratio, drift),
            (_NOISE, at_noise, 1.0),
            (_BELOW, at_belief, -thresholds[below]),
            (_BELOW, at_shift, scale),
            (_BELOW, at_lowest + below, scale),
            (_ABOVE, at_belief, -thresholds[above]),
            (_ABOVE, at_shift, scale),
            (_ABOVE, at_lowest + above, scale),
            (_SLIPS, at_slips, 1.0),
        )
        for i, position, slope in links:
            gradient[position] += sums[level, _GRADIENT, i] * slope
            for j, other, other_slope in links:
                hessian[position, other] += sums[level, min(i, j), max(i, j)] * slope * other_slope
        hessian[at_bound, at_bound] += sums[level, _GRADIENT, _BOUND] * bound
        _add_symmetric(hessian, at_drift, at_ratio, sums[level, _GRADIENT, _SLOPE])
        for end, k in ((_BELOW, below), (_ABOVE, above)):
            pull = sums[level, _GRADIENT, end]
            hessian[at_belief, at_belief] += pull * thresholds[k]
            _add_symmetric(hessian, at_belief, at_shift, -pull * scale)
            _add_symmetric(hessian, at_belief, at_lowest + k, -pull * scale)
    return total


@kernel
def joint_log_likelihood(
    trials: Trials, ratings: Ratings, cell: int, point: Array, gradient: Array, hessian: Array
) -> float:
    total = log_likelihood(trials, cell, point, gradient, hessian)
    slips = ratings.first + 2 * ratings.n_conditions + 2
    lowest, values = slips + 1, point.copy()
    values[slips] **= 2
    for k in range(lowest + 1, point.size):
        values[k] += values[k - 1]
    for segment in range(trials.cell_segments[cell], trials.cell_segments[cell + 1]):
        total += _add_segment(trials, ratings, cell, segment, values, gradient, hessian)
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
