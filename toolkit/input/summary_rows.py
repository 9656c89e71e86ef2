"""Rows of a gradebook that are statistics of the others, such as a class average."""

import re

import numpy as np
import pandas as pd

from toolkit.core.types import Array
from toolkit.input import values

_QUALIFIED = r"((class|grand|overall|section|group) )?({})( (scores?|marks?|points|grade))?( ?\(.*\))?[:.]?"
_SUMMARY = re.compile(
    _QUALIFIED.format(
        r"average|avg|mean|median|totals?|standard deviation|std\.? ?dev|stdev|highest|lowest"
        r"|points possible|out of|max(imum)? (points|score|mark)"
    )
).fullmatch
_NAME_OR_SUMMARY = re.compile(_QUALIFIED.format("max|min|maximum|minimum|sd|std|sum|n|count|range|mode")).fullmatch
_LONGEST_FOOTER = 8


def _row_labels(chunk: pd.DataFrame) -> tuple[Array, list[str], Array]:
    """Each row's first filled cell, as a position among the distinct ones; and the column that it is in."""
    position, source = np.full(len(chunk), -1), np.zeros(len(chunk), int)
    labels: list[str] = []
    for column in chunk.columns[:3]:
        rows = np.flatnonzero(position < 0)
        if rows.size:
            codes, text = values.distinct_text(chunk[column].iloc[rows])
            filled = np.array([bool(cell) for cell in text])[codes]
            position[rows[filled]], source[rows[filled]] = len(labels) + codes[filled], column
            labels += text
    return position, [*labels, ""], source


def summary_rows(chunk: pd.DataFrame, read: list[int], file: str) -> tuple[Array, list[str]]:
    """Which of these non-empty rows are summaries, and their labels. `read` are the columns asked for."""
    position, labels, source = _row_labels(chunk)
    kinds = np.array([2 if _SUMMARY(text) else bool(_NAME_OR_SUMMARY(text)) for text in map(str.lower, labels)])
    kind = kinds[position]
    if not kind.any():
        return kind > 0, []
    uses = np.bincount(position % len(labels), minlength=len(labels))
    unique, ordinary = uses[position] == 1, uses[(kinds == 0) & (uses > 0)]
    # Among names, a word like "average" is a summary wherever it stands. Among levels, only once and at the foot.
    among_names = ordinary.size > 0 and (ordinary == 1).mean() > 0.9
    found = (kind == 2) & among_names & ~np.isin(source, read)
    at_foot = np.logical_and.accumulate((found | (unique & (kind > 0)))[::-1])[::-1]
    footer = at_foot & np.logical_or.accumulate(at_foot & (kind == 2))
    found |= footer if footer.any() or at_foot.sum() < 2 else at_foot
    if found.any():
        below = np.arange(found.size) > np.flatnonzero(found)[-1]
        if below.sum() <= min(_LONGEST_FOOTER, (~found & ~below).sum()):
            remedy = "Delete the summary rows, so that only people remain"
            first = values.Column(pd.Series([labels[k] for k in position], chunk.index), "1", file)
            first.refuse(below, "stands below a summary row, and may be one too", remedy)
    return found, [labels[k] for k in dict.fromkeys(position[found])]


def ends_with_means(pairs: Array) -> bool:
    """Whether a last row of fractions holds the means of the whole and half points above it."""
    people, last = pairs[:-1], pairs[-1:]
    if len(people) < 4 or np.isnan(people).all(axis=0).any() or np.nan_to_num(people % 0.5).any():
        return False
    return bool((last % 0.5).any() and (np.abs(last - np.nanmean(people, axis=0)) < 0.051).all())
