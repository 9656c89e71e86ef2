"""A file's further columns, carried along for analysis: numbers as numbers, and the rest as text."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from toolkit.core import rt_window
from toolkit.core.errors import DataError
from toolkit.core.types import Array
from toolkit.input import values
from toolkit.input.audit import Audit
from toolkit.input.selection import Selection, key
from toolkit.input.tables import Table

_IDENTIFIER = r"0\d+|\d{16,}"  # as a number it would lose digits
_STRUCTURED = (list, tuple, dict, bytes, np.ndarray)
_LARGEST_EXACT = 2**53


def _is_fully_labelled(column: values.Column) -> bool:
    """A scale with labels at its ends alone stays a number."""
    return bool(column.value_labels) and column.cells.dropna().isin(list(column.value_labels)).all()


def _numbers(column: values.Column, stretches: list[tuple[slice, str | None]]) -> Array | None:
    """None unless every cell is a number or missing. Each file's stretch of rows has its own decimal mark."""
    parsed = None if column.decimal == "," else values.plain_numbers(column.cells)
    if parsed is not None:
        return parsed
    marks = values.missing_marks(column)
    if any(cell[:1].isalpha() and cell.lower() not in marks for cell in values.top_text(column.cells)):
        return None  # so that a long column of text is never parsed whole
    try:
        each = [column._replace(cells=column.cells.iloc[rows], usual_decimal=mark) for rows, mark in stretches]
        parsed = np.concatenate([values.as_written(part, unit="%") for part in each])
    except DataError:
        return None
    filled, in_percent = ~np.isnan(parsed), values.ends_in_percent(column.cells)
    is_all_marks = not filled.any() and not values.blank(column.cells).all()  # "None" or "absent" may be a level
    return None if is_all_marks or 0 < in_percent.sum() < filled.sum() else parsed


def _without_codes(parsed: Array, missing: Collection[Any]) -> Array:
    """A code for missing counts only where it lies beyond the column's other values, as 999 does among ages."""
    listed = values.leading_numbers(pd.Series(list(missing), dtype=str)) if missing else np.zeros(0)
    coded = np.isin(parsed, [*listed, *values.MISSING_CODES])
    others = np.unique(parsed[~coded & ~np.isnan(parsed)]) if coded.any() else parsed[:0]
    if not others.size:
        return parsed
    margin = 2 * np.diff(others).max(initial=0)
    lowest = max(others[0] - margin, 0) if others[0] >= 0 else others[0] - margin
    return np.where(coded & ((parsed < lowest) | (parsed > others[-1] + margin)), np.nan, parsed)


class Extras:
    """Gathers each file's further columns, and types them once all files are read."""

    def __init__(self, selection: Selection, reserved: Collection[str], options: dict[str, Any]) -> None:
        """`reserved` names mean something to the analyses, so no further column may take one."""
        self.selection, self.reserved, self.options = selection, reserved, options
        self.keep = values.as_list(options.get("keep"))
        self._names = {key(name): str(name) for name in self.keep}  # each column's first spelling

    def of(self, table: Table, used: Collection[str]) -> pd.DataFrame:
        """The cells of all columns but those with the titles `used`."""
        asked = {table.column(name).cells.name for name in self.keep}
        names: dict[int, str] = {}
        for position in table.cells.columns:
            title = table.header[position].strip("\ufeff\u200b").strip()
            unwanted = title in used or key(title) == "simulated" or key(title) in self.selection.ignored
            if (unwanted and position not in asked) or (not title and values.blank(table.cells[position]).all()):
                continue
            name = self._names.setdefault(key(title), title) if title else f"column_{position + 1}"
            if not (name in self.reserved and title in used):
                options = (name, title, f"{title}_{position + 1}")
                names[position] = next(option for option in options if option not in names.values())
        cells = table.cells[list(names)]
        for position in names.keys() & table.value_labels.keys():
            if _is_fully_labelled(column := table.column_at(position)):
                cells[position] = values.labels(column)
        return cells.set_axis(list(names.values()), axis=1)

    def _typed(self, name: str, cells: pd.Series, stretches: list[tuple[slice, str | None]], audit: Audit) -> Any:
        cells = cells.infer_objects()
        is_mixed = cells.dtype == object and not any(isinstance(cell, _STRUCTURED) for cell in cells)
        if not (is_mixed or values.is_text(cells)):
            return cells  # its format has typed it
        cells, missing = cells if values.is_text(cells) else cells.astype(str), values.as_list(self.options["missing"])
        parsed = _numbers(values.Column(cells, name, "", missing, self.options["decimal"]), stretches)
        is_whole = parsed is not None and not np.nan_to_num(parsed % 1).any()
        if parsed is None or np.isinf(parsed).any() or (is_whole and values.matches(cells, _IDENTIFIER).any()):
            text = cells.astype(str).str.strip(values.PADDING)
            text = text.mask(text == "")
            if name in self.keep:
                text, respelt = values.settle_labels(text)
                audit.record("kept", f"{name} respelt to match its usual spelling", respelt)
            return text
        numbers = _without_codes(parsed, missing)
        audit.record(
            "kept", f"a code in column {name!r} read as missing", (np.isnan(numbers) & ~np.isnan(parsed)).sum()
        )
        is_count = is_whole and (np.abs(numbers) < _LARGEST_EXACT).all() and name not in rt_window.COLUMNS
        return numbers.astype(np.int64) if is_count else numbers

    def beside(
        self, table: pd.DataFrame, gathered: list[tuple[pd.DataFrame, str | None]], audit: Audit
    ) -> pd.DataFrame:
        """`table`, with the further columns. Its index counts through the rows of the files `gathered`."""
        for title in self.selection.too_large.values():
            reason = f"column {title!r}, too large to carry along (name it in keep= to have it)"
            audit.record("ignored", reason, len(table))
        joined = pd.concat([cells for cells, _ in gathered], ignore_index=True)
        ends = np.searchsorted(table.index, np.cumsum([len(cells) for cells, _ in gathered]))
        starts, marks = [0, *ends[:-1]], [mark for _, mark in gathered]
        stretches = [(slice(start, end), mark) for start, end, mark in zip(starts, ends, marks, strict=True)]
        is_whole, columns = len(joined) == len(table), {}
        gathered.clear()  # each column's text is freed as soon as it is typed
        for name in list(joined):
            cells = joined.pop(name)
            if key(name) in self.selection.too_large:
                continue
            own_name = f"{name}_in_file" if name in self.reserved or name in table else name
            cells = cells if is_whole else cells.take(table.index)
            if own_name != name:
                if values.blank(cells).all():
                    continue
                audit.record("kept", f"column {name!r} as {own_name!r}, as it was not named for that role", len(table))
            columns[own_name] = self._typed(name, cells, stretches, audit)
        return pd.concat([table, pd.DataFrame(columns, table.index, copy=False)], axis=1) if columns else table
