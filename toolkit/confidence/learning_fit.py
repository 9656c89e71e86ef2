"""Do a prior belief and forgetting remove the model's overshoot, for people it has not seen?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from toolkit.confidence.learning import MAX_FORGETTING, MAX_PRIOR_WEIGHT, BeliefLearner
from toolkit.confidence.learning_task import LearningTask
from toolkit.confidence.phases import Phases
from toolkit.confidence.protocol import N_RATINGS
from toolkit.core.checks import check_count
from toolkit.core.drawing import Drawing
from toolkit.core.results import Result, is_simulated
from toolkit.core.rt_window import Window
from toolkit.core.types import Array, Columns, Seed
from toolkit.diffusion.recording import Recording

# Which of (prior_belief, log(1 + prior_weight), forgetting) each model may change.
_MODELS = {"paper": [], "forgetting": [2], "prior": [0, 1], "prior and forgetting": [0, 1, 2]}
_PAPER, _START = np.array([0.75, 0.0, 0.0]), np.array([0.75, 5.0, 0.002])
_LOW, _HIGH = np.array([0.5, 0.0, 0.0]), np.array([1.0, np.log(MAX_PRIOR_WEIGHT), MAX_FORGETTING])


@dataclass(kw_only=True, repr=False, eq=False)
class LearningFit(Result):
    """A row per model. Parameters come from everyone; `effect` and `rmse` from held-out participants.

    `learner` is the model with both additions. `task` predicts or simulates ratings for any learner.
    """

    learner: BeliefLearner
    observed_effect: float
    task: LearningTask


def _learner(free: list[int], values: Array) -> BeliefLearner:
    point = _PAPER.copy()
    point[free] = values
    return BeliefLearner(float(point[0]), float(np.expm1(point[1])), float(point[2]))


def _fit(task: LearningTask, free: list[int], rows: Array, start: Array) -> Array:
    if not free:
        return start

    def gaps(values: Array) -> Array:
        return (task.predict(_learner(free, values)) - task.observed)[rows]

    scale = np.array([0.1, 1.0, 0.003])[free]
    return least_squares(gaps, start, bounds=(_LOW[free], _HIGH[free]), x_scale=scale, ftol=1e-10).x


def fit_learning(
    trials: pd.DataFrame,
    *,
    drift_by: Columns = "difficulty",
    n_ratings: int = N_RATINGS,
    folds: int = 4,
    phases: Sequence[Any] | None = None,
    deadline: float | None = None,
    rt_window: Window | None = None,
    lapse: float | None = None,
    right_against_wrong: bool = False,
    seed: Seed = None,
) -> LearningFit:
    """Fit one `BeliefLearner` to everyone's test ratings, and cross-validate it over participants.

    The trials and options are those of `fit_beliefs`, with `confidence` ratings from 1 to `n_ratings` and a
    `trial` number within each phase. The effect is mean confidence after the best feedback minus after the worst.
    """
    recording = Recording(lapse, deadline, rt_window, right_against_wrong)
    task = LearningTask(Phases(trials, ["participant", "condition"], drift_by, phases, recording, None), n_ratings)
    n_people = task.participant.max() + 1
    folds = check_count("folds", folds, 2, n_people)
    fold = (np.random.default_rng(seed).permutation(n_people) % folds)[task.participant]
    observed, rows = task.effect(task.observed), []
    for name, free in _MODELS.items():
        values = _fit(task, free, fold >= 0, _START[free])
        held_out = np.empty_like(task.observed)
        for k in range(folds):
            held_out[fold == k] = task.predict(_learner(free, _fit(task, free, fold != k, _START[free])))[fold == k]
        learner = _learner(free, values)
        shown = (learner.prior_belief if 0 in free else np.nan, learner.prior_weight, learner.forgetting)
        rows.append((name, *shown, task.effect(held_out), np.sqrt(np.mean((held_out - task.observed) ** 2))))
    table = pd.DataFrame(rows, columns=["model", "prior_belief", "prior_weight", "forgetting", "effect", "rmse"])
    overshoot = table["effect"] - observed
    table["overshoot_removed"] = 1 - overshoot.abs() / abs(overshoot[0])
    return LearningFit(
        title="Beliefs that learn",
        table=table,
        notes=[
            f"Effects and errors are for held-out participants. The ratings' own effect is {observed:.3f}.",
            *task.notes,
        ],
        simulated=is_simulated(trials),
        draw=Drawing("time_course", task.time_course(learner)),
        learner=learner,
        observed_effect=observed,
        task=task,
    )
