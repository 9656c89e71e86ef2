"""Each participant and condition's training and test phase, with a DDM fitted to both."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from toolkit.confidence.subjective_drift import Feedback
from toolkit.core import cells
from toolkit.core.checks import as_names, check_columns
from toolkit.core.errors import DataError
from toolkit.core.types import Array, Columns
from toolkit.diffusion.fit import fit_ddm
from toolkit.diffusion.post_decision import Evidence, final_evidence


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
    mean_feedback: float

    def evidence(self, phase: Phase) -> Evidence:
        return final_evidence(phase.bound, phase.drifts, self.times)

    @property
    def status(self) -> str:
        phases = {"training": self.training, "test": self.test}
        return "; ".join(f"{name}: {phase.status}" for name, phase in phases.items() if phase.status != "ok") or "ok"


class Phases:
    """`cells` holds a Cell for each row of `keys`, or the reason why there is none."""

    def __init__(self, trials: pd.DataFrame, by: Columns, drift_by: Columns, threads: int | None) -> None:
        check_columns(trials, ["phase", "feedback", "confidence_rt"])
        if drift_by == "difficulty" and "difficulty" not in trials:
            drift_by = None  # the default applies only where there are levels
        codes, names = cells.group_codes(trials, ["phase"])
        known = {"training": 0, "test": 1}
        phase = np.array([known.get(name.lower(), -1) for name in cells.group_labels(names)])[codes]
        if set(np.unique(phase)) != {0, 1}:
            found = ", ".join(map(repr, trials["phase"].unique()[:6]))
            raise DataError(f"Column 'phase' must hold 'training' and 'test', and nothing else; it holds {found}.")
        self.feedback, self.times = cells.numbers(trials, "feedback"), cells.seconds(trials, "confidence_rt")
        if ((self.feedback < 0) | (self.feedback > 1)).any():
            raise DataError("Column 'feedback' must be from 0 to 1. Map a percentile p to 0.5 + p / 200.")
        self.correct = cells.correctness(trials)
        self.spread = cells.numbers(trials, "feedback_spread") if "feedback_spread" in trials else 0 * self.correct
        self.block = cells.group_codes(trials, ["block"])[0] if "block" in trials else np.arange(len(trials))
        self.cell_of_row, self.keys = cells.group_codes(trials, as_names(by))
        part = 2 * self.cell_of_row + phase
        self.fit = fit_ddm(trials.assign(_part=part), "_part", drift_by=drift_by, threads=threads)
        self.levels = self.fit.design.levels["drift"]
        rows = cells.group_rows(self.fit.design.cell_of_row)
        phases = {}
        for key, own, values, status in zip(
            self.fit.design.keys["_part"], rows, self.fit.values, self.fit.table["status"], strict=True
        ):
            levels = np.flatnonzero(~np.isnan(values[2:]))
            phases[key] = Phase(own, values[0], values[2:][levels], levels, status)
        self.cells = [self._cell(phases.get(2 * k), phases.get(2 * k + 1)) for k in range(self.cell_of_row.max() + 1)]

    def _cell(self, training: Phase | None, test: Phase | None) -> Cell | str:
        if training is None or test is None:
            return f"no {'training' if training is None else 'test'} trials"
        for name, phase in {"training": training, "test": test}.items():
            if np.isnan(phase.bound):
                return f"{name}: {phase.status}"
        told = training.rows[~np.isnan(self.feedback[training.rows] + self.correct[training.rows])]
        times = self.times[test.rows][~np.isnan(self.times[test.rows])]
        if not (told.size and times.size):
            return "no feedback in training" if times.size else "no confidence RTs in the test"
        value = self.feedback[told]
        feedback = Feedback(value, np.nan_to_num(self.spread[told]), bool((value == self.correct[told]).all()))
        # Every block was seen in full, even if some of its trials were left out later.
        _, block, sizes = np.unique(self.block[told], return_inverse=True, return_counts=True)
        return Cell(training, test, times, feedback, float(np.average(value, weights=1 / sizes[block])))
