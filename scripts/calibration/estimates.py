"""The model-free analyses of scores and estimates."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

import toolkit as tk
from scripts.calibration.scenarios import COVERAGE, FALSE_ALARMS, Scenario, Standard, at_least, between, one_by_one
from toolkit.core.types import Array

TITLE = "Scores and estimates, without a model"

N_ITEMS = 20
POWER = at_least(0.8)

Rng = np.random.Generator
Estimator = Callable[[Array, Rng], Array]


def _scores(rng: Rng, n_people: int) -> Array:
    """An easy test: the mean is 70%, with a long tail of low scores."""
    return rng.binomial(N_ITEMS, rng.beta(4.2, 1.8, n_people)).astype(float)


def _marks(estimate: Array) -> Array:
    return np.clip(np.round(estimate), 0, N_ITEMS)


def _equal_noise(score: Array, rng: Rng) -> Array:
    return rng.normal(7 + 0.7 * score, 3)


def _skewed_noise(score: Array, rng: Rng) -> Array:
    return 13 + 0.7 * score - 1.5 * rng.gamma(4, size=score.size)


def _narrowing_noise(score: Array, rng: Rng) -> Array:
    return rng.normal(7 + 0.7 * score, 5 - 0.17 * score)


def _bent(score: Array, rng: Rng) -> Array:
    return _equal_noise(score, rng) + 0.05 * (score - 14) ** 2


def _unrelated(score: Array, rng: Rng) -> Array:
    return rng.normal(12, 5 - 0.2 * score)


def _capped(estimator: Estimator) -> Estimator:
    return lambda score, rng: _marks(estimator(score, rng))


def _in_fives(estimator: Estimator, share: float = 1.0, share_per_mark: float = 0.0) -> Estimator:
    """This `share` of people round to fives, and the rest to whole marks."""

    def rounded(score: Array, rng: Rng) -> Array:
        step = np.where(rng.random(score.size) < share + share_per_mark * score, 5, 1)
        return _marks(np.round(estimator(score, rng) / step) * step)

    return rounded


def _short_test(n_items: int) -> Scenario:
    def study(rng: Rng) -> dict[str, float]:
        score = rng.binomial(n_items, rng.beta(4.2, 1.8, 1_000))
        estimate = np.clip(np.round(rng.normal(0.45 * n_items + 0.5 * score, 0.8)), 0, n_items)
        p_values = tk.model_free_tests(pd.DataFrame({"score": score, "estimate": estimate})).table.p_value
        return {f"{test}: false alarms": p_values[test] < 0.05 for test in _NEITHER}

    standards = {f"{test}: false alarms": FALSE_ALARMS for test in _NEITHER}
    data = f"1,000 people, equal noise, a test of {n_items} items"
    return Scenario("model_free_tests", data, one_by_one(study), standards, 50, 500)


def _tests(data: str, estimator: Estimator, n_people: int, quick: int, **standards: Standard) -> Scenario:
    def measure(test: str) -> str:
        return f"{test}: {'power' if standards[test] is POWER else 'false alarms'}"

    def study(rng: Rng) -> dict[str, float]:
        score = _scores(rng, n_people)
        p_values = tk.model_free_tests(pd.DataFrame({"score": score, "estimate": estimator(score, rng)})).table.p_value
        return {measure(test): p_values[test] < 0.05 for test in standards}

    named = {measure(test): standard for test, standard in standards.items()}
    return Scenario("model_free_tests", f"{n_people:,} people, {data}", one_by_one(study), named, quick, 500)


def _correlation_covered(rng: Rng) -> dict[str, float]:
    score = rng.standard_normal(100)
    estimate = score + np.abs(score) * rng.standard_normal(100)
    row = tk.model_free_tests(pd.DataFrame({"score": score, "estimate": estimate})).table.loc["correlation"]
    return {"correlation: coverage": row.low <= np.sqrt(0.5) <= row.high}


def _intervals(analysis: str, data: str, estimator: Estimator, n_people: int) -> Scenario:
    """The truth for a quartile is what is expected of people with its scores."""

    def studies(rng: Rng, count: int) -> dict[str, Array]:
        levels = np.arange(N_ITEMS + 1.0)
        expected = estimator(levels.repeat(50_000), rng).reshape(levels.size, -1).mean(axis=1)
        truths = expected - levels if analysis == "overestimation" else expected
        found = []
        for _ in range(count):
            score = np.sort(_scores(rng, n_people))
            table = getattr(tk, analysis)(pd.DataFrame({"score": score, "estimate": estimator(score, rng)})).table
            bottom, top = table.iloc[1 if analysis == "overestimation" else 0], table.iloc[-1]
            truth = truths[score.astype(int)]
            at_bottom, at_top = truth[: bottom.n].mean(), truth[-top.n :].mean()
            # An interval that is withheld misleads nobody, but it must be rare.
            missed = [at < row.low or at > row.high for at, row in ((at_bottom, bottom), (at_top, top))]
            found.append((not missed[0], not missed[1], not np.isnan(bottom.low)))
        return dict(zip(standards, np.transpose(found), strict=True))

    standards = {
        "bottom quartile: coverage": COVERAGE,
        "top quartile: coverage": COVERAGE,
        "bottom quartile has an interval": at_least(0.99),
    }
    return Scenario(analysis, f"{n_people} people, {data}", studies, standards, 200, 1_000)


def _overplacement(rng: Rng) -> dict[str, float]:
    standing = rng.random(100)
    percentile = 25 + 70 * standing + rng.uniform(-5, 5, 100)
    people = pd.DataFrame({"score": standing, "estimate": standing, "percentile": percentile})
    rows = tk.overestimation(people).table.query("measure == 'overplacement'").set_index("who")
    truths = {"everyone": 10, "second": 25 - 30 * 0.375}
    return {f"{who}: coverage": rows.low[who] <= truth <= rows.high[who] for who, truth in truths.items()}


def _null_study(
    rng: Rng, n_people: int, easiness: float, insight: float = 1.0, use_items: bool = False, percentile: bool = False
) -> dict[str, float]:
    """People estimate their expected score, or with less `insight` something nearer the average."""
    ability = rng.standard_normal(n_people)
    difficulty = np.linspace(-2, 2, N_ITEMS) if use_items else np.zeros(N_ITEMS)
    chance = special.expit(easiness + ability[:, None] - difficulty)
    marks, level = rng.random(chance.shape) < chance, chance.sum(axis=1)
    believed = level.mean() + insight * (level - level.mean())
    people = pd.DataFrame({"score": marks.sum(axis=1), "estimate": _marks(rng.normal(believed + 2, 2))})
    people["percentile"] = np.clip(rng.normal(100 * special.ndtr(ability) + 10, 15), 0, 100)
    scores = tk.Scores.from_people(people, n_items=N_ITEMS, guess=0)
    null = tk.noise_null(scores, items=marks if use_items else None, percentile=percentile, seed=rng)
    bottom, rejects = null.table.iloc[0], null.p_value < 0.05
    return {
        "false alarms": rejects,
        "power": rejects,
        "bottom quartile inside the band": bottom.null_low <= bottom.estimate <= bottom.null_high,
        "share explained": null.explained,
    }


def _null(data: str, standards: dict[str, Standard], n_people: int, **design: float) -> Scenario:
    study = one_by_one(partial(_null_study, n_people=n_people, **design))  # type: ignore[arg-type]
    return Scenario("noise_null", f"{n_people} people, {data}", study, standards, 60, 500)


_NULL_HOLDS = {"false alarms": FALSE_ALARMS, "bottom quartile inside the band": COVERAGE}
_NULL_EXPLAINS = {**_NULL_HOLDS, "share explained": between(0.9, 1.1)}
_NEITHER = {"quadratic": FALSE_ALARMS, "spread": FALSE_ALARMS}

SCENARIOS = [
    _tests("a straight line, equal noise", _equal_noise, 30, 100, correlation=POWER, **_NEITHER),
    _tests("skewed noise", _skewed_noise, 200, 100, **_NEITHER),
    _tests("noise that narrows with score", _narrowing_noise, 200, 300, quadratic=FALSE_ALARMS, spread=POWER),
    _tests("no trend, narrowing noise", _unrelated, 200, 300, correlation=FALSE_ALARMS),
    _tests("equal noise, capped at full marks", _capped(_equal_noise), 1_000, 60, **_NEITHER),
    _tests("equal noise, capped at full marks", _capped(_equal_noise), 60, 40, **_NEITHER),
    _tests("skewed noise, capped", _capped(_skewed_noise), 1_000, 40, **_NEITHER),
    _tests("narrowing noise, capped", _capped(_narrowing_noise), 1_000, 40, quadratic=FALSE_ALARMS, spread=POWER),
    _tests("a real bend, capped", _capped(_bent), 1_000, 30, quadratic=POWER, spread=FALSE_ALARMS),
    _short_test(3),
    _short_test(5),
    _tests("equal noise, answers in fives", _in_fives(_equal_noise), 1_000, 30, **_NEITHER),
    _tests("equal noise, half round to fives", _in_fives(_equal_noise, 0.5), 1_000, 30, **_NEITHER),
    _tests("low scorers round to fives more often", _in_fives(_equal_noise, 0.9, -0.035), 1_000, 30, **_NEITHER),
    _tests("narrowing noise, half round to fives", _in_fives(_narrowing_noise, 0.5), 1_000, 20, spread=POWER),
    Scenario(
        "model_free_tests",
        "100 people, noise that grows towards both extremes",
        one_by_one(_correlation_covered),
        {"correlation: coverage": COVERAGE},
        200,
        1_000,
    ),
    _intervals("overestimation", "equal noise", _equal_noise, 40),
    _intervals("overestimation", "narrowing noise, capped at full marks", _capped(_narrowing_noise), 40),
    _intervals("quartiles", "equal noise, capped at full marks", _capped(_equal_noise), 40),
    _intervals("quartiles", "narrowing noise, capped at full marks", _capped(_narrowing_noise), 200),
    Scenario(
        "overestimation",
        "100 people whose percentiles follow their rank closely",
        one_by_one(_overplacement),
        {"everyone: coverage": COVERAGE, "second: coverage": COVERAGE},
        100,
        1_000,
    ),
    _null("equal insight", _NULL_HOLDS, 40, easiness=0),
    _null("equal insight", _NULL_EXPLAINS, 500, easiness=0),
    _null("equal insight, an easy test with a ceiling", _NULL_EXPLAINS, 500, easiness=1.5),
    _null("equal insight, mixed difficulty, items given", _NULL_EXPLAINS, 500, easiness=0, use_items=True),
    _null("equal insight, percentiles", _NULL_EXPLAINS, 500, easiness=0, percentile=True),
    _null("estimates follow true level at half strength", {"power": POWER}, 100, easiness=0, insight=0.5),
]
