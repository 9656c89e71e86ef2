import numpy as np
import pandas as pd
import pytest
from scipy import stats

import toolkit as tk
from toolkit.self_assessment.scatter import added_terms
from toolkit.self_assessment.scores import summarise

CURVE = tk.SelfAssessor(epsilon=0.4).predict().to_numpy()


def test_with_two_means_the_test_is_welchs():
    rng = np.random.default_rng(1)
    few, many = rng.normal(1.5, 4, 100), rng.normal(0, 2.5, 700)
    cells = summarise(np.repeat([0, 1], [100, 700]), np.concatenate([few, many]))
    ours, welch = added_terms(cells, np.ones((2, 1)), np.eye(2), 20), stats.ttest_ind(few, many, equal_var=False)
    assert ours == pytest.approx((welch.statistic**2, 1, welch.df), rel=0.02)


def test_a_small_group_with_more_scatter_raises_no_more_false_alarms():
    rng, group = np.random.default_rng(1), np.repeat(["few", "many"], [30, 200])
    p_values = []
    for score in rng.binomial(20, rng.beta(6, 5, (200, 230))):
        estimate = CURVE[score] + np.where(group == "few", 4, 2.5) * rng.choice([-1, 1], 230)
        people = pd.DataFrame({"score": score, "estimate": estimate, "group": group})
        p_values.append(tk.compare_groups(tk.Scores.from_people(people, n_items=20, guess=0.2)).p_value)
    assert 0.015 <= np.mean(np.less(p_values, 0.05)) <= 0.09  # 5% within 2.5 standard errors


@pytest.mark.parametrize(("shift", "differ"), [(0, False), (1, True)])
def test_many_groups_with_many_different_scores(shift, differ):
    rng = np.random.default_rng(1)
    score, group = rng.uniform(2, 18, 24_000), np.arange(24_000) % 8
    people = pd.DataFrame({"score": score, "estimate": 7 + score / 3 + rng.uniform(-5, 5, 24_000), "group": group})
    people.loc[group == 3, "estimate"] += shift
    assert (tk.compare_groups(tk.Scores.from_people(people, n_items=20, guess=0.2)).p_value < 0.01) == differ


@pytest.mark.parametrize(("other_mean", "differ"), [(0.0, False), (0.6, True)])
def test_a_fit_for_each_group(other_mean, differ):
    parts = {"a": (0.0, 500), "b": (other_mean, 500), "tiny": (0.0, 2)}
    people = pd.concat(
        tk.SelfAssessor(prior_mean=mu, epsilon=0.35).simulate(n, seed=ord(name[0])).people.assign(g=name)
        for name, (mu, n) in parts.items()
    )
    result = tk.compare_groups(tk.read_scores(people, group="g", n_items=20, guess=0.2))
    assert (result.p_value < 0.01) == differ
    assert result.table.prior_mean_low[1] < other_mean < result.table.prior_mean_high[1]
    assert result.table.status[2] == "too few people or scores"
