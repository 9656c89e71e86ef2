"""Finding the best of the likelihood's several optima.

Each optimum in non-decision time writes off a different number of the fastest responses as strays.
So the search starts once below each of them.
"""

import math
from typing import NamedTuple

import numpy as np

from toolkit.core.kernels import kernel
from toolkit.core.newton import CONVERGED, VALUE, Search, advance, new_search, standard_errors
from toolkit.core.parallel import run_jobs, stop_if_abandoned
from toolkit.core.types import Array
from toolkit.diffusion.design import Design
from toolkit.diffusion.likelihood import BOUND, DRIFT, GUESS, GUESS_END, NON_DECISION, PAUSE, Trials, log_likelihood
from toolkit.diffusion.strays import USUAL_GUESS_END

_TRIALS_PER_JOB = 4_000
_MAX_SEARCHED = 10_000  # a cell with twice as many trials is searched on this many, and only finished on all
_LIKELY_SHARE = 0.01  # of each kind of stray, to start from
_GUESS_ENDS = (0.2, 0.45, 0.7)  # in medians: where to start from when only the strays are fitted
_MAX_WRITTEN_OFF = 0.6  # the share of the fastest responses above which no search starts
_CLOSELY_SEARCHED = 3  # this many of the fastest responses get a second start
_SAME_PEAK = 0.05  # squared standard errors from the best optimum, within which a search is abandoned
# How far below a response a search starts, as a share of the way from it to the median of the slower ones.
_NEAR, _FURTHER, _FAR = 0.12, 0.3, 1.5
_NEW_START = 0.04  # the least distance between starts, on the same scale


class Optima(NamedTuple):
    """A row per cell, on the kernels' scale."""

    points: Array
    low: Array
    high: Array
    hessians: Array
    loglik: Array
    converged: Array

    def standard_errors(self) -> Array:
        """Of the parameters that are inside their limits."""
        return standard_errors(self.hessians, (self.points > self.low) & (self.points < self.high))

    def wald_interval(self, se: Array) -> tuple[Array, Array]:
        """95%, kept within the limits."""
        low, high = (np.clip(self.points + z * se, self.low, self.high) for z in (-1.96, 1.96))
        return low, high


@kernel
def _match_moments(trials: Trials, cell: int, point: Array, slow: float, boost: float) -> None:
    """Set bounds and drifts from accuracy (its log odds times `boost`) and mean time (capped at `slow`).

    Responses faster than the non-decision time are taken as guesses.
    """
    first, last = trials.cell_segments[cell], trials.cell_segments[cell + 1]
    sums, counts = np.zeros(point.size), np.zeros(point.size)
    n_fast = last_fast = 0.0
    for segment in range(first, last):
        where = trials.segment_parameters[segment]
        n, balance, time = 1e-3, 0.0, 1e-3 * slow  # a trace of a trial, in case all are fast
        for i in range(trials.segment_starts[segment], trials.segment_starts[segment + 1]):
            if trials.rt[i] <= point[where[NON_DECISION]]:
                n_fast, last_fast = n_fast + 1.0, max(last_fast, trials.rt[i])
            else:
                n += 1.0
                balance += trials.sign[i]
                time += max(min(trials.rt[i], slow) - point[where[NON_DECISION]], 0.01)
        pull = boost * math.atanh(balance / (n + 1.0)) + 1e-6
        log_bound = 0.5 * math.log(time / n * pull / math.tanh(pull))
        sums[where[BOUND]] += n * log_bound
        sums[where[DRIFT]] += n * pull * math.exp(-log_bound)
        counts[where[BOUND]] += n
        counts[where[DRIFT]] += n
    for i in range(point.size):
        if counts[i]:
            point[i] = sums[i] / counts[i]
    n_trials = trials.segment_starts[last] - trials.segment_starts[first]
    point[trials.segment_parameters[first, GUESS]] = math.sqrt(max(n_fast / n_trials, _LIKELY_SHARE))
    point[trials.segment_parameters[first, PAUSE]] = math.sqrt(_LIKELY_SHARE * boost)
    end = 1.1 * last_fast / trials.median[cell] if n_fast else USUAL_GUESS_END
    point[trials.segment_parameters[first, GUESS_END]] = math.log(end)


@kernel
def _keep(search: Search, cell: int, optima: Optima) -> None:
    optima.loglik[cell], optima.converged[cell] = search.state[VALUE], search.state[CONVERGED] == 1.0
    for i in range(search.best.size):
        optima.points[cell, i] = search.best[i]
        for j in range(search.best.size):
            optima.hessians[cell, i, j] = search.best_hessian[i, j]


@kernel
def _climb(
    trials: Trials,
    cell: int,
    position: int,
    non_decision: float,
    explored: float,
    slow: float,
    boost: float,
    optima: Optima,
) -> None:
    """Search from the best point so far with one non-decision time replaced, and keep any improvement.

    Give up on nearing the best optimum, or on sliding below `explored`, where earlier searches began.
    """
    start = optima.points[cell].copy()
    start[position] = non_decision
    _match_moments(trials, cell, start, slow, boost)
    search = new_search(start, optima.low[cell], optima.high[cell])
    while advance(search, log_likelihood(trials, cell, search.point, search.gradient, search.hessian)):
        distance = 0.0
        for i in range(start.size):
            distance += (search.point[i] - optima.points[cell, i]) ** 2 * abs(optima.hessians[cell, i, i])
        is_known = 0.0 < distance < _SAME_PEAK or search.best[position] < explored
        if is_known and search.state[VALUE] < optima.loglik[cell]:
            return
    if search.state[VALUE] > optima.loglik[cell] + 1e-7:
        _keep(search, cell, optima)


@kernel
def _start_below(rt: Array, rank: int, share: float) -> float:
    """A time below the response of this rank, by a share of the way from it to the slower ones' median."""
    return max(rt[rank] - share * (rt[(rt.size + rank) // 2] - rt[rank]) - 1e-3, 0.0)


@kernel
def _fit_cell(
    trials: Trials, cell: int, sorted_rt: Array, sorted_starts: Array, allows_strays: bool, optima: Optima
) -> None:
    size = optima.points.shape[1]
    edges, best, slow = sorted_starts[cell * size :], optima.points[cell], 0.0
    for j in range(size):
        rt = sorted_rt[edges[j] : edges[j + 1]]
        if rt.size:
            best[j] = _start_below(rt, int(0.03 * rt.size) if allows_strays else 0, _NEAR)
            slow = max(slow, rt[int(0.95 * (rt.size - 1))])
    for j in range(size):
        rt = sorted_rt[edges[j] : edges[j + 1]]
        rank, previous = 0, -math.inf
        while rank < (_MAX_WRITTEN_OFF * rt.size if allows_strays else min(rt.size, 1)):
            below = _start_below(rt, rank, _NEAR)
            if below - previous > _NEW_START * abs(rt[rt.size // 2] - below):
                explored, previous = previous if rank >= _CLOSELY_SEARCHED else -math.inf, below
                _climb(trials, cell, j, below, explored, slow, 1.0, optima)
                if rank < _CLOSELY_SEARCHED:
                    _climb(trials, cell, j, _start_below(rt, rank, _FURTHER), -math.inf, slow, 1.0, optima)
                if rank == 0:  # another kind of optimum writes off the errors and the slowest responses
                    _climb(
                        trials, cell, j, _start_below(rt, rank, _FAR), -math.inf, rt[int(0.8 * rt.size)], 4.0, optima
                    )
            rank += 1 + rank // 3


def _climb_from(trials: Trials, cell: int, start: Array, low: Array, high: Array) -> Search:
    """Each step returns to Python, which can be interrupted."""
    search = new_search(start, low, high)
    while advance(search, log_likelihood(trials, cell, search.point, search.gradient, search.hessian)):
        stop_if_abandoned()
    return search


def _thinned(design: Design) -> Design:
    """Of a large cell's trials, evenly spaced ones in order of time, starting with each segment's fastest."""
    stride = np.maximum(design.n // _MAX_SEARCHED, 1)
    if stride.max() == 1:
        return design
    rank = np.arange(design.rows.size) - design.trials.segment_starts[design.segment_of_trial]
    keep = np.zeros(design.cell_of_row.size, bool)
    keep[design.rows] = rank % stride[design.cell_of_trial] == 0
    return design.only(keep)


def empty_optima(low: Array, high: Array) -> Optima:
    n_cells, size = low.shape
    hessians, loglik = np.zeros((n_cells, size, size)), np.full(n_cells, -np.inf)
    return Optima(np.zeros((n_cells, size)), low, high, hessians, loglik, np.zeros(n_cells, bool))


def maximise(design: Design, fittable: Array, threads: int | None) -> Optima:
    optima, searched = empty_optima(*design.limits()), _thinned(design)

    def fit(job: Array) -> None:
        for cell in job.tolist():
            _fit_cell(searched.trials, cell, searched.sorted_rt, searched.sorted_starts, design.lapse != 0, optima)
            if searched.n[cell] < design.n[cell]:
                finished = _climb_from(design.trials, cell, optima.points[cell], optima.low[cell], optima.high[cell])
                _keep(finished, cell, optima)

    chosen = np.flatnonzero(fittable)
    job_of_cell = design.n[chosen].cumsum() // _TRIALS_PER_JOB
    run_jobs(fit, np.split(chosen, np.flatnonzero(np.diff(job_of_cell)) + 1), "Fitting", threads=threads)
    return optima


def loglik_at(design: Design, parameters: Array) -> float:
    """The first cell's log-likelihood at these bounds, times and drifts, with its strays fitted."""
    point = design.to_point(np.append(parameters, [_LIKELY_SHARE, _LIKELY_SHARE, USUAL_GUESS_END]))
    low, high = (np.where(design.is_stray, limit[0], point) for limit in design.limits())
    ends = [point[-1]] if design.lapse is not None else np.log(_GUESS_ENDS)
    searches = (_climb_from(design.trials, 0, np.append(point[:-1], end), low, high) for end in ends)
    return max(float(search.state[VALUE]) for search in searches)
