import numpy as np
import pytest
from scipy import integrate, signal, special, stats

import toolkit as tk
from toolkit.self_assessment.convergence import effective_sample_size, r_hat


def brute_force(model, score, log_prior=None, span=(-25, 25)):
    """The estimate by Simpson's rule on a very fine grid, with Gauss–Hermite over difficulty."""
    theta = np.linspace(*span, 20_001)
    z, w = special.roots_hermitenorm(150)
    advantage = theta[:, None] - model.difficulty_mean - model.difficulty_sd * z
    right = model.guess + (1 - model.guess) * special.expit(advantage) @ w / w.sum()
    wrong = (1 - model.guess) * special.expit(-advantage) @ w / w.sum()
    e = model.epsilon - model.alpha * score / model.n_items
    log_post = (log_prior or stats.norm(model.prior_mean, model.prior_sd).logpdf)(theta)
    log_post += score * np.log((1 - e) * right + e * wrong) + (model.n_items - score) * np.log(
        (1 - e) * wrong + e * right
    )
    post = np.exp(log_post - log_post.max())
    link = model.guess + (1 - model.guess) * special.expit(theta - model.difficulty_mean)
    return model.n_items * integrate.simpson(post * link) / integrate.simpson(post)


def test_reference_curves(reference):
    curves = reference("self_assessment_curves.csv")
    for settings, rows in curves.groupby(list(curves.columns[:6])):
        np.testing.assert_allclose(tk.SelfAssessor(*settings).predict(), rows.expected_estimate, rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    "settings",
    [
        {"n_items": 1000},
        {"n_items": 1000, "guess": 0, "prior_mean": 3, "prior_sd": 0.1},
        {"n_items": 1000, "epsilon": 0.4, "alpha": 0.4, "prior_sd": 3},
        {"n_items": 1000, "guess": 0, "difficulty_sd": 0},
        {"n_items": 1, "guess": 0.5},
        {"n_items": 50, "difficulty_mean": 2, "difficulty_sd": 2.5, "epsilon": 0.1},
    ],
)
def test_long_tests_and_extreme_settings_lose_no_accuracy(settings):
    model = tk.SelfAssessor(**settings)
    predicted = model.predict()
    for score in {0, model.n_items // 5, model.n_items // 2, model.n_items}:
        assert predicted[score] == pytest.approx(brute_force(model, score), abs=1e-6)


@pytest.mark.parametrize(
    ("prior", "span"),
    [(stats.skewnorm(5, -1, 1.5), (-12, 14)), (stats.uniform(-1, 3), (-1, 2)), (stats.gamma(3, -2), (-1.999999, 45))],
)
def test_any_scipy_prior(prior, span):
    model = tk.SelfAssessor(prior=prior, epsilon=0.2)
    for score in (0, 9, 20):
        assert model.posterior(score).estimate == pytest.approx(brute_force(model, score, prior.logpdf, span), abs=1e-6)


def test_without_insight_the_posterior_is_the_prior():
    posterior = tk.SelfAssessor(prior_mean=0.5, prior_sd=1.3, epsilon=0.5).posterior(3)
    assert (posterior.mean, posterior.sd) == pytest.approx((0.5, 1.3))


@pytest.mark.parametrize(
    ("settings", "score"),
    [
        ({"prior_mean": 0.5, "epsilon": 0.5}, 10),
        ({"prior_mean": 0.1, "epsilon": 0.5, "alpha": 0.2}, 4),
        ({"guess": 0, "difficulty_mean": 1, "difficulty_sd": 2}, 19),
        ({"prior": stats.skewnorm(4)}, 2),
    ],
)
def test_mcmc_agrees_with_quadrature_within_monte_carlo_error(settings, score):
    model = tk.SelfAssessor(**settings)
    draws = model.sample(score, seed=1)
    assert draws.ability.shape == (5, 9_000)
    assert draws.r_hat < 1.01
    assert abs(draws.estimate - model.predict()[score]) < 3 * draws.estimate_se < 0.2


def test_diagnostics_match_theory_and_notice_stuck_chains():
    chains = signal.lfilter([1], [1, -0.8], np.random.default_rng(1).normal(size=(4, 50_000)))
    assert effective_sample_size(chains) == pytest.approx(chains.size * 0.2 / 1.8, rel=0.07)
    assert r_hat(chains) < 1.005 < 1.2 < r_hat(chains + 2 * np.arange(4)[:, None])
    assert "not converged" in tk.SelfAssessor().sample(4, seed=1, step=0.001).notes[0]


def test_a_simulated_class_is_labelled_and_centred_on_the_curve():
    model = tk.SelfAssessor(epsilon=0.45, alpha=0.2, prior_mean=1)
    scores = model.simulate(200_000, seed=1)
    table = scores.table[scores.table.n > 100]
    assert (
        abs(table.mean_estimate - model.predict(table.score).to_numpy()) < 4 * table.sd_estimate / table.n**0.5
    ).all()
    assert "simulated" in repr(scores) and "simulated" in repr(tk.compare_accounts(scores))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"epsilon": 0.6}, r"epsilon .*\[0, 0.5\]"),
        ({"epsilon": 0.2, "alpha": 0.3}, r"alpha .*\[0, 0.2\]"),
        ({"guess": 1}, r"guess .*\[0, 1\)"),
        ({"n_items": 1001}, "n_items .*1 to 1,000"),
        ({"n_items": 2.5}, "n_items"),
        ({"prior_sd": 0}, "prior_sd"),
        ({"prior_mean": float("nan")}, "prior_mean"),
        ({"prior": stats.poisson(1)}, "continuous"),
    ],
)
def test_impossible_parameters_name_the_argument_and_its_range(settings, message):
    with pytest.raises(ValueError, match=message):
        tk.SelfAssessor(**settings)
