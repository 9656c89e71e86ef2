import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from toolkit.datasets import download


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
