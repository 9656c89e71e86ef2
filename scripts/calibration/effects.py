"""Tests of an effect across people: mixed models and the repeated-measures F."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

import toolkit as tk
from scripts.calibration.scenarios import FALSE_ALARMS, Scenario, at_least, one_by_one

TITLE = "Tests of an effect across people"

N_PEOPLE, N_REPEATS = 24, 10
WITH_SLOPE = "y ~ condition + (1 + condition | participant)"
WITHOUT_SLOPE = "y ~ condition + (1 | participant)"

Rng = np.random.Generator


def _trials(rng: Rng, effect: float = 0, slope_sd: float = 0, slope_per_intercept: float = 0) -> pd.DataFrame:
    """Two conditions at two difficulties, all coded as numbers. The noise has an SD of 1."""
    person, condition, difficulty, _ = np.indices((N_PEOPLE, 2, 2, N_REPEATS)).reshape(4, -1)
    intercept = rng.standard_normal(N_PEOPLE)
    slope = effect + slope_sd * rng.standard_normal(N_PEOPLE) + slope_per_intercept * intercept
    expected = intercept[person] + slope[person] * (condition - 0.5)
    columns = {"participant": person, "condition": condition, "difficulty": difficulty, "expected": expected}
    return pd.DataFrame({**columns, "y": rng.normal(expected)})


def _p(formula: str, trials: pd.DataFrame, term: str = "condition", factors: str | None = None) -> float:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # singular fits count like any other
        return float(tk.mixed_anova(formula, trials, factors=factors).p_value[term])


def _plain(formula: str, rng: Rng, **people: float) -> float:
    return _p(formula, _trials(rng, **people))


def _unequal_trials(rng: Rng) -> float:
    trials = _trials(rng, slope_sd=0.5)
    noisy = trials.assign(y=rng.normal(trials.expected, np.where(trials.condition, 2, 1)))
    return _p(WITH_SLOPE, noisy[rng.random(len(trials)) < rng.uniform(0.3, 1, N_PEOPLE)[trials.participant]])


def _groups_without_slope(rng: Rng) -> float:
    trials = _trials(rng, slope_sd=0.8).assign(group=lambda table: table.participant % 2)
    return _p("y ~ condition * group + (1 | participant)", trials, "condition:group")


def _accuracy(rng: Rng, effect: float) -> float:
    trials = _trials(rng, effect, slope_sd=0.5)
    return _p(WITH_SLOPE, trials.assign(y=(rng.random(len(trials)) < special.expit(1 + trials.expected)).astype(int)))


def _crossover(rng: Rng) -> float:
    trials = _trials(rng).assign(site=lambda table: table.participant % 3)
    trials["y"] += 2 * (trials.condition - 0.5) * (trials.difficulty - 0.5)
    return _p("y ~ condition * difficulty + site + (1 | participant)", trials, factors="site")


def _with_age(rng: Rng) -> float:
    trials = _trials(rng, effect=0.3)
    trials["age"] = rng.integers(18, 31, N_PEOPLE)[trials.participant]
    return _p("y ~ condition * age + (1 | participant)", trials)


def _after_choosing(rng: Rng, **people: float) -> float:
    trials = _trials(rng, **people)
    formula = tk.choose_random_slopes("y ~ condition", trials, "condition").formula
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return float(tk.mixed_anova(formula, trials, pool=True).p_value["condition"])


def _repeated(rng: Rng, sds: tuple[float, ...], effect: float = 0) -> float:
    person, condition = np.indices((N_PEOPLE, len(sds))).reshape(2, -1)
    y = rng.standard_normal(N_PEOPLE)[person] + rng.normal(effect * condition, np.take(sds, condition))
    return float(
        tk.repeated_anova(pd.DataFrame({"participant": person, "condition": condition, "y": y}), "y").p_value.iloc[0]
    )


def _scenario(
    analysis: str, data: str, p_value: Callable[[Rng], float], quick: int, full: int, has_effect: bool = False
) -> Scenario:
    measure, standard = ("power", at_least(0.8)) if has_effect else ("false alarms", FALSE_ALARMS)
    studies = one_by_one(lambda rng: {measure: p_value(rng) < 0.05})
    return Scenario(analysis, f"{N_PEOPLE} people, {data}", studies, {measure: standard}, quick, full)


_mixed, _chosen, _classical = (
    partial(_scenario, analysis) for analysis in ("mixed_anova", "choose_random_slopes", "repeated_anova")
)

SCENARIOS = [
    _mixed("effects that differ and average 0", partial(_plain, WITH_SLOPE, slope_sd=0.5), 20, 200),
    _mixed("a real effect", partial(_plain, WITH_SLOPE, effect=0.5, slope_sd=0.5), 10, 50, has_effect=True),
    _mixed("unequal trial counts and scatter", _unequal_trials, 20, 200),
    _mixed("effects that differ, no slope in the formula", partial(_plain, WITHOUT_SLOPE, slope_sd=0.8), 30, 200),
    _mixed("the same, testing a group's interaction", _groups_without_slope, 30, 200),
    _mixed("accuracy, effects that average 0", partial(_accuracy, effect=0), 10, 300),
    _mixed("accuracy, a real effect", partial(_accuracy, effect=0.8), 5, 30, has_effect=True),
    _mixed("a crossover, numeric codes, one more factor named", _crossover, 15, 200),
    _mixed("a real effect beside ages of 18 to 30", _with_age, 15, 50, has_effect=True),
    _chosen("slopes proportional to intercepts", partial(_after_choosing, slope_per_intercept=1.2), 30, 150),
    _chosen("slopes that differ a little", partial(_after_choosing, slope_sd=0.3), 15, 200),
    _chosen("a real effect, shared by all", partial(_after_choosing, effect=0.25), 8, 40, has_effect=True),
    _classical("three levels, equal scatter", partial(_repeated, sds=(1, 1, 1)), 100, 1_000),
    _classical("six levels, one far noisier", partial(_repeated, sds=(1, 1, 1, 1, 1, 8)), 500, 1_000),
    _classical("a real effect", partial(_repeated, sds=(1, 1, 1), effect=0.5), 50, 500, has_effect=True),
]
