"""The chance of a right answer, and of believing that an answer is right (Eqs. 1–4)."""

import numpy as np
from numpy.typing import ArrayLike

from toolkit.core.checks import check_range
from toolkit.core.types import Array

MAX_ITEMS = 1_000


def logistic(x: ArrayLike) -> Array:
    return np.exp(-np.logaddexp(0.0, np.negative(x)))


def check_guess(guess: float) -> float:
    return check_range("guess", guess, 0, 1, open_high=True)


def p_correct(ability: ArrayLike, difficulty: ArrayLike = 0.0, guess: float = 0.0) -> Array:
    """The Rasch probability of a right answer, with a guessing floor (Eqs. 1 and 3)."""
    check_guess(guess)
    return guess + (1 - guess) * logistic(np.subtract(ability, difficulty))


def p_believed_correct(
    ability: ArrayLike, difficulty: ArrayLike = 0.0, guess: float = 0.0, epsilon: float = 0.0
) -> Array:
    """The probability of believing an answer right when a share `epsilon` are misjudged (Eqs. 2 and 4)."""
    check_range("epsilon", epsilon, 0, 0.5)
    return misjudge(p_correct(ability, difficulty, guess), epsilon)


def misjudge(probability: Array, epsilon: float | Array) -> Array:
    return epsilon + (1 - 2 * epsilon) * probability


def average_over_items(ability: Array, guess: float, mean: float, sd: float) -> tuple[Array, Array]:
    """The chances of a right and of a wrong answer to an item of unknown, normal difficulty.

    Each is summed on its own, because one minus the other would round to 0 in the tails.
    """
    z = np.arange(-8.0 - sd, 8.01 + sd, 0.5 / max(1.0, sd))
    weights = np.exp(-0.5 * z * z)
    weights /= weights.sum()
    odds = np.exp(np.clip(ability[:, None] - mean - sd * z, -300, 300))
    failing = 1 / (1 + odds)
    return guess + (1 - guess) * ((odds * failing) @ weights), (1 - guess) * (failing @ weights)
