"""A real JupyterLab in Chromium, which can reach nothing but this computer."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

from toolkit.course.cli import copy_lessons

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = os.environ.get("CONFIDENCE_LAB_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH or in CONFIDENCE_LAB_CHROMIUM")
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=program, args=[offline, "--disable-gpu"])


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    root, settings = tmp_path_factory.mktemp("lab"), tmp_path_factory.mktemp("settings")
    copy_lessons(root)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port, token = probe.getsockname()[1], secrets.token_hex(16)
    options = {
        "ip": "127.0.0.1",
        "port": port,
        "IdentityProvider.token": token,
        "LabApp.expose_app_in_browser": True,
        "LabApp.news_url": "None",
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "LabApp.extension_manager": "readonly",
    }
    command = [sys.executable, "-c", "from toolkit.course.cli import main; main()", str(root), "--no-browser", "--allow-root"]
    command += [f"--{name}={value}" for name, value in options.items()]
    environment = os.environ | {name: str(settings / name) for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR")}
    del environment["CONFIDENCE_LAB_QUIET"]  # see what a student sees
    with (settings / "server.log").open("w") as log:
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
    url = f"http://127.0.0.1:{port}"
    for _ in range(600):
        try:
            urllib.request.urlopen(f"{url}/api", timeout=5)
            break
        except OSError:
            time.sleep(0.1)
    yield root, url, token
    process.terminate()
    process.wait(30)


class Lab:
    def __init__(self, page, root, url, token):
        self.page, self.root, self.url, self.token = page, root, url, token
        self.outside, self.errors = [], []
        page.on("request", lambda r: r.url.startswith((url, "blob:", "data:")) or self.outside.append(r.url))
        page.on("pageerror", lambda error: self.errors.append(error))

    def notebook(self, script):
        return self.page.evaluate(f"async () => {{ const panel = jupyterapp.shell.currentWidget; {script} }}")

    def wait_for_kernel(self):
        ready = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        self.page.wait_for_function(f"() => {ready}")

    def open(self, path):
        self.page.goto(f"{self.url}/lab/workspaces/{secrets.token_hex(4)}/tree/{path}?token={self.token}")
        self.wait_for_kernel()

    def open_cells(self, *sources):
        """A new notebook in a folder of its own, which is returned."""
        folder = self.root / secrets.token_hex(4)
        folder.mkdir()
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "scratch.ipynb")
        self.open(f"{folder.name}/scratch.ipynb")
        self.run_all()
        return folder

    def run_all(self):
        self.notebook("await jupyterapp.commands.execute('notebook:run-all-cells')")
        outputs = self.notebook("return panel.content.model.toJSON().cells.flatMap((cell) => cell.outputs ?? [])")
        assert [output for output in outputs if output["output_type"] == "error" or output.get("name") == "stderr"] == []

    def run_cell(self, index):
        self.notebook(f"panel.content.activeCellIndex = {index}; await jupyterapp.commands.execute('notebook:run-cell')")

    def printed(self, index):
        return "".join(self.notebook(f"return panel.content.model.cells.get({index}).outputs.toJSON().map((o) => o.text ?? '')"))

    def widgets(self):
        """Each live widget in turn, scrolled into view."""
        cells = self.notebook("return panel.content.model.toJSON().cells")
        for index, cell in enumerate(cells):
            if any("widget>" in "".join(output.get("data", {}).get("text/plain", "")) for output in cell.get("outputs", [])):
                self.notebook(f"await panel.content.scrollToItem({index}, 'start'); panel.content.widgets[{index}].node.id = 'cell-{index}'")
                yield self.page.locator(f"#cell-{index} .lab-widget")

    def reload(self):
        self.notebook("await panel.context.save()")
        self.page.reload()
        self.wait_for_kernel()

    def restart_kernel(self):
        self.notebook("await panel.sessionContext.restartKernel()")
        self.wait_for_kernel()

    def screenshot(self, target, name):
        if folder := os.environ.get("CONFIDENCE_LAB_SCREENSHOTS"):
            target.screenshot(path=f"{folder}/{name}.png")


@pytest.fixture
def lab(browser, server):
    context = browser.new_context(viewport={"width": 1300, "height": 950})
    context.set_default_timeout(60_000)
    lab = Lab(context.new_page(), *server)
    yield lab
    lab.page.evaluate("() => jupyterapp.serviceManager.sessions.shutdownAll()")
    context.close()
    assert lab.outside == []
