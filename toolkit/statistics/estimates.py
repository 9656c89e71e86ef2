"""Scores and estimates on any scale, from a table or from `Scores`."""

from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from toolkit.core import cells
from toolkit.core.errors import DataError
from toolkit.core.results import is_simulated
from toolkit.core.types import Array
from toolkit.self_assessment.scores import Scores, Summary, summarise
from toolkit.statistics.ratings import mid_ranks

Source: TypeAlias = Scores | pd.DataFrame


class Estimates(NamedTuple):
    summary: Summary
    pairs: tuple[Array, Array] | None  # each person's score and estimate, where known
    simulated: bool
    notes: list[str]


def as_estimates(data: Source, percentile: bool = False) -> Estimates:
    """With `percentile`, each person's rank in the sample and the percentile they gave themselves."""
    people = data.people if isinstance(data, Scores) else data
    if people is None:
        if percentile:
            raise DataError("These scores have no percentile estimates. Name them: read_scores(..., percentile=...).")
        return Estimates(data.summary, None, data.simulated, [])
    score, estimate = (
        cells.numbers(people, "score"),
        cells.numbers(people, "percentile" if percentile else "estimate"),
    )
    if percentile:
        score = 100 * mid_ranks(score, np.zeros(score.size, int))
    complete = ~np.isnan(score + estimate)
    pairs = score[complete], estimate[complete]
    if complete.sum() < 4 or (summary := summarise(*pairs)).score.size < 3:
        raise DataError("This needs at least 4 people and 3 different scores.")
    notes = [f"Left out: {(~complete).sum():,} people with a missing value."] * (not complete.all())
    return Estimates(summary, pairs, is_simulated(people), notes)


def polynomial(summary: Summary, degree: int) -> Array:
    """The least-squares polynomial's value at each score."""
    return np.polynomial.Polynomial.fit(summary.score, summary.mean, degree, w=np.sqrt(summary.count))(summary.score)


def pooled(summary: Summary, values: Array, members: Array) -> tuple[int, float, float]:
    """Over the scores in `members`: how many people, their mean, and its standard error.

    `values` is each score's mean of something that varies within a score as the estimate does.
    """
    count = summary.count[members]
    n = count.sum()
    mean = count @ values[members] / n
    squares = summary.squares[members].sum() + count @ (values[members] - mean) ** 2
    return int(n), mean, np.sqrt(squares / (n * (n - 1))) if n > 1 else np.nan


def quartile_members(summary: Summary) -> dict[str, Array]:
    """Which scores fall in each quartile. Tied scores stay together, so a quartile can be empty."""
    below = (summary.count.cumsum() - summary.count) / summary.n_people
    quartile = np.minimum((4 * below + 1e-12).astype(int), 3)
    return {name: quartile == k for k, name in enumerate(("bottom", "second", "third", "top")) if (quartile == k).any()}
