"""A study of estimated scores, simulated from a model or resampled from real data."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from toolkit.core.checks import check_choice, check_count
from toolkit.core.errors import DataError
from toolkit.core.types import Array
from toolkit.self_assessment import accounts
from toolkit.self_assessment.analysis import METHODS, Analysis
from toolkit.self_assessment.contests import Contests
from toolkit.self_assessment.grid import grid_curves
from toolkit.self_assessment.least_squares import Fitter
from toolkit.self_assessment.model import SelfAssessor
from toolkit.self_assessment.priors import Prior, moments, read_prior
from toolkit.self_assessment.scores import Scores, Summary, summarise
from toolkit.self_assessment.simulation import ABILITY_SD, MAX_PEOPLE, NOISE, Population
from toolkit.self_assessment.verdict import VERDICTS, judge

_PAPER_MODEL = SelfAssessor(prior_mean=0.09, epsilon=0.48, alpha=0.17)
_, _DEPENDENT, _UNDECIDED = VERDICTS


class _Analyst:
    """`compare_accounts` without its tables, reusing one grid for every sample of the `possible` scores."""

    def __init__(self, possible: Array, n_items: int, guess: float, method: str, prior: Prior) -> None:
        check_choice("method", method, METHODS)
        self.possible, self.method, self.setting = possible, method, (n_items, guess, prior)
        everyone = summarise(possible, possible)
        self.curves = grid_curves(Fitter(everyone, *self.setting), possible) if method == "grid" else None

    def analyse(self, summary: Summary) -> Analysis:
        curves = None if self.curves is None else self.curves[:, np.searchsorted(self.possible, summary.score)]
        return Analysis(Fitter(summary, *self.setting), self.method, curves)

    def test(self, score: Array, estimate: Array) -> tuple[float, str]:
        """The χ² test's p-value, and the verdict."""
        try:
            analysis = self.analyse(summarise(score, estimate))
        except DataError:
            return 1.0, _UNDECIDED  # a sample too uniform to analyse detects nothing
        return analysis.likelihood_ratio()[1], judge(analysis, Contests(analysis)).verdict

    def detect(self, score: Array, estimate: Array) -> tuple[float, bool]:
        p_value, verdict = self.test(score, estimate)
        return p_value, verdict == _DEPENDENT


@dataclass(frozen=True)
class JansenStudy:
    """`n_people` simulated from `model`, then analysed as by `compare_accounts`.

    The defaults are close to the paper's grammar study. `noise` and `ability_sd` are those of
    `SelfAssessor.simulate`. `method`, `prior_sd` and `prior` are those of the analysis, which need not share
    the model's prior.
    """

    model: SelfAssessor = _PAPER_MODEL
    n_people: int = 3_500
    noise: float = NOISE
    ability_sd: float = ABILITY_SD
    method: str = "continuous"
    prior_sd: float = 1.0
    prior: Any = None

    models = ("Bayesian", "performance-dependent")
    choices = (*models, _UNDECIDED)  # in the order of VERDICTS
    batch_size = 25
    simulated_by_default = 1_000

    def __post_init__(self) -> None:
        check_count("n_people", self.n_people, 6, MAX_PEOPLE)

    @property
    def size(self) -> int:
        return self.n_people

    @cached_property
    def _analyst(self) -> _Analyst:
        n_items, prior = self.model.n_items, read_prior(self.prior_sd, self.prior)
        return _Analyst(np.arange(n_items + 1.0), n_items, self.model.guess, self.method, prior)

    @cached_property
    def _populations(self) -> list[Population]:
        """One for each of `models`. The Bayesian rival has the model's ε at a middling score."""
        rival = replace(self.model, epsilon=self.model.epsilon - self.model.alpha / 2, alpha=0)
        return [
            Population(m.predict().to_numpy(), m.nodes_at, self.noise, self.ability_sd) for m in (rival, self.model)
        ]

    def recover(self, rng: np.random.Generator, intervals: bool) -> list[tuple]:
        if intervals and self.method == "grid":
            raise ValueError("Intervals need method='continuous'.")
        summary = summarise(*self._populations[1].draw(self.n_people, rng))
        truth = {"prior_mean": self._true_prior_mean, "epsilon": self.model.epsilon, "alpha": self.model.alpha}
        try:
            fit = self._analyst.analyse(summary).account({}, intervals)
        except DataError:
            return [(name, true, np.nan, np.nan, np.nan) for name, true in truth.items()]
        unknown = (np.nan, np.nan)
        return [(name, true, fit.params[name], *fit.intervals.get(name, unknown)) for name, true in truth.items()]

    @cached_property
    def _true_prior_mean(self) -> float:
        """On the analysis's scale, where the mean difficulty is 0."""
        mean = self.model.prior_mean if self.model.prior is None else moments(self.model.prior)[0]
        return mean - self.model.difficulty_mean

    def select(self, true_model: int, rng: np.random.Generator) -> int:
        """By the verdict."""
        return VERDICTS.index(self._analyst.test(*self._populations[true_model].draw(self.n_people, rng))[1])

    def test(self, size: int, rng: np.random.Generator) -> tuple[float, bool]:
        """The χ² test's p-value, and whether the verdict is for performance-dependent estimation."""
        return self._analyst.detect(*self._populations[1].draw(size, rng))


class Resampling:
    """Samples drawn with replacement from real scores. Where only each score's mean and SD are known,
    estimates are drawn from a normal distribution with those."""

    batch_size = JansenStudy.batch_size
    simulated_by_default = JansenStudy.simulated_by_default

    def __init__(self, scores: Scores, method: str) -> None:
        accounts.check_fittable(scores.summary)
        self.summary, self.size = scores.summary, scores.n_people
        self.pairs = None if scores.people is None else scores.people[["score", "estimate"]].to_numpy(float)
        self.analyst = _Analyst(scores.summary.score, scores.n_items, scores.guess, method, Prior())

    def test(self, size: int, rng: np.random.Generator) -> tuple[float, bool]:
        if self.pairs is not None:
            return self.analyst.detect(*rng.choice(self.pairs, size).T)
        score, count, mean, squares = self.summary
        drawn = rng.choice(score.size, size, p=count / count.sum())
        return self.analyst.detect(score[drawn], rng.normal(mean[drawn], np.sqrt(squares / count)[drawn]))
