"""A person who estimates their own score by Bayes' rule."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from toolkit.core.checks import check_range
from toolkit.core.drawing import Drawing
from toolkit.core.results import Result
from toolkit.core.types import Array, Seed
from toolkit.self_assessment import quadrature
from toolkit.self_assessment.assumptions import Assumptions
from toolkit.self_assessment.item_by_item import update_by_item
from toolkit.self_assessment.mcmc import Chains, run_chains
from toolkit.self_assessment.scores import Scores
from toolkit.self_assessment.simulation import ABILITY_SD, NOISE, Population


@dataclass(kw_only=True, repr=False, eq=False)
class Posterior(Result):
    """Beliefs about ability after a test. `density` holds the prior, likelihood and posterior curves."""

    mean: float
    sd: float
    estimate: float
    density: pd.DataFrame


class SelfAssessor(Assumptions):
    """Jansen, Rafferty & Griffiths' rational model of self-assessment.

    Parameters
    ----------
    n_items : the length of the test, up to 1,000.
    guess : the chance of guessing an item, such as 0.2 for five options.
    prior_mean, prior_sd : the normal prior on ability.
    epsilon : the chance of misjudging whether an answer was right, at a score of 0.
    alpha : how much lower that chance is at a perfect score. At 0 this is the Bayesian account.
    difficulty_mean, difficulty_sd : the normal prior on each item's difficulty.
    prior : a frozen continuous SciPy distribution, in place of `prior_mean` and `prior_sd`.
    """

    def _weigh(self, nodes: quadrature.Nodes, log_prior: Array, scores: Array) -> Array:
        weights = quadrature.weigh_all(nodes, log_prior, self.n_items, scores, self.error_rate(scores))
        return weights / weights.sum(axis=1, keepdims=True)

    def predict(self, scores: ArrayLike | None = None) -> pd.Series:
        """The expected estimate at each true score: all whole scores, or those given."""
        index = np.arange(self.n_items + 1) if scores is None else np.atleast_1d(scores)
        for extreme in (index.min(), index.max()):
            check_range("score", extreme.item(), 0, self.n_items)
        distinct, position = np.unique(index.astype(float), return_inverse=True)
        estimates = self._weigh(*self.grid, distinct) @ self.grid[0].estimate
        return pd.Series(estimates[position], index=pd.Index(index, name="score"), name="estimate")

    def posterior(self, score: float) -> Posterior:
        """The exact posterior over ability after believing `score` answers right."""
        scores = np.array([check_range("score", score, 0, self.n_items)])
        nodes, log_weight = self.grid
        weights = self._weigh(nodes, log_weight, scores)[0]
        mean, estimate = float(weights @ nodes.ability), float(weights @ nodes.estimate)
        sd = float(np.sqrt(weights @ (nodes.ability - mean) ** 2))
        density = self._densities(scores, nodes.ability[np.searchsorted(weights.cumsum(), [1e-4, 1 - 1e-4])])
        return Posterior(
            title=f"Ability after scoring {score:g} of {self.n_items}",
            table=pd.DataFrame({"score": [score], "mean": mean, "sd": sd, "estimate": estimate}),
            draw=Drawing("densities", density),
            mean=mean,
            sd=sd,
            estimate=estimate,
            density=density,
        )

    def _densities(self, scores: Array, bulk: Array) -> pd.DataFrame:
        ability = np.union1d(np.linspace(min(bulk[0], -5), max(bulk[1], 5), 101), np.linspace(bulk[0], bulk[1], 81))
        nodes, log_prior = self.nodes_at(ability), np.maximum(self.log_prior(ability), -1e9)
        curves = {"prior": np.exp(log_prior)}
        for name, start in {"likelihood": np.zeros_like(ability), "posterior": log_prior}.items():
            weights = self._weigh(nodes, start, scores)[0]
            curves[name] = weights / np.trapezoid(weights, ability)
        return pd.DataFrame({"ability": ability, **curves})

    def sample(
        self,
        score: int,
        *,
        seed: Seed = None,
        chains: int = 5,
        iterations: int = 10_000,
        burn_in: int = 1_000,
        step: float = 1.0,
    ) -> Chains:
        """The same posterior by MCMC over ability and every difficulty. The defaults are the paper's.

        `step` is the standard deviation of the symmetric proposal for ability.
        """
        return run_chains(self, score, seed, chains, iterations, burn_in, step)

    def update(self, answers: ArrayLike, difficulties: ArrayLike | None = None) -> Result:
        """The posterior after each answer (1 if believed right, 0 if not), with difficulties if known."""
        return update_by_item(self, answers, difficulties)

    def simulate(
        self, n_people: int, *, seed: Seed = None, noise: float = NOISE, ability_sd: float = ABILITY_SD
    ) -> Scores:
        """A simulated class whose mean estimate at each score is this model's prediction.

        True abilities are normal around 0. `noise` is the standard deviation of estimates at the
        middle of the scale, as a share of the test; the default is that of the paper's studies.
        """
        population = Population(self.predict().to_numpy(), self.nodes_at, noise, ability_sd)
        score, estimate = population.draw(n_people, np.random.default_rng(seed))
        people = pd.DataFrame({"score": score, "estimate": estimate, "simulated": True})
        return Scores.from_people(people, n_items=self.n_items, guess=self.guess)
