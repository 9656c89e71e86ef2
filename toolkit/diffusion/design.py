"""Which trials belong to which fit, and which parameters each of them uses."""

import math

import numpy as np
import pandas as pd

from toolkit.core import cells
from toolkit.core.checks import as_names, check_range
from toolkit.core.errors import DataError
from toolkit.core.types import Array, Columns
from toolkit.diffusion.conventions import NOISE
from toolkit.diffusion.likelihood import Trials, log_likelihood
from toolkit.diffusion.readout import MAX_DRIFT

LAPSE = 0.02
MIN_BOUND, MAX_BOUND = 0.003, 2.0
MAX_PARAMETERS = 64
KINDS = ("bound", "non_decision", "drift")


class Design:
    """Trials arranged for the kernels. Every cell has the same list of parameters and uses some of them.

    `include` restricts the trials but not the cells or parameters, so that two designs can share points.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        by: Columns = None,
        splits: tuple[Columns, Columns, Columns] = (None, None, None),
        lapse: float = LAPSE,
        deadline: float | None = None,
        include: Array | None = None,
    ) -> None:
        lapse = check_range("lapse", lapse, 0, 0.5)
        self.cell_of_row, self.keys = cells.group_codes(table, as_names(by))
        self.n_cells = int(self.cell_of_row.max()) + 1
        rt, correct = cells.seconds(table, "rt"), cells.correctness(table)
        deadline = math.inf if deadline is None else check_range("deadline", deadline, 0.05, 600)
        usable = ~np.isnan(rt + correct)
        for name in {name for split in splits for name in as_names(split)} & set(table.columns):
            usable &= table[name].notna().to_numpy()
        self.n_incomplete, self.n_late = int((~usable).sum()), int((rt[usable] > deadline).sum())
        rows = np.flatnonzero(usable & (rt <= deadline))
        if not rows.size:
            raise DataError("No trial has both an outcome and a response time above 0 (and within the deadline).")
        where = self._name_parameters(table, rows, splits)
        if include is not None:
            where, rows = where[include[rows]], rows[include[rows]]
        self._arrange(rows, where, rt, correct, lapse, deadline)

    def _name_parameters(self, table: pd.DataFrame, rows: Array, splits: tuple[Columns, ...]) -> Array:
        self.names: list[str] = []
        self.levels: dict[str, dict[str, pd.Index]] = {}
        kinds, where = [], np.empty((rows.size, 3), np.int64)
        used = table if rows.size == len(table) else table.take(rows)
        for kind, split in enumerate(splits):
            codes, keys = cells.group_codes(used, as_names(split))
            where[:, kind] = len(self.names) + codes
            labels = cells.group_labels(keys)
            self.names += [f"{KINDS[kind]}_{label}" if keys else KINDS[kind] for label in labels]
            self.levels[KINDS[kind]] = keys
            kinds += [kind] * len(labels)
        self.kinds = np.array(kinds)
        if len(kinds) > MAX_PARAMETERS:
            raise DataError(
                f"This design has {len(kinds)} parameters; the limit is {MAX_PARAMETERS}. Bin a continuous "
                "column into a few levels (pandas.qcut), or move it to by=."
            )
        return where

    def _arrange(self, rows: Array, where: Array, rt: Array, correct: Array, lapse: float, deadline: float) -> None:
        size = self.kinds.size
        by_time = np.argsort(rt[rows])
        rows, where = rows[by_time], where[by_time]
        cell = self.cell_of_row[rows]
        # Each non-decision time's own responses, fastest first: its optima lie between them.
        timing = cell * size + where[:, 1]
        self.sorted_rt = rt[rows[cells.stable_order(timing)]]
        self.sorted_starts = cells.group_starts(timing, self.n_cells * size)

        segment, identity = pd.factorize((timing * size + where[:, 0]) * size + where[:, 2], sort=True)
        order = cells.stable_order(segment)
        self.rows, self.segment_of_trial, self.cell_of_trial = rows[order], segment[order], cell[order]
        starts = cells.group_starts(segment, identity.size)
        self.cell_of_segment, parameters = identity // size**3, where[order[starts[:-1]]]
        self.n = np.bincount(cell, minlength=self.n_cells)
        self.n_correct = np.bincount(cell, correct[rows], self.n_cells)
        self.used = np.zeros((self.n_cells, size), bool)
        self.used[self.cell_of_segment[:, None], parameters] = True
        longest = np.zeros(self.n_cells)
        np.maximum.at(longest, self.cell_of_segment, rt[self.rows[starts[1:] - 1]])
        segments = cells.group_starts(self.cell_of_segment, self.n_cells)
        sign = 2 * correct[self.rows] - 1
        self.trials = Trials(rt[self.rows], sign, starts, parameters, segments, longest, lapse, deadline)

    def to_point(self, values: Array) -> Array:
        """From bounds, times and drifts as people write them to the kernels' scale."""
        scaled = np.where(self.kinds == 1, values, values / NOISE)
        return np.log(scaled, out=scaled, where=self.kinds == 0)

    def from_point(self, points: Array) -> Array:
        values = np.exp(points, out=points.copy(), where=self.kinds == 0)
        return np.where(self.kinds == 1, values, values * NOISE)

    def limits(self) -> tuple[Array, Array]:
        """Each cell's box, on the kernels' scale. A parameter that a cell does not use is fixed."""
        low = self.to_point(np.array([MIN_BOUND, 0.0, -MAX_DRIFT])[self.kinds])
        high = self.to_point(np.array([MAX_BOUND, 60.0, MAX_DRIFT])[self.kinds])
        return np.where(self.used, low, 0.0), np.where(self.used, high, 0.0)

    def loglik(self, cell: int, values: Array) -> float:
        size = values.size
        return log_likelihood(self.trials, cell, self.to_point(values), np.empty(size), np.empty((size, size)))

    def notes(self) -> list[str]:
        reasons = {
            "with a missing value or a response time of 0 or less": self.n_incomplete,
            "slower than the deadline": self.n_late,
        }
        return [f"Left out: {count:,} trials {reason}." for reason, count in reasons.items() if count]
