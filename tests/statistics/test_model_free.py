import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import optimize, stats

import toolkit as tk
from toolkit.statistics.censored import Bounds, CensoredTrend


def test_against_scipy_and_statsmodels():
    people = tk.noisy_guessers(0.4, 1, 300, seed=1)
    table = tk.model_free_tests(people).table
    line, bend = (smf.ols(formula, people).fit() for formula in ("estimate ~ score", "estimate ~ score + I(score**2)"))
    classical = [
        stats.pearsonr(people.score, people.estimate).statistic,
        bend.compare_f_test(line)[0],
        stats.pearsonr(people.score, abs(line.resid)).statistic,
    ]
    np.testing.assert_allclose(table.value, classical)
    assert table.t["quadratic"] == pytest.approx(bend.get_robustcov_results("HC3").tvalues[2])
    left_out = [np.arctanh(people.drop(k).corr().score["estimate"]) for k in people.index]
    assert table.t["correlation"] == pytest.approx(np.arctanh(classical[0]) / np.std(left_out) / np.sqrt(299))
    everyone = tk.overestimation(people).table.iloc[0]
    assert (everyone.low, everyone.high) == pytest.approx(
        stats.ttest_1samp(people.estimate - people.score, 0).confidence_interval()
    )


def test_jansens_quartiles_keep_ties_together():
    table = tk.quartiles(tk.datasets.jansen("grammar")).table
    assert table.n.tolist() == [1_091, 748, 1_078, 598]
    np.testing.assert_allclose(table.estimate, [11.32, 11.99, 12.92, 14.50], atol=0.005)


def test_percentiles_are_compared_with_rank():
    people = pd.DataFrame({"score": [1, 2, 2, 4], "estimate": 3, "percentile": [22.5, 60, 60, 97.5]})
    table = tk.overestimation(people).table.set_index(["measure", "who"])
    assert table["mean"]["overplacement"].tolist() == pytest.approx([10] * 4)


def capped(n, seed=1, bend=0.0, narrowing=0.0):
    rng = np.random.default_rng(seed)
    score = rng.binomial(20, rng.beta(4, 2, n))
    estimate = rng.normal(7 + 0.7 * score + bend * (score - 13) ** 2, 3 - narrowing * (score - 13))
    return pd.DataFrame({"score": score, "estimate": estimate.round().clip(0, 20)})


@pytest.mark.parametrize("at_floor", [False, True])
def test_a_bound_is_neither_a_bend_nor_a_change_of_spread(at_floor):
    def tests(**truth):
        people = capped(20_000, **truth)
        return tk.model_free_tests(20 - people if at_floor else people)

    result = tests()
    assert result.table.value["quadratic"] > 50 and abs(result.table.value["spread"]) > 0.05
    assert (result.table.p_value[["quadratic", "spread"]] > 0.05).all()
    assert ("a floor of 0" if at_floor else "a ceiling of 20") in repr(result)
    assert tests(bend=0.04).table.p_value["quadratic"] < 1e-6
    assert tests(narrowing=0.1).table.t["spread"] * (1 if at_floor else -1) > 5


def rounded(n, steps, top=20, narrowing=0.0):
    rng = np.random.default_rng(1)
    score, step = rng.binomial(top, rng.beta(4, 2, n)), rng.choice(steps, n)
    estimate = rng.normal(0.4 * top + 0.6 * score, (0.5 + top / 8) * np.exp(-narrowing * score / top))
    return pd.DataFrame({"score": score, "estimate": ((estimate / step).round() * step).clip(0, top)})


@pytest.mark.parametrize(
    ("top", "steps", "said"),
    [
        (3, [1], "steps of 1"),
        (5, [1], "steps of 1"),
        (20, [5], "steps of 5"),
        (23, [5], "steps of 5"),
        (20, [1, 5], "rounded to 5"),
        (100, [1, 5, 10], "rounded to 5 or 10"),
    ],
)
def test_rounding_is_neither_a_bend_nor_a_change_of_spread(top, steps, said):
    result = tk.model_free_tests(rounded(50_000, steps, top))
    assert (result.table.p_value[["quadratic", "spread"]] > 0.01).all() and said in repr(result)
    assert tk.model_free_tests(rounded(50_000, steps, top, narrowing=0.5)).table.t["spread"] < -5


def test_rounding_is_allowed_for_without_a_bound():
    rng = np.random.default_rng(1)
    score = rng.integers(21, size=5_000)
    estimate = np.append([25, 65], (rng.normal(45 + score[2:] / 8, 2.5) / 5).round() * 5)
    result = tk.model_free_tests(pd.DataFrame({"score": score, "estimate": estimate}))
    assert result.table.p_value["spread"] > 0.05 and "Answers come in steps of 5" in repr(result)


def test_gathering_many_values_leaves_the_test_as_it_was(monkeypatch):
    rng = np.random.default_rng(1)
    score = rng.normal(12, 4, 5_000)
    people = pd.DataFrame({"score": score, "estimate": rng.normal(8 + 0.6 * score, 3.3 - score / 40).clip(0, 20)})
    gathered = tk.model_free_tests(people).table.t
    monkeypatch.setattr("toolkit.statistics.censored._MANY_VALUES", score.size)
    np.testing.assert_allclose(gathered, tk.model_free_tests(people).table.t, atol=0.1)


def test_the_censored_likelihood_against_scipy_and_its_own_gradient():
    score, estimate = rounded(300, [1, 5]).to_numpy(float).T
    trend = CensoredTrend(score, estimate, Bounds(high=20), [1, 5], scatter=1)
    normal = np.array([0.1, 2, 0.1, 1, 0.1, 0.05, 0, 0, np.log(3), 0])
    noise = stats.norm(estimate.mean() + normal[:3] @ trend.basis, np.exp(normal[3:6] @ trend.basis))
    y = (trend.y + estimate.mean()).round()
    in_ones, in_fives = (np.where(y == 20, 1, noise.cdf(y + half)) - noise.cdf(y - half) for half in (0.5, 2.5))
    np.testing.assert_allclose(trend._each_row(normal)[0], np.log(in_ones / 4 + np.where(y % 5, 0, in_fives * 3 / 4)))
    assert optimize.check_grad(lambda p: trend._loss(p)[0], lambda p: trend._loss(p)[1], normal + 0.2) < 1e-5


def test_nearly_everyone_at_full_marks_leaves_the_tests_undefined():
    people = pd.DataFrame({"score": np.arange(30) % 10, "estimate": [7, 8, 9] + [10] * 27})
    result = tk.model_free_tests(people)
    assert result.table.p_value.isna().tolist() == [False, True, True] and "too little" in repr(result)
    assert tk.quartiles(people).table.low.isna().tolist() == [False, True, True, True]


def test_overall_overplacement_is_as_uncertain_as_the_percentiles():
    """Mean rank is 50 in every sample, so the gap varies as the mean percentile does."""
    rng = np.random.default_rng(1)
    score = rng.random(500)
    people = pd.DataFrame({"score": score, "estimate": score, "percentile": 10 + 85 * score + rng.normal(0, 2, 500)})
    row = tk.overestimation(people).table.query("measure == 'overplacement'").iloc[0]
    expected = stats.ttest_1samp(people.percentile - 50, 0).confidence_interval()
    assert (row.low, row.high) == pytest.approx(expected, abs=0.01)
