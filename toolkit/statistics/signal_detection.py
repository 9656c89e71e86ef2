"""d′, criterion and meta-d′ for each cell, from its strata."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from toolkit.core import cells
from toolkit.core.cells import crossed, owners
from toolkit.core.choices import more_than_two_options
from toolkit.core.errors import DataError
from toolkit.core.types import Array
from toolkit.statistics.meta_d import MAX_META_D, fit_m_ratio
from toolkit.statistics.ratings import REVERSED_STATUS
from toolkit.statistics.strata import MIN_TRIALS, Strata

MIN_D_PRIME = 0.2  # below it, dividing by d′ gives noise


def outcomes(trials: pd.DataFrame) -> Array:
    """Whether each answer was right: column `correct`, or else `response` against `stimulus`."""
    if "correct" in trials.columns or not {"stimulus", "response"} <= set(trials.columns):
        return cells.correctness(trials)
    shown, kinds = trials["stimulus"].factorize(sort=True)
    answered, chosen = trials["response"].notna().to_numpy(), kinds.get_indexer(trials["response"])
    if (answered & (chosen < 0)).any():
        raise DataError("Stimulus and response are coded differently. Recode one, or add a 'correct' column.")
    return np.where(answered & (shown >= 0), chosen == shown, np.nan)


def _option_numbers(trials: pd.DataFrame, name: str, task: Array) -> Array:
    """Each trial's option, counted from 0 among those of its own task. NaN if unknown."""
    numbers = np.full(len(trials), np.nan)
    if name in trials.columns:
        code = trials[name].factorize(sort=True)[0]
        if (known := code >= 0).any():
            pair = crossed(task[known], code[known])
            task_of_pair = owners(pair, task[known])
            numbers[known] = (np.arange(task_of_pair.size) - np.searchsorted(task_of_pair, task_of_pair))[pair]
    return numbers


def two_choices(trials: pd.DataFrame, cell: Array, by: list[str], settings: list[str]) -> tuple[Array, Array]:
    """Each trial's stimulus as 0, 1 or NaN, and whether it was a choice among more than two options.

    Each level of `settings` may have its own pair of labels.
    """
    counts_responses = more_than_two_options(trials, by) is not None  # a few wrong keys are not further options
    for task in (cell, crossed(cell, cells.group_codes(trials, settings)[0])):
        stimulus = _option_numbers(trials, "stimulus", task)
        has_more = stimulus > 1
        if counts_responses:
            has_more |= _option_numbers(trials, "response", task) > 1
        if not has_more.any():
            break
    has_more = np.bincount(task, has_more)[task] > 0
    return np.where(has_more, np.nan, stimulus), has_more


class Sensitivity(NamedTuple):
    """An entry per cell."""

    d_prime: Array
    d_prime_se: Array
    criterion: Array
    m_ratio: Array
    m_ratio_se: Array  # were d′ known exactly
    status: Array


def count_ratings(strata: Strata, stimulus: Array, correct: Array, level: Array, n_levels: int) -> Array:
    """By stratum, stimulus, response and rating level."""
    slot = ((strata.of_trial * 2 + stimulus) * 2 + (stimulus == correct)) * n_levels + level
    counts = np.bincount(slot[~np.isnan(stimulus)].astype(int), minlength=strata.cell.size * 4 * n_levels)
    return counts.reshape(-1, 2, 2, n_levels)


def _type_1(counts: Array) -> tuple[Array, Array, Array]:
    """Each stratum's d′, criterion and variance of d′, with half a trial added to each response."""
    answers = counts.sum(axis=3) + 0.5
    shown = answers.sum(axis=2)
    rate = answers[:, :, 1] / shown
    z = special.ndtri(rate)
    variance = rate * (1 - rate) / shown * 2 * np.pi * np.exp(z**2)
    return z[:, 1] - z[:, 0], -z.mean(axis=1), variance.sum(axis=1)


def _ratings_give_the_response(counts: Array) -> Array:
    """As on a scale from "sure left" to "sure right", whose two halves never meet."""
    used = counts.sum(axis=1) > 0
    lowest, highest = used.argmax(axis=2), used.shape[2] - 1 - used[:, :, ::-1].argmax(axis=2)
    apart = (highest[:, 0] < lowest[:, 1]) | (highest[:, 1] < lowest[:, 0])
    return apart & (counts.sum(axis=(1, 3)).min(axis=1) >= MIN_TRIALS)


def sensitivity(counts: Array, cell: Array, n_trials: Array, has_more: Array, is_reversed: Array) -> Sensitivity:
    """`counts` and `cell` have an entry per stratum, in order of cell; the rest have one per cell."""
    n_cells, has_both = n_trials.size, counts.sum(axis=(2, 3)).all(axis=1)
    counts, cell = counts[has_both], cell[has_both]
    together = np.zeros((n_cells, *counts.shape[1:]))
    np.add.at(together, cell, counts)
    answers = together.sum(axis=3)
    n_counted, n_correct = answers.sum(axis=(1, 2)), np.trace(answers, axis1=1, axis2=2)

    d_primes, criteria, variances = _type_1(counts)
    share = counts.sum(axis=(1, 2, 3)) / n_counted[cell]
    d_prime, criterion, variance = (
        np.bincount(cell, share * values, n_cells) for values in (d_primes, criteria, share * variances)
    )
    no_d_prime = {
        "too few trials": n_trials < MIN_TRIALS,
        "more than two options: d′ and meta-d′ are for two": has_more,
        "d′ needs trials of exactly two stimuli": n_counted == 0,
        "perfect accuracy": n_correct == n_counted,
        "no correct responses": n_correct == 0,
    }
    no_meta_d = {
        "one response throughout": ~answers.sum(axis=1).all(axis=1),
        "one rating throughout": (together.sum(axis=(1, 2)) > 0).sum(axis=1) < 2,
        f"d′ below {MIN_D_PRIME}": d_prime < MIN_D_PRIME,
        "ratings give the response: use their distance from the scale's middle": _ratings_give_the_response(together),
        REVERSED_STATUS: is_reversed,
    }
    reasons = no_d_prime | no_meta_d
    status = np.select(list(reasons.values()), list(reasons), "ok").astype(object)

    m_ratio, se = np.full((2, n_cells), np.nan)
    starts = cells.group_starts(cell, n_cells)
    for k in np.flatnonzero(status == "ok"):
        own, limit = slice(starts[k], starts[k + 1]), MAX_META_D / d_prime[k]
        # metadpy's padding, shared among the strata: in full on each, it would pull the ratio towards 0.
        padded = counts[own] + 1 / (2 * counts.shape[3] * (own.stop - own.start))
        ratio, error, converged = fit_m_ratio(padded, d_primes[own], criteria[own], limit)
        if converged and abs(ratio) < limit:
            m_ratio[k], se[k] = ratio, error
        else:
            status[k] = "meta-d′ has no finite estimate"
    undefined = np.any(list(no_d_prime.values()), axis=0)
    d_prime, d_prime_se, criterion = np.where(undefined, np.nan, [d_prime, np.sqrt(variance), criterion])
    return Sensitivity(d_prime, d_prime_se, criterion, m_ratio, se, status)
