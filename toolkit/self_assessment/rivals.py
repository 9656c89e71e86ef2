"""Explanations of a bent curve that give everyone the same insight."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from toolkit.core.types import Array
from toolkit.self_assessment.accounts import BAYESIAN
from toolkit.self_assessment.curves import DIFFICULTY_SD, EPSILON, PRIOR_MEAN, PRIOR_SD, SKEW
from toolkit.self_assessment.least_squares import CLOSE, Fit, Fitter, Limits
from toolkit.self_assessment.priors import PRIOR_SD_RANGE, Prior

_ANY_WIDTH: Limits = BAYESIAN | {"prior_sd": PRIOR_SD_RANGE}
_SHAPE, _MAX_SHAPE = 5.0, 30.0
_LEAST_SHAPE = 0.5  # nearer 0 a skew-normal is all but normal, and a search in it only crawls
_MAX_DIFFICULTY_SD = 5.0
_NARROW_START = {"epsilon": 0.1, "prior_sd": 0.5}  # a firm prior flattens the curve as a high ε does
_SCATTER_RANGE = (0.01, 0.5)  # of the censored line, as a share of the test


class Rival(NamedTuple):
    name: str
    fit: Fit
    params: dict[str, float]  # the free ones


def _skew(shape: float) -> float:
    return shape / math.hypot(1.0, shape)


def _rational(name: str, fit: Fit, **others: float) -> Rival:
    prior_mean, prior_sd, epsilon = fit.point[[PRIOR_MEAN, PRIOR_SD, EPSILON]].tolist()
    return Rival(name, fit, {"prior_mean": prior_mean, "prior_sd": prior_sd, "epsilon": epsilon, **others})


def free_sd(fitter: Fitter, bayesian: Fit) -> Rival:
    """The Bayesian account with its prior's SD free."""
    starts = [bayesian.point, fitter.point(fitter.level, **_NARROW_START)]
    return _rational("Prior SD free", fitter.fit(starts, _ANY_WIDTH, CLOSE))


def _skewed(fitter: Fitter, starts: list[Array], shapes: tuple[float, float]) -> Fit:
    return fitter.fit(starts, _ANY_WIDTH | {"skew": (_skew(shapes[0]), _skew(shapes[1]))}, CLOSE)


def _free_shape(fitter: Fitter, normal: Fit, right_skewed: Fit) -> Rival:
    left_start = fitter.point(fitter.level, **_NARROW_START, skew=-_skew(_SHAPE))
    right = _skewed(fitter, [right_skewed.point], (_LEAST_SHAPE, _MAX_SHAPE))
    left = _skewed(fitter, [left_start], (-_MAX_SHAPE, -_LEAST_SHAPE))
    best = min(normal, right, left, key=lambda fit: fit.sse)
    skew = float(best.point[SKEW])
    return _rational("Skewed prior, shape free", best, shape=skew / math.sqrt(1 - skew**2))


def _lines(fitter: Fitter) -> Iterator[Rival]:
    summary, n_items = fitter.summary, fitter.n_items
    terms = np.array([np.ones_like(summary.score), summary.score])
    point = np.linalg.solve((terms * summary.count) @ terms.T, terms @ (summary.count * summary.mean))
    line = Fit(point, float(summary.sse(point @ terms)), True, point @ terms, terms)
    yield Rival("Straight line", line, dict(zip(("intercept", "slope"), point.tolist(), strict=True)))
    least, most = (share * n_items for share in _SCATTER_RANGE)
    start = np.append(point, math.sqrt(line.sse / fitter.n_people))
    fit = fitter.fit_censored_line(start, np.array([-np.inf, -np.inf, least]), np.array([np.inf, np.inf, most]))
    params = dict(zip(("intercept", "slope", "scatter"), fit.point.tolist(), strict=True))
    yield Rival("Line cut off at the scale's ends", fit, params)


def others(fitter: Fitter, bayesian: Fit, normal: Fit) -> Iterator[Rival]:
    """Every rival but `free_sd`, whose fit is `normal`. They are the same whatever prior the accounts have."""
    if fitter.prior.distribution is not None:
        fitter = Fitter(fitter.summary, fitter.n_items, fitter.guess, Prior())
        normal = free_sd(fitter, bayesian).fit
        yield _rational("Normal prior, SD free", normal)
    skewed = _skewed(fitter, [normal.point, fitter.point(fitter.level, **_NARROW_START)], (_SHAPE, _SHAPE))
    yield _rational(f"Skewed prior, shape {_SHAPE:g}", skewed)
    yield _free_shape(fitter, normal, skewed)
    yield from _lines(fitter)
    limits = _ANY_WIDTH | {"difficulty_sd": (0.0, _MAX_DIFFICULTY_SD)}
    spread = fitter.fit([normal.point], limits, CLOSE)
    yield _rational("Spread of difficulties free", spread, difficulty_sd=float(spread.point[DIFFICULTY_SD]))
