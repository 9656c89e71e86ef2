import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

import toolkit as tk
from toolkit.diffusion.design import Design
from toolkit.diffusion.likelihood import log_likelihood
from toolkit.diffusion.recording import Recording

NAMES = ["drift", "bound", "non_decision"]
TRUTH = tk.DDM(0.12, 0.08, 0.35)


def with_strays(ddm, n, seed, guesses, pause=False, cells=1):
    rng = np.random.default_rng(seed)
    trials = ddm.simulate(n * cells, seed=rng).assign(cell=np.arange(n * cells) // n)
    guessed = trials.index % n < guesses * n
    trials.loc[guessed, "rt"] = rng.uniform(0.1, 0.3, guessed.sum())
    trials.loc[guessed, "correct"] = rng.random(guessed.sum()) < 0.5
    trials.loc[pause & (trials.index % n == n - 1), "rt"] = 60.0
    return trials


def documented_loglik(values, trials, low=0.0, high=np.inf):
    """The manual's formula, from SciPy's distributions."""
    *parameters, guesses, pauses, end = values
    ddm, median = tk.DDM(*parameters), trials.rt.median()
    kept = sum(np.diff(ddm.cdf([low, min(high, 1e3)], outcome))[0] for outcome in (True, False))
    pause = stats.fisk(2, scale=5 * median)

    def guess(rt):
        return special.expit(12 * (1 - rt / (end * median)))

    density = (1 - guesses - pauses) * ddm.pdf(trials.rt, trials.correct) / kept
    density += guesses * guess(trials.rt) / integrate.quad(guess, low, min(high, 10 * median))[0] / 2
    density += pauses * pause.pdf(trials.rt) / (pause.cdf(high) - pause.cdf(low)) / 2
    return np.log(density).sum() + 20 * np.log((1 - guesses) * (1 - pauses)) - np.log(end / 0.5) ** 2 / 2


@pytest.mark.parametrize("window", [(0, np.inf), (0.15, 1.2), (0.42, np.inf)])
@pytest.mark.parametrize("seed", range(2))
def test_the_fit_is_the_best_optimum_of_the_documented_likelihood(seed, window):
    trials = tk.clean_trials(with_strays(TRUTH, 120, seed, 0.05, pause=True), rt_window=window, quiet=True)
    box = [(-1, 1), (0.01, 0.4), (0, 1), (1e-4, 0.45), (1e-4, 0.45), (0.01, 0.75)]
    rivals = [
        optimize.minimize(lambda x: -documented_loglik(x, trials, *window), [0.1, 0.08, t, 0.03, 0.01, 0.5], bounds=box)
        for t in (0.08, 0.33)
    ]
    fit = tk.fit_ddm(trials)
    row = fit.table.iloc[0]
    found = [*row[[*NAMES, "guess_share", "pause_share"]], fit.values[0, -1]]
    assert row.loglik == pytest.approx(documented_loglik(found, trials, *window))
    assert row.loglik >= -min(rival.fun for rival in rivals) - 1e-6
    assert tk.DDM(*row[NAMES]).loglik(trials) == pytest.approx(row.loglik)


@pytest.mark.parametrize("lapse", [None, 0.02])
@pytest.mark.parametrize("window", [None, (0, 1.0), (0.2, 4.0), (0.5, 1.5), (0.9, None)])
def test_derivatives_match_finite_differences(window, lapse):
    trials = with_strays(TRUTH, 200, 1, 0.05, pause=True).assign(level=np.arange(200) % 2)
    design = Design(trials, splits=(None, None, "level"), recording=Recording(lapse, rt_window=window))

    def evaluate(point):
        gradient, hessian = np.empty(7), np.empty((7, 7))
        return log_likelihood(design.trials, 0, point, gradient, hessian), gradient, hessian

    point = np.array([-0.3, 0.41, 1.0, -0.4, 0.2, 0.15, -0.5])
    for k, step in enumerate(1e-6 * np.eye(7)):
        up, down, here = evaluate(point + step), evaluate(point - step), evaluate(point)
        assert here[1][k] == pytest.approx((up[0] - down[0]) / 2e-6, rel=1e-4, abs=1e-6)
        np.testing.assert_allclose(here[2][k], (up[1] - down[1]) / 2e-6, rtol=1e-4, atol=1e-2)


@pytest.mark.parametrize(
    ("truth", "guesses", "pause"),
    [(TRUTH, 0, False), (TRUTH, 0.1, False), (TRUTH, 0.05, True), (tk.DDM(0.05, 0.2, 0.8), 0.1, True)],
)
def test_guesses_and_pauses_neither_collapse_nor_bias_the_fit(truth, guesses, pause):
    table = tk.fit_ddm(with_strays(truth, 200, 1, guesses, pause, cells=300), by="cell").table
    assert (table.non_decision < truth.non_decision / 2).mean() < 0.02
    assert table[NAMES].mean().tolist() == pytest.approx([vars(truth)[name] for name in NAMES], rel=0.04)
    assert table.guess_share.mean() == pytest.approx(guesses, abs=0.015)


def test_many_guesses_are_flagged():
    row = tk.fit_ddm(with_strays(TRUTH, 1_000, 1, 0.3)).table.iloc[0]
    assert row.status.startswith("over 20%") and row.non_decision == pytest.approx(0.35, rel=0.04)


def test_guesses_are_kept_out_of_the_papers_fit_and_of_the_checks():
    fit = tk.fit_ddm(with_strays(TRUTH, 20_000, 1, 0.1), method="quantiles", seed=1)
    assert fit.table[NAMES].iloc[0].tolist() == pytest.approx([0.12, 0.08, 0.35], rel=0.03)
    checks = fit.predictive().table
    np.testing.assert_allclose(checks.observed, checks.fitted, rtol=0.03)


@pytest.mark.parametrize("lapse", [None, 0.02, 0])
def test_a_large_cell_reaches_the_optimum_that_a_full_search_does(monkeypatch, lapse):
    trials = with_strays(TRUTH, 30_000, 1, 0.03 * (lapse != 0), pause=lapse != 0)
    quick = tk.fit_ddm(trials, lapse=lapse).table.loglik[0]
    monkeypatch.setattr("toolkit.diffusion.maximum_likelihood._MAX_SEARCHED", 10**6)
    assert quick == pytest.approx(tk.fit_ddm(trials, lapse=lapse).table.loglik[0], abs=1e-4)


@pytest.mark.parametrize("module", ["diffusion.maximum_likelihood", "confidence.rating_likelihood"])
def test_a_large_cell_returns_to_python_between_steps(monkeypatch, module):
    """Only there can an interrupt be noticed."""

    def interrupt():
        raise KeyboardInterrupt

    trials = tk.Rater(tk.DDM(subjective_drift=0.1)).simulate(30_000, seed=1)
    monkeypatch.setattr("toolkit.confidence.rating_likelihood._TRIALS_PER_CALL", 10_000)
    monkeypatch.setattr(f"toolkit.{module}.stop_if_abandoned", interrupt)
    with pytest.raises(KeyboardInterrupt):
        tk.fit_confidence(trials)
