"""Fitting the Bayesian and the performance-dependent account, and the paper's statistics that compare them."""

from dataclasses import dataclass, field

import numpy as np
from scipy import special

from toolkit.core.errors import DataError
from toolkit.core.profile import profile_interval
from toolkit.core.types import Array
from toolkit.self_assessment.least_squares import CLOSE, MAX_EPSILON, PARAMETERS, RANGES, Fit, Fitter, Limits
from toolkit.self_assessment.model import SelfAssessor
from toolkit.self_assessment.priors import MAX_PRIOR_MEAN, Prior
from toolkit.self_assessment.scatter import Scatter
from toolkit.self_assessment.scores import Summary

MAX_DISTINCT_SCORES = 4_001
BAYESIAN: Limits = {"alpha": 0.0}  # what that account holds fixed
_CONFIDENCE = 0.95
# On a long test the curve is shallow both at a low ε and near 0.5, so there are several optima.
_EPSILON_STARTS = (0.15, 0.47)
_EPSILON_ALPHA_STARTS = ((0.45, 0.4), (0.5, 0.15), (0.5, 0.05))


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
    prior: Prior = field(default_factory=Prior, repr=False)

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
        return SelfAssessor(n_items, guess, epsilon=epsilon, alpha=alpha, **self.prior.settings(prior_mean))

    def on_limits(self, max_prior_mean: float = MAX_PRIOR_MEAN) -> list[str]:
        prior_mean, epsilon, alpha = self.point
        reached = [abs(prior_mean) >= max_prior_mean, epsilon in (0, MAX_EPSILON), alpha in (0, epsilon)]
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


def fit_bayesian(fitter: Fitter) -> Fit:
    return fitter.fit([fitter.point(fitter.level, epsilon) for epsilon in _EPSILON_STARTS], BAYESIAN)


def fit_dependent(fitter: Fitter, bayesian: Fit) -> Fit:
    """One start is the smaller account's optimum, so this one never fits worse."""
    others = [fitter.point(fitter.level, *start) for start in _EPSILON_ALPHA_STARTS]
    return fitter.fit([bayesian.point, *others], {})


def to_account(fitter: Fitter, fit: Fit, held: Limits, with_intervals: bool) -> Account:
    params = {name: float(value) for name, value in zip(PARAMETERS, fit.point, strict=False) if name not in held}
    account = Account(params, fit.sse, fitter.n_people, fit.converged, prior=fitter.prior)
    if with_intervals:
        scatter = Scatter(fitter.summary, fit, fitter.n_items)
        account.intervals = {name: _interval(fitter, scatter, held, name, params[name]) for name in params}
    return account


def _interval(fitter: Fitter, scatter: Scatter, held: Limits, name: str, estimate: float) -> tuple[float, float]:
    """The values of one parameter at which, with the rest refitted, the best fit has no significant lead."""

    def loss(value: float) -> float:
        lead = scatter.lead_over(fitter.fit([scatter.fit.point], held | {name: value}, CLOSE))
        return lead.f / special.fdtri(1, lead.df_den, _CONFIDENCE)

    low, high = profile_interval(estimate, RANGES[name], loss)
    return float(low), float(high)


def likelihood_ratio(simple: Account, full: Account) -> tuple[float, float]:
    """χ² and the paper's χ²(1) p-value. With equal scatter it is conservative, because α = 0 lies on a limit."""
    chi2 = max(2 * (full.loglik - simple.loglik), 0.0)
    return chi2, float(special.chdtrc(1, chi2))
