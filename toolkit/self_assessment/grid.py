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
_BLOCK_WEIGHTS = 12_000  # few enough to stay in the processor's cache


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
    at_once = max(_BLOCK_WEIGHTS // (scores.size * flat.size), 1)
    for start in range(0, _EPSILONS.size, at_once):
        block = slice(start, start + at_once)
        rates = _EPSILONS[block, None] - _ALPHAS[block, None] * (scores / n_items)
        likelihoods = weigh_all(nodes, flat, n_items, np.tile(scores, len(rates)), rates.ravel())
        estimates, totals = (weights @ likelihoods.T).reshape(2, PRIOR_MEANS.size, *rates.shape)
        np.divide(estimates, totals, out=curves[block].swapaxes(0, 1))
    return curves.reshape(-1, scores.size)
