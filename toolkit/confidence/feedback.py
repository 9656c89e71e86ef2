"""What someone was told in training, as the feedback to expect after each kind of trial."""

from typing import NamedTuple

import numpy as np

from toolkit.core.types import Array


class Feedback(NamedTuple):
    """`after_correct` and `after_error` have an entry for each level of difficulty. The rest are by trial."""

    mean: float
    after_correct: Array
    after_error: Array
    residual: Array  # what the trial's outcome and difficulty leave unexplained
    spread: Array  # half the range it was drawn from, where only its expected value is known


def _within_blocks(values: Array, block: Array) -> Array:
    return values - (np.bincount(block, values) / np.bincount(block))[block]


def outcome_slope(value: Array, correct: Array, block: Array) -> float:
    """How much higher feedback is after a correct response than after an error in the same block."""
    outcome = _within_blocks(correct, np.unique(block, return_inverse=True)[1])
    return float(value @ outcome / (outcome @ outcome)) if outcome.any() else 0.0


def summarise(
    value: Array, spread: Array, correct: Array, level: Array, n_levels: int, block: Array, usual_slope: float
) -> Feedback:
    """Regress feedback on outcome and difficulty within blocks.

    Feedback that is the same throughout a block then belongs to no one trial, and feedback that follows each
    trial's accuracy, however loosely, is paired with it. `usual_slope` serves someone who made no errors.
    """
    _, block, sizes = np.unique(block, return_inverse=True, return_counts=True)
    predictors = np.column_stack([correct, np.eye(n_levels)[level]])
    within = np.column_stack([_within_blocks(column, block) for column in predictors.T])
    slopes = np.linalg.lstsq(within, _within_blocks(value, block), rcond=1e-9)[0]
    if not within[:, 0].any():
        slopes[0] = usual_slope
    # Every block was seen in full, even if some of its trials were left out later.
    weights = 1 / sizes[block]
    mean = float(np.average(value, weights=weights))
    intercept = mean - np.average(predictors, axis=0, weights=weights) @ slopes
    after_error = intercept + slopes[1:]
    residual = value - intercept - predictors @ slopes
    return Feedback(mean, (after_error + slopes[0]).clip(0, 1), after_error.clip(0, 1), residual, spread)
