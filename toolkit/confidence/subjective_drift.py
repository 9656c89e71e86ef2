"""The subjective drift whose confidence best matches feedback (Eq. 2): exactly, or by the paper's search."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from toolkit.confidence.feedback import Feedback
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
    table, n_levels = confidence_table(CANDIDATES, evidence.values), len(evidence.correct)
    matched = 0.0
    for targets, chances in ((after_correct, evidence.correct), (after_error, evidence.error)):
        by_level = np.broadcast_to(targets.reshape(len(targets), -1), (len(targets), n_levels))
        matched = matched + by_level @ (chances @ table.T) / n_levels
    return table**2 @ (evidence.correct + evidence.error).mean(axis=0) - 2 * matched


def best_subjective_drift(evidence: Evidence, after_correct: Array, after_error: Array) -> Array:
    """For each pair of mean feedback after a correct response and after an error, the minimiser of Eq. 2.

    A second axis gives each level of difficulty its own feedback.
    """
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


def search_subjective_drift(
    bound: float, drifts: Array, times: Array, feedback: Feedback, rng: np.random.Generator
) -> float:
    """The paper's route: simulate each trial 24 times, try 500 values, smooth the errors by LOWESS."""
    from statsmodels.nonparametric.smoothers_lowess import lowess

    n = _PAPER_REPEATS * feedback.residual.size
    level = np.arange(n) % drifts.size
    correct = rng.random(n) < np.array([DDM(drift, bound).accuracy for drift in drifts])[level]
    evidence = draw_evidence(correct, drifts[level], bound, rng.choice(times, n), rng)
    scatter = feedback.residual.repeat(_PAPER_REPEATS) + feedback.spread.repeat(_PAPER_REPEATS) * rng.uniform(-1, 1, n)
    target = np.where(correct, feedback.after_correct[level], feedback.after_error[level]) + scatter
    errors = [
        ((confidence_table(part, evidence) - target) ** 2).mean(axis=1) for part in np.split(_PAPER_CANDIDATES, 25)
    ]
    smooth = lowess(np.concatenate(errors), _PAPER_CANDIDATES, frac=0.016, it=0, return_sorted=False)
    return float(_PAPER_CANDIDATES[smooth.argmin()])
