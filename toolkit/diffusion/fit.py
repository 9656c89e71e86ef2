"""Fitting the DDM to many cells of trials at once."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from toolkit import charts
from toolkit.core.cells import keyed_table
from toolkit.core.checks import check_choice, check_count
from toolkit.core.drawing import Drawing
from toolkit.core.results import Result, is_simulated
from toolkit.core.types import Array, Columns, Seed
from toolkit.diffusion.conventions import CONVENTION, NOISE
from toolkit.diffusion.design import LAPSE, Design
from toolkit.diffusion.maximum_likelihood import Optima, maximise
from toolkit.diffusion.predictive import predictive_table
from toolkit.diffusion.quantile_fit import evolve

MIN_TRIALS = 10
_MAX_FAST_SHARE = 0.2


@dataclass(kw_only=True, repr=False, eq=False)
class DDMFit(Result):
    """A row per cell. `n_fast` counts responses faster than the non-decision time, which are lapses."""

    design: Design
    optima: Optima
    values: Array  # the table's parameters as one array

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """A row per cell and parameter, with its standard error and 95% Wald interval."""
        return estimates_table(self.design, self.optima, self.values, self.simulated)

    @property
    def aic(self) -> float:
        """Summed over cells. Compare only fits to the same trials with the same `by`."""
        return float(self.table["aic"].sum())

    @property
    def bic(self) -> float:
        return float(self.table["bic"].sum())

    def predictive(self) -> Result:
        """Accuracy and RT quantiles, observed against fitted."""
        table = predictive_table(self.design, self.values)
        draw = Drawing("observed_against_fitted", table)
        return Result(title="Observed against fitted", table=table, simulated=self.simulated, draw=draw)

    def _shown(self) -> pd.DataFrame:
        return super()._shown().drop(columns=["aic", "bic"])


def estimates_table(design: Design, optima: Optima, values: Array, simulated: bool) -> pd.DataFrame:
    se = optima.standard_errors()
    se[np.isnan(values)] = np.nan
    low, high = map(design.from_point, optima.wald_interval(se))
    se = se * np.choose(design.kinds, [values, 1.0, NOISE])
    cell, parameter = np.nonzero(design.used)
    columns = {name: key[cell] for name, key in design.keys.items()}
    columns["parameter"] = np.array(design.names)[parameter]
    for name, array in {"estimate": values, "se": se, "low": low, "high": high}.items():
        columns[name] = array[cell, parameter]
    return pd.DataFrame(columns | ({"simulated": True} if simulated else {}))


def reasons_not_to_fit(design: Design) -> Array:
    """For each cell, why it cannot be fitted, or an empty string."""
    fastest = np.full(design.n_cells, np.inf)
    np.minimum.at(fastest, design.cell_of_segment, design.trials.rt[design.trials.segment_starts[:-1]])
    too_few = design.n < np.maximum(MIN_TRIALS, 2 * design.used.sum(axis=1))
    constant = design.trials.longest - fastest < 1e-6
    return np.where(too_few, "too few trials", np.where(constant, "all response times are equal", "")).astype(object)


def count_fast(design: Design, points: Array) -> Array:
    timing = design.trials.segment_parameters[design.segment_of_trial, 1]
    fast = design.trials.rt <= points[design.cell_of_trial, timing]
    return np.bincount(design.cell_of_trial[fast], minlength=design.n_cells)


def statuses(design: Design, optima: Optima, refusals: Array, n_fast: Array) -> Array:
    """Later lines take precedence."""
    status = np.full(design.n_cells, "ok", object)
    status[n_fast > _MAX_FAST_SHARE * design.n] = "over 20% of responses are faster than the non-decision time"
    limited = design.used & ((optima.points <= optima.low) | (optima.points >= optima.high))
    for cell in np.flatnonzero(limited.any(axis=1)):
        status[cell] = f"on a limit: {', '.join(np.array(design.names)[limited[cell]])}"
    status[design.n_correct == design.n] = "no errors: bound and drift are poorly identified"
    status[design.n_correct == 0] = "no correct responses: bound and drift are poorly identified"
    status[~optima.converged] = "did not converge"
    status[~np.isfinite(optima.loglik)] = "no parameters give these trials any likelihood"
    return np.where(refusals == "", status, refusals)


def status_notes(status: Array) -> list[str]:
    troubled = int((status != "ok").sum())
    return [f"{troubled:,} of {status.size:,} fits need a look: see status."] if troubled else []


def fit_ddm(
    trials: pd.DataFrame,
    by: Columns = None,
    *,
    drift_by: Columns = None,
    bound_by: Columns = None,
    non_decision_by: Columns = None,
    deadline: float | None = None,
    lapse: float = LAPSE,
    method: str = "likelihood",
    walks: int | None = None,
    seed: Seed = None,
    threads: int | None = None,
) -> DDMFit:
    """Fit the DDM to the `rt` and `correct` columns. Bounds at ±bound, σ = 0.1, seconds.

    Parameters
    ----------
    by : columns whose combinations are fitted separately. Without it, all trials are one cell.
    drift_by, bound_by, non_decision_by : columns across which that parameter is split within a cell.
    deadline : the time after which responses were not recorded. The density is truncated there.
    lapse : the share of responses taken to be random guesses at a random time.
    method : "likelihood", or the paper's "quantiles", which has no standard errors and takes a `seed`.
    walks : with "quantiles", predict from this many random walks (the paper: 5,000), not exactly.
    threads : how many cells to fit at once. The default is one per core; results do not depend on it.
    """
    check_choice("method", method, ("likelihood", "quantiles"))
    if (walks if method == "likelihood" else deadline) is not None:
        raise ValueError("walks needs method='quantiles', and deadline needs method='likelihood'.")
    design = Design(trials, by, (bound_by, non_decision_by, drift_by), lapse, deadline)
    refusals = reasons_not_to_fit(design)
    extra = {}
    if method == "likelihood":
        optima = maximise(design, refusals == "", threads)
    else:
        n_walks = 0 if walks is None else check_count("walks", walks, 10, 100_000)
        optima, extra["sse"] = evolve(design, refusals == "", n_walks, seed, threads)
    fitted = np.isfinite(optima.loglik)
    values = np.where(design.used & fitted[:, None], design.from_point(optima.points), np.nan)
    loglik, size = np.where(fitted, optima.loglik, np.nan), design.used.sum(axis=1)
    n_fast = count_fast(design, optima.points)
    status = statuses(design, optima, refusals, n_fast)
    columns = {
        **dict(zip(design.names, values.T, strict=True)),
        **extra,
        "loglik": loglik,
        "aic": 2 * size - 2 * loglik,
        "bic": size * np.log(np.maximum(design.n, 1)) - 2 * loglik,
        "n": design.n,
        "n_fast": n_fast,
        "status": status,
    }
    return DDMFit(
        title="DDM fit",
        table=keyed_table(design.keys, columns),
        notes=[CONVENTION, *design.notes(), *status_notes(status)],
        simulated=is_simulated(trials),
        draw=partial(_draw_checks, design, values),
        design=design,
        optima=optima,
        values=values,
    )


def _draw_checks(design: Design, values: Array) -> object:
    return charts.observed_against_fitted(predictive_table(design, values))
