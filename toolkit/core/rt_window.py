"""The range of response times that a table of trials was cut to.

It is kept in two columns, so that it survives filtering, joining and saving. An empty cell means no limit.
"""

from collections.abc import Sized

import numpy as np
import pandas as pd

from toolkit.core import cells
from toolkit.core.checks import check_range
from toolkit.core.errors import DataError
from toolkit.core.types import Array

Window = tuple[float, float | None]
COLUMNS = LOW, HIGH = "rt_window_low", "rt_window_high"


def check_window(window: Window) -> tuple[float, float]:
    """Both ends as numbers. An open end is infinity."""
    if not isinstance(window, Sized) or len(window) != 2:
        raise ValueError(f"rt_window must be a pair of times in seconds, such as (0.1, 4); got {window!r}.")
    low = check_range("The start of rt_window (seconds)", window[0], 0, 60)
    if window[1] in (None, np.inf):
        return low, np.inf
    return low, check_range("The end of rt_window (seconds)", window[1], low, 1000, open_low=True)


def is_recorded(trials: pd.DataFrame) -> bool:
    return any(name in trials.columns for name in COLUMNS)


def recorded(trials: pd.DataFrame) -> tuple[Array, Array]:
    """Each trial's window, which is from 0 to infinity where none is recorded."""
    low, high = np.zeros(len(trials)), np.full(len(trials), np.inf)
    if LOW in trials.columns:
        low = np.fmax(low, cells.numbers(trials, LOW))
    if HIGH in trials.columns:
        high = np.fmin(high, cells.numbers(trials, HIGH))
    if is_recorded(trials):
        rt = cells.seconds(trials, "rt")
        if outside := int(((rt < low) | (rt > high)).sum()):
            raise DataError(
                f"{outside:,} response times lie outside the window that columns {LOW!r} and {HIGH!r} record, so "
                "they were changed after cleaning. Change those columns to match, or drop them."
            )
    return low, high


def record(trials: pd.DataFrame, low: Array, high: Array) -> pd.DataFrame:
    """Each trial with its window, or with what that shares with an earlier one."""
    earlier_low, earlier_high = recorded(trials)
    highest = np.minimum(earlier_high, high)
    return trials.assign(**{LOW: np.maximum(earlier_low, low), HIGH: np.where(np.isinf(highest), np.nan, highest)})
