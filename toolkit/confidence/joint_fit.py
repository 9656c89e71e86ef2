"""Fitting choices, response times and ratings together: this project's extension."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from toolkit.confidence.joint_design import REFERENCE_BELIEF, JointDesign
from toolkit.core.cells import keyed_table
from toolkit.core.drawing import Drawing
from toolkit.core.results import Result, is_simulated
from toolkit.core.types import Array, Columns
from toolkit.diffusion.conventions import CONVENTION, NOISE
from toolkit.diffusion.fit import reasons_not_to_fit, status_notes
from toolkit.diffusion.maximum_likelihood import Optima, maximise

POST_DECISION_TIME = 0.3
_LOOSE = 0.2  # a larger standard error, on the kernel's scale, is too far from a parabola for Wald


@dataclass(kw_only=True, repr=False, eq=False)
class ConfidenceFit(Result):
    """A row per cell."""

    find_intervals: Callable[[], pd.DataFrame]
    rating_parameters: list[str]
    keys: list[str]

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """95% intervals of the free parameters other than criteria: Wald's, or a profile's where that is flat."""
        return self.find_intervals()

    def _shown(self) -> pd.DataFrame:
        return self.table[[*self.keys, *self.rating_parameters, "loglik", "n", "status"]]


def refusals(design: JointDesign) -> Array:
    reasons = reasons_not_to_fit(design.ddm)
    for cell in np.flatnonzero(reasons == "").tolist():
        counts = design.rating_counts(cell)
        if counts.sum() < 2 * design.n_levels or (counts > 0).sum() < 2:
            reasons[cell] = "too few ratings" if counts.sum() < 2 * design.n_levels else "one rating throughout"
    return reasons


def _natural(design: JointDesign, points: Array) -> Array:
    values = points.copy()
    values[:, : design.first] = design.ddm.from_point(points[:, : design.first])
    values[:, design.scales] = np.exp(points[:, design.scales]) * NOISE / 2
    values[:, design.variance] = np.sqrt(points[:, design.variance]) * NOISE
    values[:, design.lowest :] = points[:, design.lowest :].cumsum(axis=1)
    return values


def _names(design: JointDesign, account: str) -> dict[int, str]:
    """The positions in a point that mean something under this account."""
    names = dict(enumerate(design.ddm.names))
    for k, condition in enumerate(design.conditions if account == "belief" else [""]):
        names[design.scales.start + k] = f"subjective_drift_{condition}" if condition else "subjective_drift"
    for k, condition in enumerate(design.conditions if account == "shift" else []):
        names[design.shifts.start + k] = f"shift_{condition}"
    names |= {design.ratio: "drift_ratio", design.variance: "noise"}
    return names | {design.lowest + k: f"criterion_{k + 1}" for k in range(design.n_levels - 1)}


def _statuses(design: JointDesign, optima: Optima, se: Array, names: dict[int, str], reasons: Array) -> Array:
    """Criteria of unused ratings, and a noise of 0, sit on their limits by right."""
    doubtful = (optima.low < optima.high) & np.isnan(se)
    doubtful[:, design.lowest :] = False
    doubtful[:, design.variance] &= optima.points[:, design.variance] > 0
    status = np.full(design.ddm.n_cells, "ok", object)
    for cell in np.flatnonzero(doubtful.any(axis=1)):
        listed = ", ".join(names[k] for k in np.flatnonzero(doubtful[cell]).tolist())
        status[cell] = f"on a limit or not identified: {listed}"
    status[~optima.converged] = "did not converge"
    return np.where(reasons == "", status, reasons)


def _estimates(design: JointDesign, optima: Optima, se: Array, account: str, simulated: bool) -> pd.DataFrame:
    free = (optima.low < optima.high)[:, : design.lowest]
    low, high = optima.wald_interval(se)
    loose = ~(se[:, : design.lowest] < _LOOSE) & (np.arange(design.lowest) >= design.first)
    for cell, position in np.argwhere(free & loose):
        low[cell, position], high[cell, position] = design.profile(optima, cell, position, account)
    cell, position = np.nonzero(free)
    columns, names = {name: key[cell] for name, key in design.ddm.keys.items()}, _names(design, account)
    columns["parameter"] = [names[k] for k in position.tolist()]
    for name, points in {"estimate": optima.points, "low": low, "high": high}.items():
        columns[name] = _natural(design, points)[cell, position]
    return pd.DataFrame(columns | ({"simulated": True} if simulated else {}))


def fit_confidence(
    trials: pd.DataFrame,
    by: Columns = None,
    *,
    drift_by: Columns = None,
    condition: str | None = None,
    account: str | None = None,
    free: Columns = None,
    n_ratings: int | None = None,
    post_decision_time: float = POST_DECISION_TIME,
    threads: int | None = None,
) -> ConfidenceFit:
    """Fit a `Rater` to `rt`, `correct`, `confidence` and, if present, `confidence_rt`.

    Parameters
    ----------
    by, drift_by : as in `fit_ddm`.
    condition : a column whose levels each get their own DDM, and share one way of using the scale.
    account : what else a condition changes: the "belief" (the default), a "shift" of all criteria, or "none".
    free : any of "criteria", "subjective_drift", "drift_ratio" and "noise"; by default all that can be
        fitted beside the criteria. Otherwise the criteria are literal, the first condition's subjective
        drift is 0.1, the ratio is 1 and the noise 0. A combination that cannot be identified is refused.
    n_ratings : declares whole ratings from 1 to this. Default: the scale found.
    post_decision_time : seconds, used where there are no confidence RTs.
    """
    account = account or ("belief" if condition else "none")
    design = JointDesign(trials, by, drift_by, condition, n_ratings, post_decision_time)
    free = design.check_free(free, account)
    reasons = refusals(design)
    optima = design.maximise(maximise(design.ddm, reasons == "", threads), reasons == "", free, account, threads)
    se = optima.standard_errors()
    names, values = _names(design, account), _natural(design, optima.points)
    values[reasons != ""] = np.nan
    values[:, : design.first][~design.ddm.used] = np.nan
    if account != "none":
        values[:, design.scales if account == "belief" else design.shifts][
            ~design.ddm.used[:, : len(design.conditions)]
        ] = np.nan
    loglik, size = np.where(reasons == "", optima.loglik, np.nan), (optima.low < optima.high).sum(axis=1)
    status = _statuses(design, optima, se, names, reasons)
    columns = {name: values[:, k] for k, name in names.items()}
    table = keyed_table(
        design.ddm.keys,
        {**columns, "loglik": loglik, "aic": 2 * size - 2 * loglik, "n": design.ddm.n, "status": status},
    )
    anchor = f"Subjective drift is fixed at {REFERENCE_BELIEF} in the first condition; only ratios to it mean anything."
    simulated = is_simulated(trials)
    shown = [name for k, name in names.items() if design.first <= k < design.lowest]
    return ConfidenceFit(
        title="Joint fit of choice, RT and rating",
        table=table,
        notes=[
            CONVENTION,
            *[anchor] * ("subjective_drift" not in free),
            *design.ddm.notes(),
            *design.notes,
            *status_notes(status),
        ],
        simulated=simulated,
        draw=Drawing("spreads", table[shown]),
        find_intervals=partial(_estimates, design, optima, se, account, simulated),
        rating_parameters=shown,
        keys=list(design.ddm.keys),
    )
