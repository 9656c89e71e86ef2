"""From single diffusion trials to the Dunning–Kruger curve: this project's conjecture, in neither paper."""

from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from toolkit.core import cells
from toolkit.core.checks import as_names, check_count, check_range
from toolkit.core.drawing import Drawing
from toolkit.core.errors import DataError
from toolkit.core.results import Result, is_simulated
from toolkit.core.types import Array, Columns, Seed
from toolkit.diffusion.conventions import NOISE
from toolkit.diffusion.design import MAX_BOUND, MIN_BOUND
from toolkit.diffusion.post_decision import draw_evidence
from toolkit.diffusion.readout import MAX_DRIFT
from toolkit.self_assessment.rasch import MAX_ITEMS
from toolkit.self_assessment.scores import Scores
from toolkit.statistics.ratings import refuse_reversed

_MAX_ANSWERS = 20_000_000


def _check_observer(bound: float, post_decision_time: float) -> None:
    check_range("bound", bound, MIN_BOUND, MAX_BOUND)
    check_range("post_decision_time", post_decision_time, 0, 60)


def _accuracy(drift: Array, bound: float) -> Array:
    return special.expit(2 * drift * bound / NOISE**2)


def implied_epsilon(drift: ArrayLike, bound: float = 0.07, post_decision_time: float = 0.4) -> pd.DataFrame:
    """How often a diffusion observer misjudges its own answer, exactly, at each drift.

    `missed_errors` and `doubted_correct` are the two ways of doing so, which Jansen's one ε lumps together.
    """
    _check_observer(bound, post_decision_time)
    drifts = np.atleast_1d(np.asarray(drift, dtype=float))
    if not (np.abs(drifts) <= MAX_DRIFT).all():
        raise ValueError(f"drift must be in [-{MAX_DRIFT:g}, {MAX_DRIFT:g}].")
    accuracy, spread = _accuracy(drifts, bound), NOISE * np.sqrt(post_decision_time) + 1e-12
    doubted = special.ndtr(-(bound + drifts * post_decision_time) / spread)
    missed = special.ndtr((bound - drifts * post_decision_time) / spread)
    epsilon = accuracy * doubted + (1 - accuracy) * missed
    columns = {"accuracy": accuracy, "epsilon": epsilon, "missed_errors": missed, "doubted_correct": doubted}
    return pd.DataFrame({"drift": drifts, **columns})


def diffusion_class(
    n_people: int = 1_000,
    *,
    n_items: int = 20,
    mean_drift: float = 0.06,
    drift_sd: float = 0.05,
    subjective_drift: float = 0.06,
    bound: float = 0.07,
    post_decision_time: float = 0.4,
    seed: Seed = None,
) -> Scores:
    """Simulated diffusion observers sit a two-option test. Each sums its confidence into an estimated score.

    Drifts are gamma-distributed, so nobody is below chance. `people` also holds each observer's `drift`
    and `epsilon`, the share of its answers that it misjudged.
    """
    n_items = check_count("n_items", n_items, 1, MAX_ITEMS)
    n_people = check_count("n_people", n_people, 1, _MAX_ANSWERS // n_items)
    shape = (check_range("mean_drift", mean_drift, 0.001, 1) / check_range("drift_sd", drift_sd, 0.001, 1)) ** 2
    check_range("subjective_drift", subjective_drift, 0, MAX_DRIFT)
    _check_observer(bound, post_decision_time)
    rng = np.random.default_rng(seed)
    drift = special.gammaincinv(shape, rng.random((n_people, 1))) * mean_drift / shape  # smooth under a slider
    correct = rng.random((n_people, n_items)) < _accuracy(drift, bound)
    evidence = draw_evidence(correct, drift, bound, post_decision_time, rng)
    columns = {
        "score": correct.sum(axis=1),
        "estimate": special.expit(2 * subjective_drift * evidence / NOISE**2).sum(axis=1),
        "drift": drift[:, 0],
        "epsilon": ((evidence > 0) != correct).mean(axis=1),
    }
    return Scores.from_people(pd.DataFrame({**columns, "simulated": True}), n_items=n_items, guess=0.5)


def error_awareness(trials: pd.DataFrame, by: Columns = "participant", *, midpoint: float = 3.5) -> Result:
    """How often people misjudge their answers, where a rating above `midpoint` means "I was right".

    Someone who always says so has `epsilon` equal to `wrong_share`; `gain` is how much better people do.
    """
    cell, keys = cells.group_codes(trials, as_names(by))
    rating, correct = cells.numbers(trials, "confidence"), cells.correctness(trials)
    rated = ~np.isnan(rating + correct)
    if not (rated.any() and rating[rated].min() <= midpoint < rating[rated].max()):
        raise DataError(f"No ratings fall on both sides of midpoint={midpoint:g}. Give the scale's own midpoint.")
    refuse_reversed(rating, correct, cell)
    total = partial(np.bincount, cell[rated], minlength=cell.max() + 1)
    sure, right = rating[rated] > midpoint, correct[rated] == 1
    n, errors, missed, doubted = total(), total(~right), total(sure & ~right), total(right & ~sure)
    with np.errstate(invalid="ignore"):
        columns = {"accuracy": 1 - errors / n, "wrong_share": errors / n, "epsilon": (missed + doubted) / n}
        columns["gain"] = columns["wrong_share"] - columns["epsilon"]
        columns |= {"missed_errors": missed / errors, "doubted_correct": doubted / (n - errors)}
    table = cells.keyed_table(keys, {**columns, "n": n})
    return Result(
        title="Error awareness",
        table=table,
        notes=[f"Left out: {(~rated).sum():,} trials without a rating or an outcome."] * (not rated.all()),
        simulated=is_simulated(trials),
        draw=Drawing("awareness", table),
    )
