"""What every analysis returns: a tidy table, notes in plain words, and a plot."""

from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from toolkit.core.saving import write_new
from toolkit.core.spreadsheet import csv_bytes

SHOWN_ROWS = 14


def is_simulated(table: pd.DataFrame) -> bool:
    """Simulated tables carry a `simulated` column, which survives filtering and saving."""
    return "simulated" in table.columns and bool(table["simulated"].any())


def marked(table: pd.DataFrame, simulated: bool) -> pd.DataFrame:
    return table.assign(simulated=True) if simulated else table


def labelled(title: str, simulated: bool) -> str:
    return f"{title} (simulated data)" if simulated else title


def format_number(value: float) -> str:
    """About four significant digits: enough to read, and the same on every computer."""
    if abs(value) >= 100:
        return f"{value:,.1f}".removesuffix(".0")
    return f"{round(value, 4) + 0.0:.4g}"


def format_p(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def state_p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def table_html(table: pd.DataFrame, max_rows: int | None = SHOWN_ROWS) -> str:
    """A table for a page. Its text is escaped, and hidden from MathJax."""
    return table.to_html(**_display_options(table, max_rows), border=0, classes="tex2jax_ignore mathjax_ignore")


def _display_options(table: pd.DataFrame, max_rows: int | None) -> dict[str, Any]:
    return {
        "index": any(name is not None for name in table.index.names),
        "float_format": format_number,
        "formatters": {name: format_p for name in ("p_value", "p_corrected") if name in table.columns},
        "max_rows": max_rows,
    }


@dataclass(kw_only=True, repr=False, eq=False)
class Result:
    """An analysis: its `table`, its `notes` and `plot()`."""

    title: str
    table: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    simulated: bool = False
    draw: Callable[[], Any]

    def __post_init__(self) -> None:
        self.title = labelled(self.title, self.simulated)
        self.table = marked(self.table, self.simulated)

    def plot(self) -> Any:
        """The result as an Altair chart."""
        return self.draw().properties(title=self.title)

    def to_csv(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Save the table so that a spreadsheet reads its text as text."""
        write_new({Path(path): csv_bytes(self.table)}, overwrite)

    def _shown(self) -> pd.DataFrame:
        return self.table.drop(columns="simulated", errors="ignore")  # the title says it

    def __repr__(self) -> str:
        shown = self._shown()
        return "\n".join([self.title, shown.to_string(**_display_options(shown, SHOWN_ROWS)), *self.notes])

    def to_html(self, max_rows: int | None = SHOWN_ROWS) -> str:
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        body = f"<p><b>{escape(self.title)}</b></p>{table_html(self._shown(), max_rows)}{notes}"
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'

    def _repr_html_(self) -> str:
        return self.to_html()
