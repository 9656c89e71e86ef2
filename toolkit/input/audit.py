"""The record, kept with a table, of what reading and cleaning left out or changed, and why."""

from typing import Any

import pandas as pd

from toolkit.core.drawing import Drawing
from toolkit.core.results import Result, is_simulated

_STEPS, _CODE, _ROWS = "exclusions", "code", "rows_after_code"


class Audit:
    def __init__(self, earlier: pd.DataFrame | None = None) -> None:
        attrs = {} if earlier is None else earlier.attrs
        self.steps: list[dict[str, Any]] = [dict(step) for step in attrs.get(_STEPS, [])]
        self.code: list[str] = [] if earlier is None else recorded_code(earlier)
        self._inherited = len(self.steps)

    def record(self, action: str, reason: str, rows: int, *, always: bool = False) -> None:
        """`action` is "left out", "kept" or "ignored". A reason that recurs, file after file, is added up."""
        for step in self.steps[self._inherited :]:
            if (step["action"], step["reason"]) == (action, reason):
                step["rows"] += int(rows)
                return
        if rows or always:
            self.steps.append({"action": action, "reason": reason, "rows": int(rows)})

    def drop(self, table: pd.DataFrame, unwanted: Any, reason: str, *, always: bool = False) -> pd.DataFrame:
        self.record("left out", reason, unwanted.sum(), always=always)
        return table[~unwanted] if unwanted.any() else table

    def explain(self) -> str:
        """For an error about an empty result."""
        return "".join(f" Left out {s['rows']:,}: {s['reason']}." for s in self.steps if s["action"] == "left out")

    def finish(self, table: pd.DataFrame, code: str, quiet: bool) -> pd.DataFrame:
        """Attach the record to `table`, and say what this step did."""
        table = table.reset_index(drop=True)
        table.attrs = {_STEPS: self.steps, _CODE: [*self.code, code], _ROWS: len(table)}
        for step in [] if quiet else self.steps[self._inherited :]:
            noun = "row" if step["rows"] == 1 else "rows"
            print(f"{step['action'].capitalize()} {step['rows']:,} {noun}: {step['reason']}.")
        return table


def recorded_code(table: pd.DataFrame) -> list[str]:
    """The lines that made `table`, which they call `data`."""
    if _CODE not in table.attrs:
        return ["data = ...  # your own table"]
    changed = table.attrs.get(_ROWS) != len(table)
    return [*table.attrs[_CODE], *["data = ...  # your own selection of rows"] * changed]


def exclusions(data: Any) -> Result:
    """What reading and cleaning left out of these trials or scores, or changed in them, and why."""
    table = data if isinstance(data, pd.DataFrame) else data.people
    steps = [] if table is None else table.attrs.get(_STEPS, [])
    listed = pd.DataFrame(steps, columns=["action", "reason", "rows"])
    return Result(
        title="Exclusions and changes",
        table=listed,
        notes=[] if steps else ["Nothing was left out or changed."],
        simulated=table is not None and is_simulated(table),
        draw=Drawing("bars", listed, "reason", "rows"),
    )


def rename_source(table: pd.DataFrame, old: Any, new: Any) -> None:
    """Change where the recorded code says that the table came from."""
    table.attrs[_CODE] = [line.replace(repr(old), repr(new), 1) for line in table.attrs[_CODE]]
