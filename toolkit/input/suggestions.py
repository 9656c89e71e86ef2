"""A first look at a file: its top rows, and guesses at its columns for a person to confirm."""

import re
from typing import Any, NamedTuple

import numpy as np

from toolkit.core.cells import MAX_TYPICAL_RT
from toolkit.core.errors import DataError
from toolkit.input import tables, values
from toolkit.input.audit import Audit
from toolkit.input.files import Source
from toolkit.input.trials import STANDARD_NAMES

# Tried in this order, on names reduced to letters and digits. Each column is used once.
_PATTERNS = {
    "confidence_rt": r"rtconf\w*|conf\w*(rt|time)|rtrating|ratingrt",
    "rt": r"\w*rt|rtdec\w*|(reaction|response)time\w*|timeontrial",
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


def _guess_columns(filled: list[str]) -> dict[str, str]:
    guessed: dict[str, str] = {}
    plain = {title: re.sub(r"[^a-z0-9]", "", title.lower()) for title in filled}
    for role in dict.fromkeys([*_PATTERNS, *STANDARD_NAMES]):
        exact = {tables.key(name) for name in (role, *STANDARD_NAMES.get(role, ()))}
        unused = [title for title in filled if title not in guessed.values()]
        found = [title for title in unused if tables.key(title) in exact]
        found += [title for title in unused if re.fullmatch(_PATTERNS.get(role, role), plain[title])]
        if found:
            guessed[role] = found[0]
    return guessed


def preview(source: Source, sheet: str | None = None) -> Preview:
    """Of the first file. `suggested` has a column for each role that seems present, a `kind`, and time units."""
    table = next(tables.read_tables(source, None, Audit(), sheet, None))
    named = {k: title.strip() for k, title in enumerate(table.header) if title.strip()}
    text = {k: values.labels(values.Column(table.cells[k].head(2_000), "", "")).fillna("") for k in named}
    suggested: dict[str, Any] = _guess_columns([title for k, title in named.items() if (text[k] != "").any()])
    has_trials = "correct" in suggested or {"stimulus", "response"} <= set(suggested)
    suggested["kind"] = "trials" if has_trials else "scores"
    for role in ("rt", "confidence_rt"):
        try:
            times = values.numbers(table.column(suggested[role])) if role in suggested else np.zeros(1)
        except DataError:
            continue  # reading will explain
        slow = (times > MAX_TYPICAL_RT).sum() > (times > 0).sum() / 2
        suggested[f"{role}_unit"] = "ms" if slow else "s"
    rows = [[cell[:40] for cell in row] for row in zip(*(column.head(5) for column in text.values()), strict=True)]
    return Preview(list(named.values()), rows, suggested)
