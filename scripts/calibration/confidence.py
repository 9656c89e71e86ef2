"""The fits of confidence that are built on the DDM."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

import toolkit as tk
from scripts.calibration import spoiling
from scripts.calibration.decisions import Spoil, recovered
from scripts.calibration.scenarios import (
    COVERAGE,
    FALSE_ALARMS,
    Scenario,
    Standard,
    at_least,
    between,
    one_by_one,
    relative_bias,
)
from toolkit.core.types import Array
from toolkit.datasets.van_marcke_simulation import Experiment

TITLE = "Confidence"

_RATER = tk.Rater(tk.DDM(0.12, 0.08, 0.35, subjective_drift=0.07), drift_ratio=1.0, noise=0.05)
_TRUTH = vars(_RATER.ddm) | vars(_RATER)
_NAMES = {"drift": "drift", "subjective_drift": "subjective drift", "drift_ratio": "drift ratio"}
_TIMES = np.linspace(0.1, 1.2, 50)
_FREE = ["subjective_drift", "drift_ratio", "noise"]


def _joint(spoil: Spoil, rng: np.random.Generator, count: int) -> dict[str, Array]:
    study = np.arange(count).repeat(600)
    trials = _RATER.simulate(study.size, confidence_rt=_TIMES, seed=rng).assign(study=study)
    return recovered(tk.fit_confidence(spoil(trials, rng), "study", free=_FREE).estimates, _TRUTH, _NAMES)


def _people(rng: np.random.Generator, count: int) -> dict[str, Array]:
    """Twelve people with 300 trials each, whose drift ratios and drifts vary about the usual ones."""
    parts = []
    for person in range(12 * count):
        ddm = replace(_RATER.ddm, drift=rng.normal(_TRUTH["drift"], 0.02))
        rater = replace(_RATER, ddm=ddm, drift_ratio=rng.normal(_TRUTH["drift_ratio"], 0.3))
        parts.append(rater.simulate(300, confidence_rt=_TIMES, seed=rng).assign(study=person // 12, participant=person))
    return recovered(tk.fit_confidence(pd.concat(parts), "study", free=_FREE).estimates, _TRUTH, _NAMES)


def _beliefs(experiment: int, spoil: Spoil, rng: np.random.Generator, count: int) -> dict[str, Array]:
    """A study is one person in the condition of average feedback or average training."""
    trials, truth = Experiment(experiment, feedback_weight=1).run(count, rng)
    trials = trials[trials["condition"] == "average"]
    fit = tk.fit_beliefs(spoil(trials.assign(study=trials["participant"]), rng))
    both = truth.merge(fit.table, on=["participant", "condition"], suffixes=("_true", ""))
    return {"bias of subjective drift": (both["subjective_drift"] / both["subjective_drift_true"] - 1).to_numpy()}


def _accounts(design: Experiment, spoil: Spoil, truth: str, rng: np.random.Generator) -> dict[str, float]:
    trials = design.run(12, rng)[0]
    test = spoil(trials[trials["phase"] == "test"], rng)
    verdict = tk.compare_confidence_accounts(test, drift_by="difficulty", folds=2, seed=rng).verdict
    wrong = verdict in ("belief", "shift") and verdict != truth
    return {"false alarms": verdict != "none", "power": verdict != "none", "wrong account named": wrong}


def _learning(spoil: Spoil, rng: np.random.Generator) -> dict[str, float]:
    trials, truth = tk.datasets.simulate_van_marcke(1, seed=rng, n_participants=12), tk.BeliefLearner(0.8, 200)
    rated = tk.fit_learning(trials, folds=2, seed=rng).task.simulate(truth, rng)
    spoilt = spoil(rated, rng).assign(confidence=rated["confidence"])
    found = tk.fit_learning(spoilt, folds=2, seed=rng).table.set_index("model").loc["prior"]
    return {
        "error in prior belief": found["prior_belief"] - truth.prior_belief,
        "bias of prior weight": found["prior_weight"] / truth.prior_weight - 1,
    }


_GUESSES = partial(spoiling.guesses, share=0.1)
_JOINT: dict[str, Spoil] = {
    "600 trials": spoiling.untouched,
    "10% guesses, all rated 1": _GUESSES,
    "5% of ratings given at random": spoiling.slips,
    "5% guesses and one trial of 60 s": spoiling.guesses_and_a_minute,
    "Cut at 1.3 s, which loses 11%": partial(spoiling.trimmed, window=(0.1, 1.3)),
}
_BELIEFS: dict[str, tuple[int, Spoil]] = {
    "One person of Experiment 1's design": (1, spoiling.untouched),
    "The same, with 10% guesses": (1, _GUESSES),
    "The same, cut at 1.2 s": (1, partial(spoiling.trimmed, window=(0.1, 1.2))),
    "One person of Experiment 2's design": (2, spoiling.untouched),
}
_RECOVERY = {**{f"bias of {label}": relative_bias(0.04) for label in _NAMES.values()}, "coverage": COVERAGE}
_FINDS = {"power": at_least(0.8), "wrong account named": FALSE_ALARMS}
_ACCOUNTS: list[tuple[str, Experiment, Spoil, str, dict[str, Standard]]] = [
    ("12 people with no effect", Experiment(1, 0, 0), spoiling.untouched, "none", {"false alarms": FALSE_ALARMS}),
    (
        "Beliefs that differ from task to task",
        Experiment(1, 0),
        spoiling.untouched,
        "none",
        {"false alarms": FALSE_ALARMS},
    ),
    ("The same, with a shared change of belief and 10% guesses", Experiment(1, 0.3), _GUESSES, "belief", _FINDS),
    ("The same, with a shared shift", Experiment(1, 0, criterion_shift=0.4), spoiling.untouched, "shift", _FINDS),
]
_LEARNS = {"error in prior belief": between(-0.01, 0.01), "bias of prior weight": relative_bias(0.1)}

SCENARIOS = [
    *(
        Scenario("fit_confidence", data, partial(_joint, spoil), _RECOVERY, 100, 1_000)
        for data, spoil in _JOINT.items()
    ),
    Scenario("fit_confidence", "A group of 12 people who differ", _people, _RECOVERY, 30, 400),
    *(
        Scenario(
            "fit_beliefs", data, partial(_beliefs, *how), {"bias of subjective drift": relative_bias(0.05)}, 100, 1_000
        )
        for data, how in _BELIEFS.items()
    ),
    *(
        Scenario(
            "compare_confidence_accounts", data, one_by_one(partial(_accounts, design, spoil, truth)), standards, 6, 100
        )
        for data, design, spoil, truth, standards in _ACCOUNTS
    ),
    Scenario("fit_learning", "12 learners", one_by_one(partial(_learning, spoiling.untouched)), _LEARNS, 4, 60),
    Scenario("fit_learning", "The same, with 10% guesses", one_by_one(partial(_learning, _GUESSES)), _LEARNS, 4, 60),
]
