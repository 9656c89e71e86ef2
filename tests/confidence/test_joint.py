import numpy as np
import pandas as pd
import pytest

import toolkit as tk
from toolkit.confidence.joint_design import JointDesign
from toolkit.confidence.rater import literal_criteria
from toolkit.confidence.rating_likelihood import joint_log_likelihood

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
    row = tk.fit_confidence(trials).table.iloc[0]
    ddm = tk.DDM(row.drift, row.bound, row.non_decision, row.subjective_drift)
    fitted = tk.Rater(ddm, row.drift_ratio, row.noise, row.filter(like="criterion").tolist())
    shares = {time: fitted.rating_shares(time) for time in (0.2, 0.9)}
    chances = [
        shares[t.confidence_rt].loc[t.confidence, "correct" if t.correct else "error"] for t in trials.itertuples()
    ]
    assert row.loglik == pytest.approx(ddm.loglik(trials) + np.log(0.98 * np.array(chances) + 0.02 / 6).sum())


def test_derivatives_match_finite_differences():
    design = JointDesign(two_conditions(rater(0.2), 100), None, None, "condition", None, 0.3)
    point = np.array([-0.3, -0.4, 0.28, 0.3, 0.9, 1.1, 0.6, 1.2, 0.1, -0.2, 1.3, 0.4, -2, 1.4, 1.1, 1.3, 1.6])

    def evaluate(x):
        gradient, hessian = np.empty(x.size), np.empty((x.size, x.size))
        return (
            joint_log_likelihood(design.ddm.trials, design.ratings_for("belief"), 0, x, gradient, hessian),
            gradient,
            hessian,
        )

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
    trials.loc[:399, "confidence"] = 1 + np.arange(400) % (len(criteria) + 1)  # the model's 2% of lapses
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
    table = tk.compare_confidence_accounts(two_conditions(other, 300, people=12), seed=1).table
    assert table.account[table.held_out_loglik.idxmax()] == account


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
