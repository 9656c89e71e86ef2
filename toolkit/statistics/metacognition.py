"""How well do ratings tell right answers from wrong ones?"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from toolkit import charts
from toolkit.core import cells
from toolkit.core.checks import as_names, check_range
from toolkit.core.errors import DataError
from toolkit.core.results import Result, is_simulated
from toolkit.core.types import Array, Columns
from toolkit.statistics.meta_d import MAX_META_D, fit_meta_d
from toolkit.statistics.ratings import mid_ranks, rating_levels

MIN_D_PRIME = 0.2  # below it, dividing by d′ gives noise
_MIN_TRIALS = 10


@dataclass(kw_only=True, repr=False, eq=False)
class Metacognition(Result):
    """A row per cell. A value that is undefined is NaN, and `status` says why."""

    rated: tuple[Array, Array, Array]

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """Accuracy at each rating level, over all cells."""
        return _calibration(*self.rated, self.simulated)


def _calibration(level: Array, rating: Array, correct: Array, simulated: bool = False) -> pd.DataFrame:
    rated = pd.DataFrame({"confidence": rating, "accuracy": correct}).groupby(level)
    table = rated.mean().assign(n=rated.size()).reset_index(drop=True)
    return table.assign(simulated=True) if simulated else table


def _draw(rated: tuple[Array, Array, Array], certainty: float | None) -> object:
    return charts.calibration(_calibration(*rated), certainty)


def _stimuli(trials: pd.DataFrame) -> tuple[Array, Array]:
    """Which of two stimuli was shown (NaN if unknown), and whether the answer was right."""
    if "stimulus" not in trials.columns:
        return np.full(len(trials), np.nan), cells.correctness(trials)
    codes, kinds = trials["stimulus"].factorize(sort=True)
    if "correct" in trials.columns or "response" not in trials.columns:
        correct = cells.correctness(trials)
    else:
        answered, chosen = trials["response"].notna().to_numpy(), kinds.get_indexer(trials["response"])
        if (answered & (chosen < 0)).any():
            raise DataError("Stimulus and response are coded differently. Recode one, or add a 'correct' column.")
        correct = np.where(answered & (codes >= 0), chosen == codes, np.nan)
    return np.where((codes >= 0) & (len(kinds) <= 2), codes, np.nan), correct


def _certainty(rating: Array, certainty: float | bool | None) -> float | None:
    if certainty is False:
        return None
    if certainty is None:
        return 1.0 if rating.min() >= 0 and rating.max() <= 1 and (rating % 1).any() else None
    if rating.min() < 0 or rating.max() > check_range("certainty", certainty, 0, open_low=True):
        raise DataError(f"With certainty={certainty}, ratings must run from 0 to {certainty}.")
    return certainty


def _signal_detection(counts: Array, n: int, n_correct: float, one_rating: bool) -> tuple:
    """d′, criterion, meta-d′, its standard error and a status. Counts are padded as in metadpy."""
    answers = counts.sum(axis=2)
    if n < _MIN_TRIALS:
        return np.nan, np.nan, np.nan, np.nan, "too few trials"
    if not answers.sum(axis=1).all():
        return np.nan, np.nan, np.nan, np.nan, "d′ needs trials of exactly two stimuli"
    if n_correct in (0, n):
        return np.nan, np.nan, np.nan, np.nan, "perfect accuracy" if n_correct else "no correct responses"
    false_alarm, hit = special.ndtri((answers[:, 1] + 0.5) / (answers.sum(axis=1) + 1))
    d_prime, criterion = hit - false_alarm, -(hit + false_alarm) / 2
    reasons = {
        "one response throughout": not answers.sum(axis=0).all(),
        "one rating throughout": one_rating,
        f"d′ below {MIN_D_PRIME}": d_prime < MIN_D_PRIME,
    }
    if reason := next((text for text, applies in reasons.items() if applies), None):
        return d_prime, criterion, np.nan, np.nan, reason
    meta_d, se, converged = fit_meta_d(counts + 1 / (2 * counts.shape[2]), d_prime, criterion)
    if not converged or abs(meta_d) >= MAX_META_D:
        return d_prime, criterion, np.nan, np.nan, "meta-d′ has no finite estimate"
    return d_prime, criterion, meta_d, se, "ok"


def metacognition(
    trials: pd.DataFrame,
    by: Columns = None,
    *,
    n_ratings: int | None = None,
    bins: int = 4,
    certainty: float | bool | None = None,
) -> Metacognition:
    """d′, criterion, meta-d′, M-ratio and type 2 AUROC from `stimulus`, `correct` and `confidence`.

    Parameters
    ----------
    n_ratings : declares whole ratings from 1 to this; anything else is an error. Default: the scale found.
    bins : for meta-d′, continuous ratings are cut into this many equally filled bins per cell.
    certainty : the rating that means 100%, which adds the Brier score and overconfidence. Fractions
        between 0 and 1 are taken as probabilities unless this is False.
    """
    cell, keys = cells.group_codes(trials, as_names(by))
    n_cells, rating = int(cell.max()) + 1, cells.numbers(trials, "confidence")
    stimulus, correct = _stimuli(trials)
    usable = ~np.isnan(rating + correct)
    cell, rating, stimulus, correct = cell[usable], rating[usable], stimulus[usable], correct[usable]
    level, n_levels, notes = rating_levels(rating, cell, n_ratings, bins)
    if left_out := int((~usable).sum()):
        notes.append(f"Left out: {left_out:,} trials without a rating or an outcome.")

    known = ~np.isnan(stimulus)
    slot = ((cell * 2 + stimulus) * 2 + (stimulus == correct)) * n_levels + level
    counts = np.bincount(slot[known].astype(int), minlength=n_cells * 4 * n_levels).reshape(n_cells, 2, 2, -1)
    total = partial(np.bincount, cell, minlength=n_cells)
    n, n_correct = total(), total(correct)
    one_rating = (counts.sum(axis=(1, 2)) > 0).sum(axis=1) < 2
    d_prime, criterion, meta_d, se, status = zip(*map(_signal_detection, counts, n, n_correct, one_rating), strict=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        columns: dict[str, Any] = {"d_prime": d_prime, "criterion": criterion, "meta_d": meta_d, "meta_d_se": se}
        columns["m_ratio"] = np.divide(meta_d, d_prime)
        auroc = 0.5 + n * (total(correct * mid_ranks(rating, cell)) / n_correct - 0.5) / (n - n_correct)
        columns["auroc2"] = np.where((n_correct > 0) & (n_correct < n), auroc, np.nan)
        columns |= {"accuracy": n_correct / n, "mean_confidence": total(rating) / n}
        if top := _certainty(rating, certainty):
            gap = rating / top - correct
            columns |= {"brier": total(gap**2) / n, "overconfidence": total(gap) / n}
            notes.append(f"Brier score and overconfidence read a rating of {top:g} as certainty and 0 as 0%.")
    if undefined := sum(reason != "ok" for reason in status):
        notes.append(f"Meta-d′ is undefined in {undefined:,} of {n_cells:,} cells: see status.")
    return Metacognition(
        title="Metacognition",
        table=cells.keyed_table(keys, {**columns, "n": n, "status": status}),
        notes=notes,
        simulated=is_simulated(trials),
        draw=partial(_draw, (level, rating, correct), top),
        rated=(level, rating, correct),
    )
