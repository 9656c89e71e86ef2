"""Rows of a gradebook that are not people: statistics of the others, full marks, a platform's test student."""

import itertools
import re
from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd

from toolkit.core.types import Array
from toolkit.input import summary_arithmetic, values
from toolkit.input.audit import Audit
from toolkit.input.summary_arithmetic import LONGEST_FOOTER, LONGEST_HEADER
from toolkit.input.tables import Table

_QUALIFIED = r"((class|grand|overall|section|group) )?({})( (scores?|marks?|points|grade))?( ?\(.*\))?[:.]?"
_SUMMARY = _QUALIFIED.format(
    r"average|avg|mean|median|totals?|standard deviation|std\.? ?dev|stdev|highest|lowest"
    r"|((max|maximum|total|points|pts|marks)\.? )+(possible|available)|possible"
    r"|out of|(max|maximum|full|perfect) (points|score|marks?)"
)
_NAME_OR_SUMMARY = _QUALIFIED.format("max|min|maximum|minimum|sd|std|sum|n|count|range|mode")
_TEST_STUDENT = r"student,? test|test,? student|.*_previewuser"  # Canvas's and Blackboard's
_DIGITS, _LETTERS = re.compile(r"\d+"), re.compile(r"[^\W\d]+")
_LABEL_COLUMNS = 3
_FEWEST_ALIKE, _FEWEST_SORTED, _ROWS_COMPARED = 5, 7, 40
_RARE = 0.3


def _row_labels(cells: pd.DataFrame) -> tuple[pd.Series, Array]:
    """Each row's first filled cell, and the column that it is in."""
    labels, source = pd.Series("", cells.index, dtype=str), np.zeros(len(cells), int)
    for position in reversed(cells.columns):
        filled = ~values.blank(cells[position])
        labels, source[filled] = labels.mask(filled, cells[position].astype(str)), position
    return labels.str.strip(values.PADDING), source


def _by_their_words(labels: pd.Series, in_a_read_column: Array) -> Array:
    certain, possible = values.matches(labels, _SUMMARY), values.matches(labels, _NAME_OR_SUMMARY)
    worded, unique = certain | possible, ~labels.duplicated(keep=False).to_numpy()
    # Among names, a word like "average" is a summary wherever it stands. Among levels, only once and at the foot.
    among_names = not worded.all() and (labels[~worded].value_counts() == 1).mean() > 0.9
    found = certain & among_names & ~in_a_read_column
    at_foot = np.logical_and.accumulate((found | (unique & worded))[::-1])[::-1]
    footer = at_foot & np.logical_or.accumulate(at_foot & certain)
    return found | (footer if footer.any() or at_foot.sum() < 2 else at_foot)


def _shape(cell: str) -> str:
    """S12 and S7 have one shape, and so have any two email addresses."""
    return "@" if "@" in cell else _DIGITS.sub("0", _LETTERS.sub("a", cell))


def _is_no_name(shapes: Array) -> Array:
    """Names have no one shape, but where nearly all have two parts, one word or none stands out."""
    is_one_word = shapes == "a"
    return (shapes == "") | (is_one_word & (is_one_word.mean() < _RARE))


def _breaks_the_order(names: list[str], *, reverse: bool) -> bool:
    """Whether all but the first are in alphabetical order."""
    rest = sorted(set(names[1:]), reverse=reverse)
    return names[1:] == rest and names != sorted(names, reverse=reverse)


def _unlike_the_rest(cells: pd.DataFrame, edge: Array) -> Array:
    """Rows at the `edge` that lack the kind of identifier which all the others have, or break their order."""
    unlike = np.zeros(len(cells), bool)
    sample = edge | (np.arange(len(cells)) < _ROWS_COMPARED)
    for _, column in cells[sample].items():
        codes, text = values.distinct_text(column.map(str, na_action="ignore") if column.dtype == object else column)
        shapes = np.array(list(map(_shape, text)))[codes]
        [(shape, count)] = Counter(shapes.tolist()).most_common(1)
        is_identifier = np.unique(codes[shapes == shape]).size == count >= max(_FEWEST_ALIKE, (1 - _RARE) * len(codes))
        if shape and is_identifier:
            unlike[sample] |= edge[sample] & (shapes != shape if re.search("[0@]", shape) else _is_no_name(shapes))
        if shape.startswith("a") and len(codes) > _FEWEST_SORTED:
            names = [text[code].casefold() for code in codes]
            unlike[0] |= _breaks_the_order(names[: _FEWEST_SORTED + 1], reverse=False)
            unlike[-1] |= _breaks_the_order(names[::-1][: _FEWEST_SORTED + 1], reverse=True)
    return unlike


def _test_students(cells: pd.DataFrame) -> Array:
    found = np.zeros(len(cells), bool)
    for _, column in cells.items():
        found |= values.matches(column, _TEST_STUDENT)
    for first, second in itertools.pairwise(cells.columns):  # family and given names apart
        if (is_part := values.matches(cells[first], "student|test")).any():
            found |= is_part & values.matches(cells[first].astype(str) + " " + cells[second].astype(str), _TEST_STUDENT)
    return found


def _refuse_rows_below(found: Array, people: Array, labels: pd.Series, file: str) -> None:
    below = people & (np.arange(found.size) > np.flatnonzero(found)[-1])
    if below.sum() <= min(LONGEST_FOOTER, (people & ~below).sum()):
        remedy = "Delete the summary rows, so that only people remain"
        values.Column(labels, "1", file).refuse(below, "stands below a summary row, and may be one too", remedy)


def without_summaries(
    table: Table,
    read: Collection[object],
    audit: Audit,
    measures: Collection[values.Column] = (),
    full_marks: float = np.nan,
) -> Table:
    """Go by the rows' labels and, in a table of people, by whether the `measures` add up.

    `read` names the columns in use, in which "average" may be a level.
    """
    in_use = [position for name in read if (position := table.find(name)) is not None]
    front = table.cells.iloc[:, :_LABEL_COLUMNS]
    text = {position: cells for position, cells in front.items() if values.plain_numbers(cells) is None}
    words = f"{_SUMMARY}|{_NAME_OR_SUMMARY}|{_TEST_STUDENT}|student|test"
    worded = found = testers = np.zeros(len(front), bool)
    if any(values.matches(cells, words).any() for cells in text.values()):
        labels, source = _row_labels(front)
        worded = found = _by_their_words(labels, np.isin(source, in_use))
        testers = _test_students(front) if measures else testers
    if measures and len(front):
        row = np.arange(len(front))
        edge = (row < LONGEST_HEADER) | (row >= row.size - LONGEST_FOOTER)
        unlike = _unlike_the_rest(table.cells.drop(columns=in_use).iloc[:, :_LABEL_COLUMNS], edge)
        found = summary_arithmetic.summaries(measures, worded, testers, unlike, full_marks)
    if found.any():
        labels, _ = _row_labels(front)
        _refuse_rows_below(found, ~found & ~testers, labels, table.name)
        # Any label but a word for a summary might be someone's name.
        named = [labels.iloc[k] if worded[k] else f"row {labels.index[k]}" for k in np.flatnonzero(found)[:50]]
        named = [re.sub(r" ?\(.*\)", "", label) for label in named]
        table = table.without(found, f"summary of the others ({', '.join(list(dict.fromkeys(named))[:8])})", audit)
    return table.without(testers[~found], "the course platform's test student", audit)
