import os

import pytest
from playwright.sync_api import expect, sync_playwright

from scripts.jupyter_lab import find_chromium, launch_browser, open_lab, serve

expect.set_options(timeout=60_000)


# Playwright's event loop must end before nbval starts its own, so these last for one module.
@pytest.fixture(scope="module")
def browser():
    if find_chromium() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH or in CONFIDENCE_LAB_CHROMIUM")
    with sync_playwright() as playwright:
        yield launch_browser(playwright)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("lab")) as running:
        yield running


@pytest.fixture
def lab(browser, server):
    with open_lab(browser, server) as lab:
        yield lab
    assert lab.outside == []
