"""Fitting the Bayesian and the performance-dependent account, and the statistics that compare them."""

from dataclasses import dataclass, field

import numpy as np
from scipy import special

from toolkit.core.errors import DataError
from toolkit.core.types import Array
from toolkit.self_assessment.grid import IS_BAYESIAN, POINTS
from toolkit.self_assessment.least_squares import MAX_PRIOR_MEAN, PARAMETERS, Fitter
from toolkit.self_assessment.model import SelfAssessor
from toolkit.self_assessment.scores import Summary

MAX_DISTINCT_SCORES = 4_001
BAYESIAN = {"alpha": 0.0}  # what that account holds fixed


def log_likelihood(sse: float | Array, n_people: int) -> Array:
    """Of normal errors whose variance is fitted too."""
    return -n_people / 2 * (1 + np.log(2 * np.pi * np.maximum(sse, 1e-12) / n_people))


@dataclass
class Account:
    """One fitted account. `intervals` are 95% profile intervals, empty for a fit on the grid."""

    params: dict[str, float]
    sse: float
    n_people: int
    converged: bool = True
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)

    @property
    def point(self) -> Array:
        return np.array([self.params.get(name, 0.0) for name in PARAMETERS])

    @property
    def loglik(self) -> float:
        return float(log_likelihood(self.sse, self.n_people))

    @property
    def bic(self) -> float:
        return float((len(self.params) + 1) * np.log(self.n_people) - 2 * self.loglik)

    def model(self, n_items: int, guess: float) -> SelfAssessor:
        prior_mean, epsilon, alpha = self.point.tolist()
        return SelfAssessor(n_items, guess, prior_mean, 1.0, epsilon, alpha)

    def on_limits(self, max_prior_mean: float = MAX_PRIOR_MEAN) -> list[str]:
        prior_mean, epsilon, alpha = self.point
        reached = [abs(prior_mean) >= max_prior_mean, epsilon in (0, 0.5), alpha in (0, epsilon)]
        return [name for name, on_limit in zip(self.params, reached, strict=False) if on_limit]


def check_fittable(summary: Summary) -> None:
    distinct = summary.score.size
    if distinct < 4 or summary.n_people < 6:
        raise DataError(
            f"Fitting a curve needs at least 6 people and 4 different scores; "
            f"there are {summary.n_people} and {distinct}. Collect or pool more data."
        )
    if distinct > MAX_DISTINCT_SCORES:
        raise DataError(f"There are {distinct:,} different scores; the limit is 4,001. Round them to quarter points.")


def _account(point: Array, size: int, sse: float, n_people: int, converged: bool = True) -> Account:
    return Account(dict(zip(PARAMETERS[:size], point.tolist(), strict=False)), float(sse), n_people, converged)


def best_on_grid(grid_sse: Array, n_people: int) -> tuple[Account, Account]:
    simple, full = np.where(IS_BAYESIAN, grid_sse, np.inf).argmin(), grid_sse.argmin()
    return _account(POINTS[simple], 2, grid_sse[simple], n_people), _account(POINTS[full], 3, grid_sse[full], n_people)


def refine(fitter: Fitter, summary: Summary, simple: Account, full: Account) -> tuple[Account, Account]:
    """Continue from the grid's best points. The larger account also starts from the smaller one's optimum."""
    point, sse, converged = fitter.fit(summary, simple.point, BAYESIAN)
    starts = [point, full.point, np.array([point[0], 0.45, 0.4])]
    best = min((fitter.fit(summary, start, {}) for start in starts), key=lambda fit: fit[1])
    return _account(point, 2, sse, summary.n_people, converged), _account(
        best[0], 3, best[1], summary.n_people, best[2]
    )


def add_intervals(fitter: Fitter, summary: Summary, account: Account) -> None:
    df = account.n_people - len(account.params)
    allowed = max(account.sse, 1e-9) * special.fdtri(1, df, 0.95) / df
    fixed = {} if "alpha" in account.params else BAYESIAN
    for name in account.params:
        account.intervals[name] = fitter.interval(summary, account.point, name, fixed, account.sse, allowed)


def likelihood_ratio(simple: Account, full: Account) -> tuple[float, float]:
    """χ² and the paper's χ²(1) p-value, which is conservative because α = 0 lies on a limit."""
    chi2 = max(2 * (full.loglik - simple.loglik), 0.0)
    return chi2, float(special.chdtrc(1, chi2))


def log_bayes_factor(grid_sse: Array, n_people: int) -> float:
    """The mean likelihood over the whole grid against the mean over its Bayesian part."""
    loglik = log_likelihood(grid_sse, n_people)

    def log_mean(values: Array) -> float:
        return float(values.max() + np.log(np.exp(values - values.max()).mean()))

    return log_mean(loglik) - log_mean(loglik[IS_BAYESIAN])
