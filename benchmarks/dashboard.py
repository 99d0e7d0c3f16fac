"""The dashboard's response times in Chromium, and its memory.

python benchmarks/dashboard.py [start] [assumption] [brush] [replay] [finds] [memory]
"""

import os
import re
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Browser, Page, sync_playwright

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from browser import PLOT, Server, axis_point, click_line, drag_brush, open_page

from nile.basin.scenario import load_scenario
from nile.files import shipped
from nile.fronts.evaluation import evaluate
from nile.fronts.files import load_front, new_front_path, save_front, shipped_fronts
from nile.training.request import Request
from nile.training.runs import Run

CHART = ".js-plotly-plot"
LEVELS = ".lake"
# From the pointer's release to the first frame in which the page is idle again and the expression has changed.
STOPWATCH = """expression => {
  const read = () => JSON.stringify(eval(expression)), before = read();
  window.elapsed = new Promise(done => document.addEventListener("pointerup", () => {
    const began = performance.now();
    const idle = () => document.querySelector("[data-test-script-state=notRunning]");
    const check = () => read() !== before && idle() ? done(performance.now() - began) : requestAnimationFrame(check);
    check();
  }, {once: true, capture: true}));
}"""


@contextmanager
def dashboard(**env: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NILE_HOME"] = f"{folder}/home"
        with Server(shipped("app") / "main.py", f"{folder}/home", env) as server:
            yield server


def timed_ms(page: Page, expression: str, gesture: Callable[[], object]) -> float:
    page.evaluate(STOPWATCH, expression)
    gesture()
    return page.evaluate("window.elapsed")


def report(title: str, times_ms: list[float]) -> None:
    print(f"{title}: median {statistics.median(times_ms):,.0f} ms, worst {max(times_ms):,.0f} ms", flush=True)


def start(chromium: Browser) -> None:
    for _ in range(3):
        began = time.perf_counter()
        with (
            tempfile.TemporaryDirectory() as cache,
            dashboard(NUMBA_CACHE_DIR=cache) as server,
            open_page(chromium, server.url) as page,
        ):
            for selector in (PLOT, LEVELS):
                page.wait_for_selector(selector, timeout=90_000)
            print(f"Server start to the plot and the levels, nothing compiled: {time.perf_counter() - began:.1f} s")


def assumption(chromium: Browser) -> None:
    with dashboard() as server, open_page(chromium, server.url) as page:
        page.wait_for_selector(LEVELS)
        page.get_by_role("link", name="Assumptions").click()
        first_ms, final_ms = [], []
        for growth in ("1.2", "1.4", "1.6", "1.8", "2"):
            page.get_by_role("spinbutton", name=re.compile(r"^Egypt.*% a year")).fill(growth)
            began = time.perf_counter()
            page.keyboard.press("Enter")
            page.wait_for_function("document.body.innerText.includes('Provisional')")
            first_ms.append(1e3 * (time.perf_counter() - began))
            page.wait_for_function("!document.querySelector('.stProgress')")
            page.wait_for_selector("[data-test-script-state=notRunning]")
            final_ms.append(1e3 * (time.perf_counter() - began))
        report("A changed assumption to provisional fronts", first_ms)
        report("A changed assumption to final fronts", final_ms)


def brush(chromium: Browser) -> None:
    for count in (1000, 10_000):
        with dashboard() as server:
            front, random = load_front("compass"), np.random.default_rng(0)
            near = front.parameters[random.integers(len(front), size=count)]
            many = replace(front, parameters=near + random.normal(0, 0.003, near.shape))
            save_front(evaluate(many, load_scenario()), new_front_path("many"))
            with open_page(chromium, f"{server.url}/?{'&'.join(f'hide={name}' for name in shipped_fronts())}") as page:
                page.wait_for_selector(LEVELS)
                for tab in ("How to read this", "Table", "Compare fronts"):
                    page.get_by_role("tab", name=tab).click()
                    page.wait_for_timeout(2000)
                    count_text, times_ms = "document.body.innerText.match(/[\\d,]+ of [\\d,]+ policies/)[0]", []
                    for end in np.linspace(0.3, 0.7, 8):
                        times_ms.append(
                            timed_ms(
                                page, count_text, lambda end=end: drag_brush(page, "ethiopia_energy_twh", 0.02, end)
                            )
                        )
                        timed_ms(
                            page, count_text, lambda: page.mouse.click(*axis_point(page, "ethiopia_energy_twh", 0.95))
                        )
                        page.wait_for_timeout(200)
                    report(f"Mouse-up to {tab!r} at {count:,} policies", times_ms)


def replay(chromium: Browser) -> None:
    with dashboard() as server, open_page(chromium, server.url) as page:
        page.wait_for_selector(LEVELS)
        page.wait_for_timeout(2000)  # for the simulator to load
        drawn = "document.querySelector('.picked[data-policy]:has(.lake)')?.dataset.policy"
        for title in ("A click to the levels", "The same while a training runs"):
            times_ms = []
            for end in np.linspace(0.1, 0.8, 8):
                drag_brush(page, "had_low_fraction", end, end + 0.05)
                page.wait_for_timeout(500)
                times_ms.append(timed_ms(page, drawn, lambda: click_line(page)))
                page.get_by_role("button", name="Clear limits").click()
                page.wait_for_timeout(300)
            report(title, times_ms)
            if not Run.all():
                Run.create("long", load_scenario(), Request(evaluations=10**7)).launch()
                page.reload()
                page.wait_for_selector(f".stSidebar {CHART}")
        (run := Run.named("long")).cancel()
        while run.status().is_active:
            time.sleep(0.2)


def finds(chromium: Browser) -> None:
    """Each search starts from the shipped fronts alone. A front more in the folder gives it another seed."""
    for button in ("Find more here", "Find deals"):
        with dashboard() as server:
            times_ms, hidden = [], []
            for _ in range(3):
                with open_page(chromium, f"{server.url}/?{'&'.join(f'hide={name}' for name in hidden)}") as page:
                    page.wait_for_selector(LEVELS)
                    if button == "Find more here":
                        for axis in ("egypt_deficit_bcm", "ethiopia_energy_twh"):
                            drag_brush(page, axis, 0.02, 0.4)
                            page.wait_for_url(re.compile(f"limit.{axis}"))
                    page.wait_for_selector("[data-test-script-state=notRunning]")
                    began = time.perf_counter()
                    page.get_by_role("button", name=button).click()
                    page.wait_for_function("document.querySelector('.st-key-finds table')")
                    times_ms.append(1e3 * (time.perf_counter() - began))
                (run,) = (run for run in Run.all() if run.name not in hidden)
                run.cancel()
                while run.folder.exists() and run.status().is_active:
                    time.sleep(0.2)
                hidden.append(run.name)
            report(f"A click on {button!r} to its first finds", times_ms)


def memory(chromium: Browser) -> None:
    with dashboard() as server, open_page(chromium, server.url) as page:
        page.wait_for_selector(LEVELS)
        random, sizes_mb = np.random.default_rng(0), []
        for turn in range(1, 501):
            drag_brush(page, "egypt_deficit_bcm", *sorted(random.uniform(0, 0.6, 2)))
            page.mouse.click(
                axis_point(page, "had_low_fraction", 0)[0] + 60,
                axis_point(page, "had_low_fraction", random.uniform(0, 0.5))[1],
            )
            page.wait_for_timeout(150)
            page.wait_for_selector("[data-test-script-state=notRunning]")
            if turn % 100 == 0:
                sizes_mb.append(round(psutil.Process(server.process.pid).memory_info().rss / 1e6))
        print(f"The server's memory after every 200 interactions, in MB: {sizes_mb}")


PARTS = {"start": start, "assumption": assumption, "brush": brush, "replay": replay, "finds": finds, "memory": memory}
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    for part in sys.argv[1:] or PARTS:
        PARTS[part](browser)
