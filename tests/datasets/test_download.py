import hashlib
import os
import socket
import threading
import time
from email.utils import formatdate

import pytest

import toolkit as tk
from toolkit.course.cli import main
from toolkit.datasets import download, transfer

FILES = {"one.csv": b"first", "two.csv": b"second", "three.csv": b"third"}


@pytest.fixture(autouse=True)
def waits(remote, monkeypatch):
    """Serves three files, with hashes as Experiment 1 and without as Experiment 2. Notes each wait, and skips it."""
    for name, content in FILES.items():
        (remote.served / name).write_bytes(content)
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in FILES.items()}
    monkeypatch.setattr(download, "registry", {1: hashes, 2: dict.fromkeys(FILES)}.get)
    seconds, sleep = [], time.sleep

    def skip_in_this_thread(duration):
        (seconds.append if threading.current_thread() is threading.main_thread() else sleep)(duration)

    monkeypatch.setattr(time, "sleep", skip_in_this_thread)
    return seconds


@pytest.fixture
def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))  # ours, and not listening
        yield f"http://127.0.0.1:{unused.getsockname()[1]}/"


def answer(status, body=b"", **headers):
    def send(handler):
        handler.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()
        handler.wfile.write(body)

    return send


def hang_up(handler):
    pass


CUT_SHORT = answer(200, b"fi", Content_Length=5)


def on_disk(experiment):
    return {path.name: path.read_bytes() for path in download.folder_for(experiment).glob("*")}


@pytest.mark.parametrize("experiment", [1, 2])
@pytest.mark.parametrize("mishap", [answer(429), answer(429, Retry_After="soon"), answer(502), hang_up, CUT_SHORT])
def test_passing_trouble_is_ridden_out(remote, experiment, mishap):
    remote.mishaps.extend([mishap, mishap, None] * len(FILES))
    download.fetch(experiment)
    assert on_disk(experiment) == FILES and len(remote.requests) == 9


def test_it_waits_ever_longer_then_names_the_limit_and_later_resumes(remote, waits):
    remote.mishaps.extend([None, *[answer(429)] * 100])
    with pytest.raises(tk.DataError, match=r"two\.csv.*limiting requests.*429.*1 of the 3 files are saved") as failure:
        download.fetch(1)
    assert "internet" not in str(failure.value)
    assert waits == sorted(set(waits)) and 60 < sum(waits) < 120
    remote.mishaps.clear()
    remote.requests.clear()
    download.fetch(1)
    assert remote.requests == ["/two.csv", "/three.csv"] and on_disk(1) == FILES


def test_it_waits_as_long_as_the_server_asks(remote, waits, monkeypatch):
    now = 1_800_000_000
    monkeypatch.setattr(time, "time", lambda: now)
    remote.mishaps.extend([answer(429, Retry_After=45), answer(503, Retry_After=formatdate(now + 20, usegmt=True))])
    download.fetch(1)
    assert waits == [45, 20]


@pytest.mark.parametrize(("asked", "waited", "advice"), [(3600, [], "in 60 min"), (60, [60, 60], "in 1 min")])
def test_a_long_wait_is_passed_on_to_the_user(remote, waits, asked, waited, advice):
    remote.mishaps.extend([answer(429, Retry_After=asked)] * 100)
    with pytest.raises(tk.DataError, match=f"429.*Try again {advice}"):
        download.fetch(1)
    assert waits == waited and len(remote.requests) == len(waited) + 1


@pytest.mark.parametrize(
    ("mishap", "cause", "n_requests"),
    [
        (answer(503), "busy or out of order", 7),
        (answer(404), "no longer has", 1),
        (answer(403), "refused", 1),
        (answer(200, b"<h1>Sign in</h1>", Content_Type="text/html"), "login page", 1),
        (answer(200), "nothing came", 1),
        (hang_up, "did not answer", 3),
        (CUT_SHORT, "breaking off", 3),
    ],
)
def test_lasting_trouble_is_named_and_leaves_no_file_even_without_a_hash(remote, mishap, cause, n_requests):
    remote.mishaps.extend([mishap] * 100)
    with pytest.raises(tk.DataError, match=cause):
        download.fetch(2)
    assert on_disk(2) == {} and len(remote.requests) == n_requests


def test_a_silent_server_is_not_waited_for(monkeypatch):
    monkeypatch.setattr(transfer, "_TIMEOUTS", 0.01)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setitem(download.URLS, 1, f"http://127.0.0.1:{silent.getsockname()[1]}/")
        with pytest.raises(tk.DataError, match="did not answer"):
            download.fetch(1)


def test_hashes_are_checked_on_arrival_and_on_disk(remote):
    remote.mishaps.extend([answer(200, b"wrong")] * 3)
    with pytest.raises(tk.DataError, match="does not match its recorded hash"):
        download.fetch(1)
    assert on_disk(1) == {}
    path = download.fetch(1)[0]
    path.write_text("edited")
    with pytest.raises(tk.DataError, match="differs from the authors' file"):
        download.fetch(1)
    assert path.read_text() == "edited"


def test_offline_it_soon_names_the_remedies_and_substitutes_nothing(closed_port, waits, monkeypatch):
    monkeypatch.setitem(download.URLS, 1, closed_port)
    with pytest.raises(tk.DataError, match=r"internet connection.*CONFIDENCE_LAB_DATA.*simulate_van_marcke"):
        tk.datasets.van_marcke(1)
    assert sum(waits) < 5


def test_a_dead_proxy_is_named(closed_port, monkeypatch):
    for variable in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("http_proxy", closed_port)
    with pytest.raises(tk.DataError, match="The proxy could not be reached"):
        download.fetch(1)


def test_a_failed_secure_connection_is_named(monkeypatch):
    monkeypatch.setitem(download.URLS, 1, download.URLS[1].replace("http:", "https:"))
    with pytest.raises(tk.DataError, match="No secure connection"):
        download.fetch(1)


def test_a_folder_that_cannot_be_written_is_not_blamed_on_the_network(remote, monkeypatch):
    monkeypatch.setenv("CONFIDENCE_LAB_DATA", str(remote.served / "one.csv"))
    with pytest.raises(tk.DataError, match="cannot be written to"):
        download.fetch(1)


def test_the_command_fetches_ahead_into_a_folder_that_others_can_read(remote, monkeypatch):
    monkeypatch.setenv("CONFIDENCE_LAB_OFFLINE", "1")
    with pytest.raises(SystemExit, match="CONFIDENCE_LAB_OFFLINE"):
        main(["download"])
    assert remote.requests == []
    monkeypatch.delenv("CONFIDENCE_LAB_OFFLINE")
    main(["download"])
    assert on_disk(1) == FILES
    assert os.stat(download.fetch(1)[0]).st_mode == os.stat(remote.served / "one.csv").st_mode
