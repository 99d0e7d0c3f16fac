"""The shared dashboard: a whole workshop in four browsers, and what visitors can and cannot do."""

import base64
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
from workshops import (
    AWKWARD,
    COUNTRIES,
    PASSPHRASE,
    WASTEFUL,
    delegation,
    link_of,
    on_few_futures,
    policies_of,
    river_of,
    seats_in,
    with_clause,
)

from nile.basin.files import load_basin
from nile.basin.scenario import load_scenario
from nile.files import shipped
from nile.fronts.evaluation import evaluate
from nile.fronts.files import load_front
from nile.rules.rule import KINDS
from nile.training.runs import Run
from nile.workshop.archive import create_workshop
from nile.workshop.documents import GROUND_STEP, LINES_STEP, STEPS
from nile.workshop.seat import Seat
from nile.workshop.sharing import facilitator_key
from nile.workshop.store import Store

LINES = {
    "Egypt": ("water shortage", "-0.01234567"),
    "Ethiopia": ("hydropower", "1.2345678"),
    "Sudan": ("water shortage", "34.56789"),
}
"""No policy meets Egypt's, and nearly all meet the others."""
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


def unlock(page, country, first_time=False):
    page.get_by_label("Passphrase", exact=True).fill(f"{PASSPHRASE} of {country}")
    if first_time:
        page.get_by_label("The same again").fill(f"{PASSPHRASE} of {country}")
    click(page, "Set the passphrase" if first_time else "Unlock")
    expect(page.get_by_role("button", name="Lock our seat")).to_be_visible()


def settled(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def choose(page, label, option):
    """Once the page is whole, and by typing, which opens the list whether or not a click has."""
    settled(page)
    (box := page.get_by_role("combobox", name=label)).click()
    box.fill(option)
    page.get_by_role("option", name=option).click()


def test_the_whole_agenda_with_a_crash_halfway(chromium, shared, tmp_path):
    with ExitStack() as stack:
        lead = stack.enter_context(open_page(chromium, f"{shared.url}/workshop?key={facilitator_key()}"))
        lead.get_by_label("Title").fill(TITLE)
        click(lead, "Start")
        pages, link = {}, "no link yet"
        for country in COUNTRIES:
            choose(lead, "For", country)
            expect(lead.get_by_text(link)).to_have_count(0)
            click(lead, "New link")
            expect(lead.get_by_text(f"acts as {country}'s delegation")).to_be_visible()
            link = lead.get_by_test_id("stSidebar").locator("code").inner_text()
            pages[country] = stack.enter_context(open_page(chromium, link, PHONE))
        everyone = {"facilitator": lead} | pages

        def step(title):
            click(lead, "Next step")
            for page in everyone.values():
                expect(page.get_by_role("heading", name=title)).to_be_visible()

        enter(lead, "Horizon", "6.25")  # short, so that the search is too
        expect(pages["Sudan"].get_by_role("cell", name="6.25")).to_be_visible()
        (seat := Seat(Store.all()[0])).arrange(baseline=WASTEFUL)
        expect(pages["Sudan"].get_by_text("6,000 MW")).to_be_visible()
        assert TITLE in pages["Sudan"].inner_text("body").replace("\u2060", "")
        step("Starting points")
        expect(pages["Egypt"].get_by_text("Best for Ethiopia").first).to_be_visible()

        step("Red lines")
        for country, page in pages.items():
            unlock(page, country, first_time=True)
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
        unlock(pages["Egypt"], "Egypt")
        expect(pages["Egypt"].get_by_role("spinbutton", name="water shortage")).to_have_value(re.compile("0.01234"))
        while any(run.status().is_active for run in Run.all()):  # it yields the processor, so load slows it most
            lead.wait_for_timeout(200)
        expect(lead.get_by_text("Searches towards the red lines that have ended: 1.")).to_be_visible()
        assert not Run.all()
        enter(pages["Egypt"], "water shortage", "98.76543")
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
        settled(lead)
        click(lead, "Add a clause")
        lead.get_by_role("menuitem", name=KINDS["yearly-release"].title).click()
        expect(lead.get_by_role("button", name="Remove this clause")).to_be_visible()
        settled(lead)
        enter(lead, "BCM", "36.5")
        expect(pages["Ethiopia"].get_by_text("at least 36.5 BCM")).to_be_visible()
        click(lead, "Put this rule on the shortlist")
        expect(pages["Ethiopia"].get_by_text("draft1")).to_be_visible()
        click(lead, "Put this rule on the shortlist")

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
        assert "draft2" not in seat.look().room.shortlist
        click(lead, "Close the round")
        expect(pages["Egypt"].get_by_text(DISSENT)).to_be_visible()
        assert table_rows(pages["Egypt"], "tally-1")[0] == ["draft1", "1 of 1", "1 of 1", "0 of 1", "2"]

        step("Record")
        (record := tmp_path / "record.html").write_bytes(downloaded(lead, "Download the record").read_bytes())
        book = openpyxl.load_workbook(io.BytesIO(downloaded(lead, "Download the workbook").read_bytes()))
        exported = downloaded(lead, "Export this workshop").read_bytes()

        secrets = {country: [value] for country, (_, value) in LINES.items()}
        secrets["Egypt"] += ["98.76543", "private words"]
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
            text in page.inner_text("body") for text in (TITLE, NOTES, DISSENT, "at least 36.5 BCM", "Floods", "Nash")
        )
        assert page.locator(".js-plotly-plot").count() == 2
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
    egypt = delegation(seat, "Egypt")

    def basin():
        return seat.scenario(seat.look().room.scenario).basin

    with Client(shared, f"key={facilitator_key()}&workshop={seat.store.name}") as lead:
        lead.run("workshop")
        lead.run("workshop")  # all that a browser gets of two runs, if the second interrupts the first
        assert next(each.default for each, _ in lead.elements if "Horizon" in getattr(each, "label", "")) == 20
        lead.run("workshop", values={lead.widget("Horizon")[0]: 25.0, lead.widget("Evaporation")[0]: 100.0})
        assert (basin().horizon_months, basin().evaporation_factor) == (300, 1)

    seat.arrange(step=2)
    egypt.set_position(lines_revealed=True)
    with Client(shared, link_of(egypt)) as phone:
        phone.run()
        phone.run(values={phone.widget("Passphrase")[0]: f"{PASSPHRASE} of Egypt", phone.widget("Unlock")[0]: "click"})
        stale = {phone.widget("Show our red lines")[0]: True}
        egypt.set_position(lines_revealed=False)  # a colleague
        phone.run(values=stale)
        phone.run(values=stale)
    assert not egypt.look().positions["Egypt"].lines_revealed


def test_a_seat_opens_with_its_passphrase_and_can_be_locked_and_reset(chromium, nile_home):
    seats = seats_in()
    seats["Egypt"].set_position(red_lines={"egypt_deficit_bcm": 0.7654321}, notes="private words")
    seats["facilitator"].arrange(step=LINES_STEP)
    second, room = seats["facilitator"].new_link("Egypt"), seats["Egypt"].store.name
    with (
        Server(shipped("app") / "main.py", nile_home, shared=True, options=["--plain-http"]) as server,
        open_page(chromium, f"{server.url}/?key={second}", PHONE) as page,
        open_page(chromium, f"{server.url}/workshop?key={facilitator_key()}&workshop={room}") as lead,
    ):
        expect(page.get_by_text("This connection is plain HTTP")).to_be_visible()
        page.get_by_label("Passphrase", exact=True).fill("a wrong guess")
        click(page, "Unlock")
        expect(page.get_by_text("That is not your delegation's passphrase")).to_be_visible()
        forms = (b"private words", b"0.7654321", struct.pack("<d", 0.7654321))
        assert not any(form in b"".join(page.traffic.frames) for form in forms)
        unlock(page, "Egypt")
        expect(page.get_by_text("private words")).to_be_visible()
        click(page, "Lock our seat")
        expect(page.get_by_text("private words")).to_have_count(0)
        expect(page.get_by_label("Passphrase", exact=True)).to_have_value("")
        unlock(page, "Egypt")

        lead.get_by_text("A lost passphrase").click()
        click(lead, "Reset the seat")
        expect(lead.get_by_text("No seat was reset")).to_be_visible()
        choose(lead, "Seat", "Egypt")
        lead.get_by_text("Discard its private").click()
        click(lead, "Reset the seat")
        expect(page.get_by_label("The same again")).to_be_visible()
        unlock(page, "Egypt", first_time=True)
        expect(page.get_by_text("policies meet your lines")).to_be_visible()
        expect(page.get_by_text("private words")).to_have_count(0)
    assert "Traceback" not in server.log.read_text()


def test_what_is_being_typed_survives_news_from_the_room_and_the_next_step(chromium, shared):
    seats = seats_in()
    seats["facilitator"].arrange(step=GROUND_STEP)
    with open_page(chromium, f"{shared.url}/?{link_of(seats['Egypt'])}", PHONE) as page:
        unlock(page, "Egypt")
        expect(page.get_by_text("plain HTTP")).to_have_count(0)
        line, note = page.get_by_role("spinbutton", name="water shortage"), page.get_by_label("A new note")
        line.fill("0.98")
        seats["Ethiopia"].set_position(red_lines={"ethiopia_energy_twh": 99}, lines_revealed=True)
        expect(page.get_by_text("Ethiopia reveals")).to_be_visible()
        settled(page)
        expect(line).to_have_value("0.98")
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Clear", exact=True).first).to_be_enabled()

        note.fill("half a thought")
        seats["facilitator"].arrange(step=STEPS.index("Vote"))
        expect(page.get_by_text("The facilitator will open the vote")).to_be_visible()
        settled(page)
        click(page, "Add the note")
        expect(page.get_by_role("button", name="Remove", exact=True)).to_be_visible()
    position = seats["Egypt"].look().positions["Egypt"]
    assert (position.red_lines, position.notes) == ({"egypt_deficit_bcm": 0.98}, "half a thought")


def test_two_people_vote_on_one_phone_on_numbers_that_do_not_change(chromium, shared):
    seats = seats_in()
    facilitator = seats["facilitator"]
    facilitator.arrange(step=STEPS.index("Vote"), shortlist=["rules-1"])
    facilitator.set_voting(True)
    with open_page(chromium, f"{shared.url}/?{link_of(seats['Sudan'])}", PHONE) as page:
        name, dissent = page.get_by_label("Your name"), page.get_by_label("Dissent")
        opened_with = table_rows(page, "finalists-1")
        page.get_by_text("I approve rules-1").click()
        dissent.fill("Too dry")
        click(page, "Cast my ballot")
        expect(page.get_by_text("Give your name")).to_be_visible()
        name.fill("Amal")
        click(page, "Cast my ballot")
        expect(page.get_by_text("Your ballot is in, number 1")).to_be_visible()
        expect(name).to_have_value("")

        name.fill("Bakri")
        baseline = with_clause(facilitator.look().room.baseline, kind="power", dam="GERD", mw=2000)
        facilitator.arrange(step=0, baseline=baseline)
        expect(page.get_by_text("numbers that the round opened with")).to_be_visible()
        settled(page)
        assert table_rows(page, "finalists-1") == opened_with
        click(page, "Cast my ballot")
        expect(page.get_by_text("Your ballot is in, number 2")).to_be_visible()

        name.fill("Too late")
        facilitator.set_voting(False)
        expect(page.get_by_text("not cast has not been counted")).to_be_visible()
    ballots = [(each.voter, each.approved, each.dissent) for each in facilitator.look().ballots]
    assert ballots == [("Amal", ("rules-1",), "Too dry"), ("Bakri", (), "")]


def test_no_screen_receives_more_of_a_search_than_the_dozen_that_are_shown(shared):
    seats = seats_in()
    facilitator, before = seats["facilitator"], len(policies_of(seats["Egypt"]).table)
    facilitator.add_search(found := evaluate(load_front("compass"), load_scenario()))
    seats["Ethiopia"].move_red_lines({"ethiopia_energy_twh": found.table()["ethiopia_energy_twh"].min() / 2})
    lead, received = f"key={facilitator_key()}&workshop={facilitator.store.name}", b""
    for query in (lead, link_of(seats["projector"]), link_of(seats["Sudan"])):
        with Client(shared, query) as client:
            client.run("workshop")
            if query == link_of(seats["Sudan"]):
                phrase = {client.widget("Passphrase")[0]: f"{PASSPHRASE} of Sudan"}
                client.run("workshop", values=phrase | {client.widget("Unlock")[0]: "click"})
            for step in (GROUND_STEP, *range(len(STEPS))):
                facilitator.arrange(step=step)
                client.run("workshop")
            received += b"".join(client.frames)
    ground, table = facilitator.ground(), policies_of(facilitator).table
    assert ground.count.acceptable > 0.8 * len(found) > 24
    assert 0 < len(table) - before <= len(ground.shown) <= 12
    assert ground.count.sentence.encode() in received
    plotted = b"".join(map(base64.b64decode, re.findall(rb'"columns": ?"([^"]*)"', received)))
    sent = {value for value in found.values["ethiopia_energy_twh"] if struct.pack("<d", value) in plotted}
    assert sent == set(table["ethiopia_energy_twh"][table["front"] == "search1"])
    assert not re.search(rb"search [0-9a-f]{16}", received)


@pytest.mark.parametrize("name", ["practice-river", "awkward"])
def test_every_step_is_drawn_for_the_parties_of_another_river(chromium, server, quick_baselines, name):
    basin = river_of(AWKWARD) if name == "awkward" else load_basin(name)
    facilitator = Seat(create_workshop("Talks", on_few_futures(basin), []))
    country = basin.countries[0 if name == "practice-river" else -2]
    seat, interest = delegation(facilitator, country), basin.interests_of(country)[0]
    seat.set_position(red_lines={interest: -1 if name == "awkward" else 99}, lines_revealed=True)
    facilitator.arrange(step=LINES_STEP)
    facilitator.shortlist_draft()
    facilitator.set_voting(True)
    with (
        open_page(chromium, f"{server.url}/workshop?workshop={facilitator.store.name}") as lead,
        open_page(chromium, f"{server.url}/?key={facilitator.new_link(None)}") as projector,
        open_page(chromium, f"{server.url}/?{link_of(seat)}", PHONE) as phone,
    ):
        unlock(phone, country)
        expect(phone.get_by_text(f"{country}'s delegation".replace(":", ":\u2060"))).to_be_visible()
        for step, title in enumerate(STEPS):
            facilitator.arrange(step=step)
            for page in (lead, projector, phone):
                expect(page.get_by_role("heading", name=f"{step + 1}. {title}")).to_be_visible()
                settled(page)
                expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
            if title in ("Red lines", "Vote"):
                expect(projector.get_by_test_id("stMetric")).to_have_count(len(basin.countries))
            if title == "Common ground":
                expect(projector.get_by_text(f"{country} alone would have".replace(":", ":\u2060"))).to_be_visible()
        for page in (lead, projector, phone):
            assert not [url for url in page.traffic.urls if "x.png" in url]


def test_the_dashboard_listens_on_loopback_by_default(server):
    started = psutil.Process(server.process.pid)  # on Windows, a virtual environment's Python is only a launcher
    connections = [each for process in (started, *started.children(True)) for each in process.net_connections()]
    listening = [each.laddr.ip for each in connections if each.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
