"""The paper's grid of 2,706 curves, as one matrix product."""

import numpy as np

from toolkit.core.types import Array
from toolkit.self_assessment.least_squares import Fitter
from toolkit.self_assessment.priors import Prior
from toolkit.self_assessment.quadrature import even_abilities, make_nodes, weigh_all

PRIOR_MEANS = np.arange(-20, 21) / 20
_EPSILONS, _ALPHAS = (steps / 20 for steps in np.tril_indices(11))  # alpha never exceeds epsilon

# One row of (prior_mean, epsilon, alpha) for each curve.
POINTS = np.column_stack(
    [np.tile(PRIOR_MEANS, _EPSILONS.size), _EPSILONS.repeat(PRIOR_MEANS.size), _ALPHAS.repeat(PRIOR_MEANS.size)]
)
IS_BAYESIAN = POINTS[:, 2] == 0


def grid_curves(fitter: Fitter, scores: Array) -> Array:
    """Expected estimates with a row for each of `POINTS` and a column for each score."""
    if fitter.prior != Prior():  # only the paper's prior is sure to overlap each likelihood on shared abilities
        return np.array([fitter.curve(scores, fitter.point(*point)) for point in POINTS])
    n_items = fitter.n_items
    nodes = make_nodes(even_abilities(n_items, (-1, 1), 1), n_items, fitter.guess)
    priors = np.exp(-0.5 * (nodes.ability - PRIOR_MEANS[:, None]) ** 2)
    weights = np.vstack([priors * nodes.estimate, priors])
    flat = np.zeros_like(nodes.ability)
    curves = np.empty((_EPSILONS.size, PRIOR_MEANS.size, scores.size))
    for curve, epsilon, alpha in zip(curves, _EPSILONS, _ALPHAS, strict=True):
        sums = weights @ weigh_all(nodes, flat, n_items, scores, epsilon - alpha * (scores / n_items)).T
        np.divide(sums[: PRIOR_MEANS.size], sums[PRIOR_MEANS.size :], out=curve)
    return curves.reshape(-1, scores.size)
