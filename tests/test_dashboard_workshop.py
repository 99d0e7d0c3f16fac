"""The shared dashboard: a whole workshop in four browsers, and what visitors can and cannot do."""

import io
import re
import struct
from contextlib import ExitStack

import openpyxl
import psutil
import pytest
from browser import PHONE, Server, downloaded, drag_brush, open_page, table_rows
from playwright.sync_api import expect
from wire import Client

from nile.basin.scenario import load_scenario
from nile.files import shipped
from nile.fronts.files import load_front
from nile.training.runs import Run
from nile.workshop.archive import create_workshop
from nile.workshop.documents import COUNTRIES
from nile.workshop.seat import Seat
from nile.workshop.sharing import facilitator_key
from nile.workshop.store import Store

LINES = {
    "Egypt": ("water shortage", "0.01234567"),
    "Ethiopia": ("hydropower", "15.2345678"),
    "Sudan": ("water shortage", "0.3456789"),
}
TITLE = "=1+1 <b>مفاوضات</b> **የዓባይ** ![x](http://127.0.0.1:9/x.png) :red[a]"
NOTES = "<img src=x onerror=alert(1)> **ماء** ውሃ"
DISSENT = '=HYPERLINK("x") </script><i>لا</i> _አይ_'


@pytest.fixture
def shared(nile_home):
    with Server(shipped("app") / "main.py", nile_home, shared=True) as server:
        yield server
    assert "Traceback" not in server.log.read_text()


def enter(page, label, text):
    page.get_by_role("spinbutton", name=re.compile(label)).first.fill(text)
    page.keyboard.press("Enter")


def click(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def test_the_whole_agenda_with_a_crash_halfway(chromium, shared, tmp_path):
    with ExitStack() as stack:
        lead = stack.enter_context(open_page(chromium, f"{shared.url}/workshop?key={facilitator_key()}"))
        lead.get_by_label("Title").fill(TITLE)
        click(lead, "Start")
        pages, link = {}, "no link yet"
        for country in COUNTRIES:
            lead.get_by_role("combobox", name="For").click()
            lead.get_by_role("option", name=country).click()
            expect(lead.get_by_text(link)).to_have_count(0)
            click(lead, "New link")
            expect(lead.get_by_text(f"acts as {country}")).to_be_visible()
            link = lead.get_by_test_id("stSidebar").locator("code").inner_text()
            pages[country] = stack.enter_context(open_page(chromium, link, PHONE))
        everyone = {"facilitator": lead} | pages

        def step(title):
            click(lead, "Next step")
            for page in everyone.values():
                expect(page.get_by_role("heading", name=title)).to_be_visible()

        enter(lead, "Growth of demand", "1.25")
        expect(pages["Sudan"].get_by_role("cell", name="1.25")).to_be_visible()
        assert TITLE in pages["Sudan"].inner_text("body").replace("\u2060", "")
        step("Starting points")
        expect(pages["Egypt"].get_by_text("Best for Ethiopia").first).to_be_visible()

        step("Red lines")
        expect(pages["Sudan"].get_by_text("policies meet your lines")).to_be_visible()
        drag_brush(pages["Sudan"], "sudan_deficit_bcm", 0, 0.5)
        expect(lead.get_by_text("Lines set")).to_have_count(1)
        for country, (label, value) in LINES.items():
            enter(pages[country], label, value)
        pages["Egypt"].get_by_role("textbox", name="A new note").fill("private words")
        pages["Sudan"].get_by_role("textbox", name="A new note").fill(NOTES)
        click(pages["Sudan"], "Add the note")
        pages["Sudan"].get_by_text("Show our notes to everyone").click()
        expect(lead.get_by_text(NOTES, exact=True)).to_be_visible()
        expect(lead.get_by_text("Lines set")).to_have_count(3)
        expect(pages["Egypt"].get_by_text(NOTES, exact=True)).to_be_visible()  # drawn anew while Egypt was typing
        expect(pages["Egypt"].get_by_role("textbox", name="A new note")).to_have_value("private words")
        click(pages["Egypt"], "Add the note")
        expect(pages["Egypt"].get_by_role("button", name="Remove", exact=True)).to_be_visible()

        step("Common ground")
        expect(lead.get_by_text("No policy is acceptable to all yet")).to_be_visible()
        expect(pages["Egypt"].get_by_text("Egypt alone would have to move")).to_be_visible()
        click(lead, "Search towards the red lines")
        expect(lead.get_by_role("button", name="Cancel")).to_be_visible()

        shared.kill()
        shared.start()
        pages["Egypt"].reload()  # the others find their own way back
        expect(pages["Egypt"].get_by_role("spinbutton", name="water shortage")).to_have_value(re.compile("0.01234"))
        seat = Seat(Store.all()[0])
        for _ in range(600):
            if "search1" in seat.look().room.fronts:
                break
            lead.wait_for_timeout(200)
        assert "search1" in seat.look().room.fronts
        assert not Run.all()
        enter(pages["Egypt"], "water shortage", "0.9876543")
        for page in everyone.values():
            expect(page.get_by_text("policies are acceptable to all")).to_be_visible()

        step("Proposals")
        expect(pages["Ethiopia"].get_by_text("If one country leaves")).to_be_visible()
        click(lead, "Shortlist")
        expect(pages["Egypt"].get_by_text("Shortlist:")).to_be_visible()
        step("Stress tests")
        lead.get_by_role("radio", name="Floods").click()
        expect(pages["Sudan"].get_by_role("heading", name="Floods")).to_be_visible()

        step("Written rule")
        lead.locator("summary", has_text="Minimum release").click()
        enter(lead, "Least yearly release", "37")
        expect(pages["Ethiopia"].get_by_text("releases at least 37 BCM")).to_be_visible()
        click(lead, "Put this rule on the shortlist")
        expect(pages["Ethiopia"].get_by_text("draft1")).to_be_visible()

        step("Vote")
        click(lead, "Open round 1")
        for country, page in pages.items():
            page.get_by_label("Your name").fill(f"=ዓለም <u>{country}</u>")
            if country == "Sudan":
                page.get_by_label("Dissent").fill(DISSENT)
            else:
                page.get_by_text("I approve draft1").click()
            click(page, "Cast my ballot")
            expect(page.get_by_text("Your ballot is in")).to_be_visible()
        click(lead, "Close the round")
        expect(pages["Egypt"].get_by_text(DISSENT)).to_be_visible()
        assert table_rows(pages["Egypt"], "tally-1")[0] == ["draft1", "1 of 1", "1 of 1", "0 of 1", "2"]

        step("Record")
        (record := tmp_path / "record.html").write_bytes(downloaded(lead, "Download the record").read_bytes())
        book = openpyxl.load_workbook(io.BytesIO(downloaded(lead, "Download the workbook").read_bytes()))
        exported = downloaded(lead, "Export this workshop").read_bytes()

        secrets = {country: [value] for country, (_, value) in LINES.items()}
        secrets["Egypt"] += ["0.9876543", "private words"]
        for owner, texts in secrets.items():
            forms = [text.encode() for text in texts] + [
                struct.pack("<d", float(text)) for text in texts if " " not in text
            ]
            for role, page in everyone.items():
                received = b"".join(page.traffic.frames) + "".join(page.traffic.urls).encode()
                assert any(form in received for form in forms) == (role == owner), (owner, role)
            assert not any(
                form in kept for form in forms for kept in (record.read_bytes(), exported, shared.log.read_bytes())
            )
        for page in everyone.values():
            assert not [url for url in page.traffic.urls if "x.png" in url or url.endswith("/x")]

    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {TITLE, NOTES, DISSENT, "=ዓለም <u>Sudan</u>"} <= {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}
    with open_page(chromium, record.as_uri()) as page:
        assert all(
            text in page.inner_text("body") for text in (TITLE, NOTES, DISSENT, "at least 37 BCM", "Drought now")
        )
        assert page.locator(".js-plotly-plot").count() == 3
        assert (page.traffic.urls, page.traffic.errors) == ([record.as_uri()], [])


def test_neither_a_delegate_nor_a_visitor_can_act_as_the_facilitator(shared):
    seat = Seat(create_workshop("Talks", load_scenario(), [load_front("rules")]))
    room, key = f"workshop={seat.store.name}", seat.new_link("Egypt")
    with Client(shared, f"key={facilitator_key()}&{room}") as lead:
        lead.run("explore")
        train = lead.widget("Train")[0]
        lead.run("workshop")
        onward = lead.widget("Next step")[0]
        for query in (room, f"key=guess&{room}", f"key={seat.store.name}.guess", f"key={key}&{room}"):
            with Client(shared, query) as guest:
                for page in ("", "explore", "assumptions", "rules", "workshop"):
                    guest.run(page, values={train: "click", onward: "click"})
                    assert guest.shows("Talks") == (key in query)
                    assert not any(
                        guest.shows(word) for word in ("Train", "Next step", "New link", "Open a basin file")
                    )
        assert (seat.look().room.step, Run.all()) == (0, [])
        lead.run("workshop", values={onward: "click"})
        assert seat.look().room.step == 1  # the same message works from the facilitator

    with Client(shared, f"key={key}") as delegate:
        delegate.run()
        seat.revoke_links("Egypt")
        delegate.run(fragment=next(iter(delegate.polls)))
        assert delegate.shows("revoked")
        assert not delegate.shows("Talks")


def test_a_browser_that_missed_an_update_changes_nothing_by_itself(shared):
    seat = Seat(create_workshop("Talks", load_scenario(), []))
    egypt = Seat.at_link(key := seat.new_link("Egypt"))

    def basin():
        return seat.scenario(seat.look().room.scenario).basin

    with Client(shared, f"key={facilitator_key()}&workshop={seat.store.name}") as lead:
        lead.run("workshop")
        lead.run("workshop")  # all that a browser gets of two runs, if the second interrupts the first
        assert next(each.default for each, _ in lead.elements if "Horizon" in getattr(each, "label", "")) == 20
        lead.run("workshop", values={lead.widget("Horizon")[0]: 25.0, lead.widget("Growth")[0]: 2.0})
        assert (basin().horizon_months, basin().demand_growth) == (300, 0.02)

    seat.arrange(step=2)
    egypt.set_position(lines_revealed=True)
    with Client(shared, f"key={key}") as phone:
        phone.run()
        stale = {phone.widget("Show our red lines")[0]: True}
        egypt.set_position(lines_revealed=False)  # a colleague
        phone.run(values=stale)
        phone.run(values=stale)
    assert not egypt.look().positions["Egypt"].lines_revealed


def test_the_dashboard_listens_on_loopback_by_default(server):
    started = psutil.Process(server.process.pid)  # on Windows, a virtual environment's Python is only a launcher
    connections = [each for process in (started, *started.children(True)) for each in process.net_connections()]
    listening = [each.laddr.ip for each in connections if each.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
