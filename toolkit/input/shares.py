"""Percentages that a spreadsheet has turned into shares, so that 70% stands as 0.7 among points."""

import numpy as np

from toolkit.core.types import Array

LARGEST = 1.5  # extra credit takes a share above 1
_GAP = 8  # so many times the largest share, with nothing between, is another scale
_PERCENT_LIKE = 30  # among whole numbers with a higher median, 0.5 is no half point


def all_shares(number: Array) -> Array:
    """The fractions, if no value is too large to be a share."""
    is_fraction = number % 1 > 0
    has_odd_fraction = bool((number % 0.25 > 0).any())
    return is_fraction & (not (number > (LARGEST if has_odd_fraction else 1)).any() and not (number < 0).any())


def stray_shares(number: Array) -> Array:
    """Small fractions of a kind that the column's larger values never have, or far below all of those."""
    small, large = (number > 0) & (number < LARGEST), number[number >= LARGEST]
    if not small.any() or not large.size or (number < 0).any():
        return np.zeros(number.shape, bool)
    if large.min() > _GAP * LARGEST or (np.median(large) > _PERCENT_LIKE and not (large % 1 > 0).any()):
        return small & (number % 1 > 0)
    odd = small & (number % 0.25 > 0)
    return odd if odd.any() and not (large % 0.25 > 0).any() else np.zeros(number.shape, bool)
