import numpy as np
import pandas as pd
import pytest

import toolkit as tk


def test_a_belief_is_a_weighted_mean_that_fades_to_the_prior():
    belief = tk.BeliefLearner(0.8, 30, 0.02).track([0.6] * 50 + [np.nan] * 2_000)
    weight = (0.98 ** np.arange(1, 51)).sum()
    assert belief[[0, 50, -1]] == pytest.approx([0.8, (30 * 0.8 + weight * 0.6) / (30 + weight), 0.8])


def test_without_prior_or_forgetting_it_is_the_papers_model(simulated_trials):
    task = tk.fit_learning(simulated_trials, folds=2, seed=1).task
    paper = tk.fit_beliefs(simulated_trials).table.groupby("condition").predicted_confidence.mean()
    assert task.effect(task.predict(tk.BeliefLearner())) == pytest.approx(
        paper["positive"] - paper["negative"], abs=5e-4
    )


def test_a_learner_is_recovered():
    task = tk.fit_learning(tk.datasets.simulate_van_marcke(seed=1, n_participants=96), folds=2, seed=1).task
    fit = tk.fit_learning(task.simulate(tk.BeliefLearner(0.82, 40, 0.01), seed=1), folds=2, seed=1)
    assert fit.learner.prior_belief == pytest.approx(0.82, abs=0.01)
    assert (fit.learner.prior_weight, fit.learner.forgetting) == pytest.approx((40, 0.01), rel=0.2)
    assert fit.table.rmse.idxmin() == 3 and fit.table.overshoot_removed[3] > 0.95


def test_epsilon_falls_from_one_half_whatever_the_belief():
    exact = tk.implied_epsilon([0, 0.05, 0.15])
    assert exact.epsilon[0] == pytest.approx(0.5) and exact.epsilon.is_monotonic_decreasing
    for belief in (0.01, 0.3):
        trials = tk.DDM(0.05, 0.07, subjective_drift=belief).simulate(300_000, seed=1, confidence_rt=0.4)
        found = tk.error_awareness(trials, by=None, midpoint=0.5).table.iloc[0]
        names = ["epsilon", "missed_errors", "doubted_correct"]
        assert found[names].tolist() == pytest.approx(exact.loc[1, names].tolist(), abs=0.004)


def test_a_class_of_observers_matches_the_closed_forms_and_bends():
    alike = tk.diffusion_class(20_000, mean_drift=0.08, drift_sd=0.001, subjective_drift=0.04, seed=1).people
    ddm = tk.DDM(0.08, 0.07, subjective_drift=0.04)
    assert (alike.score.mean(), alike.estimate.mean()) == pytest.approx(
        (20 * ddm.accuracy, 20 * ddm.expected_confidence(0.4)), abs=0.04
    )
    modest, bold = (tk.compare_accounts(tk.diffusion_class(3_000, subjective_drift=v, seed=1)) for v in (0.03, 0.12))
    assert max(modest.p_value, bold.p_value) < 0.001
    assert modest.bayesian.params["prior_mean"] < bold.bayesian.params["prior_mean"]


def test_always_saying_correct_has_epsilon_equal_to_the_share_wrong():
    row = tk.error_awareness(
        pd.DataFrame({"participant": [1] * 4 + [2], "correct": [1, 1, 1, 0, 0], "confidence": [6, 5, 6, 6, 1]})
    ).table.iloc[0]
    assert (row.epsilon, row.wrong_share, row.gain) == (0.25, 0.25, 0)
