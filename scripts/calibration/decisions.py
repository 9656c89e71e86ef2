"""The DDM's fit."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

import toolkit as tk
from scripts.calibration import spoiling
from scripts.calibration.scenarios import COVERAGE, FALSE_ALARMS, Scenario, at_least, at_most, relative_bias
from toolkit.core.types import Array

TITLE = "Decisions"
Spoil = Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame]

USUAL, SLOW = tk.DDM(0.12, 0.08, 0.35), tk.DDM(0.05, 0.11, 0.7)
_NAMES = {"drift": "drift", "bound": "bound", "non_decision": "non-decision time"}
_BIAS = {f"bias of {label}": relative_bias(0.04) for label in _NAMES.values()}
_RECOVERY = {**_BIAS, "coverage": COVERAGE, "non-decision time under half the truth": at_most(0.02)}


def recovered(estimates: pd.DataFrame, truth: Mapping[str, float], labels: Mapping[str, str]) -> dict[str, Array]:
    """Each parameter's relative error in each study, and whether each interval of them all holds its truth."""
    estimates = estimates[estimates["parameter"].isin(list(labels))]
    true = estimates["parameter"].map(truth)
    error = estimates["estimate"] / true - 1
    measures = {f"bias of {label}": error[estimates["parameter"] == name].to_numpy() for name, label in labels.items()}
    return measures | {"coverage": true.between(estimates["low"], estimates["high"]).to_numpy()}


def _one_person(
    truth: tk.DDM, spoil: Spoil, rng: np.random.Generator, count: int, n: int = 200, **options: Any
) -> dict[str, Array]:
    trials = spoil(truth.simulate(n * count, seed=rng).assign(study=np.arange(count).repeat(n)), rng)
    measures = recovered(tk.fit_ddm(trials, "study", seed=rng, **options).estimates, vars(truth), _NAMES)
    return measures | {"non-decision time under half the truth": measures["bias of non-decision time"] < -0.5}


def _three_levels(rng: np.random.Generator, count: int) -> dict[str, Array]:
    drifts = {"hard": 0.06, "average": 0.12, "easy": 0.2}
    study = np.arange(count).repeat(100)
    parts = [tk.DDM(v).simulate(study.size, seed=rng).assign(study=study, difficulty=k) for k, v in drifts.items()]
    fit = tk.fit_ddm(spoiling.guesses(pd.concat(parts), rng, 0.05), "study", drift_by="difficulty")
    truth = vars(USUAL) | {f"drift_{level}": drift for level, drift in drifts.items()}
    return recovered(fit.estimates, truth, _LEVEL_NAMES)


_LEVEL_NAMES = {"drift_hard": "hardest drift", "drift_easy": "easiest drift", "bound": "bound"}


def _two_groups(difference: float, rng: np.random.Generator, count: int) -> dict[str, Array]:
    """Twelve people in each group, with 150 trials each. The second group guesses."""
    size, n = 12, 150
    group, study = np.tile(np.arange(2).repeat(size), count), np.arange(count).repeat(2 * size)
    people = rng.normal([0.12, 0.08, 0.35], [0.03, 0.012, 0.04], (group.size, 3)) + np.outer(group, [difference, 0, 0])
    rt, correct = map(np.concatenate, zip(*(tk.DDM(*person).draw(n, rng) for person in people), strict=True))
    keys = {"study": study.repeat(n), "group": group.repeat(n), "participant": np.arange(group.size).repeat(n)}
    trials = pd.DataFrame({**keys, "rt": rt, "correct": correct})
    trials = pd.concat([trials[trials["group"] == 0], spoiling.guesses(trials[trials["group"] == 1], rng, 0.05)])
    estimates = tk.fit_ddm(trials, ["study", "group"]).estimates
    drift = estimates[estimates["parameter"] == "drift"]
    first, second = (drift[drift["group"] == k].set_index("study") for k in (0, 1))
    t = (second["estimate"] - first["estimate"]) / np.hypot(first["se"], second["se"])
    differs = (t.abs() > stats.t.ppf(0.975, 2 * size - 2)).to_numpy()
    return recovered(estimates, vars(USUAL), _NAMES) | {"false alarms": differs, "power": differs}


_SPOILT: list[tuple[str, tk.DDM, Spoil]] = [
    ("200 trials", USUAL, spoiling.untouched),
    ("10% guesses at 0.1–0.3 s", USUAL, partial(spoiling.guesses, share=0.1)),
    ("25% guesses", USUAL, partial(spoiling.guesses, share=0.25)),
    ("5% guesses and one trial of 60 s", USUAL, spoiling.guesses_and_a_minute),
    ("3% pauses of 2–10 s", USUAL, spoiling.pauses),
    ("2% random answers at 0–3 s", USUAL, partial(spoiling.guesses, share=0.02, times=(0, 3))),
    ("A slow task with 10% guesses", SLOW, partial(spoiling.guesses, share=0.1)),
    ("A slow task cut at 3 s, which loses 9%", SLOW, partial(spoiling.trimmed, window=(0.1, 3))),
    ("96% correct", tk.DDM(0.2, 0.08, 0.35), spoiling.untouched),
]
SCENARIOS = [
    *(
        Scenario("fit_ddm", data, partial(_one_person, truth, spoil), _RECOVERY, 400, 2_000)
        for data, truth, spoil in _SPOILT
    ),
    Scenario(
        "fit_ddm",
        "Only 40 trials, for which the standards are looser",
        partial(_one_person, USUAL, spoiling.untouched, n=40),
        {**_RECOVERY, "bias of drift": relative_bias(0.1), "coverage": at_least(0.9)},
        400,
        2_000,
    ),
    Scenario(
        "fit_ddm",
        "Three difficulties of 100 trials, with 5% guesses",
        _three_levels,
        {**{f"bias of {label}": relative_bias(0.04) for label in _LEVEL_NAMES.values()}, "coverage": COVERAGE},
        200,
        2_000,
    ),
    Scenario(
        "fit_ddm",
        "Two like groups of 12 people who differ; one group guesses",
        partial(_two_groups, 0.0),
        {**_BIAS, "coverage": COVERAGE, "false alarms": FALSE_ALARMS},
        100,
        1_000,
    ),
    Scenario(
        "fit_ddm", "The same, with drifts 1.5 SD apart", partial(_two_groups, 0.045), {"power": at_least(0.8)}, 30, 300
    ),
    Scenario(
        "fit_ddm",
        "The paper's quantile method on 1,000 trials, with 10% guesses",
        partial(_one_person, USUAL, partial(spoiling.guesses, share=0.1), n=1_000, method="quantiles"),
        _BIAS,
        40,
        400,
    ),
]
