"""Every download is the file that was asked for."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from browser import Server, downloaded, open_page
from playwright.sync_api import expect
from waiting import wait_until
from wire import Client

from nile.basin.scenario import load_scenario
from nile.files import shipped
from nile.fronts.files import front_bytes, load_front, shipped_fronts
from nile.workshop.documents import STEPS
from nile.workshop.files import create_workshop
from nile.workshop.seat import Seat
from nile.workshop.sharing import facilitator_key

DEMO = """
import streamlit as st
from nile.app.downloads import ROUTES, download_button
from nile.errors import InputError

built = []

def large(digit):
    built.append(digit)
    return b"x" * 500_000 + digit.encode() + b"x" * 2_000_000

def refuse():
    raise InputError("the <b>front</b> is damaged")

def draw():
    digit = st.text_input("Digit", "1")
    download_button("Large", lambda: large(digit), "ዓባይ 1.json")
    download_button("Refused", refuse, "front.json")
    download_button("Broken", lambda: 1 / 0, "table.csv")
    st.text(f"Digit {digit}, built {len(built)} times")

app = st.App(draw, routes=ROUTES)
"""


@contextmanager
def polling(server, queries):
    """Screens that follow the facilitator as browsers do. Yields how often each has asked."""
    stop, counts = threading.Event(), [0] * len(queries)

    def poll(index, client):
        while not stop.wait(min(client.polls.values())):
            client.run(fragment=next(iter(client.polls)), automatic=True)
            counts[index] += 1

    with ExitStack() as stack, ThreadPoolExecutor(len(queries)) as pool:
        clients = [stack.enter_context(Client(server, query)) for query in queries]
        for client in clients:
            client.run()
        screens = [pool.submit(poll, index, client) for index, client in enumerate(clients)]
        try:
            yield counts
        finally:
            stop.set()
        for screen in screens:
            screen.result()


def test_no_page_uses_streamlits_own_download_button():
    own = re.compile(r"(?<!downloads)\.download_button\(")
    assert [path.name for path in shipped("app").rglob("*.py") if own.search(path.read_text(encoding="utf-8"))] == []


def test_the_sidebar_hands_out_the_chosen_front(chromium, server):
    # A list closes if the page scrolls beneath it, as it does when a click must first bring its field into view.
    with open_page(chromium, server.url, {"width": 1280, "height": 1200}) as page:
        expect(page.locator(".st-key-scores")).to_be_visible()
        page.get_by_text("Manage fronts and rules").click()
        page.wait_for_function("!document.getAnimations().length")
        for name in shipped_fronts():
            link = page.get_by_role("link", name="Download", exact=True)
            page.get_by_role("combobox", name="Front or rule").click()
            page.get_by_role("option", name=name, exact=True).click()
            expect(page.locator(f".st-key-download-{name}-json")).to_be_visible()
            with page.expect_download() as download:
                link.click()
            assert download.value.suggested_filename == f"{name}.json"
            assert download.value.path().read_bytes() == front_bytes(load_front(name))


def test_the_record_arrives_every_time_in_a_busy_room(chromium, nile_home):
    seat = Seat(create_workshop("Talks at Entebbe", load_scenario(), [load_front("rules")]))
    seat.arrange(step=len(STEPS) - 1)
    held = []

    def hold_back(route):
        held.append(route.request.url)
        runs = sum(polls)
        time.sleep(1)
        wait_until(lambda: sum(polls) >= runs + 4)  # two were enough to lose a file
        route.continue_()

    with (
        Server(shipped("app") / "main.py", nile_home, shared=True) as server,
        open_page(chromium, f"{server.url}/workshop?key={facilitator_key()}&workshop={seat.store.name}") as page,
        polling(server, [f"key={seat.new_link(None)}" for _ in range(12)]) as polls,
    ):
        page.set_default_timeout(90_000)
        page.context.route(re.compile("/(download|media)/"), hold_back)
        for _ in range(20):
            record = downloaded(page, "Download the record").read_text(encoding="utf-8")
            assert "Talks at Entebbe" in record
            assert record.rstrip().endswith("</html>")
    assert len(held) >= 20
    assert min(polls) > 0
    assert "Traceback" not in server.log.read_text()


def test_a_file_is_built_on_the_click_and_a_failure_is_explained(chromium, nile_home, tmp_path):
    (script := tmp_path / "demo.py").write_text(DEMO, encoding="utf-8")
    with Server(script, nile_home) as server, open_page(chromium, server.url) as page:
        for built, digit in enumerate("23"):
            page.get_by_label("Digit").fill(digit)
            page.keyboard.press("Enter")
            expect(page.get_by_text(f"Digit {digit}, built {built} times")).to_be_visible()
            with page.expect_download() as download:
                page.get_by_role("link", name="Large").click()
            assert download.value.suggested_filename == "ዓባይ 1.json"
            assert download.value.path().read_bytes().strip(b"x") == digit.encode()
        for label, message in {
            "Refused": "front.json could not be made: the <b>front</b> is damaged",
            "Broken": "table.csv could not be made",
        }.items():
            with page.context.expect_page() as tab:
                page.get_by_role("link", name=label).click()
            expect(tab.value.get_by_text(message)).to_be_visible()
    assert "ZeroDivisionError" in server.log.read_text()


def test_a_download_belongs_to_one_screen_and_ends_with_its_link(nile_home):
    seat = Seat(create_workshop("Talks", load_scenario(), [load_front("rules")]))
    seat.arrange(step=len(STEPS) - 1)

    def address(client):
        client.run()
        return next(each.url for each, _ in client.elements if getattr(each, "label", "") == "Download the workbook")

    with (
        Server(shipped("app") / "main.py", nile_home, shared=True) as server,
        Client(server, f"key={seat.new_link('Egypt')}") as egypt,
        Client(server, f"key={seat.new_link('Sudan')}") as sudan,
    ):
        egypts, sudans = address(egypt), address(sudan)
        assert egypts == address(egypt) != sudans
        seat.revoke_links("Egypt")
        status, message = server.fetch(egypts)
        assert (status, b"revoked" in message) == (409, True)
        assert server.fetch(sudans)[1].startswith(b"PK")
        status, message = server.fetch("download/unknown")
        assert (status, b"expired" in message) == (404, True)
