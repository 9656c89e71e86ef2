"""The posterior over ability after each answer: this project's extension of Eq. 5."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from toolkit.core.drawing import Drawing
from toolkit.core.results import Result
from toolkit.core.types import Array
from toolkit.self_assessment.assumptions import Assumptions
from toolkit.self_assessment.rasch import logistic, misjudge, p_correct


def _check_answers(answers: ArrayLike, n_items: int) -> Array:
    values = np.asarray(answers)
    if values.ndim != 1 or not 1 <= values.size <= n_items or not np.isin(values, (0, 1)).all():
        raise ValueError(f"answers must be a list of 1 to {n_items} zeros and ones.")
    return values.astype(bool)


def update_by_item(model: Assumptions, answers: ArrayLike, difficulties: ArrayLike | None) -> Result:
    believed_right = _check_answers(answers, model.n_items)
    if difficulties is None:
        nodes, log_weight = model.grid
        right, wrong = nodes.right, nodes.wrong
    else:
        known = np.asarray(difficulties, dtype=float)
        if known.shape != believed_right.shape or not (np.abs(known) <= 20).all():
            raise ValueError("difficulties must hold one number in [-20, 20] for each answer.")
        ability, log_weight = model.abilities(known.min(), known.max())
        nodes = model.nodes_at(ability)
        right = p_correct(ability, known[:, None], model.guess)
        wrong = (1 - model.guess) * logistic(known[:, None] - ability)
    epsilon = model.error_rate(believed_right.mean() * model.n_items)
    evidence = np.log(misjudge(np.where(believed_right[:, None], right, wrong), epsilon) + 1e-300)
    log_posterior = np.vstack([log_weight, evidence]).cumsum(axis=0)
    weights = np.exp(log_posterior - log_posterior.max(axis=1, keepdims=True))
    weights /= weights.sum(axis=1, keepdims=True)
    mean = weights @ nodes.ability
    table = pd.DataFrame(
        {
            "item": np.arange(mean.size),
            "answer": ["before", *np.where(believed_right, "right", "wrong")],
            "mean": mean,
            "sd": np.sqrt((weights * (nodes.ability - mean[:, None]) ** 2).sum(axis=1)),
            "estimate": weights @ nodes.estimate,
        }
    )
    return Result(title="Ability after each answer", table=table, draw=Drawing("running_belief", table))
