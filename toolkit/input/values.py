"""From cells as people type them to numbers, truth values and labels. Each distinct cell is parsed once."""

import re
from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from toolkit.core.errors import DataError
from toolkit.core.types import Array

MISSING_MARKS = frozenset(
    {
        "",
        "na",
        "n/a",
        "n.a.",
        "nan",
        "<na>",
        "null",
        "none",
        "nil",
        "missing",
        "undefined",
        "absent",
        "abs",
        "excused",
        "ex",
    }
    | {"-", "--", "–", "—", ".", "?", "[]", "\\n", "#n/a", "#null!", "#div/0!", "#value!"}
)
_MISSING_CODES = (-99, -999, -9999)
TRUTH = dict.fromkeys(("true", "t", "yes", "y", "correct", "right", "pass", "passed", "wahr", "vrai"), 1.0)
TRUTH |= dict.fromkeys(
    ("false", "f", "no", "n", "incorrect", "wrong", "error", "fail", "failed", "falsch", "faux"), 0.0
)
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII).fullmatch
_DIGITS = re.compile(r"[+-]?[\d.,]*\d(e[+-]?\d+)?").fullmatch
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{other}\d*)?").fullmatch for mark, other in (".,", ",.")
}
_SPACED_THOUSANDS = re.compile("(?<=\\d)[ '’\u00a0\u202f](?=\\d{3}\\b)")
_TO_ASCII = {ord("−"): ord("-")} | {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # full-width forms
_WHOLE = re.compile(r"^(-?\d+)[.,]0+$")


class Column(NamedTuple):
    """Cells indexed by row number, with what an error needs to point at them."""

    cells: pd.Series
    name: str
    file: str
    missing: Collection[Any] = ()  # further marks or codes for a missing value
    decimal: str | None = None

    @classmethod
    def of(cls, table: pd.DataFrame, name: str) -> "Column":
        return cls(table[name].set_axis(pd.RangeIndex(1, len(table) + 1)), name, "The table")

    def refuse(self, wrong: Array, problem: str, remedy: str) -> None:
        if not wrong.any():
            return
        rows = self.cells.index[wrong]
        listed = ", ".join(map(str, rows[:5])) + (f" and {len(rows) - 5:,} more" if len(rows) > 5 else "")
        example = str(self.cells[wrong].iloc[0])[:60]
        where = f"{self.file}, column {self.name!r}, row{'s' * (len(rows) > 1)} {listed}"
        raise DataError(f"{where}: {example!r} {problem}. {remedy}.")


def as_marks(missing: Any) -> list[Any]:
    """One mark for a missing value, several or none, as a list."""
    return [] if missing is None else [missing] if isinstance(missing, str | int | float) else list(missing)


def _is_numeric(cells: pd.Series) -> bool:
    return cells.dtype.kind in "biuf"


def _trimmed(cell: Any) -> str:
    if type(cell) is not str:
        cell = "" if pd.api.types.is_scalar(cell) and pd.isna(cell) else str(cell)
    return cell.strip(" \t\r\n\u00a0\u202f\u200b")


def distinct_text(cells: pd.Series) -> tuple[Array, list[str]]:
    """Each cell's position among the distinct cells, and those as trimmed text."""
    codes, distinct = pd.factorize(cells.array, use_na_sentinel=False)
    return codes, [_trimmed(cell) for cell in np.asarray(distinct, dtype=object).tolist()]


def _where(codes: Array, text: list[str], test: Callable[[str], Any]) -> Array:
    return np.array([bool(test(cell)) for cell in text], bool)[codes]


def blank(cells: pd.Series) -> Array:
    return cells.isna().to_numpy() if _is_numeric(cells) else _where(*distinct_text(cells), lambda cell: not cell)


def matches(cells: pd.Series, pattern: str) -> Array:
    """Cells that are `pattern`, in any case."""
    return _where(*distinct_text(cells), re.compile(pattern, re.IGNORECASE).fullmatch)


def has_value(cells: pd.Series, *, marks_missing: bool) -> bool:
    marks = MISSING_MARKS if marks_missing else {""}
    return any(_trimmed(cell).lower() not in marks for cell in cells)


def _decimal_mark(column: Column, text: list[str], codes: Array) -> str:
    """1,234 and 1.234 could each be either, so the rest of the column must settle it."""
    decisive = [
        mark for mark in ".," if any(mark in cell and _DIGITS(cell) and not _GROUPED[mark](cell) for cell in text)
    ]
    if len(decisive) == 2:
        with_comma = _where(codes, text, lambda cell: "," in cell)
        column.refuse(with_comma, "has a decimal comma, where others have points", "Use one mark")
    if decisive:
        return decisive[0]
    hundreds = [len(cell) == 3 for cell in text if cell.isdecimal()]
    for mark, other in (".,", ",."):
        if sum(hundreds) > len(hundreds) / 2 and any(map(_GROUPED[mark], text)):
            return other  # hundreds beside 1,234: it is thousands
    remedy = "Say which with decimal=',' or decimal='.'"
    column.refuse(_where(codes, text, _GROUPED[","]), "may have a decimal comma or a thousands comma", remedy)
    return "."


def _missing_marks(column: Column) -> set[str]:
    return {*MISSING_MARKS, *(str(mark).strip().lower() for mark in column.missing)}


def _from_text(column: Column, words: dict[str, float], unit: str) -> Array:
    codes, text = distinct_text(column.cells)
    known = dict.fromkeys(_missing_marks(column), np.nan) | words
    trailing = re.compile(rf"(?<=\d)\s*({unit})$")

    def digits_of(cell: str) -> str:
        cell = cell.translate(_TO_ASCII).lower()
        return cell if cell in known else _SPACED_THOUSANDS.sub("", trailing.sub("", cell.removeprefix("'")))

    text = [cell if _NUMBER(cell) else digits_of(cell) for cell in text]
    mark = column.decimal or _decimal_mark(column, text, codes)
    other = "," if mark == "." else "."

    def value_of(cell: str) -> float:
        if cell in known:
            return known[cell]
        if other in cell:
            cell = cell.replace(other, "") if _GROUPED[other](cell) else ""
        cell = cell.replace(mark, ".")
        return float(cell) if _NUMBER(cell) else np.inf

    parsed = np.array([value_of(cell) for cell in text], float)[codes]
    expected = "true or false, 1 or 0" if words else "a number"
    column.refuse(np.isinf(parsed), f"is not {expected}", "Correct it, or list it in missing=[...]")
    return parsed


def numbers(column: Column, *, words: dict[str, float] | None = None, unit: str = "") -> Array:
    """NaN where a cell is missing. `unit` is a pattern that may follow a number."""
    if not _is_numeric(column.cells):
        parsed = _from_text(column, words or {}, unit)
    else:
        parsed = column.cells.to_numpy(float, na_value=np.nan)
        column.refuse(np.isinf(parsed), "is not a finite number", "Correct it, or leave the cell empty")
    codes = [float(mark) for mark in map(str, column.missing) if _NUMBER(mark)]
    if not ((parsed < -9) & ~np.isin(parsed, _MISSING_CODES)).any():  # on a scale from −100, −99 is a rating
        codes += _MISSING_CODES
    return np.where(np.isin(parsed, codes), np.nan, parsed)


def truth(column: Column) -> Array:
    """1, 0 or NaN."""
    parsed = numbers(column, words=TRUTH)
    stray = ~np.isin(parsed, (0, 1)) & ~np.isnan(parsed)
    column.refuse(stray, "is neither 1 nor 0", "Recode the column, or list that value in missing=[...]")
    return parsed


def _canonical(cell: str) -> str:
    return _WHOLE.sub(r"\1", cell.translate(_TO_ASCII))


def labels(column: Column, *, marks_missing: bool = False) -> pd.Series:
    """Trimmed text with 1.0 written as 1, missing where the cell is empty.

    "None" or "NA" can name a condition, so such marks count as missing only if asked.
    """
    codes, text = distinct_text(column.cells)
    marks = {*_missing_marks(column), *map(str, _MISSING_CODES)} if marks_missing else {""}
    tidy = [None if label.lower() in marks else label for label in map(_canonical, text)]
    return pd.Series(pd.array(tidy, dtype="str").take(codes), column.cells.index)


def is_one_of(cells: pd.Series, options: Iterable[Any]) -> Array:
    wanted = {_canonical(_trimmed(option)).casefold() for option in options}
    return _where(*distinct_text(cells), lambda cell: _canonical(cell).casefold() in wanted)


def settle_labels(text: pd.Series, *, merge_case: bool = True) -> tuple[pd.Series, int]:
    """Numbers if every label is one ("007" is not), else text; and how many cells were respelt to match others."""
    codes, distinct = text.factorize()
    if all(re.fullmatch(r"-?(0|[1-9]\d{0,14})([.,]\d+)?", label) for label in distinct):
        parsed = np.array([float(label.replace(",", ".")) for label in distinct])
        if np.unique(parsed).size == parsed.size:
            column = np.append(parsed, np.nan)[codes]
            return pd.Series(column.astype(int) if (column % 1 == 0).all() else column, text.index), 0
    usual: dict[str, str] = {}
    for label in (
        text.value_counts().sort_index().sort_values(ascending=False, kind="stable").index if merge_case else ()
    ):
        usual.setdefault(label.casefold().rstrip("."), label)
    respelt = {
        label: usual[label.casefold().rstrip(".")]
        for label in distinct
        if usual.get(label.casefold().rstrip("."), label) != label
    }
    return (text.replace(respelt), int(text.isin(list(respelt)).sum())) if respelt else (text, 0)
