from itertools import pairwise

import numba
import numpy as np
import pytest
from scipy import integrate, special, stats

import toolkit as tk

MODELS = [
    tk.DDM(0.12, 0.08, 0.35),
    tk.DDM(0, 0.05, 0),
    tk.DDM(-0.2, 0.03, 0.2),
    tk.DDM(0.9, 0.3, 1),
    tk.DDM(3, 2, 0.1),
    tk.DDM(0.01, 0.6, 2),
]


def images(t, v, a):
    """The method of images with 201 terms, in units of the noise."""
    distance = a * (1 + 4 * np.arange(-100, 101))[:, None]
    return (distance / np.sqrt(2 * np.pi * t**3) * np.exp(v * a - v * v * t / 2 - distance**2 / (2 * t))).sum(axis=0)


def test_the_value_on_which_six_packages_agree():
    assert MODELS[0].pdf(0.8, correct=True) == pytest.approx(0.9708014, abs=5e-8)
    assert MODELS[0].mean_rt == pytest.approx(0.8462, abs=5e-5)


@pytest.mark.parametrize("ddm", MODELS)
def test_density_distribution_and_quantiles_agree(ddm):
    levels = np.array([1e-9, 0.001, 0.1, 0.5, 0.9, 0.9999])
    rt = ddm.quantile(levels)
    np.testing.assert_allclose(ddm.pdf(rt), images(rt - ddm.non_decision, ddm.drift * 10, ddm.bound * 10), rtol=1e-9)
    np.testing.assert_allclose(ddm.cdf(rt, True) + ddm.cdf(rt, False), levels, rtol=1e-6)
    for start, end in pairwise(rt):
        assert ddm.cdf(end) - ddm.cdf(start) == pytest.approx(
            integrate.quad(ddm.pdf, start, end, epsabs=1e-12)[0], abs=1e-10
        )


def test_edges_of_the_time_axis():
    ddm, rt = MODELS[0], np.array([-1, 0.35, 1e6, np.inf, np.nan])
    np.testing.assert_array_equal(ddm.pdf(rt), [0, 0, 0, 0, np.nan])
    np.testing.assert_allclose(ddm.cdf(rt), [0, 0, ddm.accuracy, ddm.accuracy, np.nan])
    assert tk.DDM(0, 0.05).pdf(np.inf) == 0


@pytest.mark.parametrize("ddm", MODELS)
def test_exact_trials_follow_the_distribution(ddm):
    trials = ddm.simulate(200_000, seed=1)
    assert stats.kstest(trials.rt, lambda t: ddm.cdf(t, True) + ddm.cdf(t, False)).pvalue > 0.01
    assert abs(trials.rt.mean() - ddm.mean_rt) < 3.5 * trials.rt.sem()
    assert stats.binomtest(trials.correct.sum(), len(trials), special.expit(200 * ddm.drift * ddm.bound)).pvalue > 0.001
    assert trials.simulated.all()


def test_the_walk_overshoots_as_siegmund_predicts():
    walks, wider = (
        MODELS[0].simulate(300_000, seed=1, method="walk"),
        tk.DDM(0.12, 0.08 + 0.5826 * 0.1 * 0.001**0.5, 0.35),
    )
    assert abs(walks.rt.mean() - wider.mean_rt) < 3 * walks.rt.sem()
    assert 0.016 < walks.rt.mean() - MODELS[0].mean_rt < 0.021


def test_paths_stop_deciding_at_a_bound_and_then_go_on():
    paths = MODELS[0].paths(40, seed=1, confidence_rt=0.2)
    assert (paths.evidence[~paths.decided].abs() < 0.08).all()
    crossing = paths[paths.decided].groupby("trial").first()
    assert (crossing.evidence.abs() >= 0.08).all() and ((crossing.evidence > 0) == crossing.correct).all()
    assert (paths.groupby("trial").decided.sum() == 201).all()
    assert paths.groupby("trial").evidence.diff().std() == pytest.approx(0.1 * 0.001**0.5, rel=0.02)


@pytest.mark.parametrize(("method", "n"), [("exact", 600_000), ("walk", 20_000)])
def test_seeds_fix_the_result_on_any_number_of_threads(monkeypatch, method, n):
    runs = []
    for threads in (1, 3):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        runs.append(MODELS[0].simulate(n, seed=1, method=method))
    assert runs[0].equals(runs[1])
    assert not MODELS[0].simulate(9, method=method).equals(MODELS[0].simulate(9, method=method))


def test_the_heatmap_is_a_ratio_of_densities():
    belief, evidence, time = {0.02: 1, 0.2: 3}, np.array([-0.1, 0.0, 0.05, 0.2]), 0.7
    toward, away = (
        sum(w * stats.norm.pdf(evidence, s * v * time, 0.1 * time**0.5) for v, w in belief.items()) for s in (1, -1)
    )
    np.testing.assert_allclose(tk.DDM(subjective_drift=belief).confidence(evidence, time), toward / (toward + away))
    single = tk.DDM(subjective_drift=0.05).heatmap().table
    np.testing.assert_allclose(single.confidence, special.expit(10 * single.evidence))


def test_a_normal_belief_has_its_closed_form():
    confidence = tk.DDM(subjective_drift=stats.halfnorm(scale=0.1)).confidence(0.08, 1.5)
    assert confidence == pytest.approx(stats.norm.cdf(0.08 / (0.1 * np.sqrt(1.5 + 1))), abs=1e-4)


def test_a_true_belief_is_calibrated_and_changes_of_mind_are_kept():
    trials = MODELS[0].simulate(400_000, seed=1, confidence_rt=[0.1, 0.9])
    binned = trials.groupby((trials.confidence * 10).astype(int))[["confidence", "correct"]].mean()
    np.testing.assert_allclose(binned.confidence, binned.correct, atol=0.02)
    assert binned.confidence.min() < 0.1
    assert MODELS[0].expected_confidence([0.001, 0.3, 40]) == pytest.approx(MODELS[0].accuracy, abs=1e-6)


def test_conversions():
    assert MODELS[0].to_package("rtdists") == {"v": 1.2, "a": 1.6, "t0": 0.35}
    assert MODELS[0].to_package("hssm")["a"] == MODELS[0].to_package("pyddm")["bound"] == 0.8
    assert tk.DDM.from_package("hddm", v=1.2, a=1.6, t=0.35).pdf(0.8) == pytest.approx(0.9708014)


@pytest.mark.parametrize(
    "settings", [{"bound": 0}, {"non_decision": -1}, {"drift": np.inf}, {"subjective_drift": -0.1}]
)
def test_impossible_parameters(settings):
    with pytest.raises(ValueError, match=rf"{next(iter(settings))} must be a number in \["):
        tk.DDM(**settings)
