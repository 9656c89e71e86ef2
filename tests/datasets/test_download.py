import hashlib
import socket

import pytest

import toolkit as tk
from toolkit.datasets import download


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
