"""Does the trend of estimates on scores bend, and does their scatter change? Neither test assumes the other's null."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from toolkit.core.types import Array
from toolkit.self_assessment.scores import Summary
from toolkit.statistics.censored import BEND, SPREAD_SLOPE, Bounds, CensoredTrend, piled_bounds
from toolkit.statistics.rounding import answer_steps

_MIN_INSIDE = 10  # estimates off the bounds, without which the censored model's eight terms mean nothing
_MIN_VALUES = 4
_NO_ROOM = 1e-8
_NOTABLE_SHARE = 0.1  # of people, for a note to name the step that they round to
_COARSE = 0.75  # steps of this many residual SDs make the size of a residual depend on where the trend lies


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


def _limits_of_answers(n_piled: int, bounds: Bounds, steps: list[float], scatter: float) -> str:
    facts = [f"{n_piled:,} estimates sit at {bounds.description}"] if n_piled else []
    if len(steps) > 1:
        facts.append(f"some answers are rounded to {' or '.join(f'{step:g}' for step in steps[1:])}")
    elif steps[0] > _COARSE * scatter or not facts:
        facts.append(f"answers come in steps of {steps[0]:g}")
    return ", and ".join(facts).capitalize()


def bend_and_spread(parabola: Parabola, score: Array, estimate: Array) -> tuple[TTest, TTest, list[str]]:
    """Both tests, from the censored model if estimates pile up or are coarse, and any note."""
    position, plain_bend = pd.factorize(score, sort=True)[0], parabola.bend()
    bounds, steps = piled_bounds(estimate), answer_steps(estimate)
    scatter = np.abs(estimate - parabola.fitted[position]).mean() * np.sqrt(np.pi / 2)
    is_coarse = steps[-1] > _COARSE * scatter
    n_inside = int(((estimate > bounds.low) & (estimate < bounds.high)).sum())
    too_little = n_inside < _MIN_INSIDE or np.unique(estimate).size < _MIN_VALUES
    if bounds == Bounds() and (too_little or not is_coarse):
        return plain_bend, parabola.spread(position, estimate), []
    if too_little:
        limits = _limits_of_answers(estimate.size - n_inside, bounds, steps[:1], scatter)
        return TTest(), TTest(), [f"{limits}, which leaves too little to test the bend or the spread."]
    trend, df = CensoredTrend(score, estimate, bounds, steps, scatter), n_inside - 3
    # A bend counts only if the estimates show it and the bounds do not explain it.
    censored_bend = TTest(trend.score_test(trend.fit_without(BEND), BEND), df)
    bend = max(plain_bend, censored_bend, key=lambda test: test.p_value)
    if plain_bend.t * censored_bend.t < 0:
        bend = TTest(0.0, df)
    even = trend.fit_without(SPREAD_SLOPE)
    spread, shares = TTest(trend.score_test(even, SPREAD_SLOPE), df), trend.step_shares(even)
    rounder = [step for step, share in zip(steps[1:], shares[1:], strict=True) if share > _NOTABLE_SHARE]
    limits = _limits_of_answers(estimate.size - n_inside, bounds, [steps[0], *rounder], scatter)
    return bend, spread, [f"{limits}. The tests of the bend and the spread allow for that too."]
