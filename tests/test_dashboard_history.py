"""Back and Forward, and actions that are quicker than the server's answer."""

import re
import tomllib
from contextlib import contextmanager

from browser import PLOT, Server, after, downloaded, open_page, open_tab, settled
from playwright.sync_api import expect

from nile.files import shipped

SLOW_EDITS = after("""
import time
import streamlit as st
from nile.app import setting
keep = setting.keep
def slowly(scenario):
    for _ in range(20):
        time.sleep(0.05)
        st.session_state.get("view")  # where Streamlit may stop a run
    return keep(scenario)
setting.keep = slowly
""")


class SlowLine:
    """The page's connection to its server, on which the answers can be held back."""

    def __init__(self, page):
        self.page, self.held = page, None
        page.route_web_socket("**/_stcore/stream", self._connect)

    def _connect(self, socket):
        self.socket = socket
        socket.connect_to_server().on_message(self._answer)

    def _answer(self, message):
        (self.socket.send if self.held is None else self.held.append)(message)

    @contextmanager
    def holding(self):
        self.held = []
        yield
        held, self.held = self.held, None
        for message in held:
            self.socket.send(message)

    def click(self, text, answer):
        """Waits until the server has sent these bytes, which the browser does not get yet."""
        start = len(self.held)
        self.page.get_by_text(text).click()
        for _ in range(600):
            if any(answer in message for message in self.held[start:]):
                return
            self.page.wait_for_timeout(100)
        raise AssertionError(f"the server never sent {answer}")


def test_quick_clicks_are_all_kept_and_back_and_forward_step_through_them(chromium, server):
    def shows(stress, hidden):
        page.wait_for_url(lambda url: ("stress=" in url, "hide=mones" in url) == (stress, hidden))
        expect(page.get_by_text("Stress: Drought")).to_have_count(int(stress))
        expect(page.locator(PLOT).locator(".legend").get_by_text("MONES")).to_have_count(int(not hidden))
        settled(page)

    with open_page(chromium, "about:blank") as page:
        line = SlowLine(page)
        page.goto(f"{server.url}/?hide=compass&hide=dqn&hide=rules")
        page.wait_for_url(lambda url: "pick=" in url)
        shows(stress=False, hidden=False)
        with line.holding():
            line.click("MONES (", b"hide=mones")
            line.click("Drought of 1978 to 1987", b"stress=")
        shows(stress=True, hidden=True)
        page.go_back()
        shows(stress=False, hidden=True)
        page.go_back()
        shows(stress=False, hidden=False)
        page.go_forward()
        shows(stress=False, hidden=True)

        with line.holding():  # the second click returns to the URL that the browser still has
            line.click("Zoom in", b"zoom=in")
            line.click("Zoom in", b"pick=")
        page.wait_for_timeout(500)
        settled(page)
        assert "zoom=" not in page.url
        assert not page.traffic.errors


def test_an_edit_is_kept_though_the_next_comes_while_it_is_being_made(chromium, nile_home):
    with (
        Server(shipped("app") / "main.py", nile_home, launcher=SLOW_EDITS) as server,
        open_page(chromium, f"{server.url}/assumptions?hide=compass&hide=mones&hide=emodps&hide=rules") as page,
    ):
        for label, value in (("^Horizon", "10"), ("^All inflows", "90")):
            page.get_by_role("spinbutton", name=re.compile(label)).fill(value)
            page.keyboard.press("Enter")
            page.wait_for_timeout(300)
        page.wait_for_url(re.compile("assumptions="))
        open_tab(page, "Basin file")
        saved = tomllib.loads(downloaded(page, "Save as a basin file").read_text("utf-8"))
    assert (saved["horizon_months"], saved["flow_factor"]) == (120, 0.9)
