"""Which of the joint model's parameters are free, where they start, and which choices cannot be identified."""

import copy
import math

import numpy as np
import pandas as pd
from scipy import special

from toolkit.confidence.rater import MAX_DRIFT_RATIO, MAX_NOISE, literal_criteria
from toolkit.confidence.rating_likelihood import Ratings, climb
from toolkit.core import cells
from toolkit.core.checks import as_names, check_choice, check_range
from toolkit.core.errors import DataError
from toolkit.core.newton import CONVERGED, VALUE
from toolkit.core.parallel import batches, run_jobs
from toolkit.core.profile import profile_interval
from toolkit.core.types import Array, Columns
from toolkit.diffusion.conventions import NOISE
from toolkit.diffusion.design import Design
from toolkit.diffusion.likelihood import BOUND
from toolkit.diffusion.maximum_likelihood import Optima, empty_optima
from toolkit.diffusion.readout import MAX_DRIFT
from toolkit.diffusion.recording import Recording
from toolkit.diffusion.strays import MIN_SHARE, USUAL_LAPSE
from toolkit.statistics.ratings import MISSING, rating_levels, refuse_reversed

ACCOUNTS = ("none", "belief", "shift")
FREE = ("subjective_drift", "criteria", "drift_ratio", "noise")
REFERENCE_BELIEF = 0.1
_MAX_LOG_ODDS = 200.0
_MAX_SLIPS = 0.2


class JointDesign:
    """A DDM design whose trials also have ratings. Each condition has its own DDM."""

    def __init__(
        self,
        table: pd.DataFrame,
        by: Columns,
        drift_by: Columns,
        condition: str | None,
        n_ratings: int | None,
        post_decision_time: float,
        recording: Recording,
    ) -> None:
        splits = (condition, condition, as_names(condition) + as_names(drift_by))
        self.ddm = design = Design(table, by, splits, recording)
        rating = cells.numbers(table, "confidence")
        level, self.n_levels, self.notes = rating_levels(rating, design.cell_of_row, n_ratings, bins=6)
        if self.n_levels < 2:
            raise DataError("Column 'confidence' holds one rating throughout, so there is nothing to fit.")
        self.looks_reversed = refuse_reversed(rating, cells.correctness(table), design.cell_of_row)
        time = cells.seconds(table, "confidence_rt") if "confidence_rt" in table else np.full(len(table), np.nan)
        self.times_vary = np.unique(time[~np.isnan(time)]).size > 1
        if np.isnan(time).all():
            time = np.full(len(table), check_range("post_decision_time", post_decision_time, 0.001, 60))
            self.notes.append(f"With no confidence RTs, post-decision time is taken as {post_decision_time:g} s.")
        self._level, self._time = np.where(np.isnan(time), MISSING, level), time
        if unrated := int((self._level[design.rows] == MISSING).sum()):
            self.notes.append(f"{unrated:,} trials lack a rating or its time, and inform the DDM only.")
        self.conditions = cells.group_labels(design.levels["bound"])
        self.first, n_conditions = design.kinds.size, len(self.conditions)
        self.scales = slice(self.first, self.first + n_conditions)
        self.shifts = slice(self.scales.stop, self.scales.stop + n_conditions)
        self.ratio, self.variance, self.slips, self.lowest = range(self.shifts.stop, self.shifts.stop + 4)
        self.size = self.lowest + self.n_levels - 1

    def only(self, include: Array) -> "JointDesign":
        """The same cells and parameters with some of the table's rows."""
        part = copy.copy(self)
        part.ddm = self.ddm.only(include)
        return part

    def check_free(self, free: Columns, account: str) -> list[str]:
        """The parameters to fit. Combinations that the data could never tell apart are refused."""
        check_choice("account", account, ACCOUNTS)
        names = ["criteria", "drift_ratio", *["noise"] * self.times_vary] if free is None else as_names(free)
        for name in names:
            check_choice("Each name in free", name, FREE)
        if account != "none" and len(self.conditions) < 2:
            raise ValueError(f"account={account!r} needs condition= to name a column with two or more levels.")
        refusals = {
            "subjective_drift and criteria: multiplying both by any number gives the same ratings. Free one of them": (
                {"subjective_drift", "criteria"} <= set(names)
            ),
            "subjective_drift from two ratings: their one fixed criterion is at even odds, whatever the belief": (
                self.n_levels == 2 and "criteria" not in names and ("subjective_drift" in names or account == "belief")
            ),
            "noise with free criteria unless confidence RTs vary: it then only rescales the criteria": (
                {"noise", "criteria"} <= set(names) and not self.times_vary
            ),
        }
        for reason, applies in refusals.items():
            if applies:
                raise ValueError(f"Cannot identify {reason}.")
        return names

    def ratings_for(self, account: str, ddm: Optima, effects: Array | None = None) -> Ratings:
        """Outside the belief account, all conditions use the first one's subjective drift.

        Which responses were strays is judged once, by the DDM's own fit.
        """
        rows, design = self.ddm.rows, self.ddm
        stray = design.stray_chances(ddm.points).sum(axis=0) if design.lapse is None else np.zeros(rows.size)
        condition = design.trials.segment_parameters[:, BOUND].copy()  # there is one bound per condition
        effects = np.zeros((design.n_cells, len(self.conditions), 2)) if effects is None else effects
        sizes = self.first, len(self.conditions), self.n_levels
        return Ratings(self._level[rows], self._time[rows], stray, condition, effects, *sizes, account == "belief")

    def _rows(self, cell: int) -> Array:
        """Of the table."""
        first, last = self.ddm.trials.segment_starts[self.ddm.trials.cell_segments[cell : cell + 2]]
        return self.ddm.rows[first:last]

    def rating_counts(self, cell: int) -> Array:
        level = self._level[self._rows(cell)]
        return np.bincount(level[level != MISSING], minlength=self.n_levels)

    def _box(self, cell: int, ddm: Optima, free: list[str], account: str) -> tuple[Array, Array, Array]:
        """The start, and limits that equal it wherever a parameter is fixed."""
        box = np.zeros((3, self.size))
        box[:, : self.first] = ddm.points[cell], ddm.low[cell], ddm.high[cell]
        box[:, self.scales] = np.log(2 * REFERENCE_BELIEF / NOISE)
        box[:, self.ratio] = (1, -MAX_DRIFT_RATIO, MAX_DRIFT_RATIO) if "drift_ratio" in free else 1
        box[:, self.variance] = (0.3, 0, (MAX_NOISE / NOISE) ** 2) if "noise" in free else 0
        lapse = self.ddm.lapse
        box[:, self.slips] = np.sqrt([USUAL_LAPSE, MIN_SHARE, _MAX_SLIPS]) if lapse is None else math.sqrt(lapse)
        box[:, self.lowest :] = np.diff(literal_criteria(self.n_levels), prepend=0)
        present = np.flatnonzero(self.ddm.used[cell, : len(self.conditions)])
        if "criteria" in free:
            counts = self.rating_counts(cell) + 0.5
            z = special.ndtri(counts.cumsum()[:-1] / counts.sum())
            time = np.nanmedian(self._time[self._rows(cell)])
            evidence = (
                np.exp(ddm.points[cell, present]).mean() + 0.5 * time + z * np.sqrt(time + 0.1 + box[0, self.variance])
            )
            box[0, self.lowest :] = np.diff(evidence * 2 * REFERENCE_BELIEF / NOISE, prepend=0)
            box[1:, self.lowest :] = [[0.0], [_MAX_LOG_ODDS]]
            box[1, self.lowest] = -_MAX_LOG_ODDS
        beliefs = present if account == "belief" else np.array([0])
        varied = beliefs if "subjective_drift" in free else beliefs[1:]
        box[1:, self.first + varied] = np.log(2 * np.array([[1e-4], [MAX_DRIFT]]) / NOISE)
        if account == "shift":
            box[1:, self.shifts.start + present[1:]] = [[-_MAX_LOG_ODDS], [_MAX_LOG_ODDS]]
        return box[0], box[1], box[2]

    def maximise(
        self,
        ddm: Optima,
        fittable: Array,
        free: list[str],
        account: str,
        threads: int | None,
        effects: Array | None = None,
    ) -> Optima:
        """From the DDM's best optimum, fit the rating parameters, and then everything together.

        `effects` are differences between the conditions that are given, not fitted: see `Ratings`.
        """
        n_cells = self.ddm.n_cells
        optima = empty_optima(*np.zeros((2, n_cells, self.size)))
        points, low, high = optima[:3]
        ratings = self.ratings_for(account, ddm, effects)

        def fit(batch: range) -> None:
            for cell in (cell for cell in batch if fittable[cell]):
                start, low[cell], high[cell] = self._box(cell, ddm, free, account)
                held = np.arange(self.size) < self.first
                search = climb(self.ddm.trials, ratings, cell, start, *np.where(held, start, (low[cell], high[cell])))
                search = climb(self.ddm.trials, ratings, cell, search.best, low[cell], high[cell])
                points[cell], optima.hessians[cell] = search.best, search.best_hessian
                optima.loglik[cell], optima.converged[cell] = search.state[VALUE], search.state[CONVERGED]

        run_jobs(fit, batches(n_cells, 4), "Fitting ratings", threads=threads)
        return optima

    def changed_by(self, account: str) -> slice:
        """Where in a point each condition's own parameter is."""
        return self.scales if account == "belief" else self.shifts

    def profile(self, optima: Optima, ratings: Ratings, cell: int, position: int) -> tuple[float, float]:
        """One parameter's 95% profile interval."""
        low, high = optima.low[cell].copy(), optima.high[cell].copy()
        limits = low[position], high[position]

        def loss(value: float) -> float:
            low[position] = high[position] = value
            search = climb(self.ddm.trials, ratings, cell, optima.points[cell], low, high)
            return (optima.loglik[cell] - search.state[VALUE]) / 1.9207  # half of χ²(1) at 95%

        return profile_interval(optima.points[cell, position], limits, loss)
