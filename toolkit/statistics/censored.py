"""Estimates that pile up at a floor or a ceiling, which bends their trend and narrows their scatter.

The model is a censored regression. Beyond the bounds an estimate has a mean and a log spread that are each a
parabola in the score, and noise whose skew and tails are fitted too (Jones and Pewsey's sinh-arcsinh family).
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, special

from toolkit.core.types import Array

_MIN_PILE = 3  # people who share the highest or the lowest estimate

_MEAN, _LOG_SPREAD, _SKEW, _LOG_TAIL = slice(0, 3), slice(3, 6), 6, 7
BEND, SPREAD_SLOPE = 2, 4
# Precisions of normal priors at 0. They steady a small sample's fit, and leave both tested terms free.
_PRECISION = np.array([0, 0, 0, 0, 0, 10.0, 2.0, 4.0])
_LIMITS = np.array([20, 20, 20, 8, 2, 1, 2, 1.0])
_STEP = 1e-5
_MAX_LEVERAGE = 0.9


class Bounds(NamedTuple):
    low: float = -np.inf
    high: float = np.inf

    @property
    def description(self) -> str:
        named = (("a floor", self.low), ("a ceiling", self.high))
        return " and ".join(f"{name} of {value:g}" for name, value in named if np.isfinite(value))


def piled_bounds(estimate: Array) -> Bounds:
    """The extremes that several people share. Reading one as "at least this" is safe even if it is no true bound."""
    low, high = estimate.min(), estimate.max()
    return Bounds(
        float(low) if (estimate == low).sum() >= _MIN_PILE else -np.inf,
        float(high) if (estimate == high).sum() >= _MIN_PILE else np.inf,
    )


class CensoredTrend:
    """People with the same score and estimate are one weighted row."""

    def __init__(self, score: Array, estimate: Array, bounds: Bounds) -> None:
        (score_code, scores), (value_code, values) = (pd.factorize(column, sort=True) for column in (score, estimate))
        row, pairs = pd.factorize(score_code * values.size + value_code, sort=True)
        self.count = np.bincount(row)
        x, y = scores[pairs // values.size], values[pairs % values.size]
        self.side = (y >= bounds.high).astype(float) - (y <= bounds.low)
        self.at_bound = np.flatnonzero(self.side)
        # A rounded estimate reaches a bound from half a step away.
        half_step = np.median(np.diff(values)) / 2
        self.y = (y - self.side * half_step - estimate.mean()) / estimate.std()
        powers = np.vander((x - score.mean()) / score.std(), 3, increasing=True)
        moments = powers.T @ (powers * self.count[:, None]) / score.size
        self.basis = np.linalg.solve(np.linalg.cholesky(moments), powers.T)  # orthonormal over people
        self.leverage = self.basis @ ((self.basis**2).sum(axis=0) * self.count * (self.side == 0)) / score.size

    def _each_row(self, point: Array) -> tuple[Array, Array]:
        """Log-likelihoods, and their gradients with a column per row."""
        log_spread = np.clip(point[_LOG_SPREAD] @ self.basis, -20, 20)
        spread, tail = np.exp(log_spread), np.exp(point[_LOG_TAIL])
        z = (self.y - point[_MEAN] @ self.basis) / spread
        angle, stretch = tail * np.arcsinh(z), 1 + z**2
        normal, cosh = np.sinh(angle - point[_SKEW]), np.cosh(angle - point[_SKEW])
        loglik = np.log(cosh / np.sqrt(stretch)) - normal**2 / 2 + point[_LOG_TAIL] - log_spread
        by_angle = normal / cosh - normal * cosh

        rows, side = self.at_bound, self.side[self.at_bound]
        loglik[rows] = special.log_ndtr(-side * normal[rows])
        hazard = np.sqrt(2 / np.pi) / special.erfcx(side * normal[rows] / np.sqrt(2))
        by_angle[rows] = -side * hazard * cosh[rows]

        inside = 1 - np.abs(self.side)
        by_z = by_angle * tail / np.sqrt(stretch) - inside * z / stretch
        by_mean, by_log_spread = -by_z / spread, -by_z * z - inside
        return loglik, np.vstack(
            [by_mean * self.basis, by_log_spread * self.basis, -by_angle, by_angle * angle + inside]
        )

    def _loss(self, point: Array) -> tuple[float, Array]:
        loglik, gradients = self._each_row(point)
        n, pull = self.count.sum(), _PRECISION * point
        # The fitted mean hugs the people at the extremes, whose scatter would otherwise look too small.
        pull[_LOG_SPREAD] -= self.leverage
        penalty = _PRECISION @ point**2 / 2 - self.leverage @ point[_LOG_SPREAD]
        return (penalty - loglik @ self.count) / n, (pull - gradients @ self.count) / n

    def score_test(self, term: int) -> float:
        """A z for one term being 0. Its variance is the larger of the model's and that seen between people."""
        start, limits = np.zeros(_LIMITS.size), np.where(np.arange(_LIMITS.size) == term, 0, _LIMITS)
        start[_MEAN] = self.basis @ (self.y * self.count) / self.count.sum()
        start[term] = 0
        options = {"ftol": 1e-13, "gtol": 1e-7}
        box = optimize.Bounds(-limits, limits)
        point = optimize.minimize(self._loss, start, jac=True, method="L-BFGS-B", bounds=box, options=options).x

        slope = self._loss(point)[1]
        curvature = np.array([self._loss(point + step)[1] - slope for step in _STEP * np.eye(point.size)]) / _STEP
        free = np.abs(point) < limits
        shared = np.linalg.lstsq(curvature[np.ix_(free, free)], curvature[free, term])[0]
        gradients = self._each_row(point)[1]
        own = gradients[term] - shared @ gradients[free]  # what the other terms cannot absorb
        # As in HC3: a person with much influence has pulled the fit towards them, which hides their part.
        information = curvature[np.ix_(free, free)] * self.count.sum()
        influence = (gradients[free] * (np.linalg.pinv(information) @ gradients[free])).sum(axis=0)
        leverage = np.maximum(influence / (1 + np.abs(influence)), (self.basis**2).sum(axis=0) / self.count.sum())
        own /= 1 - np.minimum(leverage, _MAX_LEVERAGE)
        expected = self.count.sum() * (curvature[term, term] - shared @ curvature[free, term])
        return float(-slope[term] * self.count.sum() / np.sqrt(max(own**2 @ self.count, expected)))
