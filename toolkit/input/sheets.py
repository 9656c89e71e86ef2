"""Rows of cells, as every format delivers them. Nothing here knows what the cells mean."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import pandas as pd

TOP_ROWS = 60  # the header must be among these
RUN = "result_line"  # a column that numbers the runs in a file which, like JATOS's, holds one on each line


class Sheet(NamedTuple):
    """`top` is the first rows as text. `chunks` are all rows, indexed by the row number that people see."""

    name: str
    top: list[list[str]]
    chunks: Iterable[pd.DataFrame]
    named: bool = False  # the format stores column names apart from the cells, as `top[0]`
    value_labels: Mapping[int, Mapping[Any, str]] = {}  # SPSS's and Stata's words for codes, by column position
    stray_quotes: int = 0  # rows in which a quotation mark was taken as text


def named_sheet(name: str, table: pd.DataFrame) -> Sheet:
    cells = table.set_axis(range(table.shape[1]), axis=1).set_axis(pd.RangeIndex(1, len(table) + 1))
    cells.attrs = {}  # pandas would copy them at every step
    return Sheet(name, [list(map(str, table.columns))], [cells], named=True)
