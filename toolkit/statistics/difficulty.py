"""Further columns that say how hard a trial is, such as contrast or coherence.

Only a name can tell a setting from an outcome: both go with accuracy, but splitting on an outcome, such as a
fast answer or points won, removes real insight. So a column with an unknown name is pointed out, and never used.
"""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from toolkit.core import cells
from toolkit.core.people import names_people
from toolkit.core.types import Array
from toolkit.statistics.strata import MAX_DISTINCT, is_continuous, without_direction

_QUALIFIER = (
    r"(stim|stimulus|target|signal|motion|dots?|gabor|grating|colou?r|visual|task|item|trial|staircase|signed|abs"
    r"|absolute|log|mean|levels?|lvl|values?|val|pct|percent|prop|index|idx|bin|cond|condition|deg|ms|of|\d+)"
)
_SETTING = (
    r"(difficulty|diff|difference|delta|ease|easiness|easy|hard|hardness|contrast|coherence|coherency|coh|strength"
    r"|intensity|discriminability|similarity|snr|noise|soa|isi|setsize|load|eccentricity|luminance|morph|tilt"
    r"|orientation|angle|ratio|congruen(t|cy|ce)|level|exposure|(stim|stimulus|target|presentation)dur(ation)?)"
)
_SETTING_NAME = re.compile(rf"{_QUALIFIER}*{_SETTING}({_SETTING}|{_QUALIFIER})*")
_NOT_A_SETTING = re.compile(
    r"\b(rts?|acc|corr?|keys?|n|index)\b|resp|answer|choice|conf|rating|sure|certain|correct|accura|error|fee?d?back"
    r"|reward|points|score|outcome|evidence|latency|time|trial|block|\bsimulated\b|source file"
)
_BINS = 4  # of a continuum, for these checks only
# The largest share of each variance that a setting can explain. Chance against perfect accuracy explains a third.
_MOST_OF_STIMULUS, _MOST_OF_ACCURACY, _MOST_OF_RATING = 0.1, 0.5, 0.7
_RISING = 0.9  # a column that rises on this share of a cell's trials is a count or a clock
_ALPHA, _LEAST_OF_ACCURACY = 0.001, 0.01


class Answers(NamedTuple):
    """An entry per trial. The stimulus is 0, 1 or NaN."""

    stimulus: Array
    correct: Array
    rating: Array

    def by_stimulus(self, group: Array) -> Array:
        return cells.crossed(group, np.nan_to_num(self.stimulus, nan=2).astype(int))


def _words(name: object) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).casefold())


def _names_setting(name: object) -> bool:
    return bool(_SETTING_NAME.fullmatch("".join(_words(name))))


def _has_levels(column: pd.Series) -> bool:
    """Numbers, or a few labels. Free text and cells that hold lists have none."""
    if column.dtype.kind in "iufb":
        return True
    try:
        return column.nunique() <= MAX_DISTINCT
    except TypeError:
        return False


def _coarse_levels(column: pd.Series, stimulus: Array) -> Array:
    column = without_direction(column, stimulus)
    if not is_continuous(column):
        return column.factorize(use_na_sentinel=False)[0]
    values = column.to_numpy(float, na_value=np.nan)
    edges = np.quantile(values[np.isfinite(values)], np.arange(1, _BINS) / _BINS)
    return np.where(np.isnan(values), _BINS, np.searchsorted(edges, values))


def _explained(values: Array, level: Array, group: Array) -> tuple[float, float]:
    """The share of the variance within groups that levels explain beyond chance (ω²), and its p."""
    known = ~np.isnan(values)
    if not known.any():
        return 0.0, 1.0
    values, level, group = values[known], level[known], pd.factorize(group[known])[0]
    parts = cells.crossed(group, level)
    before, after = (
        values @ values - (np.bincount(codes, values) ** 2 / np.bincount(codes)).sum() for codes in (group, parts)
    )
    df, df_left = parts.max() - group.max(), values.size - parts.max() - 1
    if df < 1 or df_left < 1 or np.isclose(before, 0):
        return 0.0, 1.0
    variance = before / (df + df_left)
    return 1 - after / df_left / variance, special.chdtrc(df, max(before - after, 0) / variance)


def _repeats_the_answer(level: Array, answers: Answers, cell: Array) -> bool:
    """Given the stimulus, a copy of the response tells right from wrong."""
    return (
        _explained(answers.correct, level, answers.by_stimulus(cell))[0] > _MOST_OF_ACCURACY
        or _explained(answers.rating, level, cell)[0] > _MOST_OF_RATING
    )


def _counts_trials(column: pd.Series, cell: Array) -> bool:
    if not is_continuous(column):
        return False
    values = column.to_numpy(float, na_value=np.nan)[cells.stable_order(cell)]
    return bool((values[1:] > values[:-1]).mean() > _RISING)


def difficulty_columns(trials: pd.DataFrame, taken: list[str], answers: Answers, cell: Array) -> list[str]:
    """Those named as a setting is, unless their values give away the stimulus, answer, rating or trial number."""
    found = []
    for name in trials.columns:
        if name not in taken and _names_setting(name) and _has_levels(trials[name]):
            level = _coarse_levels(trials[name], answers.stimulus)
            gives_stimulus = _explained(answers.stimulus, level, cell)[0] > _MOST_OF_STIMULUS
            if not (gives_stimulus or _repeats_the_answer(level, answers, cell) or _counts_trials(trials[name], cell)):
                found.append(name)
    return found


def unused_column_notes(trials: pd.DataFrame, taken: list[str], answers: Answers, stratum: Array) -> list[str]:
    """Name the other columns with which accuracy still clearly differs."""
    suspects = []
    for name in trials.columns:
        is_outcome = _NOT_A_SETTING.search(" ".join(_words(name))) and not _names_setting(name)
        if name in taken or is_outcome or names_people(name) or not _has_levels(trials[name]):
            continue
        level = _coarse_levels(trials[name], answers.stimulus)
        share, p_value = _explained(answers.correct, level, answers.by_stimulus(stratum))
        differs = p_value < _ALPHA and share > _LEAST_OF_ACCURACY
        if differs and (_names_setting(name) or not _repeats_the_answer(level, answers, stratum)):
            suspects.append(name)
    if not suspects:
        return []
    return [
        f"Accuracy differs with {', '.join(map(str, suspects))}, whose levels stay mixed. If such a column sets how "
        "hard a trial is, the M-ratio and AUROC are too high: name it in split_by=. Never name an outcome there."
    ]
