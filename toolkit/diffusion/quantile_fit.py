"""The paper's fit: proportions between RT quantiles (Eq. 3), minimised by differential evolution.

The evolution follows the defaults of DEoptim, which the authors used: local-to-best, F = 0.8, CR = 0.5.
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from toolkit.core.kernels import kernel
from toolkit.core.parallel import run_jobs, stop_if_abandoned
from toolkit.core.random_streams import new_stream, uniform
from toolkit.core.types import Array, Seed
from toolkit.diffusion.design import Design
from toolkit.diffusion.first_passage import accuracy
from toolkit.diffusion.likelihood import BOUND, DRIFT, NON_DECISION, log_likelihood
from toolkit.diffusion.maximum_likelihood import Optima
from toolkit.diffusion.truncation import chance_within
from toolkit.diffusion.walk import TIME_STEP, walk

QUANTILES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
_TIE = 2.0**-36
_PATIENCE, _MAX_GENERATIONS = 100, 1_000


class Bins(NamedTuple):
    """Indexed by segment, outcome (correct, error) and bin."""

    parameters: Array
    windows: Array
    edges: Array
    observed: Array
    max_steps: int


def observed_bins(design: Design, cell: int) -> Bins:
    """An outcome with fewer than five trials has no usable quantiles and gets one bin."""
    trials = design.trials
    first, last = trials.cell_segments[cell : cell + 2]
    edges, observed = np.full((last - first, 2, 5), np.inf), np.zeros((last - first, 2, 6))
    for k, segment in enumerate(range(first, last)):
        rows = slice(*trials.segment_starts[segment : segment + 2])
        for outcome, sign in enumerate((1, -1)):
            rt = trials.rt[rows][trials.sign[rows] == sign]
            if rt.size >= QUANTILES.size:
                edges[k, outcome] = np.quantile(rt, QUANTILES)
            counts = np.bincount(np.searchsorted(edges[k, outcome], rt), minlength=6)
            observed[k, outcome] = counts / (rows.stop - rows.start)
    max_steps = int(2 * design.slowest[cell] / TIME_STEP)
    return Bins(trials.segment_parameters[first:last], trials.segment_windows[first:last], edges, observed, max_steps)


@kernel
def _predict(bins: Bins, k: int, point: Array, walks: int, stream: np.uint64, predicted: Array) -> np.uint64:
    """Segment `k`'s share of trials in each bin: from random walks, or exactly if `walks` is 0."""
    where, edges = bins.parameters[k], bins.edges[k]
    bound, non_decision, drift = math.exp(point[where[BOUND]]), point[where[NON_DECISION]], point[where[DRIFT]]
    low, high = bins.windows[k, 0], bins.windows[k, 1]
    predicted.fill(0.0)
    for _ in range(walks):
        steps, position, stream = walk(drift, bound, TIME_STEP, bins.max_steps, stream)
        rt, outcome, slot = non_decision + steps * TIME_STEP, int(position < 0), 0
        while slot < 5 and rt > edges[outcome, slot]:
            slot += 1
        if low <= rt <= high:
            predicted[outcome, slot] += 1.0
    for outcome in range(0 if walks else 2):
        share, before = accuracy(-drift if outcome else drift, bound), 0.0
        for slot in range(6):
            end = min(edges[outcome, slot], high) if slot < 5 else high
            by_now = chance_within(low, end, bound, non_decision, drift)
            predicted[outcome, slot], before = share * (by_now - before), by_now
    kept = predicted.sum() + 1e-200
    for outcome in range(2):
        for slot in range(6):
            predicted[outcome, slot] /= kept
    return stream


@kernel
def misfit(bins: Bins, point: Array, walks: int, stream: np.uint64) -> tuple[float, np.uint64]:
    """Eq. 3."""
    total, predicted = 0.0, np.empty((2, 6))
    for k in range(bins.parameters.shape[0]):
        stream = _predict(bins, k, point, walks, stream, predicted)
        for outcome in range(2):
            for slot in range(6):
                total += (bins.observed[k, outcome, slot] - predicted[outcome, slot]) ** 2
    # Counts of walks often tie, and rounding error, which differs between processors, must not break the ties.
    return (np.rint(total / _TIE) * _TIE if walks else total), stream


def proportions_table(design: Design, values: Array, walks: int, seed: Seed) -> pd.DataFrame:
    """The terms of Eq. 3 for a design with one cell and one drift."""
    bins, predicted = observed_bins(design, 0), np.empty((2, 6))
    _predict(
        bins,
        0,
        design.to_point(np.append(values, np.ones(design.is_stray.sum()))),
        walks,
        new_stream(np.random.default_rng(seed)),
        predicted,
    )
    names = [f"{outcome} {slot}" for outcome in ("correct", "error") for slot in range(1, 7)]
    return pd.DataFrame({"bin": names, "observed": bins.observed[0].ravel(), "predicted": predicted.ravel()})


@kernel
def _generation(
    bins: Bins, population: Array, costs: Array, low: Array, high: Array, walks: int, stream: np.uint64
) -> None:
    """Each member breeds once, and is replaced if its child fits better."""
    members, size = population.shape
    parents, leader, child = population.copy(), costs.argmin(), np.empty(size)
    for m in range(members):
        one = other = m
        while one == m or other in (m, one):
            one = other
            chance, stream = uniform(stream)
            other = int(chance * members)
        chance, stream = uniform(stream)
        forced = int(chance * size)
        for i in range(size):
            chance, stream = uniform(stream)
            child[i] = parents[m, i]
            if chance < 0.5 or i == forced:
                child[i] += 0.8 * (parents[leader, i] - parents[m, i] + parents[one, i] - parents[other, i])
            if not low[i] <= child[i] <= high[i]:
                chance, stream = uniform(stream)
                child[i] = low[i] + chance * (high[i] - low[i])
        cost, stream = misfit(bins, child, walks, stream)
        if cost <= costs[m]:
            costs[m] = cost
            for i in range(size):
                population[m, i] = child[i]


def _search_box(design: Design, cell: int) -> tuple[Array, Array]:
    """Generous limits that follow the cell's time scale, for the DDM's own parameters."""
    typical = float(design.median[cell])
    scale, kinds, used = math.sqrt(typical), design.kinds[~design.is_stray], design.used[cell, ~design.is_stray]
    low, high = np.array([[math.log(0.1 * scale), 0, -12 / scale], [math.log(4 * scale), typical, 12 / scale]])
    return low[kinds] * used, high[kinds] * used


def evolve(
    design: Design, binned: Design, optima: Optima, fittable: Array, walks: int, seed: Seed, threads: int | None
) -> tuple[Optima, Array]:
    """Each cell's best point for the trials in `binned`, and its Eq. 3. The strays stay as `optima` has them."""
    sse, own = np.full(design.n_cells, np.nan), ~design.is_stray
    optima.hessians.fill(0.0)
    optima.points[:] = optima.points.clip(optima.low, optima.high)

    def fit(job: tuple[int, np.random.Generator]) -> None:
        cell, rng = job
        bins, (low, high) = observed_bins(binned, cell), _search_box(design, cell)
        population = rng.uniform(low, high, (10 * design.used[cell, own].sum(), low.size))
        costs = np.array([misfit(bins, member, walks, new_stream(rng))[0] for member in population])
        record, stale = costs.min(), 0
        for _ in range(_MAX_GENERATIONS):
            stop_if_abandoned()
            _generation(bins, population, costs, low, high, walks, new_stream(rng))
            record, stale = (costs.min(), 0) if costs.min() < record * (1 - 1e-8) else (record, stale + 1)
            if stale == _PATIENCE:
                break
        best, margin = population[costs.argmin()], 1e-4 * (high - low)
        optima.points[cell, own], optima.low[cell, own], optima.high[cell, own] = best, low + margin, high - margin
        scratch = np.empty(own.size), np.empty((own.size, own.size))
        optima.loglik[cell] = log_likelihood(design.trials, cell, optima.points[cell], *scratch)
        optima.converged[cell], sse[cell] = stale == _PATIENCE, costs.min()

    streams = np.random.default_rng(seed).spawn(design.n_cells)
    run_jobs(fit, [(cell, streams[cell]) for cell in np.flatnonzero(fittable).tolist()], "Evolving", threads=threads)
    return optima, sse
