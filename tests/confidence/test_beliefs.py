import numpy as np
import pandas as pd
import pytest
from scipy import integrate, optimize, special, stats

import toolkit as tk
from toolkit.datasets.van_marcke_simulation import Experiment

CELL = ["participant", "condition"]


def test_experiment_1_against_the_reference(real_trials, reference):
    table = tk.fit_beliefs(real_trials, lapse=0.02).table
    both = reference("van_marcke_exp1_fits.csv").merge(table, on=CELL)
    # The group means are given to four decimals, and are held to one unit in the last.
    for name, means, f in [
        ("subjective_drift", [0.0114, 0.0393, 0.1002], 745.7),
        ("predicted_confidence", [0.5605, 0.6803, 0.8215], 683.8),
    ]:
        np.testing.assert_allclose(both[f"{name}_y"], both[f"{name}_x"], rtol=0, atol=1e-4)
        np.testing.assert_allclose(table.groupby("condition")[name].mean(), means, rtol=0, atol=1e-4)
        assert tk.repeated_anova(table, name).F.iloc[0] == pytest.approx(f, rel=0.001)


def test_eq_2_against_adaptive_integration():
    ddm, times = tk.DDM(0.15, 0.06), [0.05, 0.4, 3.0]

    def gap(belief):
        def term(z, t, sign):
            return (
                stats.norm.pdf(z)
                * (special.expit(200 * belief * (0.06 + sign * 0.15 * t + 0.1 * t**0.5 * z)) - 0.8) ** 2
            )

        shares = {1: ddm.accuracy, -1: 1 - ddm.accuracy}
        return sum(
            p * integrate.fixed_quad(term, -8, 8, args=(t, sign), n=300)[0] for t in times for sign, p in shares.items()
        )

    best = optimize.minimize_scalar(gap, bounds=(0, 0.5), options={"xatol": 1e-8}).x
    assert tk.belief_from_feedback(ddm, 0.8, times)[0] == pytest.approx(best, abs=2e-5)


def test_the_prediction_is_blind_to_ratings_and_row_order(simulated_trials):
    blind = simulated_trials.drop(columns="confidence").sample(frac=1, random_state=1)
    pd.testing.assert_frame_equal(tk.fit_beliefs(blind).table, tk.fit_beliefs(simulated_trials).table)


def test_true_trial_feedback_teaches_the_true_drift():
    trials = tk.datasets.simulate_van_marcke(2, seed=1, n_participants=4)
    drift = tk.fit_ddm(trials[trials.phase == "training"], CELL).table.drift
    np.testing.assert_allclose(tk.fit_beliefs(trials).table.subjective_drift, abs(drift), atol=1e-4)


def test_the_simulated_observers_beliefs_are_recovered():
    trials, truth = Experiment(feedback_weight=1).run(24, np.random.default_rng(1))
    both = tk.fit_beliefs(trials).table.merge(truth, on=CELL)
    ratio = both.subjective_drift_x / both.subjective_drift_y
    assert ratio.mean() == pytest.approx(1, abs=0.02) and ratio.std() < 0.08


@pytest.mark.parametrize("source", ["block feedback", "trial feedback", "feedback drawn from the schedule"])
def test_the_papers_search_lands_on_the_exact_value(source):
    trials = tk.datasets.simulate_van_marcke(1 + (source == "trial feedback"), seed=2, n_participants=2)
    if "schedule" in source:
        trials = trials.assign(feedback_spread=0.02)
    exact = tk.fit_beliefs(trials).table.subjective_drift
    found = pd.DataFrame([tk.fit_beliefs(trials, method="search", seed=k).table.subjective_drift for k in range(20)])
    assert (abs(found.mean() - exact) < 3 * found.sem() + 0.0005).all()  # half the search's own step
    assert (found.std() < 0.1 * exact).all()


def test_an_incomplete_cell_costs_only_itself(simulated_trials):
    lost = (simulated_trials.participant == 1) & (simulated_trials.phase == "training")
    table = tk.fit_beliefs(simulated_trials[~lost]).table
    assert (table.status[:3] == "no training trials").all() and table.subjective_drift[3:].notna().all()
    with pytest.raises(tk.DataError, match=r"divide by 100.*percentile"):
        tk.fit_beliefs(simulated_trials.assign(feedback=70))


@pytest.fixture(scope="module")
def accuracy_feedback():
    return tk.datasets.simulate_van_marcke(2, seed=1, n_participants=4).query("condition != 'easy'")


def beliefs(trials, **options):
    return tk.fit_beliefs(trials, **options).table.subjective_drift


@pytest.mark.parametrize("columns", [[], ["block"]])
def test_the_belief_is_continuous_in_trial_feedback(accuracy_feedback, columns):
    trials = accuracy_feedback.drop(columns=columns)
    exact = beliefs(trials)
    changes = [beliefs(trials.assign(feedback=trials.feedback.clip(soft, 1 - soft))) - exact for soft in (0.001, 0.01)]
    np.testing.assert_allclose(10 * changes[0], changes[1], rtol=0.1)  # a jump would make them nearly equal
    flipped = trials.assign(feedback=trials.feedback.mask(trials.trial == 1, 1 - trials.feedback))
    np.testing.assert_allclose(beliefs(flipped), exact, rtol=0.1)


def test_graded_feedback_against_eq_2_on_simulated_trials():
    rng = np.random.default_rng(1)
    models = {"hard": tk.DDM(0.04, 0.07), "easy": tk.DDM(0.15, 0.07)}
    parts = [ddm.simulate(100_000, seed=rng, confidence_rt=0.4).assign(difficulty=name) for name, ddm in models.items()]
    trials = pd.concat(parts, ignore_index=True).assign(phase=rng.choice(["training", "test"], 200_000))
    trials["feedback"] = 0.3 + 0.4 * trials.correct + 0.2 * (trials.difficulty == "easy") + 0.1 * rng.random(200_000)

    def gap(belief):
        return ((special.expit(200 * belief * trials.evidence) - trials.feedback) ** 2).mean()

    assert beliefs(trials, by=None)[0] == pytest.approx(optimize.minimize_scalar(gap, bounds=(0, 0.5)).x, rel=0.01)


def test_someone_who_made_no_errors_is_told_of_errors_as_the_others_are(accuracy_feedback):
    trials = accuracy_feedback[accuracy_feedback.correct | (accuracy_feedback.participant != 1)]
    drift = tk.fit_ddm(trials[trials.phase == "training"], CELL).table.drift
    np.testing.assert_allclose(beliefs(trials), abs(drift).clip(upper=0.5), rtol=0.01)


def test_phases_can_be_named(simulated_trials):
    renamed = simulated_trials.assign(
        phase=simulated_trials.phase.map({"training": "Practice", "test": 2}).astype(object)
    )
    trials = pd.concat([renamed, renamed[:30].assign(phase="warm-up")]).astype({"phase": str})
    with pytest.raises(tk.DataError, match="phases="):
        tk.fit_beliefs(trials)
    fit = tk.fit_beliefs(trials, phases=("practice", 2))
    assert fit.table.equals(tk.fit_beliefs(simulated_trials).table)
    assert "Left out: 30 trials in other phases." in fit.notes
    named = tk.fit_learning(trials, phases=("practice", 2), folds=2, seed=1)
    assert named.table.equals(tk.fit_learning(simulated_trials, folds=2, seed=1).table)


def test_the_learner_without_a_prior_is_the_papers_model_for_trial_feedback():
    trials = tk.datasets.simulate_van_marcke(2, seed=1, n_participants=4)
    task = tk.fit_learning(trials, folds=2, seed=1).task
    expected = tk.fit_beliefs(trials).table.predicted_confidence.mean()
    assert task.predict(tk.BeliefLearner()).mean() == pytest.approx(expected, abs=0.002)


def test_conditions_are_summarised_across_people(simulated_trials):
    fit, own = tk.fit_beliefs(simulated_trials, by="condition"), tk.fit_beliefs(simulated_trials).table
    grouped = own.groupby("condition").subjective_drift
    np.testing.assert_allclose(fit.table.subjective_drift, grouped.mean())
    np.testing.assert_allclose(fit.estimates.query("parameter == 'subjective_drift'").se, grouped.sem())
