"""Maniscalco & Lau's meta-d′ by maximum likelihood, with equal variances.

A point is meta-d′ and then, for each response, the gaps between successive confidence criteria.
"""

import math

import numpy as np

from toolkit.core.kernels import kernel
from toolkit.core.newton import CONVERGED, advance, new_search
from toolkit.core.types import Array
from toolkit.core.vector_math import normal_cdf, normal_pdf

MAX_META_D = 10.0


@kernel
def _log_likelihood(counts: Array, relative_criterion: float, point: Array, gradient: Array, hessian: Array) -> float:
    """Of ratings given stimulus and response. `hessian` gets minus the Fisher information."""
    n_levels, slopes, total = counts.shape[2], np.empty(point.size), 0.0
    gradient.fill(0.0)
    hessian.fill(0.0)
    for stimulus in range(2):
        for response in range(2):
            # Looking outwards from the decision criterion, the evidence has mean lean × meta-d′.
            lean = (2 * response - 1) * (stimulus - 0.5 - relative_criterion)
            first, edge = 1 + response * (n_levels - 1), -lean * point[0]
            responding = normal_cdf(-edge)
            hazard, n = normal_pdf(edge) / responding, counts[stimulus, response].sum()
            for level in range(n_levels):
                is_top = level == n_levels - 1
                far = math.inf if is_top else edge + point[first + level]
                chance = normal_cdf(-edge) - normal_cdf(-far) + 1e-300
                slopes.fill(0.0)
                slopes[0] = lean * ((normal_pdf(edge) - normal_pdf(far)) / chance - hazard)
                for k in range(level):
                    slopes[first + k] = (normal_pdf(far) - normal_pdf(edge)) / chance
                if not is_top:
                    slopes[first + level] = normal_pdf(far) / chance
                total += counts[stimulus, response, level] * math.log(chance / responding)
                for i in range(point.size):
                    gradient[i] += counts[stimulus, response, level] * slopes[i]
                    for j in range(point.size):
                        hessian[i, j] -= n * chance / responding * slopes[i] * slopes[j]
                edge = far
    return total if math.isfinite(total) else -math.inf


@kernel
def fit_meta_d(counts: Array, d_prime: float, criterion: float) -> tuple[float, float, bool]:
    """Meta-d′ from counts by stimulus, response and level; its standard error; whether it converged."""
    size = 2 * counts.shape[2] - 1
    start, low, high = np.full(size, 2.0 / counts.shape[2]), np.full(size, 1e-6), np.full(size, 20.0)
    start[0], low[0], high[0] = d_prime, -MAX_META_D, MAX_META_D
    search = new_search(start, low, high)
    while advance(search, _log_likelihood(counts, criterion / d_prime, search.point, search.gradient, search.hessian)):
        pass
    curvature = search.best_hessian
    for k in range(size - 1, 0, -1):  # eliminate the criteria, leaving the profile's curvature
        for i in range(k):
            for j in range(k):
                curvature[i, j] -= curvature[i, k] * curvature[k, j] / curvature[k, k]
    return search.best[0], 1.0 / math.sqrt(-curvature[0, 0]), search.state[CONVERGED] == 1.0
