"""Tests that take the scatter of estimates as it is found, at each score and in each group.

Low scorers' estimates often scatter most, and two curves usually differ most there. One pooled variance would
then make chance differences look real.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from toolkit.core.types import Array
from toolkit.self_assessment.least_squares import Fit
from toolkit.self_assessment.scores import Summary

_LEAST_SD = 1e-3  # as a share of the test, so that rounding error in noiseless data is not taken for evidence
_RANK_TOLERANCE = 1e-8


class FTest(NamedTuple):
    f: float
    df_num: float
    df_den: float

    @property
    def p_value(self) -> float:
        return float(special.fdtrc(self.df_num, self.df_den, max(self.f, 0.0)))


def _basis(columns: Array) -> Array:
    """Orthonormal columns with the same span."""
    vectors, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, sizes > _RANK_TOLERANCE * sizes[0]]


def _variances(cells: Summary, gap: Array, basis: Array, n_items: int) -> Array:
    """Each cell's mean squared residual. The pooled variance makes up for what a fit in `basis` has absorbed."""
    squares = cells.squares + cells.count * gap**2
    pooled = squares.sum() / max(cells.n_people - basis.shape[1], 1)
    absorbed = (basis**2).sum(axis=1)
    return np.maximum((squares + absorbed * pooled) / cells.count, (_LEAST_SD * n_items) ** 2)


class Scatter:
    """The variance of estimates around one fitted curve, at each score."""

    def __init__(self, summary: Summary, fit: Fit, n_items: int) -> None:
        basis = _basis(fit.slopes.T * np.sqrt(summary.count)[:, None])
        self.fit, self.count, self.most_df = fit, summary.count, summary.n_people - basis.shape[1]
        self.variance = _variances(summary, summary.mean - fit.curve, basis, n_items)

    def lead_over(self, other: Fit) -> FTest:
        """How much lower the SSE is than `other`'s, in units of the variance where the two curves differ.

        The degrees of freedom count the people on whom that difference rests.
        """
        apart = (other.curve - self.fit.curve) ** 2 + 1e-100
        weight = self.count * apart
        total = weight.sum()
        f = (other.sse - self.fit.sse) * total / (weight @ self.variance)
        return FTest(float(f), 1.0, float(min(total**2 / (weight @ apart), self.most_df)))


def added_terms(cells: Summary, common: Array, added: Array, n_items: int) -> FTest:
    """Do the columns of `added` explain the cells' means better than those of `common` alone?

    Box's approximation: the extra sum of squares over what each cell's own variance leads one to expect, with
    Satterthwaite's degrees of freedom. With equal scatter it approaches the usual F test.
    """
    root = np.sqrt(cells.count)
    small, large = _basis(root[:, None] * common), _basis(root[:, None] * np.column_stack([common, added]))
    size = large.shape[1] - small.shape[1]
    if size < 1 or cells.n_people <= large.shape[1]:
        return FTest(np.nan, np.nan, np.nan)
    extra = large @ np.linalg.svd(large.T @ small)[0][:, -size:]
    outcome = root * cells.mean
    variance = _variances(cells, (outcome - large @ (large.T @ outcome)) / root, large, n_items)
    leverage = (extra**2).sum(axis=1)
    expected = leverage @ variance
    uncertainty = (leverage * variance) ** 2 @ (1 / cells.count)
    df_num = min(expected**2 / (((extra.T * variance) @ extra) ** 2).sum(), size)
    df_den = min(expected**2 / uncertainty, cells.n_people - large.shape[1])
    return FTest(float(((outcome @ extra) ** 2).sum() / expected), float(df_num), float(df_den))


_BAND_PEOPLE, _MAX_BANDS = 10, 40


def lack_of_fit(summary: Summary, fit: Fit, n_items: int) -> FTest:
    """Does the curve miss the means by more than chance? Rare neighbouring scores are pooled into bands."""
    least = _BAND_PEOPLE if summary.score.size <= _MAX_BANDS else max(_BAND_PEOPLE, summary.n_people / _MAX_BANDS)
    bands, band, held = np.empty(summary.score.size, dtype=int), 0, 0.0
    for position, count in enumerate(summary.count):
        bands[position], held = band, held + count
        if held >= least:
            band, held = band + 1, 0.0
    if band <= len(fit.slopes):
        return FTest(np.nan, np.nan, np.nan)
    members = np.minimum(bands, band - 1) == np.arange(band)[:, None]
    count, gap = members @ summary.count, summary.mean - fit.curve
    average = members * summary.count / count[:, None]
    mean_gap = average @ gap
    squares = members @ (summary.squares + summary.count * (gap - mean_gap @ members) ** 2)
    cells = Summary(average @ summary.score, count, mean_gap, squares)
    return added_terms(cells, average @ fit.slopes.T, np.eye(band), n_items)
