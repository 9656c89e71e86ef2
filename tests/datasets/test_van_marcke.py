import numpy as np
import pandas as pd
import pytest

import toolkit as tk


def test_experiment_1_is_cleaned_as_in_the_paper(real_trials, real_test):
    assert real_trials.phase.value_counts().to_dict() == {"test": 30_987, "training": 17_239}
    assert set(range(1, 51)) - set(real_trials.participant) == {10, 49}
    ratings = real_test.groupby(["condition", "participant"]).confidence.mean().groupby("condition").mean()
    np.testing.assert_allclose(ratings, [4.414, 4.642, 4.790], atol=5e-4)
    schedule = real_trials[real_trials.phase == "training"].groupby(["condition", "block"]).feedback.first()
    np.testing.assert_allclose(schedule.groupby("condition").mean(), [0.604, 0.7475, 0.895])
    assert ((real_trials.stimulus == real_trials.response) == real_trials.correct).all()


@pytest.mark.parametrize("experiment", [1, 2])
def test_the_simulations_have_the_full_design(experiment):
    trials = tk.datasets.simulate_van_marcke(experiment, seed=1, n_participants=36)
    assert (
        trials.equals(tk.datasets.simulate_van_marcke(experiment, seed=1, n_participants=36)) and trials.simulated.all()
    )
    training, test = (trials[trials.phase == phase] for phase in ("training", "test"))
    assert (
        set(training.groupby(["participant", "task", "condition", "block"]).size()) == {24}
        and training.trial.max() == 120
    )
    assert set(test.groupby(["participant", "task", "block", "difficulty"]).size()) == {24} and test.trial.max() == 216
    assert set(test.groupby(["task", "condition"]).participant.nunique()) == {12}
    assert training.confidence.isna().all() and test.feedback.isna().all()
    assert test.groupby("condition").confidence.mean().is_monotonic_increasing
    if experiment == 1:
        shown = ((training.feedback - 0.5) * 200).round().groupby([training.condition, training.block == 2])
        ranges = np.array([(5, 30), (32, 36), (37, 62), (37, 62), (70, 95), (63, 67)])
        assert (shown.min() >= ranges[:, 0]).all() and (shown.max() <= ranges[:, 1]).all()
    else:
        assert (training.feedback == training.correct).all() and (training.difficulty == training.condition).all()
        np.testing.assert_allclose(training.groupby("condition").correct.mean(), [0.60, 0.79, 0.95], atol=0.03)


def write_raw_files(folder, trials):
    """In the layout of Experiment 2's published files."""
    for number, own in trials.groupby("participant"):
        test = own.phase == "test"
        raw = {
            "starttime": "",
            "task": own.task.map({"dot colour": "dotcolour", "dot number": "dotnumber", "letters": "xotask"}),
            "withinblocktrial": (own.trial - 1) % np.where(test, 72, 24),
            "block": own.block - 1 + 5 * test,
            "running": np.where(test, "main", "training"),
            "traindiffcond": own.condition,
            "trialdifflevel": own.difficulty,
            "rt": (1000 * own.rt).round(),
            "resp": own.response.map({"left": "['c']", "right": "['n']"}),
            "cor": own.correct.astype(int),
            "cresp": own.stimulus,
            "cj": own.confidence.fillna(-99).astype(int),
            "RTconf": (1000 * own.confidence_rt).round().fillna(-99).astype(int),
            "post1": "",
            "sub": 41_938,
            "": "",
        }
        text = pd.DataFrame(raw).to_csv(index=False) + "," * 13 + "free text,1,\n"
        (folder / f"selfconfidence1B_sub{number}.csv").write_text(text, encoding="utf-8-sig")


def test_experiment_2_is_downloaded_once_and_read(remote):
    truth = tk.datasets.simulate_van_marcke(2, seed=1, n_participants=50).drop(columns="simulated")
    guessing = (truth.participant == 12) & (truth.task == "letters")
    truth.loc[guessing, "correct"] = truth.trial[guessing] % 2 == 0
    truth["feedback"] = truth.correct.astype(float).where(truth.phase == "training")
    first = (truth.participant == 1) & (truth.trial <= 4)
    truth.loc[first, "rt"] = np.tile([0.09, 0.15, 4.5, 5.1], 6)
    write_raw_files(remote[0], truth)
    pd.testing.assert_frame_equal(tk.datasets.van_marcke(2, clean=False), truth, check_dtype=False, atol=6e-4)
    trials = tk.datasets.van_marcke(2)
    kept = trials[(trials.participant == 1) & (trials.trial <= 4)].groupby("phase").rt
    assert kept.apply(set).to_dict() == {"training": {4.5}, "test": {0.15, 4.5}}  # the authors' windows
    assert len(remote[1]) == 50
    assert set(range(1, 51)) - set(trials.participant) == {12}
    assert tk.fit_beliefs(trials).table.groupby("condition").subjective_drift.mean().is_monotonic_increasing
