"""From rows of cells to a table: find the header, and set aside rows that are not data."""

import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from toolkit.core.checks import missing_column
from toolkit.core.code_text import call_text
from toolkit.core.errors import DataError
from toolkit.input import files, values
from toolkit.input.audit import Audit
from toolkit.input.summary_rows import summary_rows

MAX_ROWS = 5_000_000
_SURVEY_COLUMNS = ("finished", "status", "responseid")


def key(name: object) -> str:
    """Column names match whatever their case and padding, and with spaces for underscores."""
    return " ".join(str(name).strip("\ufeff\u200b").replace("_", " ").split()).casefold()


class Table(NamedTuple):
    name: str
    stem: str
    header: list[str]
    cells: pd.DataFrame  # the columns that were asked for, by position in the header

    def find(self, name: object) -> int | None:
        """An exact match wins. Two equally good ones are an error."""
        matches = [k for k, title in enumerate(self.header) if key(title) == key(name)]
        exact = [k for k in matches if self.header[k].strip() == str(name).strip()] or matches
        if len(exact) > 1:
            raise DataError(f"{self.name} has {len(exact)} columns called {name!r}. Rename all but one.")
        return exact[0] if exact else None

    def column(self, name: object) -> values.Column:
        position = self.find(name)
        if position is None:
            raise missing_column(name, [title.strip() for title in self.header if title.strip()], self.name)
        return values.Column(self.cells[position], self.header[position].strip(), self.name)

    def simulated_label(self) -> dict[str, bool]:
        """Simulated data stay labelled after they are saved and read again."""
        marked = self.find("simulated") is not None and values.matches(self.column("simulated").cells, "true|1").any()
        return {"simulated": True} if marked else {}

    def without(self, unwanted: np.ndarray, reason: str, audit: Audit) -> "Table":
        return self._replace(cells=audit.drop(self.cells, unwanted, reason))


def _header_row(sheet: files.Sheet, wanted: Collection[str]) -> tuple[int, int]:
    """The first row with the most wanted names or, with none, the first that is about as full as any."""
    hits = [len(set(map(key, row)) & set(wanted)) for row in sheet.top]
    filled = [len(set(map(str.strip, row)) - {""}) for row in sheet.top]
    full = [k for k, count in enumerate(filled) if count > max(filled) / 2]
    if max(hits, default=0) > 1:
        return int(np.argmax(hits)), max(hits)
    return (full[0], hits[full[0]]) if full else (0, -1)


def _choose_sheet(
    path: Path, sheets: list[files.Sheet], wanted: Collection[str], name: str | None, audit: Audit
) -> files.Sheet:
    if len(sheets) == 1 and name is None:
        return sheets[0]._replace(name=path.name)
    hits = [_header_row(sheet, wanted)[1] for sheet in sheets]
    chosen = [
        s
        for s, n in zip(sheets, hits, strict=True)
        if (key(s.name) == key(name) if name is not None else n == max(hits))
    ]
    if len(chosen) != 1:
        raise DataError(f"{path.name} has the sheets {', '.join(repr(s.name) for s in sheets)}. Name one with sheet=.")
    for sheet, n in zip(sheets, hits, strict=True):
        if name is None and n > 0 and sheet is not chosen[0]:
            audit.record("left out", f"sheet {sheet.name!r}, which lacks a column", sum(map(len, sheet.chunks)) - 1)
    return chosen[0]._replace(name=f"{path.name}, sheet {chosen[0].name!r}")


def _survey_header_rows(sheet: files.Sheet, header_row: int) -> int:
    """Qualtrics follows the names with the questions' wording and, in newer exports, with import ids."""
    following = sheet.top[header_row + 1 : header_row + 3]
    for count, row in enumerate(following, 1):
        if any(re.match(r'\{"?ImportId', cell) for cell in row):
            return count
    return int(bool(following) and bool({"start date", "response id"} & set(map(key, following[0]))))


def _whole_rows(chunk: pd.DataFrame, test: Callable[[pd.Series, int], np.ndarray]) -> np.ndarray:
    """Rows in which every cell passes. Nearly all fail at the first, so the rest cost nothing."""
    passing = np.ones(len(chunk), bool)
    for position in chunk:
        if not passing.any():
            break
        passing[passing] = test(chunk[position] if passing.all() else chunk[position][passing], position)
    return passing


def _data_rows(
    sheet: files.Sheet, header: list[str], skip: int, kept: list[int], audit: Audit
) -> Iterator[pd.DataFrame]:
    total = 0
    for chunk in sheet.chunks:
        chunk = chunk.loc[skip + 1 :]
        if (total := total + len(chunk)) > MAX_ROWS:
            raise DataError(f"{sheet.name} has more than {MAX_ROWS:,} rows, the limit. Split it by participant.")
        for position in chunk.columns[len(header) :]:
            surplus = values.Column(chunk[position], f"{position + 1}", sheet.name)
            surplus.refuse(
                ~values.blank(chunk[position]), "lies beyond the header", "Quote cells that hold the separator"
            )
        empty = _whole_rows(chunk, lambda cells, _: values.blank(cells))
        repeated = ~empty & _whole_rows(
            chunk.iloc[:, : len(header)], lambda cells, k: values.is_one_of(cells, [header[k]])
        )
        chunk = audit.drop(audit.drop(chunk, empty, "empty"), repeated[~empty], "repeated header")
        if not sheet.named:
            summary, labels = summary_rows(chunk, kept, sheet.name)
            chunk = audit.drop(chunk, summary, f"summary of the others ({', '.join(labels[:8])})")
        yield chunk[kept]


def _finished_responses(table: Table, audit: Audit) -> Table:
    if table.find("Status") is not None:
        table = table.without(
            values.matches(table.column("Status").cells, r"survey (preview|test)|spam|1|2|8"),
            "survey preview or spam",
            audit,
        )
    if table.find("Finished") is not None:
        table = table.without(values.truth(table.column("Finished")) == 0, "unfinished survey response", audit)
    return table


def _table(sheet: files.Sheet, stem: str, wanted: Collection[str] | None, audit: Audit) -> Table:
    header_row, hits = (0, 0) if sheet.named else _header_row(sheet, wanted or ())
    if hits < 0 or not sheet.top[header_row]:
        raise DataError(f"{sheet.name} is empty.")
    header = sheet.top[header_row]
    if len(header) > files.MAX_COLUMNS:
        raise DataError(f"{sheet.name} has {len(header):,} columns; the limit is {files.MAX_COLUMNS:,}.")
    extra = _survey_header_rows(sheet, header_row)
    audit.record("left out", "title above the header", sum(any(map(str.strip, row)) for row in sheet.top[:header_row]))
    audit.record("left out", "extra header of a survey export", extra)
    kept = [k for k, title in enumerate(header) if wanted is None or key(title) in (*wanted, *_SURVEY_COLUMNS)]
    skip = 0 if sheet.named else header_row + 1 + extra
    table = Table(sheet.name, stem, header, pd.concat(_data_rows(sheet, header, skip, kept, audit)))
    return _finished_responses(table, audit) if extra or table.find("ResponseId") is not None else table


def read_tables(
    source: files.Source, wanted: Collection[object] | None, audit: Audit, sheet: str | None, encoding: str | None
) -> Iterator[Table]:
    """A table for each file, holding the `wanted` columns that it has, or all of them."""
    keys = None if wanted is None else {key(name) for name in wanted}
    if isinstance(source, pd.DataFrame):
        flat = source.reset_index(allow_duplicates=True) if any(source.index.names) else source
        yield _table(files.named_sheet("The table", flat), "", keys, audit)
        return
    paths = files.expand(source)
    for path, stem in zip(paths, files.distinct_stems(paths), strict=True):
        chosen = _choose_sheet(path, files.open_sheets(path, encoding), keys or (), sheet, audit)
        table = _table(chosen if stem == path.stem else chosen._replace(name=stem + path.suffix), stem, keys, audit)
        audit.record("left out", f"{table.name} holds no data", 0, always=table.cells.empty and len(paths) > 1)
        yield table


def select_rows(table: Table, where: dict[str, object] | None, audit: Audit) -> Table:
    """Keep rows whose cell in each named column is the value given, or one of a list."""
    for name, wanted in (where or {}).items():
        options = values.as_list(wanted)
        chosen = values.is_one_of(table.column(name).cells, options)
        table = table.without(~chosen, f"{name} is not {' or '.join(map(str, options))}", audit)
    return table


def start_audit(source: files.Source) -> tuple[Audit, files.Source]:
    """A record that continues a DataFrame's, and a source that can be read and also written as code."""
    if isinstance(source, pd.DataFrame):
        return Audit(source), source
    if isinstance(source, str | Path):
        return Audit(), str(source)
    return Audit(), [str(path) for path in files.expand(source)]


def reading_code(function: str, source: files.Source, options: dict[str, object]) -> str:
    origin = "data" if isinstance(source, pd.DataFrame) else repr(source)
    return f"data = {call_text(function, origin, **options)}"
