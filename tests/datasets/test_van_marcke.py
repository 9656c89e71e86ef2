import hashlib
import socket
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest

import toolkit as tk
from toolkit.datasets import download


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


@pytest.fixture
def remote(tmp_path, monkeypatch):
    """A loopback server in place of the authors' repository, and the paths that were asked of it."""
    served, requests = tmp_path / "served", []
    served.mkdir()

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    server = HTTPServer(("127.0.0.1", 0), partial(Handler, directory=served))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setattr(download, "URLS", dict.fromkeys((1, 2), f"http://127.0.0.1:{server.server_port}/"))
    monkeypatch.setenv("CONFIDENCE_LAB_DATA", str(tmp_path / "cache"))
    yield served, requests
    server.shutdown()
    server.server_close()


def test_experiment_2_is_downloaded_once_and_read(remote):
    truth = tk.datasets.simulate_van_marcke(2, seed=1, n_participants=50).drop(columns="simulated")
    guessing = (truth.participant == 12) & (truth.task == "letters")
    truth.loc[guessing, "correct"] = truth.trial[guessing] % 2 == 0
    truth["feedback"] = truth.correct.astype(float).where(truth.phase == "training")
    write_raw_files(remote[0], truth)
    pd.testing.assert_frame_equal(tk.datasets.van_marcke(2, clean=False), truth, check_dtype=False, atol=6e-4)
    trials = tk.datasets.van_marcke(2)
    assert len(remote[1]) == 50
    assert set(range(1, 51)) - set(trials.participant) == {12}
    assert tk.fit_beliefs(trials).table.groupby("condition").subjective_drift.mean().is_monotonic_increasing


def test_hashes_are_checked_on_arrival_and_on_disk(remote, monkeypatch):
    monkeypatch.setattr(download, "registry", lambda _: {"one.csv": hashlib.sha256(b"right").hexdigest()})
    (remote[0] / "one.csv").write_text("wrong")
    with pytest.raises(tk.DataError, match="does not match its recorded hash"):
        download.fetch(1)
    assert not tk.datasets.is_downloaded(1)
    (remote[0] / "one.csv").write_text("right")
    [path] = download.fetch(1)
    path.write_text("edited")
    with pytest.raises(tk.DataError, match="differs from the authors' file"):
        download.fetch(1)
    assert path.read_text() == "edited"


def test_offline_it_names_the_remedies_and_substitutes_nothing(remote, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))  # ours, and not listening
        monkeypatch.setitem(download.URLS, 1, f"http://127.0.0.1:{unused.getsockname()[1]}/")
        with pytest.raises(tk.DataError, match=r"CONFIDENCE_LAB_DATA.*simulate_van_marcke"):
            tk.datasets.van_marcke(1)
