"""Does the trend of estimates on scores bend, and does their scatter change? Neither test assumes the other's null."""

from typing import NamedTuple

import numpy as np
from scipy import special

from toolkit.core.types import Array
from toolkit.self_assessment.scores import Summary
from toolkit.statistics.censored import BEND, SPREAD_SLOPE, Bounds, CensoredTrend

_MIN_INSIDE = 10  # estimates off the bounds, without which the censored model's eight terms mean nothing
_MIN_VALUES = 4
_NO_ROOM = 1e-8


class TTest(NamedTuple):
    t: float = np.nan
    df: float = np.nan

    @property
    def p_value(self) -> float:
        return float(2 * special.stdtr(self.df, -abs(self.t)))


class Parabola:
    """The least-squares parabola, with an entry per score."""

    def __init__(self, summary: Summary) -> None:
        self.summary, root = summary, np.sqrt(summary.count)
        powers = np.vander((summary.score - summary.score.mean()) / np.ptp(summary.score), 3, increasing=True)
        basis, triangle = np.linalg.qr(powers * root[:, None])
        self.basis = basis * np.sign(np.diag(triangle)) / root[:, None]  # orthonormal over people
        self.coefficients = (summary.count * summary.mean) @ self.basis
        self.fitted = self.up_to(2)
        self.room = 1 - (self.basis**2).sum(axis=1)  # one minus each person's leverage

    def up_to(self, degree: int) -> Array:
        """The best constant, line or parabola."""
        return self.basis[:, : degree + 1] @ self.coefficients[: degree + 1]

    def bend(self) -> TTest:
        """With an HC3 standard error. It rests on the people at the extremes, so the df count those."""
        summary, weight = self.summary, self.basis[:, 2]
        squares = summary.squares + summary.count * (summary.mean - self.fitted) ** 2
        # A curve that must pass through one person leaves them no residual, so they get the average one.
        average = squares.sum() / (summary.n_people - 3)
        scatter = np.where(self.room > _NO_ROOM, squares / np.maximum(self.room, _NO_ROOM) ** 2, average)
        df = min(1 / (summary.count @ weight**4), summary.n_people - 3)
        return TTest(self.coefficients[2] / np.sqrt(weight**2 @ scatter), df)

    def spread(self, position: Array, estimate: Array) -> TTest:
        """Glejser's test on residuals of equal variance, with Im's correction for skewed noise."""
        free = self.room[position] > _NO_ROOM
        position, df = position[free], free.sum() - 3
        residual = (estimate[free] - self.fitted[position]) / np.sqrt(self.room[position])
        size, score = np.abs(residual) - np.sign(residual).mean() * residual, self.basis[position, 1]
        if df < 1 or np.ptp(score) == 0 or np.ptp(size) == 0:
            return TTest()
        r = np.corrcoef(score, size)[0, 1]
        return TTest(r * np.sqrt(df / max(1 - r * r, _NO_ROOM)), df)


def within_bounds(score: Array, estimate: Array, bounds: Bounds, plain_bend: TTest) -> tuple[TTest, TTest, str]:
    """The tests of the bend and of the spread where estimates pile up, and a note."""
    n_inside = int(((estimate > bounds.low) & (estimate < bounds.high)).sum())
    piled = f"{estimate.size - n_inside:,} estimates sit at {bounds.description}"
    if n_inside < _MIN_INSIDE or np.unique(estimate).size < _MIN_VALUES:
        return TTest(), TTest(), f"{piled}, which leaves too little to test the bend or the spread."
    trend, df = CensoredTrend(score, estimate, bounds), n_inside - 3
    # A bend counts only if the estimates show it and the bounds do not explain it.
    censored_bend = TTest(trend.score_test(BEND), df)
    bend = max(plain_bend, censored_bend, key=lambda test: test.p_value)
    if plain_bend.t * censored_bend.t < 0:
        bend = TTest(0.0, df)
    spread = TTest(trend.score_test(SPREAD_SLOPE), df)
    return bend, spread, f"{piled}. The tests of the bend and the spread allow for that too."
