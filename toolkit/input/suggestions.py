"""A first look at a file: its top rows, and guesses at its columns for a person to confirm."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from toolkit.core.cells import MAX_TYPICAL_RT
from toolkit.core.errors import DataError
from toolkit.core.people import names_people
from toolkit.input import tables, values
from toolkit.input.audit import Audit
from toolkit.input.files import Source
from toolkit.input.participant_column import repeats
from toolkit.input.selection import Selection
from toolkit.input.summary_rows import without_summaries
from toolkit.input.trials import STANDARD_NAMES

# Tried in this order, on names reduced to letters and digits. Each column is used once.
_PATTERNS = {
    "confidence_rt": r"rtconf\w*|conf\w*(rt|time)|rtrating|ratingrt",
    "rt": r"rt(ms|s|sec)?|\w*(resp|response|key|choice)\w*rt|rtdec\w*|(reaction|response)time\w*|timeontrial",
    "correct": r"acc|cor|\w*corr|correct|iscorrect",
    "confidence": r"\w*conf(idence)?|cj|rating",
    "stimulus": r"corresp|cresp|corrans|correct(response|answer|key)|stim",
    "response": r"resp|givenans|answer|\w*keys|choice",
    "participant": r"sub|subj\w*|participant\w*|pid|id",
    "difficulty": r"diff(iculty)?level|level",
    "condition": r"cond",
    "percentile": r"\w*percentile\w*|relassess1",
    "estimate": r"\w*(estim|predict|expect|guess)\w*|absassess1|sai\w*",
    "score": r"\w*(score|points|marks?|grade|sum|total|actual)\w*|sc0|raven\w*",
    "group": r"group|section|class|cohort",
}


class Preview(NamedTuple):
    columns: list[str]
    rows: list[list[str]]
    suggested: dict[str, Any]


def _guess_columns(sample: dict[str, pd.Series]) -> dict[str, str]:
    """Once the ratings are found, a trial's other columns must be filled in the same rows."""
    guessed: dict[str, str] = {}
    for role in dict.fromkeys(["confidence_rt", "confidence", *_PATTERNS, *STANDARD_NAMES]):
        rows = sample[guessed["confidence"]].notna() if "confidence" in guessed else slice(None)
        sizes = {title: cells[rows].nunique() for title, cells in sample.items() if title not in guessed.values()}
        if role == "response" and "correct" in guessed:  # ratings and timeouts may share the column
            right = values.matches(sample[guessed["correct"]], "1|true")
            sizes = {title: min(size, sample[title][right].nunique() or size) for title, size in sizes.items()}
        usable = [
            title for title, size in sizes.items() if 0 < size <= (8 if role in ("stimulus", "response") else size)
        ]
        exact = {tables.key(name) for name in (role, *STANDARD_NAMES.get(role, ()))}
        found = [title for title in usable if tables.key(title) in exact]
        found += [
            title for title in usable if re.fullmatch(_PATTERNS.get(role, role), re.sub(r"\W|_", "", title.lower()))
        ]
        if role == "participant":
            found += [title for title in usable if names_people(title)]
            found = [title for title in found if tables.key(title) in exact or repeats(sample[title][rows])]
        if role == "response" and "stimulus" in guessed:  # prefer one that is coded like the stimulus
            found.sort(key=lambda title: not sample[title].isin(sample[guessed["stimulus"]].dropna()).any())
        if role == "response" and "correct" in guessed:  # many different answers rule out a two-choice model
            found += [title for title in sizes if tables.key(title) in exact and sizes[title]]
        if found:
            guessed[role] = found[0]
    return guessed


def _guess_filter(sample: dict[str, pd.Series], guessed: dict[str, str]) -> str:
    """Leave out practice, and rows on which the rating scale asked about something other than confidence."""
    conditions = []
    for title, cells in sample.items():
        levels = list(cells.dropna().unique())
        if title in guessed.values() or not 1 < len(levels) <= 8:
            continue
        kept = [level for level in levels if not re.match("train|practi[cs]e", level, re.IGNORECASE)]
        kept = [level for level in kept if level.lower() in ("conf", "confidence")] or kept
        conditions += [f"{title} = {level}" for level in kept if len(kept) < len(levels)]
    return "; ".join(conditions)


def _numbers(table: tables.Table, title: str | None) -> np.ndarray:
    try:
        return values.numbers(table.column(title)) if title else np.zeros(1)
    except DataError:
        return np.zeros(1)  # reading will explain


def preview(source: Source, sheet: str | None = None) -> Preview:
    """Of the first file. `suggested` has a column for each role that seems present, a `kind`, units and a filter."""
    table = without_summaries(next(tables.read_tables(source, Selection(), Audit(), sheet)), (), Audit())
    named = {title.strip(): k for k, title in enumerate(table.header) if title.strip() and k in table.cells}
    top_rows = table._replace(cells=table.cells.head(5_000))
    sample = {title: values.labels(top_rows.column_at(k)) for title, k in named.items()}
    guessed = _guess_columns(sample)
    has_outcomes = "correct" in guessed or {"stimulus", "response"} <= set(guessed)
    if has_outcomes and ({"rt", "confidence"} & set(guessed) or not {"score", "estimate"} <= set(guessed)):
        suggested = {"kind": "trials", "where": _guess_filter(sample, guessed)}
    else:
        score = _numbers(table, guessed.get("score"))
        suggested = {"kind": "estimates" if (score > 100).any() and (score % 0.25 > 0).any() else "scores"}
    for role in ("rt", "confidence_rt"):
        times = _numbers(table, guessed.get(role))
        suggested[f"{role}_unit"] = "ms" if (times > MAX_TYPICAL_RT).sum() > (times > 0).sum() / 2 else "s"
    top = (cells.head(5).fillna("") for cells in sample.values())
    return Preview(list(named), [[cell[:40] for cell in row] for row in zip(*top, strict=True)], guessed | suggested)
