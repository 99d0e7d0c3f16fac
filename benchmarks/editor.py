"""From a changed term to its effects on the screen, in Chromium.

python benchmarks/editor.py [RULE]...

It presses the plus button of each rule's first number, and waits until the effects are drawn and the page is idle.
"""

import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from browser import Server, open_page

from nile.files import shipped
from nile.fronts.rules import NO_AGREEMENT, load_rule, preset_rules

CHANGES = 12
STOPWATCH = """() => {
  const table = () => document.querySelector(".st-key-rule-effects").textContent;
  const levels = () => [...document.querySelectorAll(".stMain .js-line")].map(line => line.getAttribute("d")).join();
  const isIdle = () => document.querySelector("[data-test-script-state=notRunning]");
  const before = [table(), levels()], times = {};
  window.elapsed = new Promise(done => document.addEventListener("click", () => {
    const began = performance.now();
    const check = () => {
      const now = performance.now() - began;
      if (table() !== before[0]) times.table ??= now;
      if (levels() !== before[1]) times.levels ??= now;
      if (times.table && times.levels && isIdle()) done({...times, idle: now});
      else now > 10000 ? done(null) : requestAnimationFrame(check);
    };
    check();
  }, {once: true, capture: true}));
}"""


def cpu_ms(processes: list[psutil.Process]) -> float:
    return 1e3 * sum(sum(process.cpu_times()[:2]) for process in processes)


def measure(page: Page, server: psutil.Process, rule: str) -> None:
    page.get_by_role("combobox", name="Start again from").fill(rule)
    page.get_by_role("option", name=rule, exact=True).click()
    page.get_by_text(f"The clauses are those of {rule}").wait_for()
    page.wait_for_timeout(1000)
    if not page.get_by_role("button", name="Close", exact=True).count():
        page.get_by_role("button", name="Edit").first.click()
    plus = page.locator(".st-key-rule-clauses [data-testid=stNumberInputStepUp]").first
    plus.click()
    renderers = [each for each in psutil.Process().children(recursive=True) if "--type=renderer" in str(each.cmdline())]
    runs = []
    for _ in range(CHANGES):
        page.wait_for_timeout(700)
        page.evaluate(STOPWATCH)
        server_ms, browser_ms = cpu_ms([server]), cpu_ms(renderers)
        plus.click()
        if times := page.evaluate("window.elapsed"):  # a change may have no effect
            runs.append(
                times | {"server CPU": cpu_ms([server]) - server_ms, "browser CPU": cpu_ms(renderers) - browser_ms}
            )
    print(f"{rule}, {len(load_rule(rule).clauses)} clauses, {len(runs)} changes")
    for name in runs[0] if runs else ():
        values = [run[name] for run in runs]
        print(f"  {name}: median {statistics.median(values):,.0f} ms, worst {max(values):,.0f} ms", flush=True)


longest = max(preset_rules(), key=lambda name: len(load_rule(name).clauses))
with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    os.environ["NILE_HOME"] = f"{folder}/home"
    chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    with (
        Server(shipped("app") / "main.py", f"{folder}/home") as running,
        open_page(chromium, f"{running.url}/rules") as screen,
    ):
        screen.wait_for_selector(".stMain .js-plotly-plot", timeout=300_000)
        screen.wait_for_selector("[data-test-script-state=notRunning]", timeout=300_000)
        for each in sys.argv[1:] or dict.fromkeys([NO_AGREEMENT, longest]):
            measure(screen, psutil.Process(running.process.pid), each)
