"""Argument checks whose errors name the argument and its range."""

import difflib
import math
from collections.abc import Collection, Iterable
from numbers import Real
from typing import Any

from toolkit.core.errors import DataError


def check_range(
    name: str,
    value: Any,
    low: float = -math.inf,
    high: float = math.inf,
    *,
    open_low: bool = False,
    open_high: bool = False,
) -> float:
    """Return `value` as a float if it is a finite number between `low` and `high`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        on_open_end = (open_low and number == low) or (open_high and number == high)
        if math.isfinite(number) and low <= number <= high and not on_open_end:
            return number
    left = "(" if open_low or math.isinf(low) else "["
    right = ")" if open_high or math.isinf(high) else "]"
    raise ValueError(f"{name} must be a number in {left}{low:g}, {high:g}{right}; got {value!r}.")


def check_count(name: str, value: Any, low: int, high: int) -> int:
    """Return `value` as an int if it is a whole number from `low` to `high`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if low <= number <= high and number.is_integer():
            return int(number)
    raise ValueError(f"{name} must be a whole number from {low:,} to {high:,}; got {value!r}.")


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    if value not in list(choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def missing_column(name: Any, columns: Iterable[Any], where: str = "The table") -> DataError:
    """The error for a column that is not there, with the nearest name."""
    known = {str(column).casefold(): str(column) for column in columns}
    nearest = difflib.get_close_matches(str(name).casefold(), known, n=1)
    suggestion = f" Did you mean {known[nearest[0]]!r}?" if nearest else ""
    listed = ", ".join(list(known.values())[:30]) + (", …" if len(known) > 30 else "")
    return DataError(f"{where} has no column {name!r}.{suggestion} Its columns are: {listed}.")


def check_columns(table: Any, names: Iterable[str]) -> None:
    if not hasattr(table, "columns"):
        raise DataError(f"Expected a DataFrame but got {type(table).__name__}. Read files with read_trials.")
    for name in names:
        if name not in table.columns:
            raise missing_column(name, table.columns)


def as_names(names: str | Iterable[str] | None) -> list[str]:
    """One name, several or none, as a list."""
    if names is None:
        return []
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))
