"""Finding the best of the likelihood's several optima.

With lapses, each optimum in non-decision time writes off a different number of the fastest
responses. So the search starts once below each of them.
"""

import math
from typing import NamedTuple

import numpy as np

from toolkit.core.kernels import kernel
from toolkit.core.newton import CONVERGED, VALUE, advance, new_search, standard_errors
from toolkit.core.parallel import run_jobs
from toolkit.core.types import Array
from toolkit.diffusion.design import Design
from toolkit.diffusion.likelihood import Trials, log_likelihood

_TRIALS_PER_JOB = 4_000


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
    """Set bounds and drifts from accuracy (its log odds times `boost`) and mean time (capped at `slow`)."""
    first, last = trials.cell_segments[cell], trials.cell_segments[cell + 1]
    sums, counts = np.zeros(point.size), np.zeros(point.size)
    for segment in range(first, last):
        where = trials.segment_parameters[segment]
        n = balance = time = 0.0
        for i in range(trials.segment_starts[segment], trials.segment_starts[segment + 1]):
            n += 1.0
            balance += trials.sign[i]
            time += max(min(trials.rt[i], slow) - point[where[1]], 0.01)
        pull = boost * math.atanh(balance / (n + 1.0)) + 1e-6
        log_bound = 0.5 * math.log(time / n * pull / math.tanh(pull))
        sums[where[0]] += n * log_bound
        sums[where[2]] += n * pull * math.exp(-log_bound)
        counts[where[0]] += n
        counts[where[2]] += n
    for i in range(point.size):
        if counts[i]:
            point[i] = sums[i] / counts[i]


@kernel
def _climb(
    trials: Trials, cell: int, position: int, non_decision: float, slow: float, boost: float, optima: Optima
) -> None:
    """Search from the best point so far with one non-decision time replaced, and keep any improvement."""
    start = optima.points[cell].copy()
    start[position] = non_decision
    _match_moments(trials, cell, start, slow, boost)
    search = new_search(start, optima.low[cell], optima.high[cell])
    while advance(search, log_likelihood(trials, cell, search.point, search.gradient, search.hessian)):
        distance = 0.0  # from the best optimum, in its own standard errors
        for i in range(start.size):
            distance -= (search.point[i] - optima.points[cell, i]) ** 2 * optima.hessians[cell, i, i]
        if 0.0 < distance < 0.05 and search.state[VALUE] < optima.loglik[cell]:
            return
    if search.state[VALUE] > optima.loglik[cell] + 1e-7:
        optima.loglik[cell], optima.converged[cell] = search.state[VALUE], search.state[CONVERGED] == 1.0
        for i in range(start.size):
            optima.points[cell, i] = search.best[i]
            for j in range(start.size):
                optima.hessians[cell, i, j] = search.best_hessian[i, j]


@kernel
def _start_below(rt: Array, rank: int, share: float) -> float:
    """A time below the response of this rank, by a share of the way from it to the slower ones' median."""
    return max(rt[rank] - share * (rt[(rt.size + rank) // 2] - rt[rank]) - 1e-3, 0.0)


@kernel
def _fit_cell(trials: Trials, cell: int, sorted_rt: Array, sorted_starts: Array, optima: Optima) -> None:
    size = optima.points.shape[1]
    edges, best, slow = sorted_starts[cell * size :], optima.points[cell], 0.0
    for j in range(size):
        rt = sorted_rt[edges[j] : edges[j + 1]]
        if rt.size:
            best[j] = _start_below(rt, int(rt.size * 0.03 * (trials.lapse > 0)), 0.12)
            slow = max(slow, rt[int(0.95 * (rt.size - 1))])
    for j in range(size):
        rt = sorted_rt[edges[j] : edges[j + 1]]
        rank, previous = 0, -math.inf
        while rank < (0.6 * rt.size if trials.lapse > 0 else min(rt.size, 1)):
            below = _start_below(rt, rank, 0.12)
            if below - previous > 0.04 * abs(rt[rt.size // 2] - below):
                previous = below
                _climb(trials, cell, j, below, slow, 1.0, optima)
                if rank < 3:
                    _climb(trials, cell, j, _start_below(rt, rank, 0.3), slow, 1.0, optima)
                if rank == 0:  # another kind of optimum writes off the errors and the slowest responses
                    _climb(trials, cell, j, _start_below(rt, rank, 1.5), rt[int(0.8 * rt.size)], 4.0, optima)
            rank += 1 + rank // 3


def empty_optima(low: Array, high: Array) -> Optima:
    n_cells, size = low.shape
    hessians, loglik = np.zeros((n_cells, size, size)), np.full(n_cells, -np.inf)
    return Optima(np.zeros((n_cells, size)), low, high, hessians, loglik, np.zeros(n_cells, bool))


def maximise(design: Design, fittable: Array, threads: int | None) -> Optima:
    optima = empty_optima(*design.limits())

    def fit(job: Array) -> None:
        for cell in job.tolist():
            _fit_cell(design.trials, cell, design.sorted_rt, design.sorted_starts, optima)

    chosen = np.flatnonzero(fittable)
    job_of_cell = design.n[chosen].cumsum() // _TRIALS_PER_JOB
    run_jobs(fit, np.split(chosen, np.flatnonzero(np.diff(job_of_cell)) + 1), "Fitting", threads=threads)
    return optima
