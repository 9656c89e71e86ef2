"""How well do ratings tell right answers from wrong ones?"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from toolkit import charts
from toolkit.core import cells, people
from toolkit.core.checks import as_names, check_choice
from toolkit.core.results import Result, is_simulated, marked
from toolkit.core.types import Array, Columns
from toolkit.statistics.difficulty import Answers, difficulty_columns, unused_column_notes
from toolkit.statistics.probability_scale import UNKNOWN_MEANING, ProbabilityScale, stated_scale
from toolkit.statistics.ratings import check_direction, rank_sums, rating_levels
from toolkit.statistics.signal_detection import Sensitivity, count_ratings, outcomes, sensitivity, two_choices
from toolkit.statistics.strata import SPLIT_COLUMNS, Strata, stratify

_LONG_SCALE = 10  # whole ratings that span this much may be tenths or percentages
_REVERSAL_REMEDY = "If low ratings mean sure, pass high_is_sure=False; if high ones do, pass high_is_sure=True."


class _Rated(NamedTuple):
    """An entry per trial that has a rating and an outcome."""

    level: Array
    rating: Array
    correct: Array


@dataclass(kw_only=True, repr=False, eq=False)
class Metacognition(Result):
    """A row per cell. A value that is undefined is NaN, and `status` says why.

    Where cells hold several people, `table` has their means and `by_participant` has each one's own row.
    """

    rated: _Rated
    find_estimates: Callable[[], pd.DataFrame]
    by_participant: pd.DataFrame | None = None

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """Accuracy at each rating level, over all cells."""
        return marked(_calibration(self.rated), self.simulated)

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """95% intervals: t intervals across people, or Wald intervals for one person's d′, meta-d′ and M-ratio."""
        return marked(self.find_estimates(), self.simulated)


def _calibration(rated: _Rated) -> pd.DataFrame:
    levels = pd.DataFrame({"confidence": rated.rating, "accuracy": rated.correct}).groupby(rated.level)
    return levels.mean().assign(n=levels.size()).reset_index(drop=True)


def _draw(rated: _Rated, scale: ProbabilityScale | None) -> object:
    if scale is None:
        return charts.calibration(_calibration(rated), None)
    return charts.calibration(_calibration(rated._replace(rating=scale.chance(rated.rating))), 1)


def _wald_estimates(keys: dict[str, pd.Index], found: Sensitivity) -> pd.DataFrame:
    """The ratio is uncertain through both of its parts, which are independent."""
    estimate = np.column_stack([found.d_prime, found.m_ratio * found.d_prime, found.m_ratio]).ravel()
    ratio_se = np.hypot(found.m_ratio_se, found.m_ratio * found.d_prime_se / found.d_prime)
    se = np.column_stack([found.d_prime_se, found.m_ratio_se * found.d_prime, ratio_se]).ravel()
    names, margin = ["d_prime", "meta_d", "m_ratio"], special.ndtri(0.975) * se
    columns = {"parameter": np.tile(names, found.status.size), "estimate": estimate, "se": se}
    columns |= {"low": estimate - margin, "high": estimate + margin}
    return cells.keyed_table({name: key.repeat(len(names)) for name, key in keys.items()}, columns)


def _across_people(by_participant: pd.DataFrame, by: list[str], measures: list[str]) -> pd.DataFrame:
    table = people.group_table(by_participant, by, measures, ["n"])
    group = cells.group_codes(by_participant, by)[0]
    return table.assign(meta_d_se=by_participant["meta_d"].groupby(group).sem().to_numpy())


def _status_notes(found: Sensitivity, unit: str, high_is_sure: bool | None) -> list[str]:
    reasons, counts = np.unique(found.status[found.status != "ok"], return_counts=True)
    notes = [
        f"Meta-d′ is undefined in {count:,} of {found.status.size:,} {unit} ({reason})."
        for reason, count in zip(reasons, counts, strict=True)
    ]
    if high_is_sure is None and (negative := int((found.m_ratio < 0).sum())):
        notes.append(
            f"The M-ratio is below 0 in {negative:,} of {found.status.size:,} {unit}. "
            "Chance can do that with few trials, and so can a reversed scale."
        )
    return notes


def _default_strata(
    trials: pd.DataFrame, present: list[str], units: list[str], answers: Answers, cell: Array
) -> Strata:
    taken = [*present, *units, "stimulus"]
    further = difficulty_columns(trials, taken, answers, cell)
    # As with `difficulty` itself, these are the last to give way where trials are few.
    names = sorted([*present, *further], key=lambda name: name in present and name != "difficulty")
    strata = stratify(trials, names, cell, answers.stimulus)
    unused = unused_column_notes(trials, taken + further, answers, strata.of_trial)
    return strata._replace(notes=strata.notes + unused)


def metacognition(
    trials: pd.DataFrame,
    by: Columns = None,
    *,
    split_by: Columns = None,
    pool: bool = False,
    n_ratings: int | None = None,
    bins: int = 4,
    anchors: Mapping[float, float] | None = None,
    certainty: float | bool | None = None,
    high_is_sure: bool | None = None,
) -> Metacognition:
    """d′, criterion, meta-d′, M-ratio and type 2 AUROC from `stimulus`, `correct` and `confidence`.

    Parameters
    ----------
    by : columns whose combinations each get a row. Where one holds several participants, each is analysed
        alone: the row has their means, and `meta_d_se` is the standard error across them.
    split_by : columns whose levels each get their own d′ and criteria, under one M-ratio. Default: whichever
        of difficulty, task, condition and phase are present, and any column that is named for how hard a trial
        is, such as contrast, coherence or ease. `[]` mixes them all.
    pool : treat all the trials of a row as one person's.
    n_ratings : declares whole ratings from 1 to this; anything else is an error. Default: the scale found.
    bins : for meta-d′, continuous ratings are cut into this many equally filled bins per cell.
    anchors : the scale's two ends, each with the chance of being right that it stands for, such as
        `{0: 0.5, 10: 1}` where 0 is a guess between two options. Adds the Brier score and overconfidence.
    certainty : short for `anchors={0: 0, certainty: 1}`.
    high_is_sure : False for a scale on which low ratings mean sure. By default, ratings that are clearly lower
        after right answers than after wrong ones are refused as reversed; True accepts them.
    """
    check_choice("high_is_sure", high_is_sure, (None, True, False))
    by, scale = as_names(by), stated_scale(anchors, certainty)
    if scale is not None and high_is_sure == (scale.slope < 0):
        raise ValueError(f"high_is_sure={high_is_sure} contradicts a scale that reads {scale.description}.")
    low_is_sure = scale.slope < 0 if scale is not None else high_is_sure is False
    units = people.units(trials, by, pool)
    each_alone, (cell, keys) = units != by, cells.group_codes(trials, units)
    n_cells, rating, correct = int(cell.max()) + 1, cells.numbers(trials, "confidence"), outcomes(trials)
    usable = ~np.isnan(rating + correct)
    trials = trials if usable.all() else trials[usable]
    cell, rating, correct = cell[usable], rating[usable], correct[usable]
    level, n_levels, notes = rating_levels(rating, cell, n_ratings, bins)
    if left_out := int((~usable).sum()):
        notes.append(f"Left out: {left_out:,} trials without a rating or an outcome.")

    present = [name for name in SPLIT_COLUMNS if name in trials.columns]
    stimulus, has_more = two_choices(trials, cell, units, [name for name in present if name != "difficulty"])
    if split_by is None:
        strata = _default_strata(trials, present, units, Answers(stimulus, correct, rating), cell)
    else:
        strata = stratify(trials, as_names(split_by), cell, stimulus)
    total = partial(np.bincount, cell, minlength=n_cells)
    n = total()

    ranks = rank_sums(-rating if low_is_sure else rating, correct, strata.of_trial).added_by(strata.cell, n_cells)
    is_reversed = np.zeros(n_cells, bool)
    if high_is_sure is None:
        # Whoever is misled into more errors than right answers is also surer of the errors.
        above_chance = (2 * total(correct) > n) | (total(np.isnan(stimulus)) == n)
        remedy = _REVERSAL_REMEDY if scale is None else f"It was read with {scale.description}: check anchors."
        check_direction(ranks.only(above_chance), remedy)
        is_reversed = ranks.looks_reversed & above_chance

    counts = count_ratings(strata, stimulus, correct, n_levels - 1 - level if low_is_sure else level, n_levels)
    found = sensitivity(counts, strata.cell, n, total(has_more) > 0, is_reversed)
    notes += strata.notes + _status_notes(found, "individual rows" if each_alone else "cells", high_is_sure)
    divisor = np.where(n > 0, n, np.nan)
    measures: dict[str, Any] = {
        "d_prime": found.d_prime,
        "criterion": found.criterion,
        "meta_d": found.m_ratio * found.d_prime,
        "meta_d_se": found.m_ratio_se * found.d_prime,
        "m_ratio": found.m_ratio,
        "auroc2": ranks.auroc,
        "accuracy": total(correct) / divisor,
        "mean_confidence": total(rating) / divisor,
    }
    if scale is not None:
        gap = np.where(is_reversed[cell], np.nan, scale.chance(rating) - correct)
        measures |= {"brier": total(gap**2) / divisor, "overconfidence": total(gap) / divisor}
        notes.append(f"The Brier score and overconfidence read a rating of {scale.description}.")
    elif certainty is None and ((rating % 1).any() or np.ptp(rating) >= _LONG_SCALE):
        notes.append(UNKNOWN_MEANING)

    table = cells.keyed_table(keys, {**measures, "n": n, "status": found.status.tolist()})
    simulated, rated = is_simulated(trials), _Rated(level, rating, correct)
    by_participant, find_estimates = None, partial(_wald_estimates, keys, found)
    if each_alone:
        by_participant = marked(table, simulated)
        find_estimates = partial(people.mean_estimates, table, by, [name for name in measures if name != "meta_d_se"])
        table = _across_people(table, by, list(measures))
        notes.insert(0, people.SUMMARY_NOTE)
    return Metacognition(
        title="Metacognition",
        table=table,
        notes=notes,
        simulated=simulated,
        draw=partial(_draw, rated, scale),
        rated=rated,
        find_estimates=find_estimates,
        by_participant=by_participant,
    )
