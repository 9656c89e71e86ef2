"""A study of estimated scores, simulated from a model or resampled from real data."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from toolkit.core.checks import check_choice, check_count
from toolkit.core.errors import DataError
from toolkit.core.types import Array
from toolkit.self_assessment import accounts
from toolkit.self_assessment.accounts import Account
from toolkit.self_assessment.grid import grid_curves
from toolkit.self_assessment.least_squares import Fitter
from toolkit.self_assessment.model import SelfAssessor
from toolkit.self_assessment.scores import Scores, Summary, summarise
from toolkit.self_assessment.simulation import ABILITY_SD, MAX_PEOPLE, NOISE, Population

_PAPER_MODEL = SelfAssessor(prior_mean=0.09, epsilon=0.48, alpha=0.17)


class _Analysis:
    """`compare_accounts` without its tables, reusing one grid for every sample."""

    def __init__(self, possible: Array, n_items: int, guess: float, method: str) -> None:
        check_choice("method", method, ("continuous", "grid"))
        self.possible, self.method, self.fitter = possible, method, Fitter(n_items, guess)
        self.curves = grid_curves(possible, n_items, guess)
        self.squared = self.curves**2

    def fit(self, summary: Summary) -> tuple[Account, Account]:
        count, total = np.zeros((2, self.possible.size))
        where = np.searchsorted(self.possible, summary.score)
        count[where], total[where] = summary.count, summary.count * summary.mean
        sse = self.squared @ count - 2 * (self.curves @ total) + summary.sse(0 * summary.mean)
        fits = accounts.best_on_grid(sse, summary.n_people)
        return fits if self.method == "grid" else accounts.refine(self.fitter, summary, *fits)

    def p_value(self, score: Array, estimate: Array) -> float:
        summary = summarise(score, estimate)
        try:
            accounts.check_fittable(summary)
        except DataError:
            return 1.0  # a sample too uniform to analyse detects nothing
        return accounts.likelihood_ratio(*self.fit(summary))[1]


@dataclass(frozen=True)
class JansenStudy:
    """`n_people` simulated from `model`, then analysed as by `compare_accounts`.

    The defaults are close to the paper's grammar study. `noise` and `ability_sd` are those of
    `SelfAssessor.simulate`.
    """

    model: SelfAssessor = _PAPER_MODEL
    n_people: int = 3_500
    noise: float = NOISE
    ability_sd: float = ABILITY_SD
    method: str = "continuous"

    models = ("Bayesian", "performance-dependent")
    batch_size = 25
    simulated_by_default = 1_000

    def __post_init__(self) -> None:
        check_count("n_people", self.n_people, 6, MAX_PEOPLE)

    @property
    def size(self) -> int:
        return self.n_people

    @cached_property
    def _analysis(self) -> _Analysis:
        return _Analysis(np.arange(self.model.n_items + 1.0), self.model.n_items, self.model.guess, self.method)

    @cached_property
    def _populations(self) -> list[Population]:
        """One for each of `models`. The Bayesian rival has the model's ε at a middling score."""
        rival = replace(self.model, epsilon=self.model.epsilon - self.model.alpha / 2, alpha=0)
        return [
            Population(m.predict().to_numpy(), m.nodes_at, self.noise, self.ability_sd) for m in (rival, self.model)
        ]

    def recover(self, rng: np.random.Generator, intervals: bool) -> list[tuple]:
        summary = summarise(*self._populations[1].draw(self.n_people, rng))
        fit = self._analysis.fit(summary)[1]
        if intervals:
            if self.method == "grid":
                raise ValueError("Intervals need method='continuous'.")
            accounts.add_intervals(self._analysis.fitter, summary, fit)
        unknown = (np.nan, np.nan)
        return [(k, getattr(self.model, k), value, *fit.intervals.get(k, unknown)) for k, value in fit.params.items()]

    def select(self, true_model: int, rng: np.random.Generator) -> int:
        """By BIC."""
        fits = self._analysis.fit(summarise(*self._populations[true_model].draw(self.n_people, rng)))
        return int(fits[1].bic < fits[0].bic)

    def test(self, size: int, rng: np.random.Generator) -> float:
        return self._analysis.p_value(*self._populations[1].draw(size, rng))


class Resampling:
    """Samples drawn with replacement from real scores. Where only each score's mean and SD are known,
    estimates are drawn from a normal distribution with those."""

    batch_size = JansenStudy.batch_size
    simulated_by_default = JansenStudy.simulated_by_default

    def __init__(self, scores: Scores, method: str) -> None:
        accounts.check_fittable(scores.summary)
        self.summary, self.size = scores.summary, scores.n_people
        self.pairs = None if scores.people is None else scores.people[["score", "estimate"]].to_numpy(float)
        self.analysis = _Analysis(scores.summary.score, scores.n_items, scores.guess, method)

    def test(self, size: int, rng: np.random.Generator) -> float:
        if self.pairs is not None:
            return self.analysis.p_value(*rng.choice(self.pairs, size).T)
        score, count, mean, squares = self.summary
        drawn = rng.choice(score.size, size, p=count / count.sum())
        return self.analysis.p_value(score[drawn], rng.normal(mean[drawn], np.sqrt(squares / count)[drawn]))
