"""Curves of estimate on score with their slopes in each parameter, as kernels for the search.

Abilities are placed in the prior's own units, so a narrow, wide or skewed prior costs about the same.
"""

import math
from typing import NamedTuple

import numpy as np

from toolkit.core.kernels import kernel
from toolkit.core.types import Array
from toolkit.core.vector_math import exp, log, normal_cdf, normal_pdf
from toolkit.self_assessment.quadrature import believed

# A rational self-assessor's parameters. SKEW is the skew-normal's δ = shape / √(1 + shape²).
PRIOR_MEAN, EPSILON, ALPHA, PRIOR_SD, SKEW, DIFFICULTY_SD = range(6)
CURVE = 6  # the row of the curve itself, below one row of slopes for each parameter
MEAN_PER_SKEW = math.sqrt(2 / math.pi)

_TAIL = 7.0  # standard deviations of a normal distribution that hold all but 1e-11 of it
_SMOOTH_STEP = 0.85  # in the narrowest posterior's standard deviations; a plain sum is then exact to 1e-10
_LOGISTIC_STEP = 0.65  # in units of ability, for the same accuracy under a logistic curve
_NEGLIGIBLE = 300.0  # log weights this far below the peak would only slow the sums
_KNOTS, _STENCIL = 96, 6  # each score is interpolated from the nearest six


class Design(NamedTuple):
    """A test, and a prior's shape as standardised abilities with log weights. With none, it is skew-normal."""

    n_items: int
    guess: float
    standard: Array
    log_weight: Array


@kernel
def _steps_to_cover(distance: float, sd: float, n_items: int, step: float) -> int:
    """Enough to hold a posterior that a perfect score pulls `distance` away from a prior with this `sd`."""
    reach = min(math.hypot(max(distance, 0.0), _TAIL * sd), sd * (sd * n_items + _TAIL))
    return int(reach / step) + 1


@kernel
def _prior_nodes(design: Design, point: Array) -> Array:
    """Rows: standardised abilities, their log weights, and the slope of each in the skew."""
    if design.standard.size:
        nodes = np.zeros((4, design.standard.size))
        for k in range(design.standard.size):
            nodes[0, k], nodes[1, k] = design.standard[k], design.log_weight[k]
        return nodes
    skew, n_items = point[SKEW], design.n_items
    shape, mean = skew / math.sqrt(1.0 - skew * skew), MEAN_PER_SKEW * skew
    sd = math.sqrt(1.0 - mean * mean)
    scale = point[PRIOR_SD] / sd
    location, short_side = point[PRIOR_MEAN] - scale * mean, scale / math.hypot(1.0, shape)
    step = min(_LOGISTIC_STEP, _SMOOTH_STEP / math.sqrt((1.0 + shape * shape / 3) / scale**2 + n_items / 4))
    pull = math.log(n_items) + point[DIFFICULTY_SD] ** 2 / 2
    below = _steps_to_cover(pull + location, short_side if skew > 0 else scale, n_items, step)
    above = _steps_to_cover(pull - location, short_side if skew < 0 else scale, n_items, step)
    nodes = np.zeros((4, below + above + 1))
    for k in range(below + above + 1):
        x = (k - below) * step / scale
        nodes[0, k], nodes[1, k] = (x - mean) / sd, -0.5 * x * x
        if skew == 0.0:
            continue
        nodes[2, k] = MEAN_PER_SKEW * (nodes[0, k] * mean / sd - 1.0) / sd
        if shape * x < _TAIL:
            tilt = max(normal_cdf(shape * x), 1e-300)
            nodes[1, k] += math.log(tilt)
            nodes[3, k] = x * normal_pdf(shape * x) / tilt * (1.0 + shape * shape) ** 1.5
    return nodes


@kernel
def _chances(design: Design, point: Array, standard: Array) -> Array:
    """Rows: the chances of a right and a wrong answer, the first's slopes in ability and in the spread of
    difficulties, and the expected score with its slope in ability."""
    out, odds = np.zeros((6, standard.size)), np.empty(standard.size)
    right, wrong, by_ability, by_spread, estimate, estimate_slope = out[0], out[1], out[2], out[3], out[4], out[5]
    for k in range(odds.size):
        odds[k] = exp(min(point[PRIOR_MEAN] + point[PRIOR_SD] * standard[k], _NEGLIGIBLE))
    spread, known = point[DIFFICULTY_SD], 1.0 - design.guess
    step = _LOGISTIC_STEP / max(1.0, spread)
    count = int((_TAIL + spread) / step)
    for item in range(-count, count + 1):
        z = item * step
        weight, ease = known * step * normal_pdf(z), exp(-spread * z)
        for k in range(odds.size):
            failing = 1.0 / (1.0 + odds[k] * ease)
            passing = weight * odds[k] * ease * failing
            right[k] += passing
            wrong[k] += weight * failing
            by_ability[k] += passing * failing
            by_spread[k] -= z * passing * failing
    for k in range(odds.size):
        failing = 1.0 / (1.0 + odds[k])
        right[k] += design.guess
        estimate[k] = design.n_items * (1.0 - known * failing)
        estimate_slope[k] = design.n_items * known * failing * (1.0 - failing)
    return out


@kernel
def exact_curve(design: Design, scores: Array, point: Array) -> Array:
    """A column for each score: the expected estimate's slope in each parameter, then the estimate."""
    nodes = _prior_nodes(design, point)
    standard, log_prior, standard_by_skew, prior_by_skew = nodes[0], nodes[1], nodes[2], nodes[3]
    chances = _chances(design, point, standard)
    right, wrong, right_by_ability, right_by_spread = chances[0], chances[1], chances[2], chances[3]
    estimate, estimate_slope = chances[4], chances[5]
    work, out = np.empty((5, standard.size)), np.empty((CURVE + 1, scores.size))
    weight, log_hit, log_miss, per_hit, per_miss = work[0], work[1], work[2], work[3], work[4]
    rate = -1.0
    for column, score in enumerate(scores):
        share, missed = score / design.n_items, design.n_items - score
        previous, rate = rate, max(point[EPSILON] - point[ALPHA] * share, 0.0)
        if rate != previous:
            for k in range(weight.size):
                hit, miss = believed(right[k], rate), believed(wrong[k], rate)
                log_hit[k], log_miss[k] = log(hit), log(miss)
                per_both = 1.0 / (hit * miss + 1e-200)
                per_hit[k], per_miss[k] = miss * per_both, hit * per_both
        peak = -math.inf
        for k in range(weight.size):
            weight[k] = log_prior[k] + score * log_hit[k] + missed * log_miss[k]
        for k in range(weight.size):
            peak = weight[k] if weight[k] > peak else peak
        total = mean = 0.0
        for k in range(weight.size):
            weight[k] = exp(max(weight[k] - peak, -_NEGLIGIBLE))
            total += weight[k]
            mean += weight[k] * estimate[k]
        mean /= total
        insight = 1.0 - 2.0 * rate
        by_mean = by_sd = by_standard = by_tilt = by_rate = by_spread = 0.0
        for k in range(weight.size):
            deviation = weight[k] * (estimate[k] - mean)
            by_belief = deviation * (score * per_hit[k] - missed * per_miss[k])
            by_ability = weight[k] * estimate_slope[k] + by_belief * insight * right_by_ability[k]
            by_mean += by_ability
            by_sd += by_ability * standard[k]
            by_standard += by_ability * standard_by_skew[k]
            by_tilt += deviation * prior_by_skew[k]
            by_rate += by_belief * (wrong[k] - right[k])
            by_spread += by_belief * right_by_spread[k]
        out[PRIOR_MEAN, column], out[PRIOR_SD, column] = by_mean / total, by_sd / total
        out[EPSILON, column], out[ALPHA, column] = by_rate / total, -share * by_rate / total
        out[SKEW, column] = (point[PRIOR_SD] * by_standard + by_tilt) / total
        out[DIFFICULTY_SD, column], out[CURVE, column] = insight * by_spread / total, mean
    return out


@kernel
def rational_curve(design: Design, scores: Array, point: Array) -> Array:
    """`exact_curve` at rising scores. Many scores are interpolated between knots that crowd towards the ends."""
    if scores.size <= _KNOTS:
        return exact_curve(design, scores, point)
    middle, half, step = (scores[0] + scores[-1]) / 2, (scores[-1] - scores[0]) / 2, math.pi / (_KNOTS - 1)
    knots, out = np.empty(_KNOTS), np.zeros((CURVE + 1, scores.size))
    for k in range(_KNOTS):
        knots[k] = middle - half * math.cos(k * step)
    at_knots, first = exact_curve(design, knots, point), 0
    for column, score in enumerate(scores):
        while first + _STENCIL < _KNOTS and knots[first + _STENCIL // 2] < score:
            first += 1
        for k in range(first, first + _STENCIL):
            above = below = 1.0
            for other in range(first, first + _STENCIL):
                if other != k:
                    above, below = above * (score - knots[other]), below * (knots[k] - knots[other])
            for row in range(CURVE + 1):
                out[row, column] += at_knots[row, k] * above / below
    return out


@kernel
def censored_line(n_items: int, scores: Array, point: Array) -> Array:
    """The mean of estimates that scatter normally around a line, and are cut off at zero and at full marks.

    `point` is the line's intercept and slope and the scatter's SD. Rows: the slope in each, then the mean.
    """
    out = np.empty((4, scores.size))
    for column, score in enumerate(scores):
        line, sd = point[0] + point[1] * score, point[2]
        floor, ceiling = -line / sd, (n_items - line) / sd
        inside, edges = normal_cdf(ceiling) - normal_cdf(floor), normal_pdf(floor) - normal_pdf(ceiling)
        out[0, column], out[1, column], out[2, column] = inside, inside * score, edges
        out[3, column] = line * inside + sd * edges + n_items * normal_cdf(-ceiling)
    return out
