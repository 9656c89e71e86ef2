"""A self-assessor's parameters, and the grid of abilities that they imply."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from toolkit.core.checks import check_count, check_range
from toolkit.core.types import Array
from toolkit.self_assessment import quadrature
from toolkit.self_assessment.rasch import MAX_ITEMS, check_guess


@dataclass(frozen=True, repr=False)
class Assumptions:
    """`SelfAssessor` documents the parameters."""

    n_items: int = 20
    guess: float = 0.2
    prior_mean: float = 0.0
    prior_sd: float = 1.0
    epsilon: float = 0.0
    alpha: float = 0.0
    difficulty_mean: float = field(default=0.0, kw_only=True)
    difficulty_sd: float = field(default=1.0, kw_only=True)
    prior: Any = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "n_items", check_count("n_items", self.n_items, 1, MAX_ITEMS))
        check_guess(self.guess)
        check_range("prior_mean", self.prior_mean, -10, 10)
        check_range("prior_sd", self.prior_sd, 0.01, 10)
        check_range("epsilon", self.epsilon, 0, 0.5)
        check_range("alpha (which cannot exceed epsilon)", self.alpha, 0, self.epsilon + 1e-12)
        check_range("difficulty_mean", self.difficulty_mean, -10, 10)
        check_range("difficulty_sd", self.difficulty_sd, 0, 5)
        if self.prior is None:
            return
        if not (hasattr(self.prior, "dist") and hasattr(self.prior, "logpdf")):
            raise ValueError("prior must be a frozen continuous SciPy distribution, such as stats.skewnorm(4).")
        if (self.prior_mean, self.prior_sd) != (0, 1):
            raise ValueError("Give either prior, or prior_mean and prior_sd; not both.")

    def __repr__(self) -> str:
        shown = [f for f in fields(self) if not f.kw_only or getattr(self, f.name) != f.default]
        values = {f.name: getattr(self, f.name) for f in shown}
        settings = [f"{k}={v.dist.name}(…)" if k == "prior" else f"{k}={v:.4g}" for k, v in values.items()]
        return f"{type(self).__name__}({', '.join(settings)})"

    def error_rate(self, score: ArrayLike) -> Array:
        """ε at a score (Eq. 6)."""
        return np.maximum(self.epsilon - self.alpha * np.divide(score, self.n_items), 0.0)

    def log_prior(self, ability: Array) -> Array:
        if self.prior is not None:
            return self.prior.logpdf(ability)
        z = (ability - self.prior_mean) / self.prior_sd
        return -0.5 * z * z - np.log(self.prior_sd * np.sqrt(2 * np.pi))

    def nodes_at(self, ability: Array) -> quadrature.Nodes:
        return quadrature.make_nodes(ability, self.n_items, self.guess, self.difficulty_mean, self.difficulty_sd)

    def abilities(self, easiest: float, hardest: float) -> tuple[Array, Array]:
        """Abilities to sum over, and their log prior weights, for items in this range of difficulty."""
        means = (self.prior_mean, self.prior_mean)
        even = quadrature.even_abilities(self.n_items, means, self.prior_sd, (easiest, hardest))
        return (even, self.log_prior(even)) if self.prior is None else quadrature.panel_abilities(self.prior, even)

    @cached_property
    def grid(self) -> tuple[quadrature.Nodes, Array]:
        """The quadrature nodes and their log prior weights."""
        spread = 4 * self.difficulty_sd
        ability, log_weight = self.abilities(self.difficulty_mean - spread, self.difficulty_mean + spread)
        return self.nodes_at(ability), log_weight
