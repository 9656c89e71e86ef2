"""Damped Newton ascent inside a box, for every likelihood in the toolkit.

numba cannot cache a kernel that takes another as an argument, so the caller keeps the loop::

    search = new_search(start, low, high)
    while advance(search, objective(search.point, search.gradient, search.hessian)):
        pass

A parameter whose `low` equals its `high` stays fixed.
"""

import math
from typing import NamedTuple

import numpy as np

from toolkit.core.kernels import kernel
from toolkit.core.types import Array

VALUE, CONVERGED, _DAMPING, _STEPS = range(4)
_MAX_STEPS = 400
_TOLERANCE = 1e-9  # the gain in log-likelihood below which a step is not worth taking


class Search(NamedTuple):
    point: Array  # where to evaluate next; the objective fills the next two
    gradient: Array
    hessian: Array
    best: Array
    best_gradient: Array
    best_hessian: Array
    low: Array
    high: Array
    state: Array  # indexed by VALUE and CONVERGED
    work: Array


@kernel
def new_search(start: Array, low: Array, high: Array) -> Search:
    size = start.size
    vectors = np.zeros((4, size))
    squares = np.zeros((3 * size + 2, size))
    state = np.zeros(4)
    state[VALUE] = -math.inf
    for i in range(size):
        vectors[0, i] = vectors[2, i] = min(max(start[i], low[i]), high[i])
    hessian, best_hessian, work = squares[:size], squares[size : 2 * size], squares[2 * size :]
    return Search(vectors[0], vectors[1], hessian, vectors[2], vectors[3], best_hessian, low, high, state, work)


@kernel
def _solve(hessian: Array, gradient: Array, damping: float, work: Array) -> bool:
    """Cholesky solution for the step of the free parameters. False if the surface is not concave."""
    size = gradient.size
    free, step = work[size], work[size + 1]
    for i in range(size):
        for j in range(i + 1):
            total = -hessian[i, j] * free[i] * free[j]
            if i == j:
                total += damping * (abs(total) + 1e-3) + 1e-12 + (1.0 - free[i])
            for k in range(j):
                total -= work[i, k] * work[j, k]
            if i == j and not total > 0.0:
                return False
            work[i, j] = math.sqrt(total) if i == j else total / work[j, j]
        total = gradient[i] * free[i]
        for k in range(i):
            total -= work[i, k] * step[k]
        step[i] = total / work[i, i]
    for i in range(size - 1, -1, -1):
        for k in range(i + 1, size):
            step[i] -= work[k, i] * step[k]
        step[i] /= work[i, i]
    return True


@kernel
def _find_step(search: Search) -> bool:
    """Leave the step in the last row of `work`, holding parameters that press against a limit."""
    best, gradient, low, high, state = (search.best, search.best_gradient, search.low, search.high, search.state)
    free, step = search.work[best.size], search.work[best.size + 1]
    for i in range(best.size):
        held = (best[i] <= low[i] and gradient[i] <= 0) or (best[i] >= high[i] and gradient[i] >= 0)
        free[i] = 0.0 if held else 1.0
    while state[_DAMPING] < 1e15:
        if not _solve(search.best_hessian, gradient, state[_DAMPING], search.work):
            state[_DAMPING] = max(4.0 * state[_DAMPING], 1e-3)
            continue
        blocked = False
        for i in range(best.size):
            if (best[i] <= low[i] and step[i] < 0) or (best[i] >= high[i] and step[i] > 0):
                free[i], blocked = 0.0, True
        if not blocked:
            return True
    return False


@kernel
def advance(search: Search, value: float, tolerance: float = _TOLERANCE) -> bool:
    """Take the objective's value at `search.point` and choose the next point. False when finished."""
    point, best, state = search.point, search.best, search.state
    state[_STEPS] += 1
    if value >= state[VALUE] - 1e-12:
        state[VALUE] = value
        state[_DAMPING] *= 0.2
        for i in range(point.size):
            best[i], search.best_gradient[i] = point[i], search.gradient[i]
            for j in range(point.size):
                search.best_hessian[i, j] = search.hessian[i, j]
    else:
        state[_DAMPING] = max(6.0 * state[_DAMPING], 0.02)
    if state[_STEPS] > _MAX_STEPS or not math.isfinite(state[VALUE]) or not _find_step(search):
        return False
    step = search.work[point.size + 1]
    gain, share = 0.0, 1.0
    for i in range(point.size):
        gain += step[i] * search.best_gradient[i]
        if step[i] != 0.0:
            share = min(share, ((search.high[i] if step[i] > 0 else search.low[i]) - best[i]) / step[i])
    if gain < tolerance + 1e-14 * abs(state[VALUE]):
        state[CONVERGED] = 1.0
        return False
    for i in range(point.size):
        moved = best[i] + share * step[i]
        near_low, near_high = moved < search.low[i] + 1e-12, moved > search.high[i] - 1e-12
        point[i] = search.low[i] if near_low else search.high[i] if near_high else moved
    return True


def standard_errors(hessians: Array, free: Array) -> Array:
    """From a stack of Hessians: NaN for parameters that are not `free` or where the surface is flat."""
    information = np.where(free[..., :, None] & free[..., None, :], -hessians, np.eye(free.shape[-1]))
    values, vectors = np.linalg.eigh(np.nan_to_num(information))
    variances = (vectors**2 / np.maximum(values, 1e-12)[..., None, :]).sum(axis=-1)
    return np.where(free & (variances < 1e6), np.sqrt(variances), np.nan)
