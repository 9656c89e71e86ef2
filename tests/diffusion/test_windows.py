import pandas as pd
import pytest

import toolkit as tk

NAMES = ["drift", "bound", "non_decision"]
TRUE = pytest.approx([0.05, 0.13, 0.5], rel=0.03)


@pytest.fixture(scope="module")
def whole():
    return tk.Rater(tk.DDM(0.05, 0.13, 0.5, 0.05)).simulate(40_000, seed=1)


@pytest.fixture(scope="module")
def trimmed(whole):
    return tk.clean_trials(whole, rt_window=(0.1, 3), quiet=True)


def fitted(trials, **options):
    return tk.fit_ddm(trials, **options).table[NAMES].iloc[0].tolist()


@pytest.mark.parametrize("window", [(0.1, 3), (0.9, None), (0.8, 4)])
@pytest.mark.parametrize("method", ["likelihood", "quantiles"])
def test_the_recorded_window_truncates_the_fit(whole, window, method):
    fit = tk.fit_ddm(tk.clean_trials(whole, rt_window=window, quiet=True), method=method, seed=1)
    assert fit.table[NAMES].iloc[0].tolist() == TRUE
    checks = fit.predictive().table
    assert checks.observed.tolist() == pytest.approx(checks.fitted.tolist(), rel=0.03)
    assert "allows for the loss of responses" in fit.notes[1]


def test_the_joint_fit_and_the_report_allow_for_it_too(trimmed):
    for table in (tk.fit_confidence(trimmed).table, tk.make_report(trimmed).results["fit_ddm"].table):
        assert table[NAMES].iloc[0].tolist() == TRUE


def test_the_window_survives_selecting_joining_and_saving(whole, trimmed, tmp_path):
    assert fitted(trimmed.assign(key=1).merge(pd.DataFrame({"key": [1]})).iloc[::2]) == TRUE
    assert fitted(pd.concat([trimmed, whole[:10_000]])) == TRUE
    trimmed.to_csv(tmp_path / "clean.csv", index=False)
    assert fitted(tk.read_trials(tmp_path / "clean.csv", quiet=True)) == pytest.approx(fitted(trimmed))


def test_a_second_window_cannot_widen_the_first(trimmed):
    again = tk.clean_trials(trimmed, rt_window=(0.7, 10), quiet=True)
    assert set(zip(again.rt_window_low, again.rt_window_high, strict=True)) == {(0.7, 3)}


def test_a_window_cut_by_hand_can_be_given(whole):
    assert fitted(whole[whole.rt < 3], rt_window=(0, 3)) == TRUE


def test_a_fixed_lapse_is_the_usual_untruncated_likelihood_and_says_so(whole, trimmed):
    fit = tk.fit_ddm(trimmed, lapse=0.02)
    assert fit.table.loglik[0] == pytest.approx(tk.fit_ddm(whole[whole.rt < 3], lapse=0.02).table.loglik[0])
    assert "rt_window=" in fit.notes[1]


def test_times_changed_after_cleaning_are_refused(trimmed):
    with pytest.raises(tk.DataError, match="changed after cleaning"):
        tk.fit_ddm(trimmed.assign(rt=trimmed.rt + 0.5))


def test_each_phase_can_have_its_own_window():
    trials = pd.DataFrame({"phase": ["a", "a", "b", "b", "c"], "rt": [0.15, 0.5, 0.15, 6, 9], "correct": True})
    kept = tk.clean_trials(trials, rt_window={"a": (0.2, 5), "b": (0.1, 5)}, quiet=True)
    assert kept.rt.tolist() == [0.5, 0.15, 9] and kept.rt_window_low.tolist() == [0.2, 0.1, 0]
    with pytest.raises(tk.DataError, match="'d'"):
        tk.clean_trials(trials, rt_window={"d": (0.2, 5)})
