"""Rows of a gradebook that are not people: statistics of the others, full marks, a platform's test student."""

import itertools
import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from toolkit.core.types import Array
from toolkit.input import summary_arithmetic, values
from toolkit.input.audit import Audit
from toolkit.input.summary_arithmetic import LONGEST_FOOTER
from toolkit.input.tables import Table

_SPACE = "[ \u00a0]"
_QUALIFIED = r"((class|grand|overall|section|group) )?({})( (scores?|marks?|points|grade))?( ?\(.*\))?[:.]?"
_SUMMARY = _QUALIFIED.format(
    r"average|avg|mean|median|totals?|standard deviation|std\.? ?dev|stdev|highest|lowest"
    r"|((max|maximum|total|points|pts|marks)\.? )+(possible|available)|possible"
    r"|out of|(max|maximum|full|perfect) (points|score|marks?)"
    r"|moyenne|m[ée]diane|mittelwert|durchschnitt|promedio|m[ée]dia|mediana|gemiddelde?|mediaan|[śs]rednia|průměr"
    r"|medelvärde|gennemsnit|gjennomsnitt|keskiarvo|átlag|ortalama|среднее|медиана|平均[值値点分]?|中位数|中央値|평균"
    r"|summe|gesamt|somme|totale|totaal|итого|合計|合计|standardabweichung|[ée]cart( |-)type"
    r"|(maximal|höchst|gesamt)punktzahl|(mögliche|erreichbare|max\.?) punkte|barème|満点|满分"
    r"|(note|points|nota|puntuación|puntaje|pontuação|punteggio) (m[aá]xim[ao]|maximale|massimo|poss?ibles)"
).replace(" ", _SPACE)
_NAME_OR_SUMMARY = _QUALIFIED.format("max|min|maximum|minimum|sd|std|sum|n|count|range|mode")
_TEST_STUDENT = rf"student,?{_SPACE}test|test,?{_SPACE}student|.*_previewuser"  # Canvas's and Blackboard's
_LABEL_COLUMNS = 3
_FEWEST_ALIKE = 5


def _row_labels(cells: pd.DataFrame) -> tuple[pd.Series, Array]:
    """Each row's first filled cell, and the column that it is in."""
    labels, source = pd.Series("", cells.index, dtype=str), np.zeros(len(cells), int)
    for position in reversed(cells.columns):
        filled = ~values.blank(cells[position])
        labels, source[filled] = labels.mask(filled, cells[position].astype(str)), position
    return labels.str.strip(values.PADDING), source


def _by_their_words(labels: pd.Series, in_a_read_column: Array, of_trials: bool) -> Array:
    certain, possible = values.matches(labels, _SUMMARY), values.matches(labels, _NAME_OR_SUMMARY)
    worded, unique = certain | possible, ~labels.duplicated(keep=False).to_numpy()
    # Among names, a word like "average" is a summary wherever it stands. Among levels, only once and at the foot.
    among_names = not worded.all() and (labels[~worded].value_counts() == 1).mean() > 0.9
    if of_trials and among_names and values.matches(labels, r"\D+").all():
        return np.zeros(len(labels), bool)  # a list of words to judge may hold "average" too
    found = certain & among_names & ~in_a_read_column
    at_foot = np.logical_and.accumulate((found | (unique & worded))[::-1])[::-1]
    footer = at_foot & np.logical_or.accumulate(at_foot & certain)
    return found | (footer if footer.any() or at_foot.sum() < 2 else at_foot)


def _without_an_identifier(labels: pd.DataFrame, people: Array) -> Array:
    """Rows above or below all the `people` who have an identifier: one with a digit or an @, or failing that a name."""
    lacking = np.zeros(len(labels), bool)
    for _, cells in labels.items():
        for has_one in (values.matches(cells, r".*[\d@].*"), ~values.blank(cells)):
            others = ~(has_one & people)
            at_edge = np.logical_and.accumulate(others) | np.logical_and.accumulate(others[::-1])[::-1]
            odd, n_identified = others & people, (~others).sum()
            if odd.any() and at_edge[odd].all() and n_identified >= max(_FEWEST_ALIKE, 2 * odd.sum()):
                lacking |= odd & cells[~others].map(str).is_unique
    return lacking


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
    *,
    of_trials: bool = False,
) -> Table:
    """Go by the rows' labels and, in a table of people, by whether the `measures` add up.

    `read` names the columns in use, in which "average" may be a level.
    """
    in_use = [position for name in read if (position := table.find(name)) is not None]
    numeric = [column.cells.name for column in measures if values.plain_numbers(column.cells) is not None]
    front = table.cells.drop(columns=numeric).iloc[:, :_LABEL_COLUMNS]  # the names may stand after the marks
    text = {position: cells for position, cells in front.items() if values.plain_numbers(cells) is None}
    words = f"{_SUMMARY}|{_NAME_OR_SUMMARY}|{_TEST_STUDENT}|student|test"
    worded = found = testers = np.zeros(len(front), bool)
    if any(values.matches(cells, words).any() for cells in text.values()):
        labels, source = _row_labels(front)
        worded = found = _by_their_words(labels, np.isin(source, in_use), of_trials)
        testers = _test_students(front) if measures else testers
    if measures and len(front):
        numbers = np.column_stack([values.leading_numbers(column.cells) for column in measures])
        found = summary_arithmetic.summaries(numbers, worded, testers, full_marks)
        people = ~found & ~testers
        unnamed = _without_an_identifier(table.cells.drop(columns=in_use).iloc[:, :_LABEL_COLUMNS], people)
        if unnamed.any():
            values.Column(_row_labels(front)[0], "1", table.name).refuse(
                summary_arithmetic.could_be_summaries(numbers, unnamed, people & ~unnamed, full_marks),
                "lacks the others' kind of identifier, and holds full marks or their average",
                "Delete the row if it is no person; otherwise give it an identifier like the others",
            )
    if found.any():
        labels, _ = _row_labels(front)
        _refuse_rows_below(found, ~found & ~testers, labels, table.name)
        # Any label but a word for a summary might be someone's name.
        named = [labels.iloc[k] if worded[k] else f"row {labels.index[k]}" for k in np.flatnonzero(found)[:50]]
        named = [re.sub(r" ?\(.*\)", "", label) for label in named]
        table = table.without(found, f"summary of the others ({', '.join(list(dict.fromkeys(named))[:8])})", audit)
    return table.without(testers[~found], "the course platform's test student", audit)
