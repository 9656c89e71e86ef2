"""Maniscalco & Lau's meta-d′ by maximum likelihood, with equal variances.

Each stratum of trials has its own d′, criterion and confidence criteria, and all share one M-ratio.
A stratum's point is that ratio and then, for each response, the gaps between successive confidence criteria.
"""

import math

import numpy as np

from toolkit.core.kernels import kernel
from toolkit.core.newton import VALUE, advance, new_search
from toolkit.core.types import Array
from toolkit.core.vector_math import normal_cdf, normal_pdf

MAX_META_D = 10.0
_MIN_GAP, _MAX_GAP = 1e-6, 20.0
_CLOSE_ENOUGH = 1e-3  # standard errors from the optimum; the inner searches blur it more than their own tolerance


@kernel
def _log_likelihood(
    counts: Array, d_prime: float, criterion: float, point: Array, gradient: Array, hessian: Array
) -> float:
    """Of ratings given stimulus and response. `hessian` gets minus the Fisher information."""
    n_levels, slopes, total = counts.shape[2], np.empty(point.size), 0.0
    gradient.fill(0.0)
    hessian.fill(0.0)
    for stimulus in range(2):
        for response in range(2):
            # Looking outwards from the decision criterion, the evidence has mean lean × M-ratio.
            lean = (2 * response - 1) * ((stimulus - 0.5) * d_prime - criterion)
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
def _profile(counts: Array, d_prime: float, criterion: float, point: Array) -> tuple[float, float, float]:
    """Move one stratum's gaps to their best at this M-ratio. Gives the log-likelihood, its slope and curvature."""
    low, high = np.full(point.size, _MIN_GAP), np.full(point.size, _MAX_GAP)
    low[0] = high[0] = point[0]
    search = new_search(point, low, high)
    while advance(search, _log_likelihood(counts, d_prime, criterion, search.point, search.gradient, search.hessian)):
        pass
    slope, curvature = search.best_gradient, search.best_hessian
    for k in range(point.size - 1, 0, -1):  # eliminate the gaps
        point[k] = search.best[k]
        for i in range(k):
            for j in range(k):
                curvature[i, j] -= curvature[i, k] * curvature[k, j] / curvature[k, k]
    return search.state[VALUE], slope[0], curvature[0, 0]


@kernel
def fit_m_ratio(counts: Array, d_primes: Array, criteria: Array, limit: float) -> tuple[float, float, bool]:
    """From counts by stratum, stimulus, response and level: the ratio, its standard error, whether it converged."""
    n_levels = counts.shape[3]
    points = np.full((d_primes.size, 2 * n_levels - 1), 2.0 / n_levels)
    search = new_search(np.full(1, 1.0), np.full(1, -limit), np.full(1, limit))
    searching = True
    while searching:
        total = search.gradient[0] = search.hessian[0, 0] = 0.0
        for stratum in range(d_primes.size):
            points[stratum, 0] = search.point[0]
            value, slope, curvature = _profile(counts[stratum], d_primes[stratum], criteria[stratum], points[stratum])
            total += value
            search.gradient[0] += slope
            search.hessian[0, 0] += curvature
        searching = advance(search, total)
    se = 1.0 / math.sqrt(-search.best_hessian[0, 0])
    return search.best[0], se, abs(search.best_gradient[0]) * se < _CLOSE_ENOUGH
