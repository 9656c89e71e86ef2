"""Both accounts fitted to one set of scores, and the paper's comparison of them.

`compare_accounts` and the planning of studies both read their answers from here.
"""

import numpy as np

from toolkit.core.types import Array
from toolkit.self_assessment import accounts, bayes_factor
from toolkit.self_assessment.accounts import BAYESIAN, Account
from toolkit.self_assessment.grid import IS_BAYESIAN, POINTS, grid_curves
from toolkit.self_assessment.least_squares import PARAMETERS, Fit, Fitter, Limits
from toolkit.self_assessment.scatter import FTest, Scatter, lack_of_fit

METHODS = ("continuous", "grid")


class Analysis:
    """One set of scores. `curves` are the grid's at those scores, for a caller that has them already."""

    def __init__(self, fitter: Fitter, method: str = "continuous", curves: Array | None = None) -> None:
        accounts.check_fittable(fitter.summary)
        self.fitter, self.method, self._curves = fitter, method, curves
        self.bayesian = accounts.fit_bayesian(fitter)
        self.dependent = accounts.fit_dependent(fitter, self.bayesian)
        self._grid_sse: Array | None = None

    def scatter(self, fit: Fit) -> Scatter:
        return Scatter(self.fitter.summary, fit, self.fitter.n_items)

    def lack_of_fit(self, fit: Fit) -> FTest:
        return lack_of_fit(self.fitter.summary, fit, self.fitter.n_items)

    def grid_sse(self) -> Array:
        if self._grid_sse is None:
            summary = self.fitter.summary
            curves = grid_curves(self.fitter, summary.score) if self._curves is None else self._curves
            self._grid_sse = summary.sse(curves)
        return self._grid_sse

    def account(self, held: Limits, with_intervals: bool = False) -> Account:
        """The Bayesian account if α is held, and otherwise the performance-dependent one."""
        if self.method == "continuous":
            return accounts.to_account(self.fitter, self.bayesian if held else self.dependent, held, with_intervals)
        sse = np.where(IS_BAYESIAN, self.grid_sse(), np.inf) if held else self.grid_sse()
        best = zip(PARAMETERS, POINTS[sse.argmin()].tolist(), strict=True)
        params = {name: value for name, value in best if name not in held}
        return Account(params, float(sse.min()), self.fitter.n_people, prior=self.fitter.prior)

    def likelihood_ratio(self) -> tuple[float, float]:
        return accounts.likelihood_ratio(self.account(BAYESIAN), self.account({}))

    def log_bayes_factor(self) -> float:
        if self.method == "grid":
            return bayes_factor.on_grid(self.grid_sse(), self.fitter.n_people)
        return bayes_factor.over_range(self.fitter, self.bayesian, self.dependent)
