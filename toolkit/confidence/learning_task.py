"""An experiment's feedback and fitted DDMs, ready to turn any learner's beliefs into test confidence."""

import numpy as np
import pandas as pd

from toolkit.confidence.learning import BeliefLearner
from toolkit.confidence.phases import Cell, Phases
from toolkit.confidence.protocol import rating_to_probability
from toolkit.confidence.subjective_drift import best_subjective_drift
from toolkit.core import cells
from toolkit.core.errors import DataError
from toolkit.core.types import Array, Seed
from toolkit.diffusion.post_decision import mean_confidence
from toolkit.statistics.ratings import rating_levels, refuse_reversed

_BELIEFS = np.linspace(0.5, 1, 51)
_PERIODS = 6


def _confidence_by_belief(cell: Cell) -> Array:
    """Eq. 2 with a belief in place of feedback, then test confidence: a row per difficulty.

    The belief replaces the feedback's mean. How feedback followed single trials stays as it was.
    """
    change = _BELIEFS[:, None] - cell.feedback.mean
    targets = cell.feedback.after_correct + change, cell.feedback.after_error + change
    subjective_drifts = best_subjective_drift(cell.evidence(cell.training), *targets)
    return mean_confidence(cell.evidence(cell.test), subjective_drifts).T


class LearningTask:
    """Arrays named `observed`, `participant` and so on have one entry per rated test trial."""

    def __init__(self, phases: Phases, n_ratings: int) -> None:
        trials, level = phases.trials, phases.level
        number, rating = cells.numbers(trials, "trial"), cells.numbers(trials, "confidence")
        rating_levels(rating, phases.cell_of_row, n_ratings, bins=n_ratings)
        refuse_reversed(rating, phases.correct, phases.cell_of_row)
        usable = [cell for cell in phases.cells if isinstance(cell, Cell)]
        runs, clocks, curves, curve_of_row = [], [], list[Array](), np.full(len(trials), -1)
        for cell in usable:
            training, test = (phase.rows[np.argsort(number[phase.rows])] for phase in (cell.training, cell.test))
            runs.append(np.concatenate([training, test]))
            clocks.append(np.concatenate([number[training], number[training[-1]] + number[test]]) - number[training[0]])
            if not (np.diff(clocks[-1]) > 0).all():
                raise DataError("Column 'trial' must count from 1 in each participant's condition and phase.")
            rated = test[(level[test] >= 0) & ~np.isnan(rating[test])]
            curve_of_row[rated] = len(curves) + np.searchsorted(cell.test.levels, level[rated])
            curves += list(_confidence_by_belief(cell))
        if not usable:
            raise DataError(f"No cell can be fitted: {phases.cells[0]}.")
        order = np.concatenate(runs)
        self._clock, self._feedback = np.concatenate(clocks).astype(np.int64), phases.feedback[order]
        self._scored = np.flatnonzero(curve_of_row[order] >= 0)
        self._rows, self._trials, self._n_ratings = order[self._scored], trials, n_ratings
        self._curves, self._curve_start = np.concatenate(curves), curve_of_row[self._rows] * _BELIEFS.size
        self.observed = rating_to_probability(rating[self._rows], n_ratings)
        self.participant = cells.group_codes(trials.take(self._rows), ["participant"])[0]
        condition, keys = cells.group_codes(trials, ["condition"])
        self._condition, self._condition_names = condition[self._rows], cells.group_labels(keys)
        told = pd.Series(phases.feedback).groupby(condition).mean()
        self._worst, self._best = told.idxmin(), told.idxmax()
        if self._worst == self._best:
            raise DataError("The conditions must differ in their mean feedback.")
        self._period_length = np.ceil(number[self._rows].max() / _PERIODS)
        self._period = ((number[self._rows] - 1) // self._period_length).astype(int)
        skipped = len(phases.cells) - len(usable)
        self.notes = list(phases.notes)
        if skipped:
            self.notes.append(f"Left out: {skipped} cells that could not be fitted.")

    def predict(self, learner: BeliefLearner) -> Array:
        """Expected confidence on each rated test trial."""
        belief = learner.track(self._feedback, self._clock)[self._scored]
        position = np.clip((belief - 0.5) * 2 * (_BELIEFS.size - 1), 0, _BELIEFS.size - 1 - 1e-9)
        step = position.astype(int)
        below = self._curves[self._curve_start + step]
        return below + (position - step) * (self._curves[self._curve_start + step + 1] - below)

    def effect(self, confidence: Array) -> float:
        """The mean after the best feedback minus the mean after the worst."""
        return float(
            confidence[self._condition == self._best].mean() - confidence[self._condition == self._worst].mean()
        )

    def time_course(self, learner: BeliefLearner) -> pd.DataFrame:
        """Observed and predicted confidence by condition, in six stretches of the test phase."""
        slot = self._condition * _PERIODS + self._period
        counts = np.bincount(slot)
        filled = np.flatnonzero(counts)
        columns = {
            "condition": np.array(self._condition_names)[filled // _PERIODS],
            "trial": (filled % _PERIODS + 0.5) * self._period_length,
        }
        for name, values in {"observed": self.observed, "predicted": self.predict(learner)}.items():
            columns[name] = np.bincount(slot, values)[filled] / counts[filled]
        return pd.DataFrame(columns)

    def simulate(self, learner: BeliefLearner, seed: Seed = None) -> pd.DataFrame:
        """The same trials with simulated ratings, scattered binomially around this learner's confidence."""
        rating = np.full(len(self._trials), np.nan)
        rating[self._rows] = 1 + np.random.default_rng(seed).binomial(self._n_ratings - 1, self.predict(learner))
        return self._trials.assign(confidence=rating, simulated=True)
