"""Pages that the command writes, opened from disk in headless Chromium."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[2] / "target"))


@pytest.fixture(scope="module")
def browser():
    """Where `CHROMIUM` names a browser, as it does in CI, these tests cannot be skipped."""
    installed = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    path = os.environ.get("CHROMIUM") or next(filter(None, installed), None)
    if path is None:
        pytest.skip("Chromium is not on the path, and CHROMIUM is not set")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def tab(browser):
    """A test fails if a page raises an error, opens a dialog or reaches for the network."""
    context = browser.new_context(viewport={"width": 1280, "height": 720}, offline=True)
    tab, troubles = context.new_page(), []
    tab.on("pageerror", lambda error: troubles.append(error.stack))
    tab.on("console", lambda message: troubles.append(message.text))
    tab.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    tab.on("request", lambda sent: sent.url.startswith("file:") or troubles.append(sent.url))
    yield tab
    context.close()
    assert troubles == []


@pytest.fixture
def restab(tmp_path):
    """Runs the command that `cargo test` built, and gives what it prints."""

    def run(arguments, status=0):
        command = [TARGET.absolute() / "debug" / "restab", *shlex.split(arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stdout

    return run


@pytest.fixture
def show(tab, restab, tmp_path):
    """Opens the page of a command."""

    def show(arguments, status=0):
        restab(f"{arguments} --html page.html", status)
        tab.goto((tmp_path / "page.html").as_uri())
        return tab

    return show
