import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import toolkit as tk


def as_scores(score, estimate, n_items=20):
    people = pd.DataFrame({"score": score, "estimate": np.clip(estimate, 0, n_items)})
    return tk.Scores.from_people(people, n_items=n_items, guess=0)


def test_a_real_deficit_on_a_reliable_test_is_not_explained():
    rng = np.random.default_rng(1)
    score = rng.normal(10, 3.5, 2_000).round().clip(0, 20)
    scores = as_scores(score, score + np.maximum(10 - score, 0) + rng.normal(0, 0.5, score.size))
    null = tk.noise_null(scores, reliability=1, seed=1)
    assert null.explained == pytest.approx(0, abs=0.03) and null.p_value < 0.001
    assert tk.noise_null(scores.people, reliability=0.95, seed=1).explained < 0.15


def test_the_nulls_slope_is_the_reliability_whatever_the_estimates():
    for correlation in (0.1, 0.6, 0.9):
        null = tk.noise_null(tk.noisy_guessers(correlation, 2, 20_000, seed=1), reliability=0.6, seed=1)
        assert stats.linregress(null.table.score, null.table.simulated_null).slope == pytest.approx(0.6)
        assert null.explained == pytest.approx(0.4 / (1 - correlation), rel=0.06)
        assert (null.p_value < 0.05) == (correlation < 0.6)


def test_people_who_know_their_true_level_are_explained_by_kr_21():
    rng = np.random.default_rng(1)
    chance = rng.beta(5, 3, 500_000)
    null = tk.noise_null(as_scores(rng.binomial(20, chance), rng.normal(20 * chance + 3, 2)), seed=1)
    assert null.reliability == pytest.approx(20 / (20 + 5 + 3), abs=0.005)  # the beta-binomial's
    assert null.explained == pytest.approx(1, abs=0.02)
    assert "KR-21" in repr(null)


def test_items_give_cronbachs_alpha():
    rng = np.random.default_rng(1)
    marks = pd.DataFrame(rng.logistic(rng.normal(size=(300, 1)) + np.linspace(-2, 2, 20)) > 0)
    scores = as_scores(marks.sum(axis=1), rng.normal(12, 3, 300))
    covariance = marks.cov().to_numpy()
    alpha = 20**2 * covariance[np.triu_indices(20, 1)].mean() / covariance.sum()
    assert tk.noise_null(scores, items=marks).reliability == pytest.approx(alpha)
    for bad, message in ((marks.reset_index(), "ids"), (marks.assign(name="a"), "numbers"), (marks[0], "a row per")):
        with pytest.raises(tk.DataError, match=message):
            tk.noise_null(scores, items=bad)


def test_a_scale_with_no_items_needs_a_reliability():
    with pytest.raises(tk.DataError, match="reliability="):
        tk.noise_null(tk.noisy_guessers(0.3, 2, 100, seed=1))


def test_without_the_pattern_there_is_nothing_to_explain():
    score = np.arange(100) % 11 + 5
    null = tk.noise_null(as_scores(score, 1.5 * score - 5), seed=1)
    assert np.isnan(null.explained) and "no Dunning–Kruger pattern" in repr(null)


@given(st.integers(0, 10**6), st.integers(6, 40), st.sampled_from([3, 8, 100]), st.sampled_from([0, 0.1, 5]))
def test_odd_little_classes_get_an_answer_within_the_scale(seed, n_people, n_items, noise):
    rng = np.random.default_rng(seed)
    score = np.concatenate([[0, 1, 2, n_items], rng.integers(n_items + 1, size=n_people - 4)])
    scores = as_scores(score, (n_items * rng.normal(rng.uniform(0, 1.2), noise, n_people)).round(), n_items)
    means = tk.noise_null(scores, seed=1).table[["null_low", "simulated_null", "null_high"]].to_numpy()
    assert ((means >= 0) & (means <= n_items + 1e-9)).all()
