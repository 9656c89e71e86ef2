"""The subjective drift whose confidence best matches feedback (Eq. 2): exactly, or by the paper's search."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from toolkit.core.checks import check_range
from toolkit.core.types import Array
from toolkit.diffusion.model import DDM, check_times
from toolkit.diffusion.post_decision import Evidence, confidence_table, draw_evidence, final_evidence

MAX_SUBJECTIVE_DRIFT = 0.5
_ROOTS = np.linspace(0, 1, 161)  # confidence changes fastest near 0, so candidates crowd there
CANDIDATES = MAX_SUBJECTIVE_DRIFT * _ROOTS**2
_DERIVATIVES = np.array([[1, -8, 0, 8, -1], [-1, 16, -30, 16, -1], [-6, 12, 0, -12, 6]]) / 12
_PAPER_CANDIDATES = np.linspace(0, MAX_SUBJECTIVE_DRIFT, 500)
_PAPER_REPEATS = 24


def _losses(evidence: Evidence, after_correct: Array, after_error: Array) -> Array:
    """Eq. 2 less the mean squared feedback, with a row per pair of targets and a column per candidate."""
    correct, error = evidence.correct.mean(axis=0), evidence.error.mean(axis=0)
    table = confidence_table(CANDIDATES, evidence.values)
    matched = np.outer(after_correct, table @ correct) + np.outer(after_error, table @ error)
    return table**2 @ (correct + error) - 2 * matched


def best_subjective_drift(evidence: Evidence, after_correct: Array, after_error: Array) -> Array:
    """For each pair of mean feedback after a correct response and after an error, the minimiser of Eq. 2."""
    loss = _losses(evidence, after_correct, after_error)
    lowest = loss.argmin(axis=1)
    middle = lowest.clip(2, CANDIDATES.size - 3)
    # The minimum of the cubic through the five nearest candidates, to second order.
    slope, bend, twist = _DERIVATIVES @ np.take_along_axis(loss, middle[:, None] + np.arange(-2, 3), axis=1).T
    bend = np.maximum(bend, 1e-100)
    step = np.clip(-slope / bend, -2, 2)
    vertex = np.clip(middle + step - twist * step**2 / (2 * bend), lowest - 1, lowest + 1)
    inside = (lowest > 0) & (lowest < CANDIDATES.size - 1)
    return MAX_SUBJECTIVE_DRIFT * (np.where(inside, vertex, lowest) * _ROOTS[1]) ** 2


def belief_from_feedback(ddm: DDM, feedback: float, confidence_rt: ArrayLike) -> tuple[float, pd.Series]:
    """The subjective drift that one level of feedback induces in this observer, and Eq. 2 at every candidate."""
    target = np.array([check_range("feedback", feedback, 0, 1)])
    evidence = final_evidence(
        float(ddm.bound), np.array([ddm.drift], float), check_times("confidence_rt", confidence_rt)
    )
    gaps = _losses(evidence, target, target)[0] + feedback**2
    belief = float(best_subjective_drift(evidence, target, target)[0])
    return belief, pd.Series(gaps, pd.Index(CANDIDATES, name="subjective_drift"), name="gap")


class Feedback(NamedTuple):
    """What one cell was told on each training trial."""

    value: Array
    spread: Array  # half the range it was drawn from, where only its expected value is known
    is_accuracy: bool


def search_subjective_drift(
    bound: float, drifts: Array, times: Array, feedback: Feedback, rng: np.random.Generator
) -> float:
    """The paper's route: simulate each trial 24 times, try 500 values, smooth the errors by LOWESS."""
    from statsmodels.nonparametric.smoothers_lowess import lowess

    n = _PAPER_REPEATS * feedback.value.size
    level = np.arange(n) % drifts.size
    correct = rng.random(n) < np.array([DDM(drift, bound).accuracy for drift in drifts])[level]
    evidence = draw_evidence(correct, drifts[level], bound, rng.choice(times, n), rng)
    told = feedback.value.repeat(_PAPER_REPEATS) + feedback.spread.repeat(_PAPER_REPEATS) * rng.uniform(-1, 1, n)
    target = correct if feedback.is_accuracy else told
    errors = [
        ((confidence_table(part, evidence) - target) ** 2).mean(axis=1) for part in np.split(_PAPER_CANDIDATES, 25)
    ]
    smooth = lowess(np.concatenate(errors), _PAPER_CANDIDATES, frac=0.016, it=0, return_sorted=False)
    return float(_PAPER_CANDIDATES[smooth.argmin()])
