from itertools import product

import numpy as np
import pytest
from scipy import integrate, special, stats

import toolkit as tk

# Section 6 of the Law School Admission Test (Bock & Lieberman, 1970): counts of the 32 answer patterns.
LSAT = [
    3,
    6,
    2,
    11,
    1,
    1,
    3,
    4,
    1,
    8,
    0,
    16,
    0,
    3,
    2,
    15,
    10,
    29,
    14,
    81,
    3,
    28,
    15,
    80,
    16,
    56,
    21,
    173,
    11,
    61,
    28,
    298,
]


def test_the_published_lsat_fit():
    """What R's ltm package prints for rasch(LSAT), with difficulties in units of the ability SD."""
    fit = tk.fit_rasch(np.repeat(list(product((0, 1), repeat=5)), LSAT, axis=0))
    assert fit.loglik == pytest.approx(-2466.938, abs=0.001)
    assert fit.ability_sd == pytest.approx(0.755, abs=0.001)
    np.testing.assert_allclose(
        fit.table.difficulty / fit.ability_sd, [-3.615, -1.322, -0.318, -1.730, -2.780], atol=0.001
    )


def test_difficulties_and_their_errors_are_recovered_with_missing_answers():
    rng, truth = np.random.default_rng(1), np.linspace(-2, 2, 60)
    answers = (rng.random((3_000, 60)) < special.expit(1.3 * rng.normal(size=(3_000, 1)) - truth)).astype(float)
    answers[rng.random(answers.shape) < 0.3] = np.nan
    fit = tk.fit_rasch(np.column_stack([answers, np.ones(3_000)]))
    z = (fit.table.difficulty[:60] - truth) / fit.table.se[:60]
    assert abs(z).max() < 3.5 and 0.75 < np.sqrt((z**2).mean()) < 1.25
    assert fit.ability_sd == pytest.approx(1.3, abs=0.06)
    assert fit.table.status[60] == "no variation in the answers"


def four_options(n_people, difficulties, missing=0.0):
    rng = np.random.default_rng(1)
    right = rng.random((n_people, len(difficulties))) < 0.25 + 0.75 * special.expit(
        rng.normal(size=(n_people, 1)) - difficulties
    )
    return np.where(rng.random(right.shape) < missing, np.nan, right)


def test_with_the_guess_rate_hard_items_are_recovered():
    truth = np.linspace(-2, 2, 30)
    fit = tk.fit_rasch(four_options(5_000, truth, missing=0.05), guess=0.25)
    z = (fit.table.difficulty - truth) / fit.table.se
    assert abs(z).max() < 3.5 and 0.7 < np.sqrt((z**2).mean()) < 1.3
    assert (fit.table.difficulty - truth)[-5:].mean() == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize("guess", [0, 0.25])
def test_the_likelihood_and_its_errors_against_plain_quadrature_and_differences(guess):
    answers = four_options(400, np.linspace(-1.5, 1, 5), missing=0.2)
    fit, (z, weights) = tk.fit_rasch(answers, guess), special.roots_hermitenorm(60)

    def loglik(point):
        chance = guess + (1 - guess) * special.expit(point[-1] * z - point[:-1, None])
        logs = (answers == 1) @ np.log(chance) + (answers == 0) @ np.log1p(-chance)
        return np.log(np.exp(logs) @ weights / weights.sum()).sum()

    best, steps = np.append(fit.table.difficulty, fit.ability_sd), 1e-3 * np.eye(6)
    assert fit.loglik == pytest.approx(loglik(best), abs=1e-5)
    assert max(loglik(best + side * step) for step in steps for side in (1, -1)) < loglik(best)
    hessian = [
        [
            (loglik(best + a + b) - loglik(best + a - b) - loglik(best - a + b) + loglik(best - a - b)) / 4e-6
            for a in steps
        ]
        for b in steps
    ]
    np.testing.assert_allclose(fit.table.se, np.sqrt(np.diag(np.linalg.inv(-np.array(hessian))))[:-1], rtol=1e-3)


@pytest.mark.parametrize("n_people", [500, 30_000])
def test_without_a_guess_rate_answers_that_show_guessing_are_refused(n_people):
    answers = four_options(n_people, np.linspace(-2, 2, 20))
    with pytest.raises(tk.DataError, match=r"suggest guessing.*guess=0\.25 for four options"):
        tk.fit_rasch(answers)
    assert tk.fit_rasch(answers, guess=0).guess == 0


def test_an_item_passed_less_often_than_by_luck_has_no_difficulty():
    answers = np.column_stack([four_options(1_000, np.linspace(-1, 1, 8)), np.arange(1_000) % 7 == 0])
    table = tk.fit_rasch(answers, guess=0.25).table
    assert table.status.tolist() == [*["ok"] * 8, "no better than guessing"]
    assert table.difficulty.isna().tolist() == table.se.isna().tolist() == [*[False] * 8, True]


def test_a_guess_rate_out_of_range_is_named():
    with pytest.raises(ValueError, match="guess must be"):
        tk.fit_rasch([[0, 1], [1, 0]], guess=4)


def test_a_stray_answer_is_named():
    with pytest.raises(tk.DataError, match="holds 2 in row 2"):
        tk.fit_rasch([[0, 1], [2, 0], [1, 1]])


def test_updating_ends_at_the_whole_test_posterior():
    model = tk.SelfAssessor(6, prior_mean=0.3, epsilon=0.4, alpha=0.2)
    steps = model.update([1, 0, 1, 1, 0, 1]).table
    assert (steps["mean"][0], steps.sd[0]) == pytest.approx((0.3, 1))
    assert steps.estimate.iloc[-1] == pytest.approx(model.predict()[4])


def test_known_difficulties_against_adaptive_integration():
    def weight(theta, power):
        q = tk.p_believed_correct(theta, np.array([2.0, -1.0]), 0.2, 0.1)
        return theta**power * stats.norm.pdf(theta) * q[0] * (1 - q[1])

    mass, moment = (integrate.quad(weight, -12, 12, args=(power,))[0] for power in (0, 1))
    assert tk.SelfAssessor(epsilon=0.1).update([1, 0], [2, -1]).table["mean"][2] == pytest.approx(moment / mass)


def test_updating_recovers_ability():
    rng = np.random.default_rng(1)
    difficulties = rng.normal(size=1_000)
    answers = rng.random(1_000) < 0.2 + 0.8 * special.expit(1.2 - difficulties)
    last = tk.SelfAssessor(1_000).update(answers, difficulties).table.iloc[-1]
    assert abs(last["mean"] - 1.2) < 2.5 * last["sd"] < 0.3
