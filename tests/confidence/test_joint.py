import numpy as np
import pandas as pd
import pytest
from scipy import stats

import toolkit as tk
from toolkit.confidence.joint_design import JointDesign
from toolkit.confidence.rater import literal_criteria
from toolkit.confidence.rating_likelihood import joint_log_likelihood
from toolkit.diffusion.maximum_likelihood import maximise
from toolkit.diffusion.recording import Recording

TIMES = np.linspace(0.1, 1.5, 30)
ALL_BUT_CRITERIA = ["subjective_drift", "drift_ratio", "noise"]


def rater(belief=0.1, criteria=(-2, -0.5, 0.5, 2, 3.5), **settings):
    return tk.Rater(
        tk.DDM(0.1, 0.07, 0.3, belief), criteria=criteria, **{"drift_ratio": 1.5, "noise": 0.06, **settings}
    )


def two_conditions(other, n=4_000, people=1):
    parts = [
        who.simulate(n * people, confidence_rt=TIMES, seed=k).assign(condition=k)
        for k, who in enumerate([rater(), other])
    ]
    return pd.concat(parts).assign(participant=lambda t: t.index % people)


def test_the_likelihood_is_the_product_of_its_parts():
    trials = rater().simulate(150, confidence_rt=[0.2, 0.9], seed=1)
    row = tk.fit_confidence(trials, lapse=0.02).table.iloc[0]
    ddm = tk.DDM(row.drift, row.bound, row.non_decision, row.subjective_drift)
    fitted = tk.Rater(ddm, row.drift_ratio, row.noise, row.filter(like="criterion").tolist())
    shares = {time: fitted.rating_shares(time) for time in (0.2, 0.9)}
    chances = [
        shares[t.confidence_rt].loc[t.confidence, "correct" if t.correct else "error"] for t in trials.itertuples()
    ]
    assert row.loglik == pytest.approx(ddm.loglik(trials, 0.02) + np.log(0.98 * np.array(chances) + 0.02 / 6).sum())


def test_derivatives_match_finite_differences():
    trials = two_conditions(rater(0.2), 100)
    trials["rt"] = trials.rt.mask(trials.index < 5, 0.2)
    design = JointDesign(trials, None, None, "condition", None, 0.3, Recording())
    ratings = design.ratings_for("belief", maximise(design.ddm, np.array([True]), 1), np.full((1, 2, 2), 0.1))
    ddm = [-0.3, -0.4, 0.28, 0.3, 0.9, 1.1, 0.2, 0.1, -0.6]
    point = np.array([*ddm, 0.6, 1.2, 0.1, -0.2, 1.3, 0.4, 0.2, -2, 1.4, 1.1, 1.3, 1.6])

    def evaluate(x):
        gradient, hessian = np.empty(x.size), np.empty((x.size, x.size))
        return joint_log_likelihood(design.ddm.trials, ratings, 0, x, gradient, hessian), gradient, hessian

    for k, step in enumerate(1e-6 * np.eye(point.size)):
        up, down, here = evaluate(point + step), evaluate(point - step), evaluate(point)
        assert here[1][k] == pytest.approx((up[0] - down[0]) / 2e-6, abs=1e-4)
        np.testing.assert_allclose(here[2][k], (up[1] - down[1]) / 2e-6, rtol=1e-5, atol=1e-4)


@pytest.mark.parametrize("levels", [3, 6, 11])
def test_belief_ratio_and_noise_are_recovered_with_literal_criteria(levels):
    trials = rater(0.07, literal_criteria(levels)).simulate(20_000, confidence_rt=TIMES, seed=1)
    row = tk.fit_confidence(trials, free=ALL_BUT_CRITERIA).table.iloc[0]
    assert row[ALL_BUT_CRITERIA].tolist() == pytest.approx([0.07, 1.5, 0.06], rel=0.1)


@pytest.mark.parametrize("criteria", [(0.8,), (-2, -0.5, 0.5, 2, 3.5)])
def test_criteria_are_recovered_without_confidence_rts(criteria):
    trials = rater(criteria=criteria, noise=0).simulate(20_000, confidence_rt=0.5, seed=1).drop(columns="confidence_rt")
    trials.loc[:399, "confidence"] = 1 + np.arange(400) % (len(criteria) + 1)  # 2% of ratings are slips
    row = tk.fit_confidence(trials, post_decision_time=0.5).table.iloc[0]
    assert row.filter(like="criterion").tolist() == pytest.approx(criteria, abs=0.1)
    assert row.drift_ratio == pytest.approx(1.5, rel=0.06)


def test_stretched_criteria_are_recovered_as_the_inverse_belief():
    stretched = rater(criteria=np.array(rater().criteria) / 2)
    pd.testing.assert_frame_equal(stretched.rating_shares(), rater(0.2).rating_shares())
    assert tk.fit_confidence(two_conditions(stretched), condition="condition").table.subjective_drift_1[
        0
    ] == pytest.approx(0.2, rel=0.06)


@pytest.mark.parametrize(
    ("account", "other"),
    [("belief", rater(0.17)), ("shift", rater(criteria=np.array(rater().criteria) - 0.9)), ("none", rater())],
)
def test_held_out_likelihood_finds_the_true_account(account, other):
    result = tk.compare_confidence_accounts(two_conditions(other, 300, people=12), seed=1)
    assert result.verdict == account
    assert result.personal.account[result.personal.held_out_loglik.idxmax()] == account


def test_personal_differences_are_not_taken_for_the_manipulation():
    trials = tk.datasets.simulate_van_marcke(1, seed=1, n_participants=24, feedback_weight=0).query("phase == 'test'")
    result = tk.compare_confidence_accounts(trials, drift_by="difficulty", seed=1)
    shared, personal = (table.set_index("account").loc["none"] for table in (result.table, result.personal))
    assert result.verdict == "none" and shared.behind_best <= 2 * shared.se
    assert personal.behind_best > 3 * personal.se and "ways of their own" in result.notes[1]


def test_one_person_cannot_show_a_shared_effect():
    result = tk.compare_confidence_accounts(two_conditions(rater(0.2), 600), seed=1)
    assert result.verdict == "undecided" and result.table.equals(result.personal)


def test_guesses_and_their_ratings_do_not_move_the_fit():
    rng = np.random.default_rng(1)
    trials = rater(0.07, literal_criteria(6)).simulate(20_000, confidence_rt=TIMES, seed=rng)
    guesses = {"rt": rng.uniform(0.1, 0.27, 2_000), "correct": rng.random(2_000) < 0.5, "confidence": 1}
    trials = pd.concat([trials, trials[:2_000].assign(**guesses)])
    row = tk.fit_confidence(trials, free=ALL_BUT_CRITERIA).table.iloc[0]
    expected = [0.07, 1.5, 0.3, 1 / 11]
    assert row[["subjective_drift", "drift_ratio", "non_decision", "guess_share"]].tolist() == pytest.approx(
        expected, rel=0.04
    )


def test_people_are_fitted_alone_unless_pooled():
    trials = two_conditions(rater(), 300, people=10)
    fit, own = tk.fit_confidence(trials, "condition"), tk.fit_confidence(trials, ["condition", "participant"]).table
    ratio = fit.estimates.query("parameter == 'drift_ratio'")
    trimmed = own.groupby("condition").drift_ratio.agg(stats.trim_mean, 0.2)
    np.testing.assert_allclose([ratio.estimate, fit.table.drift_ratio], [trimmed, trimmed])
    yuen = stats.ttest_ind(*(own.drift_ratio[own.condition == k] for k in (0, 1)), equal_var=False, trim=0.2)
    assert -np.diff(ratio.estimate)[0] / np.hypot(*ratio.se) == pytest.approx(yuen.statistic)
    assert tk.fit_confidence(trials, "condition", pool=True).by_participant is None


@pytest.mark.parametrize(
    "analysis", [tk.fit_confidence, tk.compare_confidence_accounts, tk.error_awareness, tk.fit_learning]
)
def test_a_reversed_scale_is_named(simulated_trials, analysis):
    with pytest.raises(tk.DataError, match="looks reversed"):
        analysis(simulated_trials.assign(confidence=7 - simulated_trials.confidence))


@pytest.mark.parametrize(
    ("criteria", "times", "free"),
    [
        ((0, 1), TIMES, ["subjective_drift", "criteria"]),
        ((0, 1), 0.3, ["criteria", "noise"]),
        ((0,), TIMES, ["subjective_drift"]),
    ],
)
def test_combinations_that_cannot_be_identified_are_refused(criteria, times, free):
    with pytest.raises(ValueError, match="Cannot identify"):
        tk.fit_confidence(rater(criteria=criteria).simulate(200, confidence_rt=times, seed=1), free=free)


def test_one_rating_throughout_costs_only_that_participant():
    trials = two_conditions(rater(), 300, people=2)
    trials.loc[trials.participant == 0, "confidence"] = 4
    fit = tk.fit_confidence(trials, "participant")
    assert fit.table.status.tolist() == ["one rating throughout", "ok"]
    assert set(fit.estimates.participant) == {1}


def test_one_reversed_person_is_named_and_one_misled_below_chance_is_fitted():
    usual = rater().simulate(5_000, confidence_rt=TIMES, seed=1)
    misled = tk.Rater(tk.DDM(-0.1, 0.07, 0.3, 0.1)).simulate(5_000, confidence_rt=TIMES, seed=1)
    people = [misled, usual, usual.assign(confidence=7 - usual.confidence)]
    table = tk.fit_confidence(pd.concat(people, keys=range(3), names=["who"]).reset_index(), "who").table
    assert table.drift[:2].tolist() == pytest.approx([-0.1, 0.1], rel=0.1)
    assert ["reversed" in status for status in table.status] == [False, False, True]
