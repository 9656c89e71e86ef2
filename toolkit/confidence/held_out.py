"""Which account of a manipulation best predicts trials that it has not seen?"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from toolkit.confidence.joint_design import ACCOUNTS, JointDesign
from toolkit.confidence.joint_fit import POST_DECISION_TIME, refusals
from toolkit.confidence.rating_likelihood import joint_log_likelihood
from toolkit.core import cells
from toolkit.core.checks import as_names, check_count
from toolkit.core.drawing import Drawing
from toolkit.core.errors import DataError
from toolkit.core.progress import track
from toolkit.core.results import Result, is_simulated
from toolkit.core.types import Array, Columns, Seed
from toolkit.diffusion.maximum_likelihood import maximise


@dataclass(kw_only=True, repr=False, eq=False)
class AccountComparison(Result):
    """`by_cell` has each participant's held-out log-likelihood under each account."""

    by_cell: pd.DataFrame


def _deal_folds(trials: pd.DataFrame, strata: list[str], folds: int, seed: Seed) -> Array:
    """Equal shares of every stratum, dealt in a way that does not depend on the order of the rows."""
    stratum = cells.group_codes(trials, strata)[0]
    canonical = np.lexsort([cells.numbers(trials, name) for name in ("confidence", "correct", "rt")] + [stratum])
    shuffled = canonical[np.random.default_rng(seed).permutation(len(trials))]
    fold = np.empty(len(trials), int)
    fold[shuffled[cells.stable_order(stratum[shuffled])]] = np.arange(len(trials)) % folds
    return fold


def _score_fold(training: JointDesign, held: JointDesign, free: Columns, threads: int | None) -> Array:
    fittable = refusals(training) == ""
    ddm = maximise(training.ddm, fittable, threads)
    scores = np.full((training.ddm.n_cells, len(ACCOUNTS)), np.nan)
    scratch = np.empty(training.size), np.empty((training.size, training.size))
    for k, account in enumerate(ACCOUNTS):
        points = training.maximise(ddm, fittable, training.check_free(free, account), account, threads).points
        for cell in np.flatnonzero(fittable).tolist():
            scores[cell, k] = joint_log_likelihood(
                held.ddm.trials, held.ratings_for(account), cell, points[cell], *scratch
            )
    return scores


def compare_confidence_accounts(
    trials: pd.DataFrame,
    by: Columns = "participant",
    *,
    condition: str = "condition",
    drift_by: Columns = None,
    free: Columns = None,
    folds: int = 4,
    n_ratings: int | None = None,
    seed: Seed = None,
    threads: int | None = None,
) -> AccountComparison:
    """Cross-validate `fit_confidence` when `condition` changes nothing, the belief, or shifts the criteria.

    `behind_best` is the held-out log-likelihood lost against the best account, and `se` its standard
    error over participants.
    """
    folds = check_count("folds", folds, 2, 20)
    fold = _deal_folds(trials, [*as_names(by), condition, *as_names(drift_by)], folds, seed)
    design = partial(JointDesign, trials, by, drift_by, condition, n_ratings, POST_DECISION_TIME)
    rounds = track(range(folds), folds, "Folds")
    scores = sum(_score_fold(design(fold != k), design(fold == k), free, threads) for k in rounds)
    whole, scores = design(), np.asarray(scores)
    scored = scores[~np.isnan(scores).any(axis=1)]
    if not scored.size:
        raise DataError("No participant has enough varied ratings to be fitted in every fold.")
    gaps = scored[:, [scored.sum(axis=0).argmax()]] - scored
    table = pd.DataFrame(
        {
            "account": ACCOUNTS,
            "held_out_loglik": scored.sum(axis=0),
            "behind_best": gaps.sum(axis=0),
            "se": gaps.std(axis=0, ddof=1) * np.sqrt(len(gaps)) if len(gaps) > 1 else np.nan,
            "best_for": np.bincount(scored.argmax(axis=1), minlength=len(ACCOUNTS)),
        }
    )
    notes = ["Stretching the criteria about even odds gives exactly the belief account's likelihood."]
    notes += ["With two ratings, the belief and shift accounts are equivalent too."] * (whole.n_levels == 2)
    notes += [f"Left out: {len(scores) - len(scored)} cells that could not be fitted."] * (len(scored) < len(scores))
    by_cell, simulated = (
        pd.DataFrame({**whole.ddm.keys, **dict(zip(ACCOUNTS, scores.T, strict=True))}),
        is_simulated(trials),
    )
    shown = table.assign(low=table["behind_best"] - 1.96 * table["se"], high=table["behind_best"] + 1.96 * table["se"])
    return AccountComparison(
        title="Accounts of the manipulation, on held-out trials",
        table=table,
        notes=[*notes, *whole.ddm.notes(), *whole.notes],
        simulated=simulated,
        draw=Drawing("intervals", shown, "account", "behind_best"),
        by_cell=by_cell.assign(simulated=True) if simulated else by_cell,
    )
