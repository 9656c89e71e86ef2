import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import toolkit as tk


def observer(n, noise=0.0, d_prime=1.5, criterion=0.2, seed=1):
    rng = np.random.default_rng(seed)
    stimulus = rng.integers(2, size=n)
    x = rng.normal((stimulus - 0.5) * d_prime) - criterion
    confidence = 1 + np.digitize(abs(x) + noise * rng.normal(size=n), [0.3, 0.6, 1, 1.4, 1.9])
    return pd.DataFrame({"stimulus": stimulus, "response": (x > 0).astype(int), "confidence": confidence})


def test_an_ideal_observer_has_an_m_ratio_of_one_and_noise_lowers_it():
    row = tk.metacognition(observer(300_000)).table.iloc[0]
    assert (row.d_prime, row.criterion, row.m_ratio) == pytest.approx((1.5, 0.2, 1), abs=0.015)
    assert tk.metacognition(observer(20_000, noise=1)).table.m_ratio[0] < 0.7


def test_against_metadpy(reference):
    """The counts were simulated here, and metadpy 0.1.2 fitted them as nR_S1 and nR_S2."""
    for row in reference("metadpy_fits.csv").itertuples():
        counts = np.array(row.counts.split(), int).reshape(2, 2, -1)
        stimulus, response, level = np.indices(counts.shape).reshape(3, -1).repeat(counts.ravel(), axis=1)
        trials = pd.DataFrame({"stimulus": stimulus, "response": response, "confidence": level + 1})
        found = tk.metacognition(trials, n_ratings=counts.shape[2]).table.iloc[0]
        assert (found.d_prime, found.meta_d, found.m_ratio) == pytest.approx(
            (row.d_prime, row.meta_d, row.m_ratio), abs=0.02
        )


def test_the_standard_error_matches_the_scatter():
    table = tk.metacognition(observer(200_000).assign(who=lambda t: t.index % 200), by="who").table
    assert table.meta_d_se.mean() == pytest.approx(table.meta_d.std(), rel=0.15)


def test_auroc_brier_and_calibration():
    trials = tk.DDM().simulate(4_000, seed=1, confidence_rt=0.4).round({"confidence": 2})
    result = tk.metacognition(trials)
    row, right, wrong = (result.table.iloc[0], trials.confidence[trials.correct], trials.confidence[~trials.correct])
    assert row.auroc2 == pytest.approx(stats.mannwhitneyu(right, wrong).statistic / len(right) / len(wrong))
    assert row.brier == pytest.approx(((trials.confidence - trials.correct) ** 2).mean())
    assert row.overconfidence == pytest.approx(trials.confidence.mean() - trials.correct.mean())
    np.testing.assert_allclose(result.calibration.confidence, result.calibration.accuracy, atol=0.03)
    assert "4 bins" in result.notes[0]
    assert "brier" not in tk.metacognition(observer(100)).table


def test_undefined_values_are_nan_with_a_reason():
    base = observer(400)
    cells = {
        "ok": base,
        "perfect accuracy": base.assign(response=base.stimulus),
        "one rating throughout": base.assign(confidence=3),
        "one response throughout": base.assign(response=1),
        "d′ below 0.2": observer(4_000, d_prime=0),
        "too few trials": base[:4],
        "d′ needs trials of exactly two stimuli": base[base.stimulus == 1],
    }
    table = tk.metacognition(pd.concat(cells, names=["why"]).reset_index(), by="why").table
    assert (table.status == table.why).all()
    assert (table.m_ratio.notna() == (table.why == "ok")).all()


def test_mismatches_are_errors():
    with pytest.raises(tk.DataError, match="n_ratings=4"):
        tk.metacognition(observer(200), n_ratings=4)
    with pytest.raises(tk.DataError, match="coded differently"):
        tk.metacognition(observer(200).assign(response=lambda t: t.response + 1))


@given(st.integers(0, 10**6))
def test_row_order_labels_and_rating_units_change_nothing(seed):
    trials, names = observer(300, noise=0.5, seed=seed), ["d_prime", "meta_d", "auroc2"]
    changed = trials.sample(frac=1, random_state=seed).assign(confidence=lambda t: 40 + 10 * t.confidence)
    for column in ("stimulus", "response"):
        changed[column] = changed[column].map({0: "z", 1: "a"})
    np.testing.assert_allclose(tk.metacognition(changed).table[names], tk.metacognition(trials).table[names], atol=1e-4)
