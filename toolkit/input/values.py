"""From cells as people type them to numbers, truth values and labels. Each distinct cell is parsed once."""

import re
from collections.abc import Collection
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
_NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?"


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


def distinct_text(cells: pd.Series) -> tuple[Array, pd.Series]:
    """Each cell's position among the distinct cells, and those as trimmed text."""
    codes, distinct = cells.factorize(use_na_sentinel=False)
    return codes, pd.Series(distinct).astype("str").fillna("").str.strip(" \t\r\n\u00a0\u202f\u200b")


def blank(cells: pd.Series) -> Array:
    if _is_numeric(cells):
        return cells.isna().to_numpy()
    codes, text = distinct_text(cells)
    return (text == "").to_numpy()[codes]


def matches(cells: pd.Series, pattern: str) -> Array:
    """Cells that are `pattern`, in any case."""
    codes, text = distinct_text(cells)
    return text.str.fullmatch(pattern, case=False).to_numpy(bool)[codes]


def _decimal_mark(column: Column, text: pd.Series, codes: Array) -> str:
    """1,234 and 1.234 could each be either, so the rest of the column must settle it."""
    grouped, decisive = {}, set()
    for mark, other in (".,", ",."):
        has = text.str.contains(mark, regex=False)
        grouped[mark] = has & text.str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{other}\d*)?")
        if (has & ~grouped[mark] & text.str.fullmatch(r"[+-]?[\d.,]*\d(e[+-]?\d+)?")).any():
            decisive.add(mark)
    if len(decisive) == 2:
        column.refuse(
            text.str.contains(",").to_numpy()[codes],
            "has a decimal comma, where others have points",
            "Use one mark",
        )
    if decisive:
        return decisive.pop()
    plain = text[text.str.fullmatch(r"\d+")].str.len()
    for mark, other in (".,", ",."):
        if grouped[mark].any() and len(plain) and (plain == 3).mean() > 0.5:
            return other  # hundreds beside 1,234: it is thousands
    remedy = "Say which with decimal=',' or decimal='.'"
    column.refuse(grouped[","].to_numpy()[codes], "may have a decimal comma or a thousands comma", remedy)
    return "."


def _missing_marks(column: Column) -> set[str]:
    return {*MISSING_MARKS, *(str(mark).strip().lower() for mark in column.missing)}


def numbers(column: Column, *, words: dict[str, float] | None = None, unit: str = "") -> Array:
    """NaN where a cell is missing. `unit` is a pattern that may follow a number."""
    if _is_numeric(column.cells):
        parsed = column.cells.to_numpy(float, na_value=np.nan)
    else:
        codes, text = distinct_text(column.cells)
        text = text.str.lower().str.replace("−", "-")
        absent, spelt = text.isin(_missing_marks(column)), text.isin(list(words or ()))
        digits = text.mask(absent | spelt, "0")
        if unit:
            digits = digits.str.replace(rf"\s*({unit})$", "", regex=True)
        digits = digits.str.removeprefix("'").str.replace(
            "(\\d)[ '’\u00a0\u202f](\\d{3})\\b", r"\1\2", regex=True
        )
        mark = column.decimal or _decimal_mark(column, digits, codes)
        other = "," if mark == "." else "."
        grouped = digits.str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}(\{other}\d{{3}})+(\{mark}\d*)?")
        digits = digits.mask(grouped, digits[grouped].str.replace(other, "")).str.replace(mark, ".")
        valid = digits.str.fullmatch(_NUMBER).to_numpy(bool)
        expected = "a number" if words is None else "true or false, 1 or 0"
        column.refuse(~valid[codes], f"is not {expected}", "Correct it, or list it in missing=[...]")
        distinct = digits.astype("float64[pyarrow]").to_numpy(float, copy=True)
        distinct[spelt] = text[spelt].map(words or {})
        distinct[absent] = np.nan
        parsed = distinct[codes]
    column.refuse(np.isinf(parsed), "is not a finite number", "Correct it, or leave the cell empty")
    codes_for_missing = [mark for mark in column.missing if isinstance(mark, int | float)]
    if not ((parsed < -9) & ~np.isin(parsed, _MISSING_CODES)).any():  # on a scale from −100, −99 is a rating
        codes_for_missing += _MISSING_CODES
    return np.where(np.isin(parsed, codes_for_missing), np.nan, parsed)


def truth(column: Column) -> Array:
    """1, 0 or NaN."""
    parsed = numbers(column, words=TRUTH)
    stray = ~np.isin(parsed, (0, 1)) & ~np.isnan(parsed)
    column.refuse(stray, "is neither 1 nor 0", "Recode the column, or list that value in missing=[...]")
    return parsed


def canonical(cells: pd.Series) -> pd.Series:
    """Trimmed text, with 1.0 and 1,0 written as 1."""
    codes, text = distinct_text(cells)
    text = text.str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True).str.replace("−", "-")
    return text.take(codes).set_axis(cells.index)


def labels(column: Column, *, marks_missing: bool = False) -> pd.Series:
    """Text, missing where the cell is empty. "None" or "NA" can name a condition, so marks count only if asked."""
    codes, text = distinct_text(column.cells)
    text = canonical(text)
    marks = {*_missing_marks(column), *map(str, _MISSING_CODES)} if marks_missing else {""}
    return text.mask(text.str.lower().isin(marks)).take(codes).set_axis(column.cells.index)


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
        text.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
        if merge_case
        else ()
    ):
        usual.setdefault(label.casefold(), label)
    respelt = {
        label: usual[label.casefold()] for label in distinct if usual.get(label.casefold(), label) != label
    }
    return (text.replace(respelt), int(text.isin(list(respelt)).sum())) if respelt else (text, 0)
