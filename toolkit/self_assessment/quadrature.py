"""The posterior over ability as a weighted sum over fixed abilities (Eq. 5)."""

import math
from typing import Any, NamedTuple

import numpy as np

from toolkit.core.kernels import inline, kernel
from toolkit.core.types import Array
from toolkit.core.vector_math import exp, log
from toolkit.self_assessment.rasch import average_over_items, p_correct


class Nodes(NamedTuple):
    ability: Array
    right: Array  # the chance of a right answer to an unknown item
    wrong: Array
    estimate: Array  # the score that someone of this ability would expect


def make_nodes(
    ability: Array, n_items: int, guess: float, difficulty_mean: float = 0.0, difficulty_sd: float = 1.0
) -> Nodes:
    right, wrong = average_over_items(ability, guess, difficulty_mean, difficulty_sd)
    return Nodes(ability, right, wrong, n_items * p_correct(ability, difficulty_mean, guess))


def even_abilities(
    n_items: int, means: tuple[float, float], sd: float, difficulties: tuple[float, float] = (-0.5, 0.5)
) -> Array:
    """Equally spaced abilities that hold every posterior from a normal prior centred within `means`.

    For so smooth an integrand a plain sum is exact to about 1e-11 once the step is below the
    narrowest posterior's standard deviation.
    """
    step = min(0.4, 0.85 / math.sqrt(sd**-2 + n_items / 4))
    reach = math.log(n_items)  # how far beyond the items a perfect score can pull
    low = min(means[0], difficulties[0] - reach) - 7.5 * sd
    high = max(means[1], difficulties[1] + reach) + 7.5 * sd
    return np.arange(low, high + step, step)


def panel_abilities(prior: Any, even: Array) -> tuple[Array, Array]:
    """Abilities and log weights for any SciPy prior: Gauss–Legendre panels that respect its edges."""
    tails = 1 / (1 + np.exp(np.linspace(0, 30, 121)))
    low, high = prior.support()
    edges = np.concatenate([prior.ppf(tails), prior.isf(tails), even])
    edges = np.unique(np.clip(edges[np.isfinite(edges)], low, high))
    points, weights = np.polynomial.legendre.leggauss(4)
    half = np.diff(edges)[:, None] / 2
    ability = (edges[:-1, None] + half * (1 + points)).ravel()
    with np.errstate(divide="ignore"):
        log_weight = np.log(half * weights).ravel() + prior.logpdf(ability)
    usable = np.isfinite(log_weight)
    return ability[usable], log_weight[usable]


@inline
def believed(probability: float, epsilon: float) -> float:
    return epsilon + (1.0 - 2.0 * epsilon) * probability


@kernel
def weigh(nodes: Nodes, log_prior: Array, n_items: int, score: float, epsilon: float, out: Array) -> None:
    """Fill `out` with prior × likelihood, scaled so that the largest is 1."""
    right, wrong = nodes.right, nodes.wrong
    for k in range(out.size):
        hits, misses = log(believed(right[k], epsilon)), log(believed(wrong[k], epsilon))
        out[k] = log_prior[k] + score * hits + (n_items - score) * misses
    peak = -math.inf
    for k in range(out.size):
        peak = out[k] if out[k] > peak else peak
    for k in range(out.size):
        out[k] = exp(out[k] - peak) if out[k] > peak - 300.0 else 0.0  # tinier weights slow the sums


@kernel
def weigh_all(nodes: Nodes, log_prior: Array, n_items: int, scores: Array, epsilons: Array) -> Array:
    """One row of `weigh` for each pair of a score and an error rate."""
    weights = np.empty((scores.size, log_prior.size))
    for row in range(scores.size):
        weigh(nodes, log_prior, n_items, scores[row], epsilons[row], weights[row])
    return weights
