"""How much of the variance of scores is true differences between people. The estimates have no say in it."""

from typing import Any, NamedTuple

import numpy as np

from toolkit.core.checks import check_range
from toolkit.core.errors import DataError
from toolkit.core.types import Array
from toolkit.self_assessment.scores import Scores
from toolkit.statistics.estimates import Source


class Reliability(NamedTuple):
    coefficient: float  # below 0 if scores vary less than chance would make them
    source: str
    df_people: float = np.inf
    df_error: float = np.inf

    @property
    def value(self) -> float:
        return max(float(self.coefficient), 0.0)

    def draw(self, rng: np.random.Generator, size: int) -> Array:
        """Values that the population's may have, by Feldt's F distribution."""
        if np.isinf(self.df_people):
            return np.full(size, self.value)
        return np.maximum(1 - (1 - self.coefficient) * rng.f(self.df_people, self.df_error, size), 0)


def _from_variances(of_items: float, of_totals: float, n_items: int, n_people: int, source: str) -> Reliability:
    if n_items < 2 or of_totals == 0:
        raise DataError("Reliability needs two or more items, and totals that vary. Give it as reliability=.")
    coefficient = n_items / (n_items - 1) * (1 - of_items / of_totals)
    return Reliability(min(coefficient, 1.0), source, n_people - 1, (n_people - 1) * (n_items - 1))


def _kr_21(scores: Scores) -> Reliability:
    summary, n_items = scores.summary, scores.n_items
    mean = np.average(summary.score, weights=summary.count)
    variance = np.average((summary.score - mean) ** 2, weights=summary.count)
    return _from_variances(mean * (1 - mean / n_items), variance, n_items, summary.n_people, "KR-21")


def _cronbach(items: Any, top_score: float) -> Reliability:
    try:
        marks = np.asarray(items, dtype=float)
    except (TypeError, ValueError):
        raise DataError("items must hold only the marks, as numbers. Leave out names and other columns.") from None
    if marks.ndim != 2 or len(marks) < 2:
        raise DataError("items must be a table with a row per person and a column per item.")
    if not np.isfinite(marks).all():
        raise DataError("items has empty cells. Fill them as the test was marked, such as 0, or drop those people.")
    totals = marks.sum(axis=1)
    if totals.max() > top_score:
        raise DataError(
            f"A row of items adds up to {totals.max():g} on a test out of {top_score:g}. "
            "Leave out columns such as ids and totals."
        )
    return _from_variances(marks.var(axis=0).sum(), totals.var(), marks.shape[1], len(marks), "Cronbach's α")


def score_reliability(data: Source, reliability: float | None, items: Any) -> Reliability:
    if reliability is not None:
        if items is not None:
            raise ValueError("Give reliability or items, not both.")
        return Reliability(check_range("reliability", reliability, 0, 1), "as given")
    if items is not None:
        return _cronbach(items, data.n_items if isinstance(data, Scores) else np.inf)
    if isinstance(data, Scores):
        return _kr_21(data)
    raise DataError(
        "How much noise explains depends on the test's reliability, which cannot be found from scores that are "
        "not counts of items. Take it from the test's manual, as in noise_null(data, reliability=0.85), "
        "or give each item's marks with items=."
    )
