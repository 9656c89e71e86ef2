"""Summary rows known by their numbers, whatever the language of their labels.

Marks that a person could have are no evidence: someone is always near the mean, or at the top.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from toolkit.core.types import Array

LONGEST_HEADER, LONGEST_FOOTER = 3, 8
_FEWEST_PEOPLE = 3
_MOST_SUBTOTALS = 100
_COINCIDENCE = 1e-5  # a person matches the means to every printed digit more rarely than this
_MOST_DIGITS = 6


class _Row(NamedTuple):
    numbers: Array
    slack: Array  # half a unit in each number's last digit

    @classmethod
    def of(cls, numbers: Array) -> "_Row":
        """Excel shows a mean of 10.0 as 10, so both numbers are taken to be rounded alike."""
        shown = [number for number in numbers.tolist() if not math.isnan(number)]
        fitting = (d for d in range(_MOST_DIGITS) if all(abs(number - round(number, d)) < 1e-9 for number in shown))
        digits = next(fitting, _MOST_DIGITS)
        return cls(numbers, np.full(numbers.size, 0.5001 * 10.0**-digits))

    def equals(self, statistic: Array) -> bool:
        known = ~np.isnan(self.numbers)
        return bool(known.any() and (np.abs(self.numbers - statistic) <= self.slack)[known].all())


def _means(people: Array) -> Array:
    return np.nansum(people, axis=0) / np.maximum((~np.isnan(people)).sum(axis=0), 1)


def _statistics(people: Array, full_marks: float) -> list[Array]:
    columns = [column[~np.isnan(column)] for column in people.T]
    if min(map(len, columns)) < _FEWEST_PEOPLE:
        return []
    each = [
        [c.mean(), np.median(c), c.min(), c.max(), np.ptp(c), c.sum(), c.size, c.std(), c.std(ddof=1), full_marks]
        for c in columns
    ]
    return list(np.array(each).T)


def _subtotals(numbers: Array, known: Array, off_grid: Array) -> Array:
    """Rows of fractions that hold the means of the whole and half points just above them."""
    found, start = np.zeros(len(numbers), bool), 0
    for k in np.flatnonzero(off_grid | known)[:_MOST_SUBTOTALS]:
        above = numbers[start:k]
        found[k] = off_grid[k] and len(above) >= _FEWEST_PEOPLE and _Row.of(numbers[k]).equals(_means(above))
        start = k + 1 if found[k] or known[k] else start
    return found


def _around_a_mean(numbers: Array, others: Array, telling: Array, full_marks: float) -> Array:
    """The fewest rows at the top and foot of which one is the mean, or the sum, of all between them.

    So a row that merely equals the highest marks is a summary if the mean leaves it out, and a person if not.
    """
    found, row, n = np.zeros(len(numbers), bool), np.arange(len(numbers)), len(numbers)
    edge = np.flatnonzero((row < LONGEST_HEADER) | (row >= n - LONGEST_FOOTER))
    rows = {k: _Row.of(numbers[k]) for k in edge}
    spread = np.sqrt(_means((numbers - _means(numbers)) ** 2)) + 1e-12
    anchors = [k for k in edge if telling[k] or np.prod(rows[k].slack / spread) < _COINCIDENCE]
    highest = np.nan_to_num(numbers, nan=-np.inf).max(axis=0)
    totals = [k for k in edge if (numbers[k] == highest).all() and (2.5 * numbers[k] > np.nansum(numbers, 0)).all()]
    totals = [k for k in totals if not (numbers[k] <= full_marks).all()]
    if not anchors and not totals:
        return found
    counted = np.where(others[:, None], np.nan, numbers)
    all_sums, all_counts = np.nansum(counted, axis=0), (~np.isnan(counted)).sum(axis=0)
    for head, foot in sorted(itertools.product(range(LONGEST_HEADER + 1), range(LONGEST_FOOTER + 1)), key=sum):
        outside = edge[(edge < head) | (edge >= n - foot)]
        sums = all_sums - np.nansum(counted[outside], axis=0)
        counts = all_counts - (~np.isnan(counted[outside])).sum(axis=0)
        if counts.min() <= max(_FEWEST_PEOPLE, outside.size):
            continue
        is_mean = any(rows[k].equals(sums / counts) for k in anchors if k in outside)
        if is_mean or any(rows[k].equals(sums) for k in totals if k in outside):
            statistics = _statistics(counted[head : n - foot], full_marks)
            found[outside] = [any(map(rows[k].equals, statistics)) for k in outside]
            break
    return found


def could_be_summaries(numbers: Array, doubted: Array, people: Array, full_marks: float) -> Array:
    """The `doubted` rows that hold full marks, or the mean or median of the `people`."""
    medians = pd.DataFrame(numbers[people]).median().to_numpy()
    usual = [_means(numbers[people]), medians, np.full(medians.size, full_marks)]
    found = doubted.copy()
    found[doubted] = [any(map(_Row.of(row).equals, usual)) for row in numbers[doubted]]
    return found


def summaries(numbers: Array, worded: Array, testers: Array, full_marks: float) -> Array:
    """The `worded` rows, and those whose numbers give them away."""
    off_grid = np.count_nonzero(np.nan_to_num(numbers % 0.5), axis=1) > 0
    if off_grid.sum() > max(len(numbers) / 4, LONGEST_FOOTER / 2):
        off_grid[:] = False  # people have such fractions too
    found = worded | _subtotals(numbers, worded | testers, off_grid)
    has_fraction = np.nan_to_num(numbers % 1).any(axis=1)
    found |= _around_a_mean(numbers, found | testers, off_grid | (worded & has_fraction), full_marks)
    if found[:LONGEST_HEADER].any():  # above "Points possible" stand notes, such as Canvas's "Manual Posting"
        top = np.flatnonzero(found[:LONGEST_HEADER])[-1]
        found[:top] |= np.isnan(numbers[:top]).all(axis=1)
    return found & ~testers
