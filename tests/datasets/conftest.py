import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import pytest

from toolkit.datasets import download


class Remote(NamedTuple):
    served: Path
    requests: list  # the paths that were asked for
    mishaps: list  # one for each coming request: a function that answers it, or None to send the file


@pytest.fixture
def remote(tmp_path, monkeypatch):
    """A loopback server in place of the authors' repository."""
    remote = Remote(tmp_path / "served", [], [])
    remote.served.mkdir()

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            remote.requests.append(self.path)
            mishap = remote.mishaps.pop(0) if remote.mishaps else None
            (mishap or SimpleHTTPRequestHandler.do_GET)(self)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=remote.served))
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
    monkeypatch.setattr(download, "URLS", dict.fromkeys((1, 2), f"http://127.0.0.1:{server.server_port}/"))
    monkeypatch.setenv("CONFIDENCE_LAB_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("CONFIDENCE_LAB_OFFLINE")
    yield remote
    server.shutdown()
    server.server_close()
