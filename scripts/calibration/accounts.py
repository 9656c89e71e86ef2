"""Comparing the accounts of self-assessment, and comparing groups."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

import toolkit as tk
from scripts.calibration.scenarios import (
    COVERAGE,
    FALSE_ALARMS,
    Scenario,
    Standard,
    at_least,
    at_most,
    between,
    one_by_one,
)

TITLE = "Accounts of self-assessment"

N_ITEMS, GUESS = 20, 0.2
EQUAL_INSIGHT = tk.SelfAssessor(prior_mean=0.17, epsilon=0.41)
PAPER_EFFECT = tk.SelfAssessor(prior_mean=0.1, epsilon=0.5, alpha=0.17)
INSIDE_LIMITS = tk.SelfAssessor(prior_mean=0.1, epsilon=0.42, alpha=0.2)
POWER = at_least(0.8)
DEPENDENT, BAYESIAN = 'Verdict "performance-dependent"', 'Verdict "bayesian"'
MISFIT = "Lack of fit noted (a test at 1%)"

Sample = Callable[[np.random.Generator], tk.Scores]


def _people(score: np.ndarray, estimate: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"score": score, "estimate": np.clip(estimate, 0, N_ITEMS), "simulated": True})


def _scores(people: pd.DataFrame) -> tk.Scores:
    return tk.Scores.from_people(people, n_items=N_ITEMS, guess=GUESS)


def _test_scores(rng: np.random.Generator, n_people: int, ability: float = -0.4) -> np.ndarray:
    return rng.binomial(N_ITEMS, tk.p_correct(rng.normal(ability, 0.8, n_people), guess=GUESS))


def _around(rng: np.random.Generator, mean: np.ndarray, sd: np.ndarray | float) -> np.ndarray:
    """Beta-distributed, so that estimates stay on the scale and keep their mean."""
    precision = mean * (N_ITEMS - mean) / sd**2 - 1
    return N_ITEMS * rng.beta(mean / N_ITEMS * precision, (1 - mean / N_ITEMS) * precision)


def _from_model(model: tk.SelfAssessor, n_people: int, ability_sd: float = 0.7) -> Sample:
    return lambda rng: model.simulate(n_people, seed=rng, ability_sd=ability_sd)


def _unequal_scatter(model: tk.SelfAssessor, n_people: int, rng: np.random.Generator) -> tk.Scores:
    score = _test_scores(rng, n_people)
    sd = np.interp(score, [2, 10], [7, 2])
    return _scores(_people(score, _around(rng, model.predict().to_numpy()[score], sd)))


def _easy_exam(noise: float, rng: np.random.Generator) -> tk.Scores:
    score = _test_scores(rng, 1_000, ability=1.1)
    return _scores(_people(score, rng.normal(8 + 0.5 * score, noise)))


def _scores_at_the_ceiling(rng: np.random.Generator) -> tk.Scores:
    level = rng.normal(17, 4, 2_000)
    return _scores(_people(np.clip(level.round(), 0, N_ITEMS), rng.normal(6 + 0.45 * level, 2)))


def _people_who_differ(rng: np.random.Generator) -> tk.Scores:
    kinds = [tk.SelfAssessor(prior_mean=mean, epsilon=rate) for mean in (-0.7, 1) for rate in (0.3, 0.47)]
    return _scores(pd.concat([kind.simulate(900, seed=rng, noise=0.12).people for kind in kinds]))


def _like_the_logic_study(rng: np.random.Generator) -> tk.Scores:
    table = tk.datasets.jansen("logic").table.set_index("score")
    score = rng.choice(len(table), 10_000, p=table["n"] / table["n"].sum())
    mean = replace(PAPER_EFFECT, prior_mean=-0.4).predict().to_numpy()
    return _scores(_people(score, _around(rng, mean[score], table["sd_estimate"].to_numpy()[score])))


def _verdicts(data: str, sample: Sample, standards: dict[str, Standard], quick: int = 60, full: int = 500) -> Scenario:
    def study(rng: np.random.Generator) -> dict[str, float]:
        result = tk.compare_accounts(sample(rng), method="grid")  # the verdict is the same, and comes sooner
        return {
            DEPENDENT: result.verdict == "performance-dependent",
            BAYESIAN: result.verdict == "bayesian",
            MISFIT: any("lack of fit" in note for note in result.notes),
        }

    return Scenario("compare_accounts", data, one_by_one(study), standards, quick, full)


def _estimates(data: str, sample: Sample, quick: int) -> Scenario:
    labels = {"prior_mean": "μ", "epsilon": "ε₀", "alpha": "α"}

    def study(rng: np.random.Generator) -> dict[str, float]:
        fit = tk.compare_accounts(sample(rng)).performance_dependent
        measures: dict[str, float] = {}
        for name, label in labels.items():
            true, (low, high) = getattr(INSIDE_LIMITS, name), fit.intervals[name]
            measures |= {f"Bias of {label}": fit.params[name] - true, f"Coverage of {label}": low <= true <= high}
        return measures

    standards = {f"Bias of {label}": between(-0.02, 0.02) for label in labels.values()}
    standards |= {f"Coverage of {label}": COVERAGE for label in labels.values()}
    return Scenario("compare_accounts", data, one_by_one(study), standards, quick, 600)


def _group(
    n_people: int, sd: float, *, ability: float = -0.4, shift: float = 0.0, curve: np.ndarray | None = None
) -> Callable[[np.random.Generator], pd.DataFrame]:
    def draw(rng: np.random.Generator) -> pd.DataFrame:
        score = _test_scores(rng, n_people, ability)
        mean = EQUAL_INSIGHT.predict().to_numpy() if curve is None else curve
        return _people(score, _around(rng, mean[score] + shift, sd))

    return draw


def _groups(
    data: str, groups: list[Callable[[np.random.Generator], pd.DataFrame]], *, differ: bool = False, quick: int = 60
) -> Scenario:
    measure, standard = ("Power", POWER) if differ else ("False alarms", FALSE_ALARMS)

    def study(rng: np.random.Generator) -> dict[str, float]:
        people = pd.concat([draw(rng).assign(group=number) for number, draw in enumerate(groups)])
        return {measure: tk.compare_groups(_scores(people)).p_value < 0.05}

    return Scenario("compare_groups", data, one_by_one(study), {measure: standard}, quick, 500)


_NO_EFFECT = {DEPENDENT: FALSE_ALARMS}
_OUTSIDE_THE_MODEL = np.interp(np.arange(N_ITEMS + 1), [0, 8, 12, 20], [8, 8, 14, 14])

SCENARIOS = [
    _estimates("Its own model, 3,500 people", _from_model(INSIDE_LIMITS, 3_500), 40),
    _estimates("Scatter falling from 7 to 2 with the score", partial(_unequal_scatter, INSIDE_LIMITS, 3_500), 120),
    _verdicts(
        "Equal insight, 3,500 people",
        _from_model(EQUAL_INSIGHT, 3_500),
        _NO_EFFECT | {BAYESIAN: at_least(0.7), MISFIT: at_most(0.02)},
    ),
    _verdicts(
        "Equal insight, scatter falling from 7 to 2",
        partial(_unequal_scatter, EQUAL_INSIGHT, 1_000),
        _NO_EFFECT | {MISFIT: at_most(0.02)},
    ),
    _verdicts("A straight line on an easy exam", partial(_easy_exam, 1.5), _NO_EFFECT),
    _verdicts("That line, with many estimates cut off at full marks", partial(_easy_exam, 4), _NO_EFFECT),
    _verdicts("A straight line, with a quarter of the scores at full marks", _scores_at_the_ceiling, _NO_EFFECT),
    _verdicts(
        "Equal insight and a skewed prior",
        _from_model(tk.SelfAssessor(epsilon=0.1, prior=stats.skewnorm(15, -0.4, 1)), 3_500, 1.2),
        _NO_EFFECT,
    ),
    _verdicts(
        "Equal insight and difficulties with an SD of 3",
        _from_model(tk.SelfAssessor(prior_mean=0.5, epsilon=0.25, difficulty_sd=3), 3_500, 2),
        _NO_EFFECT,
    ),
    _verdicts("People differ in prior and in insight, whatever their score", _people_who_differ, _NO_EFFECT),
    *(
        _verdicts(
            f"The paper's effect, with a prior SD of {sd:g}",
            _from_model(replace(PAPER_EFFECT, prior_sd=sd), 3_500),
            {BAYESIAN: FALSE_ALARMS},
        )
        for sd in (0.5, 1, 2)
    ),
    _verdicts("The paper's effect in 10,000 people like the logic study's", _like_the_logic_study, {DEPENDENT: POWER}),
    _verdicts(
        "The paper's effect in a class of 30",
        _from_model(PAPER_EFFECT, 30),
        {DEPENDENT: at_most(0.01), BAYESIAN: at_most(0.01)},
    ),
    _verdicts(
        "An S-shaped curve that no account gives",
        lambda rng: _scores(_group(1_000, 3, curve=_OUTSIDE_THE_MODEL)(rng)),
        _NO_EFFECT | {BAYESIAN: FALSE_ALARMS, MISFIT: POWER},
    ),
    _groups("One curve; two groups of 100", [_group(100, 3), _group(100, 3)]),
    _groups("One curve; 30 and 200 people with SDs of 4 and 2.5", [_group(30, 4), _group(200, 2.5)], quick=150),
    _groups("One curve; five groups of 12 with SDs from 2 to 6", [_group(12, sd) for sd in range(2, 7)], quick=30),
    _groups(
        "One S-shaped curve; a weak and a strong group of 300",
        [_group(300, 3, ability=ability, curve=_OUTSIDE_THE_MODEL) for ability in (-1, 0.5)],
    ),
    _groups("Two groups of 100, 2 points apart", [_group(100, 3), _group(100, 3, shift=2)], differ=True),
    _groups(
        "30 and 200 people with SDs of 4 and 2.5, 3 points apart",
        [_group(30, 4, shift=-3), _group(200, 2.5)],
        differ=True,
    ),
]
