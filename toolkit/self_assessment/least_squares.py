"""The best curve between the grid's points, and profile intervals around it."""

import numpy as np

from toolkit.core.kernels import kernel
from toolkit.core.newton import CONVERGED, VALUE, advance, new_search
from toolkit.core.profile import profile_interval
from toolkit.core.types import Array
from toolkit.self_assessment.quadrature import Nodes, believed, even_abilities, make_nodes, weigh
from toolkit.self_assessment.scores import Summary

PARAMETERS = ("prior_mean", "epsilon", "alpha")
MAX_PRIOR_MEAN = 5.0


@kernel
def _curve(nodes: Nodes, n_items: int, scores: Array, prior_mean: float, epsilon: float, alpha: float) -> Array:
    """Rows: the expected estimate at each score, and its slopes in the prior mean and in that score's ε."""
    ability, right, wrong, estimate = nodes
    log_prior, weight, out = np.empty(ability.size), np.empty(ability.size), np.empty((3, scores.size))
    for k in range(ability.size):
        log_prior[k] = -0.5 * (ability[k] - prior_mean) ** 2
    for row, score in enumerate(scores):
        rate = max(epsilon - alpha * score / n_items, 0.0)
        weigh(nodes, log_prior, n_items, score, rate, weight)
        total = mean = by_ability = with_ability = by_rate = with_rate = 0.0
        for k in range(ability.size):
            hit, miss = believed(right[k], rate), believed(wrong[k], rate)
            slope = (wrong[k] - right[k]) * (score * miss - (n_items - score) * hit) / (hit * miss)
            total += weight[k]
            mean += weight[k] * estimate[k]
            by_ability += weight[k] * ability[k]
            with_ability += weight[k] * ability[k] * estimate[k]
            by_rate += weight[k] * slope
            with_rate += weight[k] * slope * estimate[k]
        out[0, row] = mean = mean / total
        out[1, row] = (with_ability - mean * by_ability) / total
        out[2, row] = (with_rate - mean * by_rate) / total
    return out


@kernel
def _descend(
    nodes: Nodes, n_items: int, summary: Summary, start: Array, low: Array, high: Array, fixed_alpha: float
) -> tuple[Array, float, bool]:
    """Gauss–Newton over (prior mean, ε, share), where α = fixed_alpha + share × ε keeps α ≤ ε in a box."""
    search, slopes = new_search(start, low, high), np.empty(3)
    while True:
        prior_mean, epsilon, share = search.point[0], search.point[1], search.point[2]
        curve = _curve(nodes, n_items, summary.score, prior_mean, epsilon, fixed_alpha + share * epsilon)
        misfit = 0.0
        search.gradient.fill(0.0)
        search.hessian.fill(0.0)
        for row, count in enumerate(summary.count):
            scaled, gap = summary.score[row] / n_items, summary.mean[row] - curve[0, row]
            slopes[0] = curve[1, row]
            slopes[1] = curve[2, row] * (1.0 - share * scaled)
            slopes[2] = -curve[2, row] * epsilon * scaled
            misfit += count * gap * gap
            for i in range(3):
                search.gradient[i] += 2.0 * count * gap * slopes[i]
                for j in range(3):
                    search.hessian[i, j] -= 2.0 * count * slopes[i] * slopes[j]
        if not advance(search, -misfit):
            return search.best, -search.state[VALUE], search.state[CONVERGED] == 1.0


class Fitter:
    """Least-squares fits of (prior_mean, epsilon, alpha) on a test of one length and guess rate."""

    def __init__(self, n_items: int, guess: float) -> None:
        self.n_items = n_items
        self.nodes = make_nodes(even_abilities(n_items, (-MAX_PRIOR_MEAN, MAX_PRIOR_MEAN), 1), n_items, guess)

    def curve(self, scores: Array, params: Array) -> Array:
        return _curve(self.nodes, self.n_items, scores, *params)[0]

    def fit(self, summary: Summary, start: Array, fixed: dict[str, float]) -> tuple[Array, float, bool]:
        """The parameters, their SSE, and whether the search converged."""
        alpha = fixed.get("alpha", 0.0)
        low = np.array([fixed.get("prior_mean", -MAX_PRIOR_MEAN), fixed.get("epsilon", alpha), 0.0])
        high = np.array([fixed.get("prior_mean", MAX_PRIOR_MEAN), fixed.get("epsilon", 0.5), "alpha" not in fixed])
        boxed = np.array([start[0], start[1], start[2] / max(start[1], 1e-9)])
        best, misfit, converged = _descend(self.nodes, self.n_items, summary, boxed, low, high, alpha)
        return (np.array([best[0], best[1], alpha + best[2] * best[1]]), misfit + summary.squares.sum(), converged)

    def interval(
        self, summary: Summary, best: Array, name: str, fixed: dict[str, float], sse: float, allowed: float
    ) -> tuple[float, float]:
        """The values of one parameter at which refitting the rest raises the SSE by at most `allowed`."""

        def loss(value: float) -> float:
            return (self.fit(summary, best, {**fixed, name: value})[1] - sse) / allowed

        limits = (-MAX_PRIOR_MEAN, MAX_PRIOR_MEAN) if name == "prior_mean" else (0.0, 0.5)
        return profile_interval(float(best[PARAMETERS.index(name)]), limits, loss)
