"""Which trials belong to which fit, and which parameters each of them uses."""

import copy

import numpy as np
import pandas as pd

from toolkit.core import cells, rt_window
from toolkit.core.checks import as_names, check_columns
from toolkit.core.errors import DataError
from toolkit.core.types import Array, Columns
from toolkit.diffusion import strays
from toolkit.diffusion.conventions import NOISE
from toolkit.diffusion.likelihood import BOUND, DRIFT, GUESS, GUESS_END, NON_DECISION, PAUSE, Trials, fill_stray_chances
from toolkit.diffusion.readout import MAX_DRIFT
from toolkit.diffusion.recording import Recording

MIN_BOUND, MAX_BOUND = 0.003, 2.0
MAX_NON_DECISION = 60.0
MAX_PARAMETERS = 64
KINDS = ("bound", "non_decision", "drift")
SHARES = ("guess_share", "pause_share")
_AS_RECORDED = Recording()


class Design:
    """Trials arranged for the kernels. Every cell has the same list of parameters and uses some of them."""

    def __init__(
        self,
        table: pd.DataFrame,
        by: Columns = None,
        splits: tuple[Columns, Columns, Columns] = (None, None, None),
        recording: Recording = _AS_RECORDED,
    ) -> None:
        self.lapse = recording.lapse
        self.cell_of_row, self.keys = cells.group_codes(table, as_names(by))
        self.n_cells = int(self.cell_of_row.max()) + 1
        rt, correct = cells.seconds(table, "rt"), cells.correctness(table)
        recording.check_two_options(table, as_names(by))
        low, high = recording.windows(table)
        self.ignores_window = self.lapse is not None and recording.rt_window is None and rt_window.is_recorded(table)
        usable = ~np.isnan(rt + correct)
        for name in {name for split in splits for name in as_names(split)} & set(table.columns):
            usable &= table[name].notna().to_numpy()
        inside = (rt >= low) & (rt <= high) & (low < high)
        self.n_incomplete, self.n_outside = int((~usable).sum()), int((usable & ~inside).sum())
        rows = np.flatnonzero(usable & inside)
        if not rows.size:
            raise DataError(
                "No trial has both an outcome and a response time above 0 (and within the deadline or window)."
            )
        where = self._name_parameters(table, rows, splits)
        window, limits = pd.factorize(_as_pairs(low[rows], high[rows]), sort=True)
        self.windows = np.column_stack([limits.real, limits.imag])
        by_time = np.argsort(rt[rows])
        self._measure_cells(self.cell_of_row[rows[by_time]], rt[rows[by_time]])
        self._rt, self._correct = rt, correct
        self._arrange(rows[by_time], where[by_time], window[by_time])

    def _name_parameters(self, table: pd.DataFrame, rows: Array, splits: tuple[Columns, ...]) -> Array:
        self.names: list[str] = []
        self.levels: dict[str, dict[str, pd.Index]] = {}
        kinds, where = [], np.empty((rows.size, 3), np.int64)
        for kind, split in enumerate(splits):
            codes, keys = cells.group_codes(_take(table, rows, as_names(split)), as_names(split))
            where[:, kind] = len(self.names) + codes
            labels = cells.group_labels(keys)
            self.names += [f"{KINDS[kind]}_{label}" if keys else KINDS[kind] for label in labels]
            self.levels[KINDS[kind]] = keys
            kinds += [kind] * len(labels)
        if len(kinds) > MAX_PARAMETERS:
            raise DataError(
                f"This design has {len(kinds)} parameters; the limit is {MAX_PARAMETERS}. Bin a continuous "
                "column into a few levels (pandas.qcut), or move it to by=."
            )
        self.names += [*SHARES, "guess_end"]
        self.kinds = np.array([*kinds, GUESS, PAUSE, GUESS_END])
        self.is_stray, self.is_share = self.kinds >= GUESS, np.isin(self.kinds, (GUESS, PAUSE))
        is_reported = ~self.is_stray if self.lapse is not None else self.kinds != GUESS_END
        self.reported: list[int] = np.flatnonzero(is_reported).tolist()  # the parameters that a table shows
        return where

    def _measure_cells(self, cell: Array, rt: Array) -> None:
        """Each cell's fastest, median and slowest response. `rt` is sorted."""
        ordered, starts = rt[cells.stable_order(cell)], cells.group_starts(cell, self.n_cells)
        first, last = starts[:-1], starts[1:] - 1
        positions = np.array([first, (first + last) // 2, (first + last + 1) // 2, last])
        self.fastest, lower, upper, self.slowest = ordered[positions.clip(0, rt.size - 1)]
        self.median = (lower + upper) / 2

    def _arrange(self, rows: Array, where: Array, window: Array) -> None:
        """`rows` are in order of response time."""
        self._by_time = rows, where, window
        size, n_windows = self.kinds.size, len(self.windows)
        cell = self.cell_of_row[rows]
        # Each non-decision time's own responses, fastest first: its optima lie between them.
        timing = cell * size + where[:, NON_DECISION]
        self.sorted_rt = self._rt[rows[cells.stable_order(timing)]]
        self.sorted_starts = cells.group_starts(timing, self.n_cells * size)

        identity = ((timing * size + where[:, BOUND]) * size + where[:, DRIFT]) * n_windows + window
        segment, distinct = pd.factorize(identity, sort=True)
        order = cells.stable_order(segment)
        self.rows, self.segment_of_trial, self.cell_of_trial = rows[order], segment[order], cell[order]
        starts = cells.group_starts(segment, distinct.size)
        leaders = order[starts[:-1]]
        self.cell_of_segment, windows = cell[leaders], self.windows[window[leaders]]
        parameters = np.column_stack([where[leaders], np.tile(np.flatnonzero(self.is_stray), (leaders.size, 1))])
        self.n = np.bincount(cell, minlength=self.n_cells)
        self.n_correct = np.bincount(cell, self._correct[rows], self.n_cells)
        self.used = np.zeros((self.n_cells, size), bool)
        self.used[self.cell_of_segment[:, None], parameters] = True

        rt = self._rt[self.rows]
        if self.lapse is None:
            pause = strays.pause_density(rt, self.median[self.cell_of_trial], *windows[self.segment_of_trial].T)
            penalties = strays.SHARE_PENALTY, strays.END_PENALTY
        else:  # no guesses, and a fixed share of "pauses" spread evenly up to the slowest response
            pause, penalties = 0.5 / self.slowest[self.cell_of_trial], (0.0, 0.0)
            self.used[:, self.is_stray] = False
        sign, segments = 2 * self._correct[self.rows] - 1, cells.group_starts(self.cell_of_segment, self.n_cells)
        self.trials = Trials(rt, sign, pause, starts, parameters, windows, segments, self.median, *penalties)

    def only(self, include: Array) -> "Design":
        """The same cells and parameters with some of the table's rows, so that both designs can share points."""
        part, kept = copy.copy(self), include[self._by_time[0]]
        part._arrange(*(array[kept] for array in self._by_time))
        return part

    def to_point(self, values: Array) -> Array:
        """From parameters as people write them to the kernels' scale."""
        scaled = np.where(np.isin(self.kinds, (BOUND, DRIFT)), values / NOISE, values)
        np.sqrt(scaled, out=scaled, where=self.is_share)
        return np.log(scaled, out=scaled, where=np.isin(self.kinds, (BOUND, GUESS_END)))

    def from_point(self, points: Array) -> Array:
        values = np.exp(points, out=points.copy(), where=np.isin(self.kinds, (BOUND, GUESS_END)))
        np.square(values, out=values, where=self.is_share)
        return np.where(np.isin(self.kinds, (BOUND, DRIFT)), values * NOISE, values)

    def limits(self) -> tuple[Array, Array]:
        """Each cell's box, on the kernels' scale. A parameter that a cell does not use is fixed."""
        lowest = np.array([MIN_BOUND, 0.0, -MAX_DRIFT, strays.MIN_SHARE, strays.MIN_SHARE, strays.MIN_GUESS_END])
        highest = np.array(
            [MAX_BOUND, MAX_NON_DECISION, MAX_DRIFT, strays.MAX_SHARE, strays.MAX_SHARE, strays.MAX_GUESS_END]
        )
        fixed = np.where(self.kinds == PAUSE, np.sqrt(self.lapse or 0.0), 0.0)
        low, high = (np.where(self.used, self.to_point(limit[self.kinds]), fixed) for limit in (lowest, highest))
        return low, high

    def stray_chances(self, points: Array) -> Array:
        """Two rows: the chance that each trial, in the kernels' order, was a guess and that it was a pause."""
        chances = np.zeros((2, self.rows.size))
        fill_stray_chances(self.trials, np.ascontiguousarray(points), chances)
        return chances

    def without_guesses(self, points: Array) -> "Design":
        """Less the trials that, at these points, are more likely guesses than not."""
        keep = np.ones(self.cell_of_row.size, bool)
        keep[self.rows] = ~(self.stray_chances(points)[0] > 0.5)
        return self if keep.all() else self.only(keep)

    def notes(self) -> list[str]:
        reasons = {
            "with a missing value or a response time of 0 or less": self.n_incomplete,
            "slower than the deadline or outside the window": self.n_outside,
        }
        notes = [f"Left out: {count:,} trials {reason}." for reason, count in reasons.items() if count]
        spans = [_span(low, high) for low, high in self.windows.tolist() if low > 0 or high < np.inf]
        if spans:
            notes.append(f"The fit allows for the loss of responses {', or '.join(spans[:4])}.")
        if self.ignores_window:
            notes.append("With a fixed lapse, the fit allows for the trials' RT window only if given it as rt_window=.")
        return notes


def _as_pairs(low: Array, high: Array) -> Array:
    """Two columns as one of complex numbers, which pandas can code in one pass."""
    return np.column_stack([low, high]).view(complex).ravel()


def _take(table: pd.DataFrame, rows: Array, names: list[str]) -> pd.DataFrame:
    check_columns(table, names)
    return table if rows.size == len(table) else table[names].take(rows)


def _span(low: float, high: float) -> str:
    if high == np.inf:
        return f"faster than {low:g} s"
    return f"outside {low:g} to {high:g} s" if low else f"slower than {high:g} s"
