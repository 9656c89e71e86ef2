"""The log-likelihood of the DDM mixed with stray responses, and its exact gradient and Hessian.

A point lists log(a/σ) for each bound, each non-decision time and v/σ for each drift. Then come the square
roots of the shares of guesses and of pauses, a scale on which the search reaches a share of nothing in one step,
and the log of the guesses' end over the median.
"""

import math
from typing import NamedTuple

import numpy as np

from toolkit.core.kernels import inline, kernel
from toolkit.core.types import Array
from toolkit.core.vector_math import log
from toolkit.diffusion.first_passage import driftless_density
from toolkit.diffusion.strays import USUAL_GUESS_END, guess_area, guess_shape
from toolkit.diffusion.truncation import chance_within, truncation

# The six parameters that a trial depends on.
BOUND, NON_DECISION, DRIFT, GUESS, PAUSE, GUESS_END = range(6)
_SHORTEST = 1e-9  # a decision time at which the density is 0


class Trials(NamedTuple):
    """Trials sorted into cells, and within each into segments that share their parameters and their window."""

    rt: Array
    sign: Array  # +1 for correct, −1 for an error
    pause_density: Array
    segment_starts: Array
    segment_parameters: Array  # where in a point each of the six is
    segment_windows: Array  # the fastest and slowest response times that would have been kept
    cell_segments: Array
    median: Array  # each cell's
    share_penalty: float
    end_penalty: float


@inline
def _decision(time: float, toward: float, drift: float, scale: float) -> tuple[float, float, float]:
    """The density at the bound `toward`, and its log's two derivatives in log time. `scale` is 1 / bound²."""
    density, slope, bend = driftless_density(time * scale, drift * (toward - 0.5 * drift * time))
    return density * scale, slope, bend


@kernel
def _unpack(trials: Trials, cell: int, segment: int, point: Array) -> tuple[float, float, float, float, float, float]:
    where = trials.segment_parameters[segment]
    bound, end = math.exp(point[where[BOUND]]), trials.median[cell] * math.exp(point[where[GUESS_END]])
    guesses, pauses = point[where[GUESS]] ** 2, point[where[PAUSE]] ** 2
    return bound, point[where[NON_DECISION]], point[where[DRIFT]], guesses, pauses, end


@kernel
def _segment(trials: Trials, cell: int, segment: int, point: Array, cut: Array, out: Array) -> float:
    """One segment's log-likelihood.

    The first row of `out` gets its gradient and the rest its Hessian's upper triangle, by the shares themselves.
    """
    first, last = trials.segment_starts[segment], trials.segment_starts[segment + 1]
    rt, sign, pause_density = trials.rt[first:last], trials.sign[first:last], trials.pause_density[first:last]
    low, high = trials.segment_windows[segment, 0], trials.segment_windows[segment, 1]
    bound, non_decision, drift, guesses, pauses, end = _unpack(trials, cell, segment, point)
    decisions, scale = 1.0 - guesses - pauses, 1.0 / bound**2
    rescale = 1.0 / truncation(low, high, bound, non_decision, drift, cut)
    cut_b, cut_t, cut_v = cut[0, BOUND], cut[0, NON_DECISION], cut[0, DRIFT]
    area, area_slope, area_bend = guess_area(end, low, high)
    guess_scale = 0.5 / area

    # Plain numbers, not an array, so that the loop vectorises. b is the log bound, t the non-decision time, v the
    # drift, g and p the shares and e the log end. One letter names a first derivative, and two a second.
    total = impossible = n_decided = 0.0
    b = t = v = g = p = e = 0.0
    bb = bt = bv = bg = bp = be = tt = tv = tg = tp = te = vv = vg = vp = ve = gg = gp = ge = pp = pe = ee = 0.0
    for i in range(rt.size):
        time = rt[i] - non_decision
        time = _SHORTEST if time < _SHORTEST else time
        toward, rate = sign[i] * bound, 1.0 / time
        density, slope, bend = _decision(time, toward, drift, scale)
        guess_density, guess_slope, guess_bend = guess_shape(rt[i], end)
        density, guess_density = density * rescale, guess_density * guess_scale
        mixed = decisions * density + guesses * guess_density + pauses * pause_density[i]
        impossible += 1.0 if mixed == 0.0 else 0.0
        total += log(mixed)
        inverse = 1.0 / (mixed + 1e-305)
        decided = decisions * density * inverse  # the chance that this trial was a decision
        decided = decided if decided > 1e-100 else 0.0
        guessed, doubt = guesses * guess_density * inverse, 1.0 - decided

        # The slopes of each part's own log density, and then of the mixture's.
        own_b = toward * drift - 2.0 - 2.0 * slope - cut_b
        own_t = 0.5 * drift * drift - slope * rate - cut_t
        own_v = toward - drift * time - cut_v
        own_e = guess_slope - area_slope
        by_b, by_t, by_v, by_e = decided * own_b, decided * own_t, decided * own_v, guessed * own_e
        by_g, by_p = (guess_density - density) * inverse, (pause_density[i] - density) * inverse

        n_decided += decided
        b, t, v, g, p, e = b + by_b, t + by_t, v + by_v, g + by_g, p + by_p, e + by_e
        bb += decided * (toward * drift + 4.0 * bend) + doubt * by_b * own_b
        bt += decided * 2.0 * bend * rate + doubt * by_b * own_t
        bv += decided * toward + doubt * by_b * own_v
        tt += decided * (bend - slope) * rate * rate + doubt * by_t * own_t
        tv += decided * drift + doubt * by_t * own_v
        vv += doubt * by_v * own_v - decided * time
        bg, bp, be = bg - by_b * by_g, bp - by_b * by_p, be - by_b * by_e
        tg, tp, te = tg - by_t * by_g, tp - by_t * by_p, te - by_t * by_e
        vg, vp, ve = vg - by_v * by_g, vp - by_v * by_p, ve - by_v * by_e
        gg, gp, pp, pe = gg - by_g * by_g, gp - by_g * by_p, pp - by_p * by_p, pe - by_p * by_e
        ge += guess_density * inverse * own_e - by_g * by_e
        ee += guessed * (guess_bend - area_bend) + by_e * (own_e - by_e)

    rows = (
        (b, t, v, g, p, e),
        (bb, bt, bv, bg - b / decisions, bp - b / decisions, be),
        (0.0, tt, tv, tg - t / decisions, tp - t / decisions, te),
        (0.0, 0.0, vv, vg - v / decisions, vp - v / decisions, ve),
        (0.0, 0.0, 0.0, gg, gp, ge),
        (0.0, 0.0, 0.0, 0.0, pp, pe),
        (0.0, 0.0, 0.0, 0.0, 0.0, ee),
    )
    for i in range(7):
        for j in range(6):
            out[i, j] = rows[i][j]
    for i in range(3):
        for j in range(3):
            out[1 + i, j] -= n_decided * cut[1 + i, j]
    return -math.inf if impossible else total


@kernel
def log_likelihood(trials: Trials, cell: int, point: Array, gradient: Array, hessian: Array) -> float:
    """One cell's, with the penalties on its strays."""
    gradient.fill(0.0)
    hessian.fill(0.0)
    total, cut, terms = 0.0, np.empty((4, 3)), np.empty((7, 6))
    for segment in range(trials.cell_segments[cell], trials.cell_segments[cell + 1]):
        where = trials.segment_parameters[segment]
        total += _segment(trials, cell, segment, point, cut, terms)
        for i in range(6):
            gradient[where[i]] += terms[0, i]
            for j in range(6):
                hessian[where[i], where[j]] += terms[1 + min(i, j), max(i, j)]
    where = trials.segment_parameters[0]
    for kind in (GUESS, PAUSE):
        total += penalise_share(where[kind], trials.share_penalty, point, gradient, hessian)
    end = where[GUESS_END]
    unusual = point[end] - math.log(USUAL_GUESS_END)
    gradient[end] -= trials.end_penalty * unusual
    hessian[end, end] -= trials.end_penalty
    return total - 0.5 * trials.end_penalty * unusual**2


@kernel
def penalise_share(position: int, penalty: float, point: Array, gradient: Array, hessian: Array) -> float:
    """Return penalty × log(1 − share) and add its derivatives. Then turn all those by the share into its root's."""
    root = point[position]
    rest = 1.0 - root * root
    slope = gradient[position] - penalty / rest
    hessian[position, position] -= penalty / rest**2
    for i in range(point.size):
        hessian[position, i] *= 2.0 * root
        hessian[i, position] *= 2.0 * root
    hessian[position, position] += 2.0 * slope
    gradient[position] = 2.0 * root * slope
    return penalty * math.log(rest)


@kernel
def fill_stray_chances(trials: Trials, points: Array, out: Array) -> None:
    """For each trial, the chance that it was a guess (first row) and a pause (second), given a point per cell."""
    for cell in range(points.shape[0]):
        for segment in range(trials.cell_segments[cell], trials.cell_segments[cell + 1]):
            low, high = trials.segment_windows[segment, 0], trials.segment_windows[segment, 1]
            bound, non_decision, drift, guesses, pauses, end = _unpack(trials, cell, segment, points[cell])
            weight = (1.0 - guesses - pauses) / (chance_within(low, high, bound, non_decision, drift) + 1e-200)
            guess_weight = 0.5 * guesses / guess_area(end, low, high)[0]
            for i in range(trials.segment_starts[segment], trials.segment_starts[segment + 1]):
                time = max(trials.rt[i] - non_decision, _SHORTEST)
                decision = weight * _decision(time, trials.sign[i] * bound, drift, 1.0 / bound**2)[0]
                guess, pause = guess_weight * guess_shape(trials.rt[i], end)[0], pauses * trials.pause_density[i]
                mixed = decision + guess + pause + 1e-305
                out[0, i], out[1, i] = guess / mixed, pause / mixed
