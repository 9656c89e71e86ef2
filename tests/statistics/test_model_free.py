import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import toolkit as tk


def test_against_scipy_and_statsmodels():
    people = tk.noisy_guessers(0.4, 1, 300, seed=1)
    table = tk.model_free_tests(people).table
    line, bend = (smf.ols(formula, people).fit() for formula in ("estimate ~ score", "estimate ~ score + I(score**2)"))
    expected = [
        stats.pearsonr(people.score, people.estimate),
        bend.compare_f_test(line)[:2],
        stats.pearsonr(people.score, abs(line.resid)),
    ]
    np.testing.assert_allclose(table[["value", "p_value"]], [tuple(pair) for pair in expected])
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


def test_the_null_covers_equal_accuracy_and_not_a_real_bend():
    equal = tk.noise_null(tk.noisy_guessers(0.3, 2, 20_000, seed=1), seed=1)
    assert equal.explained == pytest.approx(1, abs=0.02)
    assert equal.table.estimate.between(equal.table.null_low, equal.table.null_high).all()
    bent = tk.noise_null(tk.SelfAssessor(epsilon=0.5, alpha=0.3).simulate(20_000, seed=1), seed=1).table
    assert bent.estimate[1] < bent.null_low[1] and bent.estimate[3] > bent.null_high[3]
