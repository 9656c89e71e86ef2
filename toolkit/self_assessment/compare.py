"""Does the error rate ε depend on performance?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from toolkit import charts
from toolkit.core.checks import check_choice
from toolkit.core.drawing import Drawing
from toolkit.core.results import Result, labelled, state_p
from toolkit.core.types import Array
from toolkit.self_assessment import accounts, verdict
from toolkit.self_assessment.accounts import Account
from toolkit.self_assessment.grid import POINTS, grid_curves
from toolkit.self_assessment.least_squares import MAX_PRIOR_MEAN, PARAMETERS, Fitter
from toolkit.self_assessment.scores import Scores, check_scores

NAMES = ("Bayesian", "Performance-dependent")


@dataclass(kw_only=True, repr=False, eq=False)
class Comparison(Result):
    """Both accounts fitted to one set of scores.

    `verdict` is "performance-dependent", "bayesian" or "undecided". `people_needed` is the sample
    that would detect the paper's effect four times in five. `curves` has a column for each account.
    """

    bayesian: Account
    performance_dependent: Account
    chi2: float
    p_value: float
    log_bayes_factor: float
    verdict: str
    cautions: list[str]
    people_needed: float
    curves: pd.DataFrame
    grid_sse: Array

    @property
    def landscape(self) -> pd.DataFrame:
        """The SSE at each of the grid's 2,706 points."""
        return pd.DataFrame(POINTS, columns=list(PARAMETERS)).assign(sse=self.grid_sse)

    def plot_landscape(self) -> object:
        return charts.landscape(self.landscape).properties(title=labelled("SSE over the grid", self.simulated))


def _table(fits: tuple[Account, Account]) -> pd.DataFrame:
    rows = [
        (name, parameter, estimate, *fit.intervals.get(parameter, ()), fit.sse, fit.bic)
        for name, fit in zip(NAMES, fits, strict=True)
        for parameter, estimate in fit.params.items()
    ]
    interval = ["low", "high"] if fits[0].intervals else []
    return pd.DataFrame(rows, columns=["account", "parameter", "estimate", *interval, "sse", "bic"])


def _cautions(fits: tuple[Account, Account], max_prior_mean: float) -> list[str]:
    notes = []
    for name, fit in zip(NAMES, fits, strict=True):
        if limited := fit.on_limits(max_prior_mean):
            notes.append(f"{name} account, on a limit of its range: {', '.join(limited)}.")
        if not fit.converged:
            notes.append(f"{name} account: the search did not converge.")
    return notes


def compare_accounts(scores: Scores, method: str = "continuous") -> Comparison:
    """Fit the Bayesian and the performance-dependent account, and test one against the other.

    Parameters
    ----------
    scores : from `read_scores`, `datasets.jansen` or `SelfAssessor.simulate`.
    method : "continuous" finds the least-squares optimum and 95% profile intervals. "grid" keeps
        to the paper's steps of 0.05. The Bayes factor averages over that grid either way.
    """
    check_choice("method", method, ("continuous", "grid"))
    summary = check_scores(scores).summary
    accounts.check_fittable(summary)
    grid_sse = summary.sse(grid_curves(summary.score, scores.n_items, scores.guess))
    fits = accounts.best_on_grid(grid_sse, summary.n_people)
    fitter = Fitter(scores.n_items, scores.guess)
    if method == "continuous":
        fits = accounts.refine(fitter, summary, *fits)
        for fit in fits:
            accounts.add_intervals(fitter, summary, fit)
    chi2, p_value = accounts.likelihood_ratio(*fits)
    log_bayes_factor = accounts.log_bayes_factor(grid_sse, summary.n_people)
    needed = verdict.people_needed(fitter, summary, fits[1])
    outcome, sentence = verdict.judge(p_value, summary.n_people, needed)
    whole = np.arange(scores.n_items + 1)
    curves = pd.DataFrame(
        {name: fitter.curve(whole.astype(float), fit.point) for name, fit in zip(NAMES, fits, strict=True)},
        index=pd.Index(whole, name="score"),
    )
    cautions = _cautions(fits, MAX_PRIOR_MEAN if method == "continuous" else 1.0) + verdict.lack_of_fit(
        summary, fits[1]
    )
    return Comparison(
        title=f"Two accounts of {summary.n_people:,} people's estimates",
        table=_table(fits),
        notes=[
            f"χ²(1) = {chi2:.2f}, {state_p(p_value)}; log Bayes factor {log_bayes_factor:.2f}. {sentence}",
            *cautions,
        ],
        cautions=[sentence] * (outcome == "undecided") + cautions,
        simulated=scores.simulated,
        draw=Drawing("estimates_by_score", scores.n_items, scores.table, curves),
        bayesian=fits[0],
        performance_dependent=fits[1],
        chi2=chi2,
        p_value=p_value,
        log_bayes_factor=log_bayes_factor,
        verdict=outcome,
        people_needed=needed,
        curves=curves,
        grid_sse=grid_sse,
    )
