"""Run a Streamlit script and drive it in Chromium."""

import json
import os
import socket
import ssl
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path
from urllib.parse import urljoin

from playwright.sync_api import Page, expect

LAPTOP = {"width": 1280, "height": 720}
PHONE = {"width": 390, "height": 844}
PLOT = ".parallel-plot[data-axes]"
_HEADER_PX = 100  # the menu and the assumptions in force stay on top of the page


def after(code):
    """A launcher whose server runs this code first."""
    serve = "import runpy, sys; del sys.argv[:3]; runpy.run_module(sys.argv[0], run_name='__main__')"
    return sys.executable, "-c", f"{code}\n{serve}"


QUICK_BASELINES = after("""
from nile.decisions import baseline
search = baseline.best_response
baseline.best_response = lambda *arguments: search(*arguments[:5], effort=0.005)
""")
"""A launcher whose server works out no agreement with a two-hundredth of the effort."""


class Server:
    """`streamlit run` on a free loopback port. After `kill`, `start` uses the same port again.

    A shared one is `nile dashboard --share`, so it serves HTTPS unless the `options` say otherwise.
    """

    def __init__(self, script, home, env=None, shared=False, launcher=(), options=()):
        self.options = [str(option) for option in options]
        self.tls = None
        if shared and "--plain-http" not in self.options:
            self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # test_sharing.py checks the certificate
            self.tls.check_hostname, self.tls.verify_mode = False, ssl.CERT_NONE
            # TLS 1.3 sends tickets after the handshake, which wake wire.py's reading thread into a blocking read.
            self.tls.maximum_version = ssl.TLSVersion.TLSv1_2
        self.launcher = launcher
        self.shared = shared
        self.script = Path(script)
        self.home = Path(home)
        self.env = {name: str(value) for name, value in (env or {}).items()}
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"{'https' if self.tls else 'http'}://127.0.0.1:{self.port}"
        self.log = self.home.parent / f"streamlit-{self.port}.log"
        self.process = None

    def start(self, timeout_s=60):
        options = {
            "server.port": self.port,
            "server.headless": "true",
            "server.fileWatcherType": "none",
            "browser.gatherUsageStats": "false",
        }
        command = [sys.executable, "-m", "streamlit", "run", str(self.script)]
        command += [f"--{name}={value}" for name, value in options.items()]
        if self.script.name != "main.py":  # which has its own configuration
            command.append("--server.address=127.0.0.1")
        if self.shared:
            command = [
                sys.executable,
                "-m",
                "nile",
                "dashboard",
                "--share",
                "--address=127.0.0.1",
                f"--port={self.port}",
            ]
        command += self.options
        self.home.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            env = os.environ | {"NILE_HOME": str(self.home)} | self.env
            self.process = subprocess.Popen(
                [*self.launcher, *command], env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        deadline = time.monotonic() + timeout_s
        while not self._answers():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"Streamlit did not start:\n{self.log.read_text()}")
            time.sleep(0.1)
        return self

    def fetch(self, path, timeout_s=60):
        """The answer's status and body."""
        kind = partial(HTTPSConnection, context=self.tls) if self.tls else HTTPConnection
        with closing(kind("127.0.0.1", self.port, timeout=timeout_s)) as connection:
            connection.request("GET", urljoin("/", path))
            response = connection.getresponse()
            return response.status, response.read()

    def _answers(self):
        try:
            return self.fetch("/_stcore/health", timeout_s=2)[0] == 200
        except OSError:
            return False

    def kill(self):
        if self.process is not None:
            self.process.kill()
            self.process.wait()
            self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()


@dataclass
class Traffic:
    urls: list[str] = field(default_factory=list)
    frames: list[bytes] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def open_page(chromium, url, viewport=LAPTOP, touch=False, pixel_ratio=1) -> Page:
    """A new visitor, to close or use in a `with`. `page.traffic` lists every URL asked for and every script error."""
    page = chromium.new_page(
        viewport=viewport, has_touch=touch, is_mobile=touch, device_scale_factor=pixel_ratio, ignore_https_errors=True
    )
    page.set_default_timeout(60_000)  # as for `expect`: the first page may have to compile the simulator
    page.touch = touch
    page.traffic = traffic = Traffic()
    page.context.on("request", lambda request: traffic.urls.append(request.url))
    page.on("websocket", lambda websocket: traffic.urls.append(websocket.url))
    page.on("websocket", lambda websocket: websocket.on("framereceived", lambda frame: traffic.frames.append(frame)))
    page.on("pageerror", lambda error: traffic.errors.append(str(error)))
    page.goto(url)
    return page


def plot_axes(page, index=0):
    """A plot's axes by name, as x, top and bottom in the viewport."""
    plot = page.locator(PLOT).nth(index)
    canvas = plot.locator("canvas.overlay")
    canvas.scroll_into_view_if_needed()
    if canvas.bounding_box()["y"] < _HEADER_PX:
        canvas.evaluate("canvas => canvas.scrollIntoView({block: 'center'})")
    box = canvas.bounding_box()
    return {
        axis["name"]: {"x": box["x"] + axis["x"], "top": box["y"] + axis["top"], "bottom": box["y"] + axis["bottom"]}
        for axis in json.loads(plot.get_attribute("data-axes"))
    }


def axis_point(page, axis_name, fraction, plot=0):
    """Fraction 0 is the top of the axis, which is its best end, and 1 the bottom."""
    axis = plot_axes(page, plot)[axis_name]
    return axis["x"], axis["top"] + fraction * (axis["bottom"] - axis["top"])


def drag(page, start, end, steps=5):
    if not page.touch:
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end, steps=steps)
        page.mouse.up()
        return
    # Playwright's touchscreen can only tap.
    devtools = page.context.new_cdp_session(page)
    for step in range(steps + 1):
        x, y = (a + (b - a) * step / steps for a, b in zip(start, end, strict=True))
        kind = "touchMove" if step else "touchStart"
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    devtools.detach()


def drag_brush(page, axis_name, from_fraction, to_fraction, plot=0):
    """Drag along an axis, with a finger on a touch page. Fraction 0 is the top (best), and 1 the bottom."""
    drag(page, axis_point(page, axis_name, from_fraction, plot), axis_point(page, axis_name, to_fraction, plot))


def click_line(page):
    """Click or tap a line between the first two axes, unmarked if possible, and return its policy's name."""
    left, right = list(plot_axes(page).values())[:2]
    plot = page.locator(PLOT).first
    marked = json.loads(plot.get_attribute("data-marked"))
    x = round((left["x"] + right["x"]) / 2)
    heights = range(round(left["top"]), round(left["bottom"]) + 1, 6)
    found = None
    for y in sorted(heights, key=lambda y: abs(2 * y - left["top"] - left["bottom"])):
        page.mouse.move(x, y)
        if plot.locator(".tooltip").is_visible():
            found = y, plot.locator(".tooltip .name").text_content()
            if found[1] not in marked:
                break
    assert found, "no line passes between the first two axes"
    y, name = found
    (page.touchscreen.tap if page.touch else page.mouse.click)(x, y)
    return name


def choose(page, label, option):
    settled(page)  # a rerun that is under way would close the list again
    box = page.get_by_role("combobox", name=label)
    box.scroll_into_view_if_needed()  # so would a scroll, whose event comes with the next frame
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    box.click()
    page.get_by_role("option", name=option).click()


def settled(page):
    page.wait_for_selector("[data-test-script-state=notRunning]")


def open_tab(page, name):
    settled(page)
    page.get_by_role("tab", name=name).click()
    expect(page.get_by_role("tab", name=name)).to_have_attribute("aria-selected", "true")
    settled(page)


def wait_for_pick(page, policy):
    """Until its lakes are drawn beside the plot."""
    page.locator(f'.picked[data-policy="{policy}"] .lake').first.wait_for()


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("link", name=button, exact=True).or_(
            page.get_by_role("button", name=button, exact=True)
        ).click()
    return download.value.path()


def number_in(cell):
    """The first in a table's cell. A percentage comes as a share."""
    word = cell.split()[0]
    return float(word[:-1]) / 100 if word.endswith("%") else float(word)


def table_rows(page, key):
    """The cells of the table in the container with this key."""
    rows = page.locator(f":is(.st-key-{key}, .table-{key}) table tbody tr")
    rows.first.wait_for(state="attached")
    return [row.locator("th, td").all_text_contents() for row in rows.all()]
