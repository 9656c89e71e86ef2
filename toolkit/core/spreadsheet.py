"""CSV that a spreadsheet opens without running anything."""

from typing import Any

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@")


def _as_text(cell: Any) -> Any:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell


def csv_bytes(table: pd.DataFrame) -> bytes:
    """The table in UTF-8 with a BOM, for Excel. Text that looks like a formula gets an apostrophe."""
    safe = table.reset_index(drop=all(name is None for name in table.index.names))
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = safe[name].astype(object).map(_as_text)
    return safe.rename(columns=_as_text).to_csv(index=False, lineterminator="\n").encode("utf-8-sig")
