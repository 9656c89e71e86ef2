"""The design of Van Marcke et al.'s two experiments, shared by the readers, simulations and live tasks."""

import numpy as np

from toolkit.core.types import Array

PHASES = ("training", "test")
TASKS = ("dot colour", "dot number", "letters")
DIFFICULTIES = ("hard", "average", "easy")
CONDITIONS = {1: ("negative", "average", "positive"), 2: DIFFICULTIES}  # in order of induced confidence
BLOCKS = {"training": (5, 24), "test": (3, 72)}  # how many, and trials in each
SIDES = ("left", "right")
N_RATINGS = 6

# The percentiles shown after each training block. The second was milder, to keep the rest credible.
FEEDBACK_SCHEDULE = {
    "negative": ((5, 30), (32, 36), (5, 30), (5, 30), (5, 30)),
    "average": ((37, 62),) * 5,
    "positive": ((70, 95), (63, 67), (70, 95), (70, 95), (70, 95)),
}


def percentile_to_feedback(percentile: float | Array) -> Array:
    """The authors' mapping onto the confidence scale, from chance to certainty."""
    return 0.5 + np.asarray(percentile) / 200


def rating_to_probability(rating: Array, n_ratings: int = N_RATINGS) -> Array:
    """Equal steps from 0 for "certainly wrong" to 1 for "certainly correct"."""
    return (rating - 1) / (n_ratings - 1)
