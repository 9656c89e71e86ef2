import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import toolkit as tk
from toolkit.self_assessment.scores import Summary

# Computed independently: prior SD free; skew-normal of shape 5; shape free up to 30; a straight line.
RIVAL_SSE = {"grammar": [49_351.5, 48_966.5, 48_955.4, 49_429.5], "logic": [55_576.7, 55_196.7, 55_148.5, 55_730.7]}


def scores_of(score, estimate, n_items=20, guess=0.2):
    people = pd.DataFrame({"score": score, "estimate": np.clip(estimate, 0, n_items)})
    return tk.Scores.from_people(people, n_items=n_items, guess=guess)


def verdicts(samples):
    return Counter(tk.compare_accounts(scores, method="grid").verdict for scores in samples)


@pytest.mark.parametrize("study", RIVAL_SSE)
def test_the_independently_computed_rivals(study):
    result = tk.compare_accounts(tk.datasets.jansen(study))
    assert result.rivals.table.sse[:4].tolist() == pytest.approx(RIVAL_SSE[study], abs=0.06)
    assert "skewed prior" in result.notes[0]
    assert pickle.loads(pickle.dumps(result)).rivals.plot().to_dict()


def test_a_skewed_prior_gives_the_independently_computed_fit():
    scores = tk.datasets.jansen("grammar")
    result = tk.compare_accounts(scores, prior=stats.skewnorm(5, scale=0.947))
    model = result.bayesian.model(20, 0.2)
    assert (model.prior.kwds["loc"], model.epsilon) == pytest.approx((-0.327, 0.056), abs=0.002)
    assert result.bayesian.sse == pytest.approx(48_966.5, abs=0.06)
    assert scores.sse(model.predict()) == pytest.approx(result.bayesian.sse)
    assert result.chi2 < 1


@pytest.mark.parametrize("method", ["continuous", "grid"])
def test_a_normal_prior_can_be_given_either_way(method):
    scores = tk.SelfAssessor(prior_mean=0.3, prior_sd=2, epsilon=0.45, alpha=0.1).simulate(50_000, seed=1)
    by_sd, frozen = (
        tk.compare_accounts(scores, method, **given) for given in ({"prior_sd": 2}, {"prior": stats.norm(1, 2)})
    )
    assert list(by_sd.performance_dependent.params.values()) == pytest.approx([0.3, 0.45, 0.1], abs=0.03)
    assert (frozen.chi2, frozen.log_bayes_factor) == pytest.approx((by_sd.chi2, by_sd.log_bayes_factor), abs=0.01)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"prior_sd": 0}, "prior_sd must be"),
        ({"prior": "skewed"}, "frozen continuous"),
        ({"prior": stats.norm(0, 50)}, "standard deviation must be"),
        ({"prior": stats.norm(), "prior_sd": 2}, "not both"),
    ],
)
def test_a_bad_prior_is_named(given, message):
    with pytest.raises(ValueError, match=message):
        tk.compare_accounts(tk.datasets.jansen("logic"), **given)


def test_a_line_on_an_easy_exam_is_not_unequal_insight():
    rng = np.random.default_rng(1)
    exams = rng.binomial(20, tk.p_correct(rng.normal(1.1, 0.8, (30, 1_000)), guess=0.2))
    samples = [scores_of(score, rng.normal(8 + 0.5 * score, 1.5)) for score in exams]
    assert np.median([tk.compare_accounts(scores).p_value for scores in samples[:5]]) < 0.05
    assert verdicts(samples)["performance-dependent"] <= 1


def test_the_censored_line_and_the_spread_of_difficulties_recover_their_own_curves():
    score = np.repeat(np.arange(21), 2_000)
    noise = np.tile(stats.norm.ppf((np.arange(2_000) + 0.5) / 2_000), 21)
    line = tk.compare_accounts(scores_of(score, 6 + 0.8 * score + 3 * noise)).contests.closest().rival
    assert line.params == pytest.approx({"intercept": 6, "slope": 0.8, "scatter": 3}, abs=0.01)
    wide = tk.SelfAssessor(prior_mean=0.5, epsilon=0.1, difficulty_sd=3).predict(score).to_numpy()
    spread = tk.compare_accounts(scores_of(score, wide)).contests.all()[-1].rival
    assert spread.params["difficulty_sd"] == pytest.approx(3, abs=0.1)


@pytest.mark.parametrize("prior_sd", [0.5, 2])
def test_bayesian_is_said_of_equal_insight_and_not_of_the_papers_effect_under_another_prior(prior_sd):
    def found(epsilon, alpha):
        model = tk.SelfAssessor(20, 0.2, 0.1, prior_sd, epsilon, alpha)
        return verdicts(model.simulate(5_000, seed=seed) for seed in range(20))

    assert found(0.48, 0.17)["bayesian"] <= 2
    assert found(0.35, 0)["bayesian"] > 10


def test_a_bend_within_the_low_scorers_scatter_is_no_verdict():
    """The logic study's means and pooled variance, with most of that variance moved to its lowest scores."""
    score, count, mean, squares = tk.datasets.jansen("logic").summary
    moved = count * np.where(score <= 2, 100, 1)
    summary = Summary(score, count, mean, moved * squares.sum() / moved.sum())
    result = tk.compare_accounts(tk.Scores.from_summary(summary, n_items=20, guess=0.2))
    assert result.chi2 == pytest.approx(49.87, abs=0.005)
    assert result.verdict == "undecided"
    assert not any("lack of fit" in note for note in result.notes)


def test_the_bayes_factor_averages_over_the_whole_range():
    scores = tk.SelfAssessor(8, 0, prior_mean=1.6, epsilon=0.3).simulate(1000, seed=1)
    ability, (z, weights) = np.linspace(-9, 11, 81), special.roots_hermitenorm(40)
    chance = special.expit(ability[:, None] - z) @ weights / weights.sum()
    priors = stats.norm.pdf(ability, np.linspace(-5, 5, 251)[:, None])
    score = scores.summary.score[:, None]

    def log_mean(pairs):
        logliks = []
        for epsilon, alpha in pairs:
            believed = (rate := epsilon - alpha * score / 8) + (1 - 2 * rate) * chance
            likelihood = (believed**score * (1 - believed) ** (8 - score)).T
            curves = 8 * (priors * special.expit(ability)) @ likelihood / (priors @ likelihood)
            logliks.append(-500 * np.log(scores.summary.sse(curves)))
        return special.logsumexp(logliks) - np.log(np.size(logliks))

    midpoints = (np.arange(60) + 0.5) / 120
    full = log_mean((epsilon, alpha) for epsilon in midpoints for alpha in midpoints if alpha <= epsilon)
    simple = log_mean((epsilon, 0) for epsilon in midpoints)
    result = tk.compare_accounts(scores)
    assert result.chi2 == pytest.approx(0, abs=1e-6)
    assert result.log_bayes_factor == pytest.approx(full - simple, abs=0.03)
    assert tk.compare_accounts(scores, method="grid").log_bayes_factor == pytest.approx(14.78, abs=0.005)


def test_a_million_people_between_the_grids_points_give_no_false_bayes_factor():
    scores = tk.SelfAssessor(prior_mean=0.125, epsilon=0.425).simulate(10**6, seed=1)
    assert tk.compare_accounts(scores).log_bayes_factor < -2


def test_a_few_students_cannot_swing_the_advice():
    people = tk.SelfAssessor(prior_mean=0.1, epsilon=0.48, alpha=0.17).simulate(30, seed=1).people
    lowest = people.drop_duplicates("score").nsmallest(7, "score")
    samples = [people, people[:6], people[10:17], lowest, lowest.assign(estimate=lowest.score)]
    results = [tk.compare_accounts(scores_of(sample.score, sample.estimate)) for sample in samples]
    for advice in ([r.people_needed for r in results], [r.people_needed_for_verdict for r in results]):
        assert max(advice) < 1.1 * min(advice)
    assert {result.verdict for result in results} == {"undecided"}


def test_a_large_sample_sets_its_own_advice_and_the_advice_for_a_verdict_holds():
    model = tk.SelfAssessor(prior_mean=0.1, epsilon=0.5, alpha=0.17)
    precise, noisy = (
        tk.compare_accounts(model.simulate(100_000, seed=1, noise=noise, ability_sd=1.2)) for noise in (0.1, 0.2)
    )
    assert noisy.people_needed / precise.people_needed == pytest.approx(4, rel=0.1)
    study = tk.JansenStudy(model, noise=0.1, ability_sd=1.2)
    table = tk.power(study, round(precise.people_needed_for_verdict), 300, seed=1).table
    assert table.verdict[0] == pytest.approx(0.8, abs=0.1)


@pytest.mark.parametrize(
    "estimate", [lambda s: 0 * s, lambda s: 0 * s + 20, lambda s: s, lambda s: 20 - s, lambda s: 8 + s / 2]
)
def test_noiseless_estimates_on_a_line_are_never_unequal_insight(estimate):
    score = np.repeat(np.arange(3, 18), 20)
    result = tk.compare_accounts(scores_of(score, estimate(score)))
    assert result.verdict == "undecided"
    assert np.isfinite([result.log_bayes_factor, result.people_needed]).all()
