import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

import toolkit as tk

GRID = {
    "grammar": ([0.2, 0.4], 49_528.81, [0.1, 0.5, 0.2], 49_016.48, 36.55, (19_298.62, 19_270.23), 16.94),
    "logic": ([-0.3, 0.45], 55_764.44, [-0.4, 0.5, 0.15], 54_869.07, 57.35, (19_844.20, 19_795.02), 27.38),
}
CONTINUOUS = {
    "grammar": ([0.1744, 0.4109], 49_473.17, [0.0944, 0.4836, 0.1720], 48_974.46, 35.61),
    "logic": ([-0.3015, 0.4323], 55_604.35, [-0.3979, 0.5, 0.1728], 54_827.14, 49.87),
}


def sse(scores, mu, epsilon, alpha):
    return scores.sse(tk.SelfAssessor(scores.n_items, scores.guess, mu, 1, epsilon, alpha).predict(scores.table.score))


@pytest.mark.parametrize("study", GRID)
@pytest.mark.parametrize(("method", "rows"), [("grid", GRID), ("continuous", CONTINUOUS)])
def test_the_independently_computed_fits(study, method, rows):
    result = tk.compare_accounts(tk.datasets.jansen(study), method=method)
    simple, simple_sse, full, full_sse, chi2, *rest = rows[study]
    assert list(result.bayesian.params.values()) == pytest.approx(simple, abs=5e-5)
    assert list(result.performance_dependent.params.values()) == pytest.approx(full, abs=5e-5)
    assert (result.bayesian.sse, result.performance_dependent.sse, result.chi2) == pytest.approx(
        (simple_sse, full_sse, chi2), abs=0.005
    )
    assert result.p_value == pytest.approx(stats.chi2.sf(result.chi2, 1))
    assert result.verdict == {"grammar": "undecided", "logic": "performance-dependent"}[study]
    if rest:
        assert (result.bayesian.bic, result.performance_dependent.bic) == pytest.approx(rest[0], abs=0.005)
        assert result.log_bayes_factor == pytest.approx(rest[1], abs=0.005)
        assert len(result.landscape) == 2_706


@given(st.integers(0, 10**6), st.sampled_from([8, 20, 60]), st.floats(-1.5, 1.5), st.floats(0, 0.5), st.floats(0, 1))
def test_no_general_optimiser_finds_a_better_curve(seed, n_items, mu, epsilon, share):
    scores = tk.SelfAssessor(n_items, 0.25, mu, 1, epsilon, share * epsilon).simulate(80, seed=seed)
    box = [(-5, 5), (0, 0.5), (0, 1)]
    rival = optimize.minimize(lambda x: sse(scores, x[0], x[1], x[1] * x[2]), [mu, epsilon, share], bounds=box)
    assert tk.compare_accounts(scores).performance_dependent.sse <= rival.fun + 1e-6


def test_with_equal_scatter_an_interval_ends_where_the_profile_crosses_the_f_threshold():
    score = np.repeat(np.arange(21), 200)
    estimate = tk.SelfAssessor(epsilon=0.45, alpha=0.17).predict(score).to_numpy() + np.tile([-2, 2], 2_100)
    scores = tk.Scores.from_people(pd.DataFrame({"score": score, "estimate": estimate}), n_items=20, guess=0.2)
    fit = tk.compare_accounts(scores).performance_dependent
    for alpha in fit.intervals["alpha"]:
        profile = optimize.minimize(
            lambda x, a=alpha: sse(scores, *x, a), [0, 0.45], bounds=[(-2, 2), (0.3, 0.5)], tol=1e-13
        )
        assert (profile.fun / fit.sse - 1) * 4_197 == pytest.approx(stats.f.ppf(0.95, 1, 4_197), abs=0.01)


def test_a_class_names_no_winner_and_learns_what_it_would_take():
    model = tk.SelfAssessor(prior_mean=0.1, epsilon=0.5, alpha=0.17)
    results = [tk.compare_accounts(model.simulate(30, seed=seed)) for seed in range(60)]
    assert {result.verdict for result in results} == {"undecided"}
    assert "cannot tell the accounts apart" in results[0].notes[0]
    needed = tk.compare_accounts(model.simulate(100_000, seed=1)).people_needed
    assert tk.power(tk.JansenStudy(model), round(needed), seed=1).table.power[0] == pytest.approx(0.8, abs=0.05)


def test_a_large_sample_without_the_effect_says_so():
    assert tk.compare_accounts(tk.SelfAssessor(epsilon=0.4).simulate(20_000, seed=1)).verdict == "bayesian"


def test_a_thousand_items_and_half_points_are_recovered():
    people = pd.DataFrame({"score": np.arange(200, 1000, 20.5)})
    people["estimate"] = tk.SelfAssessor(1000, 0.25, 0.7, 1, 0.47, 0.08).predict(people.score).to_numpy()
    fit = tk.compare_accounts(tk.read_scores(people, n_items=1000, guess=0.25)).performance_dependent
    assert list(fit.params.values()) == pytest.approx([0.7, 0.47, 0.08], abs=1e-4)


def test_too_little_data_is_refused():
    with pytest.raises(tk.DataError, match="at least 6 people"):
        tk.compare_accounts(tk.SelfAssessor().simulate(4, seed=1))
