"""From a table of trials to the checked arrays that kernels take."""

from typing import Any

import numpy as np
import pandas as pd

from toolkit.core.checks import check_columns
from toolkit.core.errors import DataError
from toolkit.core.types import Array

MAX_TYPICAL_RT = 60.0  # seconds; a larger median means milliseconds


def group_codes(table: pd.DataFrame, names: list[str]) -> tuple[Array, dict[str, pd.Index]]:
    """A group number for each row, and each group's value in every column. Missing is a group too."""
    check_columns(table, names)
    if len(table) == 0:
        raise DataError("The table has no rows. Check the filter that made it.")
    codes = np.zeros(len(table), np.int64)
    keys: dict[str, pd.Index] = {}
    for name in names:
        own, values = table[name].factorize(sort=True, use_na_sentinel=False)
        if keys:
            codes, pairs = pd.factorize(codes * len(values) + own, sort=True)
            keys = {key: known[pairs // len(values)] for key, known in keys.items()}
            keys[name] = values[pairs % len(values)]
        else:
            codes, keys = own.astype(np.int64), {name: values}
    return codes, keys


def crossed(outer: Array, inner: Array) -> Array:
    """Codes from 0 for the pairs that occur, in order of `outer`."""
    return pd.factorize(outer * (inner.max() + 1) + inner, sort=True)[0]


def owners(codes: Array, outer: Array) -> Array:
    """The value of `outer` that the trials of each code share."""
    owner = np.zeros(codes.max() + 1, np.int64)
    owner[codes] = outer
    return owner


def varies_within(table: pd.DataFrame, name: str, by: list[str]) -> bool:
    """Whether some group of `by` holds more than one value of this column."""
    if name in by or name not in getattr(table, "columns", ()):
        return False
    return bool(group_codes(table, [*by, name])[0].max() > group_codes(table, by)[0].max())


def group_labels(keys: dict[str, pd.Index]) -> list[str]:
    """Such as "easy" or "positive_easy". With no columns there is one group, with an empty label."""
    return ["_".join(map(str, values)) for values in zip(*keys.values(), strict=True)] or [""]


def keyed_table(keys: dict[str, pd.Index], columns: dict[str, Any]) -> pd.DataFrame:
    """The groups' labels beside their results, neither overwriting the other."""
    for name in keys.keys() & columns.keys():
        raise DataError(f"The results have their own column {name!r}. Rename yours before grouping by it.")
    return pd.DataFrame({**keys, **columns})


def stable_order(codes: Array) -> Array:
    """NumPy sorts 16-bit integers in linear time."""
    return np.argsort(codes.astype(np.uint16) if codes.max(initial=0) < 2**16 else codes, kind="stable")


def group_starts(codes: Array, n_groups: int) -> Array:
    """Where each group begins once rows are sorted by group, and where the last one ends."""
    return np.concatenate([[0], np.bincount(codes, minlength=n_groups).cumsum()])


def group_rows(codes: Array) -> list[Array]:
    return np.split(stable_order(codes), np.bincount(codes).cumsum()[:-1])


def numbers(table: pd.DataFrame, name: str) -> Array:
    check_columns(table, [name])
    try:
        values = table[name].to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        raise DataError(f"Column {name!r} holds text, not numbers. Pass the table through read_trials.") from None
    return np.where(np.isinf(values), np.nan, values)


def correctness(table: pd.DataFrame) -> Array:
    correct = numbers(table, "correct")
    stray = (correct != 0) & (correct != 1) & ~np.isnan(correct)
    if stray.any():
        raise DataError(f"Column 'correct' holds {correct[stray][0]:g}. Code it as 1 for right and 0 for wrong.")
    return correct


def seconds(table: pd.DataFrame, name: str) -> Array:
    """A column of times, with NaN where one is missing or not positive."""
    times = numbers(table, name)
    if (times > MAX_TYPICAL_RT).sum() > (times > 0).sum() / 2:
        raise DataError(
            f"Column {name!r} has a median of {np.nanmedian(times):g}, which looks like milliseconds. "
            "Times must be seconds: use read_trials(..., rt_unit='ms')."
        )
    return np.where(times > 0, times, np.nan)
