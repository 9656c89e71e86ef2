"""Trials that are alike: one level of difficulty, in one task and condition.

Easy trials are both more accurate and rated higher, so a mixture shows insight that no single level has.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from toolkit.core.cells import crossed, owners
from toolkit.core.checks import check_columns
from toolkit.core.types import Array
from toolkit.statistics.ratings import mid_ranks

SPLIT_COLUMNS = ("difficulty", "task", "condition", "phase")  # the last give way first where trials are few
MIN_TRIALS = 10  # in a cell, and on average in its strata
MAX_DISTINCT = 12  # a numeric column with more values is a continuum, such as a staircase
_TRIALS_PER_BIN, _MAX_BINS = 25, 8


class Strata(NamedTuple):
    of_trial: Array
    cell: Array  # of each stratum
    notes: list[str]


def is_continuous(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf" and column.nunique() > MAX_DISTINCT


def without_direction(column: pd.Series, stimulus: Array) -> pd.Series:
    """A signed strength, such as coherence to the left or the right, is as hard as its size."""
    if column.dtype.kind not in "if":
        return column
    values = column.to_numpy(float, na_value=np.nan)
    below, above = stimulus[values < 0], stimulus[values > 0]
    is_signed = below.size and above.size and (below.max() < above.min() or above.max() < below.min())
    return column.abs() if is_signed else column


def _levels(column: pd.Series, stratum: Array) -> Array:
    if not is_continuous(column):
        return column.factorize(use_na_sentinel=False)[0]
    bins = np.clip(np.bincount(stratum) // _TRIALS_PER_BIN, 1, _MAX_BINS)[stratum]
    rank = mid_ranks(column.to_numpy(float, na_value=np.nan), stratum)
    return np.where(np.isnan(rank), _MAX_BINS, rank * bins).astype(np.int64)


def _one_sided(stratum: Array, stimulus: Array) -> Array:
    """Whether each trial's stratum shows only one of the two stimuli."""
    first, second = (np.bincount(stratum, stimulus == side) > 0 for side in (0, 1))
    return (first != second)[stratum]


def stratify(trials: pd.DataFrame, names: list[str], cell: Array, stimulus: Array) -> Strata:
    """Split each cell by each column in turn, as long as the parts can have a d′ of their own."""
    check_columns(trials, names)
    columns = {name: without_direction(trials[name], stimulus) for name in names}
    stratum, n_trials = crossed(cell, np.zeros_like(cell)), np.bincount(cell)
    used, notes = [], []
    for name in sorted(names, key=lambda name: is_continuous(columns[name])):
        level = _levels(columns[name], stratum)
        finer = crossed(stratum, level)
        n_before, n_after = (np.bincount(owners(codes, cell)) for codes in (stratum, finer))
        varies = n_after > n_before
        too_few = varies & (n_trials < MIN_TRIALS * n_after)
        confounded = varies & ~too_few & (np.bincount(cell, _one_sided(finer, stimulus)) > n_trials / 2)
        for reason, refused in (("too few trials", too_few), ("one stimulus at each level", confounded)):
            if refused.any():
                notes.append(
                    f"Levels of {name} stay mixed in {refused.sum():,} of {n_trials.size:,} cells ({reason}). "
                    "If they differ in accuracy, the M-ratio and AUROC are too high."
                )
        splits = varies & ~too_few & ~confounded
        if splits.any():
            stratum = crossed(stratum, np.where(splits[cell], level, 0))
            used.append(f"{name} (cut into up to {_MAX_BINS} bins)" if is_continuous(columns[name]) else name)
    if used:
        notes.insert(
            0,
            f"Each level of {' × '.join(used)} has its own d′ and criteria, and they share one M-ratio. "
            "The table has the means over levels, and AUROC compares trials of one level.",
        )
    return Strata(stratum, owners(stratum, cell), notes)
