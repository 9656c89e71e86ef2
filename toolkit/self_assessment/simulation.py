"""Simulated test-takers."""

from collections.abc import Callable

import numpy as np
from scipy import special

from toolkit.core.checks import check_count, check_range
from toolkit.core.types import Array
from toolkit.self_assessment.quadrature import Nodes

MAX_PEOPLE = 10_000_000
NOISE, ABILITY_SD = 0.18, 0.7  # close to the paper's two studies
_ROUNDING_VARIANCE = 1 / 6
_Z = np.linspace(-6, 6, 241)


class Population:
    """Estimates are beta-distributed around the curve, so they stay on the scale without bias."""

    def __init__(self, curve: Array, nodes_at: Callable[[Array], Nodes], noise: float, ability_sd: float) -> None:
        self.n_items = curve.size - 1
        self.chance = nodes_at(check_range("ability_sd", ability_sd, 0, 5) * _Z).right
        self.share = np.clip(curve / self.n_items, 1e-9, 1 - 1e-9)
        self.precision = 0.25 / check_range("noise", noise, 0.001, 0.45) ** 2 - 1

    def score_shares(self) -> Array:
        """The share of people at each whole score."""
        score = np.arange(self.n_items + 1.0)[:, None]
        log_chance = special.xlogy(score, self.chance) + special.xlog1py(self.n_items - score, -self.chance)
        log_ways = -special.gammaln(score + 1) - special.gammaln(self.n_items - score + 1)
        shares = np.exp(log_chance + log_ways + special.gammaln(self.n_items + 1) - _Z**2 / 2).sum(axis=1)
        return shares / shares.sum()

    def variances(self) -> Array:
        """Of the estimates at each whole score."""
        return self.n_items**2 * self.share * (1 - self.share) / (self.precision + 1) + _ROUNDING_VARIANCE

    def draw(self, n_people: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Scores and estimates."""
        n_people = check_count("n_people", n_people, 1, MAX_PEOPLE)
        score = rng.binomial(self.n_items, np.interp(rng.standard_normal(n_people), _Z, self.chance))
        share = self.share[score]
        estimate = self.n_items * rng.beta(share * self.precision, (1 - share) * self.precision)
        return score, np.floor(estimate + rng.random(n_people)).astype(int)  # rounding at random keeps the mean
