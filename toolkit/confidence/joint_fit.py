"""Fitting choices, response times and ratings together: this project's extension."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from toolkit.confidence.joint_design import REFERENCE_BELIEF, JointDesign
from toolkit.core import people
from toolkit.core.cells import keyed_table
from toolkit.core.checks import as_names
from toolkit.core.drawing import Drawing
from toolkit.core.results import Result, is_simulated, marked
from toolkit.core.rt_window import Window
from toolkit.core.types import Array, Columns
from toolkit.diffusion.conventions import CONVENTION, NOISE
from toolkit.diffusion.fit import MANY_STRAYS, has_many_strays, reasons_not_to_fit, status_notes
from toolkit.diffusion.maximum_likelihood import Optima, maximise
from toolkit.diffusion.recording import Recording
from toolkit.statistics.ratings import REVERSED_STATUS

POST_DECISION_TIME = 0.3
_TRIM = 0.2  # in real data, some people's rating parameters run to a limit and would swamp a plain mean
_LOOSE = 0.2  # a larger standard error, on the kernel's scale, is too far from a parabola for Wald


@dataclass(kw_only=True, repr=False, eq=False)
class ConfidenceFit(Result):
    """A row per cell. A cell of several people has their trimmed means, and `by_participant` their own fits."""

    find_intervals: Callable[[], pd.DataFrame]
    rating_parameters: list[str]
    keys: list[str]
    by_participant: pd.DataFrame | None

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """95% intervals of the free parameters other than criteria: Wald's, or a profile's where that is flat.

        Means across people have t intervals.
        """
        return marked(self.find_intervals(), self.simulated)

    def _shown(self) -> pd.DataFrame:
        return self.table[[*self.keys, *self.rating_parameters, "loglik", "n", "status"]]


def refusals(design: JointDesign) -> Array:
    reasons = reasons_not_to_fit(design.ddm)
    for cell in np.flatnonzero(reasons == "").tolist():
        counts = design.rating_counts(cell)
        if counts.sum() < 2 * design.n_levels or (counts > 0).sum() < 2:
            reasons[cell] = "too few ratings" if counts.sum() < 2 * design.n_levels else "one rating throughout"
    reasons[design.looks_reversed] = REVERSED_STATUS
    return reasons


def _natural(design: JointDesign, points: Array) -> Array:
    values = points.copy()
    values[:, : design.first] = design.ddm.from_point(points[:, : design.first])
    values[:, design.scales] = np.exp(points[:, design.scales]) * NOISE / 2
    values[:, design.variance] = np.sqrt(points[:, design.variance]) * NOISE
    values[:, design.slips] = points[:, design.slips] ** 2
    values[:, design.lowest :] = points[:, design.lowest :].cumsum(axis=1)
    return values


def _names(design: JointDesign, account: str) -> dict[int, str]:
    """The positions in a point that mean something under this account."""
    names = {k: design.ddm.names[k] for k in design.ddm.reported}
    for k, condition in enumerate(design.conditions if account == "belief" else [""]):
        names[design.scales.start + k] = f"subjective_drift_{condition}" if condition else "subjective_drift"
    for k, condition in enumerate(design.conditions if account == "shift" else []):
        names[design.shifts.start + k] = f"shift_{condition}"
    names |= {design.ratio: "drift_ratio", design.variance: "noise"}
    if design.ddm.lapse is None:
        names[design.slips] = "slip_share"
    return names | {design.lowest + k: f"criterion_{k + 1}" for k in range(design.n_levels - 1)}


def _of_interest(design: JointDesign, optima: Optima) -> Array:
    """For each cell, its free parameters other than the strays, the slips and the criteria."""
    wanted = optima.low < optima.high
    wanted[:, : design.first] &= ~design.ddm.is_stray
    wanted[:, design.slips :] = False
    return wanted


def _statuses(design: JointDesign, optima: Optima, se: Array, names: dict[int, str], reasons: Array) -> Array:
    """A noise of 0 sits on its limit by right."""
    doubtful = _of_interest(design, optima) & np.isnan(se)
    doubtful[:, design.variance] &= optima.points[:, design.variance] > 0
    status = np.full(design.ddm.n_cells, "ok", object)
    for cell in np.flatnonzero(doubtful.any(axis=1)):
        listed = ", ".join(names[k] for k in np.flatnonzero(doubtful[cell]).tolist())
        status[cell] = f"on a limit or not identified: {listed}"
    status[has_many_strays(design.ddm, optima.points[:, : design.first])] = MANY_STRAYS
    status[~optima.converged] = "did not converge"
    return np.where(reasons == "", status, reasons)


def _estimates(design: JointDesign, ddm: Optima, optima: Optima, se: Array, account: str) -> pd.DataFrame:
    free, ratings = _of_interest(design, optima), design.ratings_for(account, ddm)
    low, high = optima.wald_interval(se)
    loose = ~(se < _LOOSE) & (np.arange(design.size) >= design.first)
    for cell, position in np.argwhere(free & loose):
        low[cell, position], high[cell, position] = design.profile(optima, ratings, cell, position)
    cell, position = np.nonzero(free)
    columns, names = {name: key[cell] for name, key in design.ddm.keys.items()}, _names(design, account)
    columns["parameter"] = [names[k] for k in position.tolist()]
    for name, points in {"estimate": optima.points, "low": low, "high": high}.items():
        columns[name] = _natural(design, points)[cell, position]
    return pd.DataFrame(columns)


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
    deadline: float | None = None,
    rt_window: Window | None = None,
    lapse: float | None = None,
    pool: bool = False,
    right_against_wrong: bool = False,
    threads: int | None = None,
) -> ConfidenceFit:
    """Fit a `Rater` to `rt`, `correct`, `confidence` and, if present, `confidence_rt`.

    Parameters
    ----------
    by, drift_by, deadline, rt_window, pool, right_against_wrong : as in `fit_ddm`.
    condition : a column whose levels each get their own DDM, and share one way of using the scale.
    account : what else a condition changes: the "belief" (the default), a "shift" of all criteria, or "none".
    free : any of "criteria", "subjective_drift", "drift_ratio" and "noise"; by default all that can be
        fitted beside the criteria. Otherwise the criteria are literal, the first condition's subjective
        drift is 0.1, the ratio is 1 and the noise 0. A combination that cannot be identified is refused.
    n_ratings : declares whole ratings from 1 to this. Default: the scale found.
    post_decision_time : seconds, used where there are no confidence RTs.
    lapse : as in `fit_ddm`. It also fixes the share of random ratings, which is otherwise fitted as `slip_share`.
    """
    account = account or ("belief" if condition else "none")
    by, recording = as_names(by), Recording(lapse, deadline, rt_window, right_against_wrong)
    units = people.units(trials, by, pool or people.PERSON in [condition, *as_names(drift_by)])
    design = JointDesign(trials, units, drift_by, condition, n_ratings, post_decision_time, recording)
    free = design.check_free(free, account)
    reasons = refusals(design)
    ddm = maximise(design.ddm, reasons == "", threads)
    optima = design.maximise(ddm, reasons == "", free, account, threads)
    se = optima.standard_errors()
    names, values = _names(design, account), _natural(design, optima.points)
    values[reasons != ""] = np.nan
    values[:, : design.first][~design.ddm.used] = np.nan
    if account != "none":
        values[:, design.changed_by(account)][~design.ddm.used[:, : len(design.conditions)]] = np.nan
    loglik, size = np.where(reasons == "", optima.loglik, np.nan), (optima.low < optima.high).sum(axis=1)
    status = _statuses(design, optima, se, names, reasons)
    columns = {name: values[:, k] for k, name in names.items()}
    totals = {"loglik": loglik, "aic": 2 * size - 2 * loglik, "n": design.ddm.n}
    table, by_participant = keyed_table(design.ddm.keys, {**columns, **totals, "status": status}), None
    notes, simulated = [CONVENTION], is_simulated(trials)
    if "subjective_drift" not in free:
        notes.append(
            f"Subjective drift is fixed at {REFERENCE_BELIEF} in the first condition; only ratios to it mean anything."
        )
    notes += [*design.ddm.notes(), *design.notes, *status_notes(status)]
    shown = [name for k, name in names.items() if design.first <= k < design.slips]
    draw = Drawing("spreads", table[shown])
    find_intervals = partial(_estimates, design, ddm, optima, se, account)
    if units != by:
        of_interest = [names[k] for k in np.flatnonzero(_of_interest(design, optima).any(axis=0)).tolist()]
        find_intervals = partial(people.mean_estimates, table, by, of_interest, _TRIM)
        table, by_participant = (
            people.group_table(table, by, list(columns), list(totals), _TRIM),
            marked(table, simulated),
        )
        notes.append(people.SUMMARY_NOTE)
        notes.append(f"The means leave out the highest and the lowest {_TRIM:.0%} of people, as a few fits run wild.")
    return ConfidenceFit(
        title="Joint fit of choice, RT and rating",
        table=table,
        notes=notes,
        simulated=simulated,
        draw=draw,
        find_intervals=find_intervals,
        rating_parameters=shown,
        keys=by,
        by_participant=by_participant,
    )
