"""The curve of least squared error, with any of its parameters held."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from toolkit.core.kernels import kernel
from toolkit.core.newton import CONVERGED, VALUE, Search, advance, new_search
from toolkit.core.types import Array
from toolkit.self_assessment.curves import ALPHA, CURVE, EPSILON, Design, censored_line, exact_curve, rational_curve
from toolkit.self_assessment.priors import MAX_PRIOR_MEAN, Prior
from toolkit.self_assessment.scores import Summary

MAX_EPSILON = 0.5
RANGES = {"prior_mean": (-MAX_PRIOR_MEAN, MAX_PRIOR_MEAN), "epsilon": (0.0, MAX_EPSILON), "alpha": (0.0, MAX_EPSILON)}
PARAMETERS = tuple(RANGES)
NAMES = (*PARAMETERS, "prior_sd", "skew", "difficulty_sd")  # in the kernel's order

# A search ends when a step would gain less than this in χ².
EXACT, CLOSE = 1e-12, 1e-5

Limits = dict[str, float | tuple[float, float]]  # a value to hold, or a range to search


class Fit(NamedTuple):
    point: Array
    sse: float
    converged: bool
    curve: Array  # at the summary's scores
    slopes: Array  # of the curve, with a row for each parameter that was free


@kernel
def _gauss_newton(search: Search, summary: Summary, rows: Array) -> float:
    """The squared error of the means around the last of `rows`. The others are its slopes."""
    size, misfit = search.point.size, 0.0
    search.gradient.fill(0.0)
    search.hessian.fill(0.0)
    for column, count in enumerate(summary.count):
        gap = summary.mean[column] - rows[size, column]
        misfit += count * gap * gap
        for i in range(size):
            search.gradient[i] += 2.0 * count * gap * rows[i, column]
            for j in range(size):
                search.hessian[i, j] -= 2.0 * count * rows[i, column] * rows[j, column]
    return misfit


@kernel
def _descend(
    design: Design, summary: Summary, box: Array, held_alpha: float, tolerance: float
) -> tuple[Array, float, bool, Array]:
    """`box` has the start and the limits. In place of α it has a share: α = held_alpha + share × ε keeps α ≤ ε."""
    search = new_search(box[0], box[1], box[2])
    searching, best_point, best_rows = True, search.point, box
    while searching:
        point, share = search.point.copy(), search.point[ALPHA]
        point[ALPHA] = held_alpha + share * point[EPSILON]
        rows = rational_curve(design, summary.score, point)
        for column in range(summary.score.size):
            rows[EPSILON, column] += share * rows[ALPHA, column]
            rows[ALPHA, column] *= point[EPSILON]
        value = -_gauss_newton(search, summary, rows)
        searching = advance(search, value, tolerance)
        if search.state[VALUE] == value:
            best_point, best_rows = point, rows
    return best_point, -search.state[VALUE], search.state[CONVERGED] == 1.0, best_rows


def _level(summary: Summary, n_items: int, guess: float) -> float:
    """The ability whose expected score is the mean estimate: a start for the prior mean."""
    share = summary.mean @ summary.count / summary.count.sum() / n_items
    known = min(max((share - guess) / (1 - guess), 0.02), 0.98)
    return math.log(known / (1 - known))


class Fitter:
    """Least-squares fits to one set of scores under one prior."""

    def __init__(self, summary: Summary, n_items: int, guess: float, prior: Prior) -> None:
        self.summary, self.n_items, self.guess, self.prior = summary, n_items, guess, prior
        self.design = Design(n_items, float(guess), *prior.standard_nodes(n_items))
        self.n_people, self.scatter = summary.n_people, float(summary.squares.sum())
        self.level = _level(summary, n_items, guess)
        self._defaults = {**RANGES, "prior_sd": prior.sd, "skew": 0.0, "difficulty_sd": 1.0}
        self._sse_per_chi2 = max(self.scatter / self.n_people, 1e-3 * n_items)

    def point(self, prior_mean: float, epsilon: float, alpha: float = 0.0, **others: float) -> Array:
        values = self._defaults | others | {"prior_mean": prior_mean, "epsilon": epsilon, "alpha": alpha}
        return np.array([values[name] for name in NAMES], dtype=float)

    def curve(self, scores: Array, point: Array) -> Array:
        return exact_curve(self.design, scores, point)[CURVE]

    def fit(self, starts: Iterable[Array], limits: Limits, tolerance: float = EXACT) -> Fit:
        """The best fit from any of `starts`. Unless `limits` says otherwise, the paper's three parameters are free."""
        box = np.empty((3, len(NAMES)))
        for column, limit in enumerate((self._defaults | limits).values()):
            box[1, column], box[2, column] = limit if isinstance(limit, tuple) else (limit, limit)
        held_alpha = box[1, ALPHA]
        box[1:, ALPHA] = 0.0, float("alpha" not in limits)
        box[1, EPSILON] = max(box[1, EPSILON], held_alpha)

        def descend(start: Array) -> tuple[Array, float, bool, Array]:
            box[0] = start
            box[0, ALPHA] = start[ALPHA] / max(start[EPSILON], 1e-9)
            return _descend(self.design, self.summary, box, held_alpha, tolerance * self._sse_per_chi2)

        point, misfit, converged, rows = min(map(descend, starts), key=lambda found: found[1])
        return Fit(point, misfit + self.scatter, converged, rows[CURVE], rows[:CURVE][box[1] < box[2]])

    def fit_censored_line(self, start: Array, low: Array, high: Array) -> Fit:
        search, summary = new_search(start, low, high), self.summary
        while True:
            misfit = _gauss_newton(search, summary, censored_line(self.n_items, summary.score, search.point))
            if not advance(search, -misfit, CLOSE * self._sse_per_chi2):
                break
        rows = censored_line(self.n_items, summary.score, search.best)
        return Fit(search.best, float(summary.sse(rows[-1])), bool(search.state[CONVERGED]), rows[-1], rows[:-1])
