"""Rasch difficulties from a matrix of answers, by marginal maximum likelihood."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from toolkit.core.drawing import Drawing
from toolkit.core.errors import DataError
from toolkit.core.newton import CONVERGED, VALUE, advance, new_search, standard_errors
from toolkit.core.results import Result, is_simulated
from toolkit.core.types import Array
from toolkit.self_assessment.rasch import MAX_ITEMS, logistic

_MAX_SPREAD = 6.0


@dataclass(kw_only=True, repr=False, eq=False)
class RaschFit(Result):
    """A difficulty for each item, on a scale where mean ability is 0."""

    ability_sd: float
    loglik: float


class _Likelihood:
    """People who saw the same items and got the same total are interchangeable, so they are counted."""

    def __init__(self, right: Array, seen: Array) -> None:
        total = right.sum(axis=1)
        keys = np.column_stack([np.packbits(seen, axis=1), total // 256, total % 256]).astype(np.uint8, order="C")
        _, first, self.count = np.unique(keys.view(f"V{keys.shape[1]}"), return_index=True, return_counts=True)
        self.seen, self.total, self.item_totals = seen[first].astype(float), total[first], right.sum(axis=0)
        self.complete = bool(seen.all())
        self.z = np.linspace(-6, 6, 49 + 2 * int(16 * np.sqrt(right.shape[1])))
        self.log_prior = -0.5 * self.z**2 - np.logaddexp.reduce(-0.5 * self.z**2)

    def __call__(self, point: Array, gradient: Array, hessian: Array) -> float:
        """The log-likelihood at (difficulties, ability SD), with Louis' observed information."""
        z, seen, count = self.z, self.seen, self.count
        advantage = point[-1] * z - point[:-1, None]
        chance = logistic(advantage)
        joint = self.log_prior + np.outer(self.total, point[-1] * z) - seen @ np.logaddexp(0, advantage)
        marginal = np.logaddexp.reduce(joint, axis=1)
        posterior = np.exp(joint - marginal[:, None])
        people = count[:, None] * posterior
        spread_score = z * (self.total[:, None] - seen @ chance)
        mean_score = np.column_stack([seen * (posterior @ chance.T), (posterior * spread_score).sum(axis=1)])
        gradient[:] = count @ mean_score - np.append(self.item_totals, 0)

        variance = (seen.T @ people) * chance * (1 - chance)
        if self.complete:
            together = (chance * people.sum(axis=0)) @ chance.T
        else:
            together = sum(np.outer(p, p) * ((seen.T * w) @ seen) for p, w in zip(chance.T, people.T, strict=True))
        hessian[:-1, :-1] = together - np.diag(variance.sum(axis=1))
        hessian[-1, :-1] = hessian[:-1, -1] = variance @ z + ((seen.T @ (people * spread_score)) * chance).sum(1)
        hessian[-1, -1] = (people * spread_score**2).sum() - variance.sum(axis=0) @ z**2
        hessian -= (mean_score.T * count) @ mean_score
        return float(count @ marginal - self.item_totals @ point[:-1])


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


def fit_rasch(responses: pd.DataFrame | ArrayLike) -> RaschFit:
    """Fit Eq. 1 to a table with a row per person and a column per item (1, 0 or NaN for not asked).

    Abilities are taken to be normal. An item that everyone passes or fails has no finite difficulty.
    """
    given = pd.DataFrame(responses)
    items = given.drop(columns="simulated", errors="ignore")
    right, seen = _answers(items)
    passed, asked = right.sum(axis=0), seen.sum(axis=0)
    usable = (passed > 0) & (passed < asked)
    if not 2 <= usable.sum() <= MAX_ITEMS:
        raise DataError(f"A Rasch fit needs 2 to {MAX_ITEMS:,} items that some people pass and some fail.")
    likelihood = _Likelihood(right[:, usable], seen[:, usable])
    start = np.append(np.log(asked[usable] / passed[usable] - 1), 1.0)
    low, high = (np.append(np.full(usable.sum(), -40.0), 0.0), np.append(np.full(usable.sum(), 40.0), _MAX_SPREAD))
    search = new_search(start, low, high)
    while advance(search, likelihood(search.point, search.gradient, search.hessian)):
        pass
    difficulty, se = np.full((2, usable.size), np.nan)
    difficulty[usable] = search.best[:-1]
    se[usable] = standard_errors(search.best_hessian, (search.best > low) & (search.best < high))[:-1]
    fitted = "ok" if search.state[CONVERGED] else "did not converge"
    table = pd.DataFrame({"item": items.columns, "difficulty": difficulty, "se": se, "n": asked})
    table["status"] = np.where(usable, fitted, "no variation in the answers")
    ability_sd = float(search.best[-1])
    on_limit = " That is at its limit, so the Rasch model suits these answers poorly." * (
        not 1e-3 < ability_sd < _MAX_SPREAD
    )
    shown = table.assign(low=difficulty - 1.96 * se, high=difficulty + 1.96 * se)
    return RaschFit(
        title="Rasch difficulties",
        table=table,
        notes=[f"Abilities have mean 0 and standard deviation {ability_sd:.3f}.{on_limit}"],
        simulated=is_simulated(given),
        draw=Drawing("intervals", shown, "item", "difficulty"),
        ability_sd=ability_sd,
        loglik=float(search.state[VALUE]),
    )
