import gc
import os
import shutil
import sys
from pathlib import Path

import pytest
from browser import Server
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright

from nile.basin.files import load_basin
from nile.decisions import baseline
from nile.files import shipped

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
gc.set_threshold(100_000)  # with PyTorch and Numba loaded, each full collection is slow


def unavailable(reason):
    """CI must run everything; elsewhere a missing prerequisite only skips."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(autouse=True)
def nile_home(tmp_path, monkeypatch):
    monkeypatch.setenv("NILE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def main_module(monkeypatch):
    """AppTest leaves its script in this place, and a process that a later test spawns would run it."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture
def quick_baselines(monkeypatch):
    """No agreement is worked out with a two-hundredth of the effort, in this process."""
    search = baseline.best_response
    monkeypatch.setattr(baseline, "best_response", lambda *arguments: search(*arguments[:5], effort=0.005))


@pytest.fixture(scope="session")
def reference():
    folder = os.environ.get("NILE_REFERENCE_DATA")
    if not folder or not Path(folder).is_dir():
        unavailable(
            "NILE_REFERENCE_DATA names no folder. The data is published at github.com/ysari97/master-thesis-project, "
            "github.com/jkontak13/MONES-for-Nile-River-Basin and doi 10.1029/2017WR022149"
        )
    return Path(folder)


@pytest.fixture(scope="session")
def basin():
    return load_basin()


@pytest.fixture(scope="session")
def chromium():
    names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]  # the first is the quickest
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        unavailable("Chromium or Chrome is not on the PATH")
    expect.set_options(timeout=60_000)
    flags = ["--js-flags=--no-opt --no-maglev --single-threaded-gc"]  # no page lives long enough to repay these
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=flags) as browser:
        yield browser


@pytest.fixture
def server(nile_home):
    with Server(shipped("app") / "main.py", nile_home) as running:
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def shared(nile_home):
    with Server(shipped("app") / "main.py", nile_home, shared=True) as running:
        yield running
    assert "Traceback" not in running.log.read_text()
