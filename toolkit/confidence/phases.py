"""Each participant and condition's training and test phase, with a DDM fitted to both."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from toolkit.confidence.feedback import Feedback, outcome_slope, summarise
from toolkit.confidence.protocol import PHASES
from toolkit.core import cells
from toolkit.core.checks import as_names, check_columns
from toolkit.core.errors import DataError
from toolkit.core.types import Array, Columns
from toolkit.diffusion.fit import fit_ddm
from toolkit.diffusion.likelihood import BOUND, DRIFT
from toolkit.diffusion.post_decision import Evidence, final_evidence
from toolkit.diffusion.recording import Recording


class Phase(NamedTuple):
    rows: Array
    bound: float
    drifts: Array  # of the difficulty levels that occur
    levels: Array  # their positions among all levels
    status: str


class Cell(NamedTuple):
    training: Phase
    test: Phase
    times: Array  # the test phase's confidence RTs
    feedback: Feedback

    def evidence(self, phase: Phase) -> Evidence:
        return final_evidence(phase.bound, phase.drifts, self.times)

    @property
    def status(self) -> str:
        phases = {"training": self.training, "test": self.test}
        return "; ".join(f"{name}: {phase.status}" for name, phase in phases.items() if phase.status != "ok") or "ok"


def _phase_codes(trials: pd.DataFrame, names: Sequence[Any] | None) -> Array:
    """0 for training, 1 for the test, and −1 for a phase that `names` leaves out."""
    if names is not None and (isinstance(names, str) or len(names) != 2):
        raise ValueError(f"phases must name the training and then the test phase, such as {PHASES}; got {names!r}.")
    wanted = [str(name).casefold() for name in (PHASES if names is None else names)]
    codes, keys = cells.group_codes(trials, ["phase"])
    found = [label.casefold() for label in cells.group_labels(keys)]
    if not set(wanted) <= set(found) or (names is None and len(set(found)) > 2):
        raise DataError(
            f"Column 'phase' holds {', '.join(map(repr, keys['phase'][:6]))}, where {wanted[0]!r} and {wanted[1]!r} "
            "were expected. Name the training and the test phase with phases=(..., ...)."
        )
    return np.array([wanted.index(label) if label in wanted else -1 for label in found])[codes]


def _training_feedback(trials: pd.DataFrame, is_training: Array) -> Array:
    feedback = np.where(is_training, cells.numbers(trials, "feedback"), np.nan)
    if ((feedback < 0) | (feedback > 1)).any():
        raise DataError(
            f"Column 'feedback' must be from 0 to 1, but runs from {np.nanmin(feedback):g} to {np.nanmax(feedback):g}. "
            "If it is a percentage correct or a chance of being right, divide by 100. "
            "If it is a percentile p among other people, map it to 0.5 + p / 200."
        )
    return feedback


class Phases:
    """`cells` holds a Cell for each row of `keys`, or the reason why there is none.

    `trials` are those in either phase, and arrays such as `feedback` and `level` have an entry for each.
    """

    def __init__(
        self,
        trials: pd.DataFrame,
        by: Columns,
        drift_by: Columns,
        names: Sequence[Any] | None,
        recording: Recording,
        threads: int | None,
    ) -> None:
        check_columns(trials, ["phase", "feedback", "confidence_rt"])
        if drift_by == "difficulty" and "difficulty" not in trials:
            drift_by = None  # the default applies only where there are levels
        phase = _phase_codes(trials, names)
        self.notes = []
        if (phase < 0).any():
            self.notes.append(f"Left out: {(phase < 0).sum():,} trials in other phases.")
            trials, phase = trials[phase >= 0], phase[phase >= 0]
        self.trials, self.correct = trials, cells.correctness(trials)
        self.feedback, self.times = _training_feedback(trials, phase == 0), cells.seconds(trials, "confidence_rt")
        self.spread = cells.numbers(trials, "feedback_spread") if "feedback_spread" in trials else 0 * self.correct
        self.cell_of_row, self.keys = cells.group_codes(trials, as_names(by))
        self.block = self._blocks(trials)
        part = 2 * self.cell_of_row + phase
        options = {"drift_by": drift_by, "pool": True, "threads": threads, **asdict(recording)}
        fit = fit_ddm(trials.assign(_part=part), "_part", **options)
        design, is_drift = fit.design, fit.design.kinds == DRIFT
        self.notes += design.notes()
        self.levels, self.n_levels, self.level = design.levels["drift"], int(is_drift.sum()), np.full(len(trials), -1)
        self.level[design.rows] = design.trials.segment_parameters[design.segment_of_trial, DRIFT] - is_drift.argmax()
        self._is_told = ~np.isnan(self.feedback + self.correct)
        told = np.flatnonzero(self._is_told)
        self._usual_slope = outcome_slope(self.feedback[told], self.correct[told], self.block[told])
        phases = {}
        for key, own, values, status in zip(
            design.keys["_part"], cells.group_rows(design.cell_of_row), fit.values, fit.table["status"], strict=True
        ):
            levels = np.flatnonzero(~np.isnan(values[is_drift]))
            phases[key] = Phase(own, values[BOUND], values[is_drift][levels], levels, status)
        self.cells = [self._cell(phases.get(2 * k), phases.get(2 * k + 1)) for k in range(self.cell_of_row.max() + 1)]

    def _blocks(self, trials: pd.DataFrame) -> Array:
        """A number for each cell's block. Without blocks, or where each trial is its own, a cell is one block."""
        if "block" not in trials:
            return self.cell_of_row
        block = cells.crossed(self.cell_of_row, cells.group_codes(trials, ["block"])[0])
        told = block[~np.isnan(self.feedback)]
        return block if np.unique(told).size < told.size else self.cell_of_row

    def _cell(self, training: Phase | None, test: Phase | None) -> Cell | str:
        if training is None or test is None:
            return f"no {'training' if training is None else 'test'} trials"
        for name, phase in {"training": training, "test": test}.items():
            if np.isnan(phase.bound):
                return f"{name}: {phase.status}"
        told = training.rows[self._is_told[training.rows] & (self.level[training.rows] >= 0)]
        times = self.times[test.rows][~np.isnan(self.times[test.rows])]
        if not (told.size and times.size):
            return "no feedback in training" if times.size else "no confidence RTs in the test"
        level = np.searchsorted(training.levels, self.level[told])
        by_trial = self.feedback[told], np.nan_to_num(self.spread[told]), self.correct[told], level
        return Cell(
            training, test, times, summarise(*by_trial, training.levels.size, self.block[told], self._usual_slope)
        )
