"""The record, kept with a table, of what reading and cleaning left out or changed, and the code that did it."""

import zlib
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from toolkit.core.code_text import call_text
from toolkit.core.drawing import Drawing
from toolkit.core.results import Result, is_simulated

_STEPS, _CODE, _ROWS, _FINGERPRINT, _TEST = "exclusions", "code", "rows_after_code", "fingerprint", "test"
_PRIVATE_IDS = "private_ids"
_OWN_TABLE = "data = ...  # your own table"
_OWN_CHANGES = "data = ...  # your own changes, which were not recorded"


def _fingerprint(table: pd.DataFrame) -> int:
    """Changes with any name, value or order in the table."""
    checksum = zlib.crc32(repr(list(table.columns)).encode())
    for _, column in table.items():
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
            content = column.to_numpy()
        elif isinstance(column.dtype, pd.CategoricalDtype):
            content = column.array.codes
            checksum = zlib.crc32(repr(column.array.categories.tolist()).encode(), checksum)
        else:
            text = column.map(repr) if column.dtype == object else column
            content, distinct = pd.factorize(text.astype(str).array)
            checksum = zlib.crc32("\0".join(distinct.tolist()).encode(errors="replace"), checksum)
        checksum = zlib.crc32(np.ascontiguousarray(content).data, checksum)
    return checksum


def has_private_ids(table: pd.DataFrame) -> bool:
    """Whether the reader chose the participants' ids. Selecting columns loses one sign of it, and merging the other."""
    return "source_file" in table.columns or bool(table.attrs.get(_PRIVATE_IDS))


class Audit:
    """Continues the record of an `earlier` table, noting if that was edited since its last recorded step."""

    def __init__(self, earlier: pd.DataFrame | None = None) -> None:
        attrs = {} if earlier is None else earlier.attrs
        self.steps: list[dict[str, Any]] = [dict(step) for step in attrs.get(_STEPS, [])]
        self.code: list[str] = [] if earlier is None else list(attrs.get(_CODE, [_OWN_TABLE]))
        self.private_ids = earlier is not None and has_private_ids(earlier)
        if _TEST in attrs:
            self.code.append("data = data.people")
        if earlier is not None and _CODE in attrs and attrs.get(_FINGERPRINT) != _fingerprint(earlier):
            self.code.append(_OWN_CHANGES)
            reason = "by your own code, which may have changed values as well as the number of rows"
            self.steps.append({"action": "edited", "reason": reason, "rows": abs(attrs.get(_ROWS, 0) - len(earlier))})
        self._inherited = len(self.steps)

    def record(self, action: str, reason: str, rows: int, *, always: bool = False, in_reports: str = "") -> None:
        """`action` is "left out", "kept" or "ignored". A reason that recurs, file after file, is added up.

        A reason that names a file or a sheet must come with a wording `in_reports` that does not.
        """
        if not (rows or always):
            return
        for step in self.steps[self._inherited :]:
            if (step["action"], step["reason"]) == (action, reason):
                step["rows"] += int(rows)
                return
        self.steps.append({"action": action, "reason": reason, "rows": int(rows), "in_reports": in_reports})

    def drop(
        self, table: pd.DataFrame, unwanted: Any, reason: str, *, always: bool = False, in_reports: str = ""
    ) -> pd.DataFrame:
        self.record("left out", reason, unwanted.sum(), always=always, in_reports=in_reports)
        return table[~unwanted] if unwanted.any() else table

    def explain(self) -> str:
        """For an error about an empty result."""
        return "".join(f" Left out {s['rows']:,}: {s['reason']}." for s in self.steps if s["action"] == "left out")

    def finish(self, table: pd.DataFrame, code: str, quiet: bool) -> pd.DataFrame:
        """Attach the record to `table`, and say what this step did."""
        table = table.reset_index(drop=True)
        table.attrs = {}
        fingerprint = _fingerprint(table)
        table.attrs = {_STEPS: self.steps, _CODE: [*self.code, code], _ROWS: len(table), _FINGERPRINT: fingerprint}
        table.attrs[_PRIVATE_IDS] = self.private_ids
        for step in [] if quiet else self.steps[self._inherited :]:
            noun = "row" if step["rows"] == 1 else "rows"
            extent = "" if step["action"] == "ignored" else f" {step['rows']:,} {noun}:"  # what is ignored is a column
            print(f"{step['action'].capitalize()}{extent} {step['reason']}.")
        return table


def mark_as_scores(people: pd.DataFrame, n_items: int, guess: float) -> None:
    """Note that the recorded code gives `Scores` for this test, of which `people` is the table."""
    people.attrs[_TEST] = [n_items, float(guess)]


class History(NamedTuple):
    """How data came to be as they are, in words and code that name no file."""

    code: list[str]  # these lines call the data `data`
    steps: pd.DataFrame
    note: str  # what to say where there are no steps
    gap: str  # why the code cannot reproduce the data; empty if it can
    edited: bool


def _table_of(data: Any) -> pd.DataFrame:
    table = data if isinstance(data, pd.DataFrame) else data.people
    return pd.DataFrame() if table is None else table


def _listed(steps: list[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(steps, columns=["action", "reason", "rows"])


def _note_without_steps(table: pd.DataFrame) -> str:
    if _CODE in table.attrs:
        return "Nothing was left out or changed."
    return "These data carry no record of what was left out or changed."


def history(data: Any) -> History:
    """Of trials, estimates or `Scores`."""
    table = _table_of(data)
    audit = Audit(table)
    code = audit.code
    if not isinstance(data, pd.DataFrame) and data.people is not None:
        if table.attrs.get(_TEST) == [data.n_items, data.guess] and code[-1] != _OWN_CHANGES:
            code = code[:-1]
        else:
            code.append(f"data = {call_text('Scores.from_people', 'data', n_items=data.n_items, guess=data.guess)}")
    gap = ""
    if _OWN_CHANGES in code:
        gap = "the data were edited after they were read, and the edits were not recorded"
    elif _OWN_TABLE in code:
        gap = "the data did not come from a file through the toolkit's readers"
    steps = _listed([step | {"reason": step.get("in_reports") or step["reason"]} for step in audit.steps])
    return History(code, steps, _note_without_steps(table), gap, _OWN_CHANGES in code)


def exclusions(data: Any) -> Result:
    """What reading and cleaning left out of these trials or scores, or changed in them, and why."""
    table = _table_of(data)
    listed = _listed(Audit(table).steps)
    return Result(
        title="Exclusions and changes",
        table=listed,
        notes=[] if len(listed) else [_note_without_steps(table)],
        simulated=is_simulated(table),
        draw=Drawing("bars", listed, "reason", "rows"),
    )
