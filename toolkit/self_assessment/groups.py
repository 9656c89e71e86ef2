"""Do groups of people assess themselves differently?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.polynomial import chebyshev

from toolkit.core.drawing import Drawing
from toolkit.core.errors import DataError
from toolkit.core.results import Result, state_p
from toolkit.self_assessment.analysis import Analysis
from toolkit.self_assessment.least_squares import Fitter
from toolkit.self_assessment.priors import read_prior
from toolkit.self_assessment.scatter import FTest, added_terms
from toolkit.self_assessment.scores import Scores, Summary, check_scores, summarise

MAX_GROUPS = 100
_GROUP_TERMS = 3  # level, slope and bend, which are what the account's three parameters change
_PEOPLE_PER_TERM, _MAX_DEGREE = 30, 12  # of the curve that the groups share
_MAX_CELLS = 20_000  # of a group and a score


@dataclass(kw_only=True, repr=False, eq=False)
class GroupComparison(Result):
    """A row per group, and an F test of one curve for each group against one for all."""

    f: float
    p_value: float


def _banded(summary: Summary, band_width: float) -> Summary:
    """Neighbouring scores as one cell, at their mean score."""
    band = np.unique(summary.score // band_width, return_inverse=True)[1]
    count = np.bincount(band, summary.count)
    score, mean = (np.bincount(band, summary.count * values) / count for values in (summary.score, summary.mean))
    return Summary(
        score, count, mean, np.bincount(band, summary.squares + summary.count * (summary.mean - mean[band]) ** 2)
    )


def _test_of_one_curve(summaries: list[Summary], n_items: int) -> FTest:
    """The shared curve is a flexible polynomial. Were it the model's, any misfit would pass for a difference
    between groups whose scores differ."""
    if sum(summary.score.size for summary in summaries) > _MAX_CELLS:
        summaries = [_banded(summary, n_items * len(summaries) / _MAX_CELLS) for summary in summaries]
    cells = Summary(*map(np.concatenate, zip(*summaries, strict=True)))
    group = np.repeat(np.arange(len(summaries)), [summary.score.size for summary in summaries])
    spare_people = cells.n_people - _GROUP_TERMS * len(summaries)
    degree = min(_GROUP_TERMS - 1 + spare_people // _PEOPLE_PER_TERM, _MAX_DEGREE)
    shared = chebyshev.chebvander(np.interp(cells.score, [cells.score.min(), cells.score.max()], [-1, 1]), degree)
    own = [np.where(group[:, None] == k, shared[:, :_GROUP_TERMS], 0.0) for k in range(1, len(summaries))]
    return added_terms(cells, shared, np.hstack(own), n_items)


def compare_groups(scores: Scores, *, prior_sd: float = 1.0, prior: Any = None) -> GroupComparison:
    """Fit the performance-dependent account to each `group` named in `read_scores`, and test whether they differ.

    The test asks whether people with the same score give the same mean estimate in every group. Groups may differ
    in size, in their scores and in the scatter of their estimates. `prior_sd` and `prior` are as in
    `compare_accounts`, and do not affect the test.
    """
    people = check_scores(scores).people
    if people is None or "group" not in people or not 2 <= people["group"].nunique() <= MAX_GROUPS:
        raise DataError(f"Comparing needs 2 to {MAX_GROUPS} groups. Name their column: read_scores(..., group=...).")
    assumed, whole = read_prior(prior_sd, prior), np.arange(scores.n_items + 1)
    rows, curves, fitted = [], {}, []
    for group, members in people.groupby("group", observed=True, dropna=False):
        score, estimate = members[["score", "estimate"]].to_numpy(float).T
        row = {"group": group, "n": len(members), "overestimation": (estimate - score).mean()}
        fitter = Fitter(summarise(score, estimate), scores.n_items, scores.guess, assumed)
        try:
            analysis = Analysis(fitter)
        except DataError:
            rows.append({**row, "status": "too few people or scores"})
            continue
        account = analysis.account({}, with_intervals=True)
        for name, (low, high) in account.intervals.items():
            row |= {name: account.params[name], f"{name}_low": low, f"{name}_high": high}
        limited = account.on_limits()
        rows.append({**row, "status": f"on a limit: {', '.join(limited)}" if limited else "ok"})
        curves[str(group)] = fitter.curve(whole.astype(float), analysis.dependent.point)
        fitted.append(fitter.summary)
    test, note = FTest(np.nan, np.nan, np.nan), "Fewer than two groups could be fitted, so there is no test."
    if len(fitted) >= 2:
        test = _test_of_one_curve(fitted, scores.n_items)
        note = (
            "A curve for each group against one for all, allowing for unequal scatter: "
            f"F({test.df_num:.1f}, {test.df_den:.1f}) = {test.f:.2f}, {state_p(test.p_value)}."
        )
    table = pd.DataFrame(rows)
    return GroupComparison(
        title="Self-assessment by group",
        table=table[[*table.columns.drop("status"), "status"]],
        notes=[note],
        simulated=scores.simulated,
        draw=Drawing("estimates_by_score", scores.n_items, None, pd.DataFrame(curves, pd.Index(whole, name="score"))),
        f=test.f,
        p_value=test.p_value,
    )
