"""Confidence ratings on any scale as levels 0, 1, 2, …"""

import numpy as np

from toolkit.core.checks import check_count
from toolkit.core.errors import DataError
from toolkit.core.types import Array

MAX_LEVELS = 21
MISSING = -1


def rating_levels(ratings: Array, groups: Array, n_ratings: int | None, bins: int) -> tuple[Array, int, list[str]]:
    """Each rating's level, the number of levels, and a note if ratings were binned."""
    rated = ~np.isnan(ratings)
    distinct = np.unique(ratings[rated])
    if not distinct.size:
        raise DataError("Column 'confidence' is empty in these trials. Select the trials that have ratings.")
    if n_ratings is not None:
        scale = np.arange(1, check_count("n_ratings", n_ratings, 2, MAX_LEVELS) + 1)
        if (stray := np.setdiff1d(distinct, scale)).size:
            raise DataError(
                f"n_ratings={n_ratings} declares whole ratings from 1 to {n_ratings}, but column 'confidence' "
                f"holds {stray[0]:g}. Correct n_ratings, or leave it out to use the scale found."
            )
    elif (distinct % 1 == 0).all() and distinct[-1] - distinct[0] < MAX_LEVELS:
        scale = np.arange(distinct[0], distinct[-1] + 1)
    elif distinct.size <= MAX_LEVELS:
        scale = distinct
    else:
        bins = check_count("bins", bins, 2, MAX_LEVELS)
        note = (
            f"Ratings take over {MAX_LEVELS} values, so each cell's were cut into {bins} bins by rank, ties together."
        )
        return (
            np.where(rated, np.nan_to_num(mid_ranks(ratings, groups) * bins), MISSING).astype(np.int64),
            bins,
            [note],
        )
    return np.where(rated, np.searchsorted(scale, ratings), MISSING), scale.size, []


def mid_ranks(values: Array, groups: Array) -> Array:
    """The share of its group below each value, counting ties as half. Missing values stay missing."""
    known = ~np.isnan(values)
    distinct, code = np.unique(values[known], return_inverse=True)
    keys, position, counts = np.unique(groups[known] * distinct.size + code, return_inverse=True, return_counts=True)
    sizes, group = np.bincount(groups[known]), keys // distinct.size
    shares = np.full(values.size, np.nan)
    shares[known] = ((counts.cumsum() - counts / 2 - (sizes.cumsum() - sizes)[group]) / sizes[group])[position]
    return shares
