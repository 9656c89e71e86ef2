import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

import toolkit as tk

CELL, NAMES = ["participant", "condition"], ["drift", "bound", "non_decision"]
TRUTH = tk.DDM(0.12, 0.08, 0.35)


def mixture(values, trials):
    return np.log(0.98 * tk.DDM(*values).pdf(trials.rt, trials.correct) + 0.01 / trials.rt.max()).sum()


def test_experiment_1_against_the_reference_fits(real_test, reference):
    table = tk.fit_ddm(real_test, by=CELL, drift_by="difficulty", lapse=0.02).table
    both = reference("van_marcke_exp1_fits.csv").merge(table, on=CELL)
    assert len(both) == 72 and (table.status == "ok").all() and (both.n_x == both.n_y).all()
    np.testing.assert_allclose(both.loglik_y, both.loglik_x, atol=0.001)
    means = table.groupby("condition")[["bound", "non_decision"]].mean()
    np.testing.assert_allclose(means.bound, [0.0718, 0.0688, 0.0692], atol=5e-5)
    np.testing.assert_allclose(means.non_decision, [0.378, 0.372, 0.371], atol=5e-4)
    assert [tk.repeated_anova(table, name).F.iloc[0] for name in means] == pytest.approx([1.19, 0.20], abs=0.005)


@pytest.mark.parametrize("seed", range(8))
def test_the_best_optimum_is_found_among_fast_guesses(seed):
    rng = np.random.default_rng(seed)
    trials = TRUTH.simulate(120, seed=rng)
    trials.loc[:seed, "rt"] = rng.uniform(0.25, 0.42, seed + 1)
    box = [(-1, 1), (0.01, 0.4), (0, 1)]
    rivals = [
        optimize.minimize(lambda x: -mixture(x, trials), [0.1, 0.08, t], bounds=box, method="Nelder-Mead")
        for t in np.arange(0.15, 0.5, 0.03)
    ]
    row = tk.fit_ddm(trials, lapse=0.02).table.iloc[0]
    assert row.loglik == pytest.approx(mixture(row[NAMES], trials))
    assert row.loglik >= -min(rival.fun for rival in rivals) - 1e-6


@pytest.mark.parametrize("truth", [TRUTH, tk.DDM(-0.05, 0.04, 0.2), tk.DDM(0.03, 0.3, 1.5)])
def test_recovery_on_fast_slow_and_below_chance_tasks(truth):
    estimates = tk.fit_ddm(truth.simulate(20_000, seed=1), lapse=0).estimates
    assert (abs(estimates.estimate - estimates.parameter.map(vars(truth))) < 3 * estimates.se).all()
    assert (estimates.se < 0.04 * abs(estimates.estimate)).all()


def test_a_few_fast_guesses_barely_move_the_fit_and_are_counted():
    trials = TRUTH.simulate(1_000, seed=1)
    clean = tk.fit_ddm(trials).table.iloc[0]
    trials.loc[:4, "rt"] = 0.08
    noisy = tk.fit_ddm(trials).table.iloc[0]
    assert noisy[NAMES].tolist() == pytest.approx(clean[NAMES].tolist(), rel=0.01)
    assert noisy.n_fast == 5


def test_a_deadline_enters_the_likelihood():
    trials = TRUTH.simulate(40_000, seed=1).query("rt < 0.9")
    fit = tk.fit_ddm(trials, deadline=0.9, lapse=0)
    assert fit.table[NAMES].iloc[0].tolist() == pytest.approx([0.12, 0.08, 0.35], rel=0.03)
    assert tk.fit_ddm(trials, lapse=0).table.bound[0] < 0.07
    checks = fit.predictive().table
    np.testing.assert_allclose(checks.observed, checks.fitted, atol=0.01)


@pytest.mark.parametrize(("name", "value"), [("drift", 0.2), ("bound", 0.11), ("non_decision", 0.45)])
def test_information_criteria_find_the_parameter_that_differs(name, value):
    other = tk.DDM(**{**vars(TRUTH), name: value})
    trials = pd.concat([TRUTH.simulate(1_500, seed=1).assign(c="a"), other.simulate(1_500, seed=2).assign(c="b")])
    fits = {split: tk.fit_ddm(trials, **{f"{split}_by": "c"}) for split in NAMES}
    assert min(fits, key=lambda k: fits[k].bic) == min(fits, key=lambda k: fits[k].aic) == name
    assert fits[name].table[f"{name}_b"][0] == pytest.approx(value, rel=0.06)
    size = 4 + 3  # the strays have two shares, and the guesses an end
    assert fits[name].bic == pytest.approx(size * np.log(3_000) - 2 * fits[name].table.loglik[0])


def test_hopeless_cells_get_a_reason_and_the_rest_are_fitted():
    good = TRUTH.simulate(200, seed=1)
    cells = {
        "good": good,
        "few": good[:3],
        "perfect": good.assign(correct=True),
        "constant": good.assign(rt=0.5),
        "missing": good.assign(rt=np.nan),
        "instant": good.assign(rt=np.random.default_rng(1).exponential(0.5, 200)),
    }
    fit = tk.fit_ddm(pd.concat(cells, names=["who"]).reset_index(), by="who")
    table = fit.table.set_index("who")
    assert table.status.str[:10].to_dict() == {
        "constant": "all respon",
        "few": "too few tr",
        "good": "ok",
        "instant": "on a limit",
        "missing": "too few tr",
        "perfect": "no errors:",
    }
    assert table.loc[["few", "constant", "missing"], NAMES].isna().all(axis=None)
    assert "Left out: 200 trials" in fit.notes[1]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"rt": 700.0}, "milliseconds"), ({"correct": 2}, "1 for right"), ({"rt": "slow"}, "holds text")],
)
def test_bad_columns_are_refused(change, message):
    with pytest.raises(tk.DataError, match=message):
        tk.fit_ddm(TRUTH.simulate(50, seed=1).assign(**change))


@given(seed=st.integers(0, 10**6), stretch=st.floats(0.5, 8), threads=st.integers(1, 3))
def test_row_order_labels_threads_and_time_scale_change_nothing(simulated_test, seed, stretch, threads):
    trials = simulated_test[simulated_test.participant == 1 + seed % 6]
    base = tk.fit_ddm(trials, "condition", drift_by="difficulty").table
    changed = trials.sample(frac=1, random_state=seed).assign(rt=lambda t: t.rt * stretch)
    changed["difficulty"] = changed.difficulty.astype(str).map({"hard": 9, "average": 5, "easy": 1})
    other = tk.fit_ddm(changed, "condition", drift_by="difficulty", threads=threads).table
    np.testing.assert_allclose(other.loglik + other.n * np.log(stretch), base.loglik, atol=1e-5)
    np.testing.assert_allclose(other.drift_9 * stretch**0.5, base.drift_hard, atol=1e-5)


def test_the_papers_fit_recovers_parameters_and_minimises_eq_3():
    trials = TRUTH.simulate(20_000, seed=1)
    row = tk.fit_ddm(trials, method="quantiles", seed=1).table.iloc[0]
    assert row[NAMES].tolist() == pytest.approx([0.12, 0.08, 0.35], rel=0.03)

    def eq_3(values):
        total = 0
        for outcome, rt in trials.groupby("correct").rt:
            edges = [0, *rt.quantile([0.1, 0.3, 0.5, 0.7, 0.9]), 99]
            total += (
                (np.histogram(rt, edges)[0] / len(trials) - np.diff(tk.DDM(*values).cdf(edges, outcome))) ** 2
            ).sum()
        return total

    assert row.sse == pytest.approx(
        optimize.minimize(eq_3, [0.12, 0.08, 0.35], method="Nelder-Mead", tol=1e-12).fun, rel=1e-4
    )


def test_the_papers_fit_on_walks_and_without_errors():
    fast = tk.DDM(0.2, 0.04, 0.1)
    trials = fast.simulate(3_000, seed=1, method="walk")
    row = tk.fit_ddm(trials, method="quantiles", walks=500, seed=1).table.iloc[0]
    assert row[NAMES].tolist() == pytest.approx([0.2, 0.04, 0.1], rel=0.15)
    row = tk.fit_ddm(trials[trials.correct], method="quantiles", seed=1).table.iloc[0]
    assert row.status.startswith("no errors") and tk.DDM(*row[NAMES]).accuracy > 0.98


def test_the_papers_fit_is_seeded_on_any_number_of_threads(simulated_test):
    tables = [tk.fit_ddm(simulated_test, "participant", method="quantiles", seed=1, threads=n).table for n in (1, 3)]
    assert tables[0].equals(tables[1])
