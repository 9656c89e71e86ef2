"""Rasch difficulties from a matrix of answers, by marginal maximum likelihood."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from toolkit.core.drawing import Drawing
from toolkit.core.errors import DataError
from toolkit.core.newton import CONVERGED, VALUE, Search, advance, new_search, standard_errors
from toolkit.core.results import Result, is_simulated
from toolkit.core.types import Array
from toolkit.self_assessment.rasch import MAX_ITEMS, check_guess
from toolkit.self_assessment.rasch_likelihood import RaschLikelihood

_MAX_SPREAD, _MAX_DIFFICULTY = 6.0, 40.0
_TOLERANCE, _ROUGH_TOLERANCE = 1e-7, 0.05  # gains in log-likelihood at which a search ends
_LEAST_KNOWERS = 0.01  # an item that fewer people than this are expected to know has no finite difficulty
_LEAST_START = 0.2  # the share who know an item, over the guess rate: further out the likelihood is too flat to climb
_Z_95 = float(special.ndtri(0.975))

# With no guess rate given, the answers are also fitted with the lowest usual floor, that of five options.
_TRIAL_GUESS = 0.2
# Leads in log-likelihood. A needless refusal costs less than a missed floor, so less is asked of the floor.
_FLOOR_SHOWN, _FLOOR_RULED_OUT = 1.0, 2.0
_HOPELESS_STEPS = 20  # the trial ends once this many steps like its next would not catch up
_TRIAL_ANSWERS = 200_000  # ample to show a floor
_ASK_FOR_GUESS = "Give guess=0.25 for four options, guess=0.5 for two, and so on; or guess=0 for open answers."


@dataclass(kw_only=True, repr=False, eq=False)
class RaschFit(Result):
    """A difficulty for each item, on a scale where mean ability is 0."""

    ability_sd: float
    guess: float
    loglik: float


def _answers(responses: pd.DataFrame) -> tuple[Array, Array]:
    right, seen = responses.eq(1).fillna(False).to_numpy(bool), responses.notna().to_numpy()
    stray = seen & ~right & ~responses.eq(0).fillna(False).to_numpy(bool)
    if stray.any():
        row, column = np.argwhere(stray)[0]
        raise DataError(
            f"Column {responses.columns[column]!r} holds {responses.iat[row, column]} in row {row + 1}. "
            "Give one column per item, with 1 for right, 0 for wrong and NaN for not asked."
        )
    return right, seen


def _varies(right: Array, seen: Array) -> Array:
    passed = right.sum(axis=0)
    return (passed > 0) & (passed < seen.sum(axis=0))


def _search(right: Array, seen: Array, guess: float, tolerance: float, to_beat: float = -np.inf) -> Search:
    likelihood, asked = RaschLikelihood(right, seen, guess), seen.sum(axis=0)
    known = np.maximum((right.sum(axis=0) / asked - guess) / (1 - guess), 0.5 / asked + guess * _LEAST_START)
    limit = np.full(asked.size, _MAX_DIFFICULTY)
    search = new_search(np.append(-special.logit(known), 1.0), np.append(-limit, 0.0), np.append(limit, _MAX_SPREAD))
    while True:
        loglik = likelihood(search.point, search.gradient, search.hessian)
        behind = to_beat - max(loglik, search.state[VALUE])
        if not advance(search, loglik, max(tolerance, behind / _HOPELESS_STEPS)):
            return search


def _check_no_floor(right: Array, seen: Array, loglik: float) -> list[str]:
    """Refuse answers that show guessing, given their fit without it. Where they cannot tell, the note says so."""
    if (stride := right.size // _TRIAL_ANSWERS) > 1:
        varies = _varies(right[::stride], seen[::stride])
        right, seen = right[::stride, varies], seen[::stride, varies]
        loglik = _search(right, seen, 0.0, _ROUGH_TOLERANCE).state[VALUE]
    lead = _search(right, seen, _TRIAL_GUESS, _ROUGH_TOLERANCE, loglik).state[VALUE] - loglik
    if lead > _FLOOR_SHOWN:
        raise DataError(
            "These answers suggest guessing: the weakest people pass hard items too often for open questions. "
            f"A fit that ignored it would make those items look too easy. {_ASK_FOR_GUESS}"
        )
    if lead < -_FLOOR_RULED_OUT:
        return []
    return [f"No guessing was assumed, and these answers are too few to check that. {_ASK_FOR_GUESS}"]


def _is_unknown(difficulty: Array, ability_sd: float, asked: Array) -> Array:
    """Where luck explains every pass, the search leaves the difficulty far beyond everyone's ability."""
    z, weights = special.roots_hermitenorm(40)
    return asked * (special.expit(ability_sd * z - difficulty[:, None]) @ weights) / weights.sum() < _LEAST_KNOWERS


def fit_rasch(responses: pd.DataFrame | ArrayLike, guess: float | None = None) -> RaschFit:
    """Fit Eq. 3 to a table with a row per person and a column per item (1, 0 or NaN for not asked).

    `guess` is the chance of guessing an item: 0.25 for four options, or 0 for open answers. Left out, it is taken
    to be 0, and answers that show guessing are refused. Abilities are taken to be normal. An item that everyone
    passes or fails has no finite difficulty, nor has one that is passed no more often than by luck.
    """
    rate = 0.0 if guess is None else check_guess(guess)
    given = pd.DataFrame(responses)
    items = given.drop(columns="simulated", errors="ignore")
    right, seen = _answers(items)
    usable, asked = _varies(right, seen), seen.sum(axis=0)
    if not 2 <= usable.sum() <= MAX_ITEMS:
        raise DataError(f"A Rasch fit needs 2 to {MAX_ITEMS:,} items that some people pass and some fail.")
    right, seen = right[:, usable], seen[:, usable]
    search = _search(right, seen, rate, _TOLERANCE)
    ability_sd, loglik = float(search.best[-1]), float(search.state[VALUE])
    notes = [f"Abilities have mean 0 and standard deviation {ability_sd:.3f}. The guess rate is {rate:.3g}."]
    if not 1e-3 < ability_sd < _MAX_SPREAD:
        notes.append("That standard deviation is at its limit, so the Rasch model suits these answers poorly.")
    if guess is None:
        notes += _check_no_floor(right, seen, loglik)
    unknown = _is_unknown(search.best[:-1], ability_sd, asked[usable])
    free = (search.best > search.low) & (search.best < search.high) & np.append(~unknown, True)
    difficulty, se = np.full((2, usable.size), np.nan)
    difficulty[usable] = np.where(unknown, np.nan, search.best[:-1])
    se[usable] = standard_errors(search.best_hessian, free)[:-1]
    status = np.full(usable.size, "no variation in the answers", dtype=object)
    status[usable] = np.where(
        unknown, "no better than guessing", "ok" if search.state[CONVERGED] else "did not converge"
    )
    table = pd.DataFrame({"item": items.columns, "difficulty": difficulty, "se": se, "n": asked, "status": status})
    shown = table.assign(low=difficulty - _Z_95 * se, high=difficulty + _Z_95 * se)
    return RaschFit(
        title="Rasch difficulties",
        table=table,
        notes=notes,
        simulated=is_simulated(given),
        draw=Drawing("intervals", shown, "item", "difficulty"),
        ability_sd=ability_sd,
        guess=rate,
        loglik=loglik,
    )
