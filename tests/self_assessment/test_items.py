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
