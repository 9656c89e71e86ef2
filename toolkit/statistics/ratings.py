"""Confidence ratings on any scale: as levels 0, 1, 2, …, as ranks, and which way the scale runs."""

from typing import NamedTuple

import numpy as np

from toolkit.core.checks import check_count
from toolkit.core.errors import DataError
from toolkit.core.types import Array

MAX_LEVELS = 21
MISSING = -1
REVERSED_Z = -2.58  # ratings that carry no information fall below it once in 200
REVERSED_STATUS = "ratings are lower when right: is the scale reversed?"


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


class RankSums(NamedTuple):
    """Per group, the parts of a Mann–Whitney test of ratings after right against wrong answers.

    Each part adds up over groups, to a test in which only trials of one group are compared (van Elteren's).
    """

    excess: Array
    weight: Array
    variance: Array

    def added_by(self, owner: Array, n_owners: int) -> "RankSums":
        return RankSums(*(np.bincount(owner, part, n_owners) for part in self))

    def only(self, chosen: Array) -> "RankSums":
        return RankSums(*(part[chosen] for part in self))

    @property
    def auroc(self) -> Array:
        """The chance that a right answer is rated above a wrong one, with ties counted as half."""
        return 0.5 + self.excess / np.where(self.weight > 0, self.weight, np.nan)

    @property
    def z(self) -> Array:
        return self.excess / np.sqrt(np.where(self.variance > 0, self.variance, np.inf))

    @property
    def looks_reversed(self) -> Array:
        return self.z < REVERSED_Z


def rank_sums(ratings: Array, correct: Array, groups: Array) -> RankSums:
    """`groups` counts from 0. Trials without a rating or an outcome are passed over."""
    n_groups, known = int(groups.max(initial=0)) + 1, ~np.isnan(ratings + correct)
    ratings, correct, groups = ratings[known], correct[known], groups[known]
    rank = mid_ranks(ratings, groups) - 0.5
    n, n_correct = np.bincount(groups, minlength=n_groups), np.bincount(groups, correct, n_groups)
    weight = n_correct * (n - n_correct) / np.maximum(n, 1)
    variance = weight * np.bincount(groups, rank**2, n_groups) / np.maximum(n - 1, 1)
    return RankSums(np.bincount(groups, correct * rank, n_groups), weight, variance)


def check_direction(sums: RankSums, remedy: str = "") -> None:
    """Refuse ratings that run backwards in the data as a whole. `sums` has an entry for each person or cell."""
    overall = sums.added_by(np.zeros(sums.excess.size, int), 1)
    most_groups = (sums.z < 0).sum() > 2 * (sums.z > 0).sum()
    if overall.looks_reversed[0] and most_groups:
        remedy = remedy or "If low ratings mean sure, subtract each rating from the sum of the scale's two ends."
        raise DataError(
            f"The rating scale looks reversed: right answers have lower ratings than wrong ones (type 2 AUROC "
            f"{overall.auroc[0]:.2f}). {remedy} Check too that 'correct' is 1 for a right answer."
        )


def refuse_reversed(ratings: Array, correct: Array, groups: Array) -> Array:
    """`check_direction` for trials, returning which single groups look reversed.

    Groups at or below chance are not judged: whoever is misled into errors is also surer of them.
    """
    above_chance = np.bincount(groups, np.nan_to_num(2 * correct - 1)) > 0
    sums = rank_sums(ratings, correct, groups)
    check_direction(sums.only(above_chance))
    return sums.looks_reversed & above_chance
